"""Users' own SQL, on a read-only connection."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.digests import digest
from sentpos.errors import QueryError
from sentpos.queries.engine import catalog
from sentpos.queries.engine.parsing import tokens
from sentpos.queries.engine.result import Result
from sentpos.queries.engine.signature import Signature, sign, surroundings
from sentpos.schema import inputs

WRITES_TO = ("to", "database")  # as in copy ... to FILE, and export database FOLDER


def prepare(connection: Connection, text: str) -> tuple[str, Signature]:
    """Run all statements of a text or .sql file but the last, and return that one."""
    if text.lower().endswith(".sql") and not re.match(r"(?is)\s*(select|from|with)\s", text):
        text = catalog.read(Path(text)).text
    statements = connection.extract_statements(text)
    targets = (after for before, after in pairwise(tokens(text)) if before.lower() in WRITES_TO)
    inputs.protect(connection, (Path(name.strip("'\"")) for name in targets if len(name) < 250))
    around = surroundings(connection, [text])
    signature = sign(connection, query="sql", hash=digest(text), surroundings=around)
    if not statements:
        raise QueryError("the SQL is empty.")
    # A PIVOT expands to several statements, of which only the last has text.
    *earlier, last = [statement.query for statement in statements if statement.query.strip()] or [
        text
    ]
    for statement in earlier:
        connection.execute(statement)
    return last, signature


def run(connection: Connection, text: str) -> Result:
    """The last statement's rows, fetched as they are read."""
    last, signature = prepare(connection, text)
    cursor = connection.execute(last)

    def rows() -> Iterator[tuple[Any, ...]]:
        while batch := cursor.fetchmany(2048):
            yield from batch

    names: list[str] = []
    for column in cursor.description or ():  # JSON and polars need distinct names
        name = column[0]
        while name in names:
            name += "_1"
        names.append(name)
    return Result(names, rows(), signature)
