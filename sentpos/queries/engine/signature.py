"""Name everything that a result depends on."""

import glob
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.digests import build, checksum, digest
from sentpos.queries.engine import reach
from sentpos.queries.engine.parsing import tokens
from sentpos.schema.metadata import metadata
from sentpos.version import __version__

PUBLIC_TABLES = """
select format('"{}"."{}"', replace(schema_name, '"', '""'), replace(table_name, '"', '""'))
from duckdb_tables() where schema_name != '_store' and not temporary order by 1
"""
DEFINITIONS = """
select sql from duckdb_views() where not internal and not temporary
union all
select macro_definition from duckdb_functions() where not internal and database_name != 'temp'
order by 1
"""


class Signature(dict[str, Any]):
    """Equal signatures mean equal results."""

    def __str__(self) -> str:
        return "|".join(
            f"{key}:{','.join(map(str, value)) if isinstance(value, list) else value}"
            for key, value in self.items()
        )


def given(settings: Mapping[str, object]) -> dict[str, object]:
    """The settings that have a value."""
    return {key: value for key, value in settings.items() if value is not None and value != []}


def sign(connection: Connection, **settings: object) -> Signature:
    """A signature of these settings, the corpus and the package."""
    facts = metadata(connection)
    return Signature(
        given(settings),
        corpus=facts["fingerprint"],
        language=facts["language"],
        tokenizer=facts["tokenizer"],
        stop_list=facts["stop_list"],
        sentpos=__version__,
        build=build(),
    )


def surroundings(connection: Connection, texts: Sequence[str]) -> str:
    """A hash of what users' SQL can read and the fingerprint misses: tables, views and macros
    that another client has made or changed, and the files that the SQL names."""
    parts: list[object] = [connection.execute(DEFINITIONS).fetchall()]
    for (table,) in connection.execute(PUBLIC_TABLES).fetchall():
        rows = connection.execute(f"select sum(hash(*columns(*))) from {table}").fetchall()
        parts.append((table, rows))
    for pattern in _file_names([*texts, *reach.definitions(connection, texts)]):
        for name in sorted(glob.glob(pattern, recursive=True)):  # noqa: PTH207
            if Path(name).is_file():
                with Path(name).open("rb") as file:
                    parts.append(checksum(file))
    return digest(parts)


def _file_names(texts: Sequence[str]) -> Iterator[str]:
    """Whatever could name a file: text in any quotes, and a dotted name as in `from k.csv`."""
    for text in texts:
        yield from re.findall(r"\w+(?:\.\w+)+", text.replace('"', ""))
        for token in tokens(text):
            if "." in token and "\0" not in token and token[0] in "'\"$":
                bare = token.split("$", 2)[-1].rsplit("$", 2)[0] if token[0] == "$" else token[1:-1]
                yield bare.replace(token[0] * 2, token[0])
