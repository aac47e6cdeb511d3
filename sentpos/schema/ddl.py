"""Quote names and values, and run a schema file, turning its comments into COMMENTs."""

import re
from functools import cache
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

MOST_COMMENTS = 100  # on one table; each copies its definition, which is slow for a wide one
STATISTICS = ("statistics.sql", "audit.sql")
FOLDER = Path(__file__).parent
OBJECT = re.compile(
    r"((?:^-- .*\n)+)create (?:or replace )?(table|view|macro) "
    r"(?:if not exists )?([\w.]+)((?s:.*?);)$",
    re.M,
)
COLUMN = {
    "table": re.compile(r"^    (\w+) \w.*?  -- (.*)$", re.M),
    "view": re.compile(r'^    .*?(\w+)"?,?  -- (.*)$', re.M),
}


class Expression(str):
    """SQL that stands where a value would."""


def quote(name: str) -> str:
    """An SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    """An SQL literal, for the places where DuckDB takes no bound value."""
    if value is None:
        return "null"
    if isinstance(value, Expression):
        return value
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, int | float):
        return str(value).lower()
    return "'" + str(value).replace("'", "''") + "'"


@cache
def read(file: str) -> str:
    """A schema file's SQL."""
    return (FOLDER / file).read_text(encoding="utf-8")


def run(connection: Connection, file: str) -> None:
    """Create the objects of one schema file."""
    text = read(file)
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
    ][:MOST_COMMENTS]
    connection.execute(";".join(statements))


def column_types(connection: Connection, table: str) -> dict[str, str]:
    """A table's columns, in order, with their types."""
    relation = connection.sql(f"from {table}")
    return dict(zip(relation.columns, map(str, relation.types), strict=True))
