"""Users' own SQL, on a read-only connection."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.queries import catalog
from sentpos.queries.result import Result, Signature, sign
from sentpos.schema.database import digest


def prepare(connection: Connection, text: str) -> tuple[str, Signature]:
    """Run all statements of a text or .sql file but the last, and return that one."""
    if text.lower().endswith(".sql") and not re.match(r"(?is)\s*(select|from|with)\s", text):
        text = catalog.read(Path(text)).text
    signature = sign(connection, query="sql", hash=digest(text))
    statements = connection.extract_statements(text)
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
