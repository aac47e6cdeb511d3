"""Run a schema file, turning its comments into COMMENTs, and move frames into tables."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection as Connection

if TYPE_CHECKING:
    import polars as pl

FOLDER = Path(__file__).parent
OBJECT = re.compile(r"((?:^-- .*\n)+)create (table|view|macro) ([\w.]+)((?s:.*?);)$", re.M)
COLUMN = {
    "table": re.compile(r"^    (\w+) \w.*?  -- (.*)$", re.M),
    "view": re.compile(r"^    .*?(\w+),?  -- (.*)$", re.M),
}


def quote(name: str) -> str:
    """An SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    """An SQL literal, for the places where DuckDB takes no bound value."""
    if value is None:
        return "null"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, int | float):
        return str(value).lower()
    return "'" + str(value).replace("'", "''") + "'"


def run(connection: Connection, file: str) -> None:
    """Create the objects of one schema file."""
    text = (FOLDER / file).read_text(encoding="utf-8")
    connection.execute(text)
    comments = {}
    for heading, kind, name, body in OBJECT.findall(text):
        description = " ".join(line[3:] for line in heading.splitlines())
        if kind == "macro":
            target = "macro table" if " as table\n" in body else "macro"
            connection.execute(f"comment on {target} {name} is {literal(description)}")
        else:
            pairs = COLUMN["view" if body.startswith(" as") else "table"].findall(body)
            comments[kind, name] = description, dict(pairs)
    known = column_comments(connection)
    for (kind, name), (description, own) in comments.items():
        known = own | known
        comment(connection, kind, name, description, known | own)


def column_comments(connection: Connection) -> dict[str, str]:
    """The first comment that each column name was given."""
    return dict(
        connection.execute(
            "select column_name, arg_min(comment, table_oid) from duckdb_columns() "
            "where comment is not null and not internal group by all"
        ).fetchall()
    )


def comment(
    connection: Connection, kind: str, name: str, description: str, columns: dict[str, str]
) -> None:
    """Comment a table or view, and those of its columns that `columns` describes."""
    statements = [f"comment on {kind} {name} is {literal(description)}"]
    statements += [
        f"comment on column {name}.{quote(column)} is {literal(columns[column])}"
        for column in column_types(connection, name)
        if column in columns
    ]
    connection.execute(";".join(statements))


def column_types(connection: Connection, table: str) -> dict[str, str]:
    """A table's columns, in order, with their types."""
    relation = connection.sql(f"from {table}")
    return dict(zip(relation.columns, map(str, relation.types), strict=True))


class _Stream:
    """Shows DuckDB only a frame's Arrow stream, which spares users the pyarrow package."""

    def __init__(self, frame: "pl.DataFrame") -> None:
        self.frame = frame

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self.frame.__arrow_c_stream__()


def with_frame(connection: Connection, statement: str, frame: "pl.DataFrame") -> None:
    """Run a statement that reads a polars frame under the name `_frame`."""
    stream = _Stream(frame)
    connection.register("_frame", stream)
    connection.execute(statement)
    connection.unregister("_frame")
    stream.frame = frame.clear()  # DuckDB holds the stream until the transaction ends


def insert(connection: Connection, table: str, frame: "pl.DataFrame") -> None:
    """Append a frame's columns to the table's columns of the same names."""
    if not frame.is_empty():
        # DuckDB cannot read polars's Null type, and a column that is left out is null anyway.
        typed = frame.drop(column.name for column in frame if column.null_count() == len(frame))
        with_frame(connection, f"insert into {table} by name from _frame", typed)
