"""Describe, check and export a database."""

from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.schema import ddl
from sentpos.schema.metadata import metadata

OBJECTS = """
select table_name as name, comment from duckdb_tables() where schema_name = 'main' and not temporary
union all
select view_name, comment from duckdb_views()
where schema_name = 'main' and not internal and not temporary
order by name
"""
COLUMNS = """
select column_name as "column", lower(data_type) as type, comment as description
from duckdb_columns() where schema_name = 'main' and table_name = ? order by column_index
"""


def has_long_documents(connection: Connection) -> bool:
    """Whether a tenth of the documents have more sentences than a chart can tell apart."""
    query = "select avg((document_sentences > 100)::integer) > 0.1 from _store.documents"
    return bool(connection.execute(query).fetchall()[0][0])


def objects(connection: Connection) -> dict[str, str | None]:
    """The public tables and views, with their descriptions."""
    return dict(connection.execute(OBJECTS).fetchall())


def columns(connection: Connection, name: str) -> list[tuple[str, str, str | None]]:
    """A public table's columns, types and descriptions."""
    rows = connection.execute(COLUMNS, [name]).fetchall()
    if not rows:
        raise QueryError(f"no table '{name}'. The tables are: {', '.join(objects(connection))}.")
    return rows


def outline(connection: Connection) -> str:
    """What a database holds, in a line."""
    counts = ", ".join(
        f"{connection.execute(f'select count(*) from _store.{table}').fetchall()[0][0]:,} {table}"
        for table in ("clusters", "documents", "sentences", "summaries")
    )
    rows = connection.execute("select summary_set, size, methods from summary_sets").fetchall()
    sets = [f"{name} ({', '.join([f'{size:,}', *methods])})" for name, size, methods in rows]
    more = f" and {len(sets) - 12} more" * (len(sets) > 12)
    return (
        f"{counts}. Language: {metadata(connection)['language']}."
        + f" Sets: {', '.join(sets[:12])}{more}." * bool(sets)
    )


def violations(connection: Connection) -> list[tuple[str, int]]:
    """Each integrity rule, with how many rows break it."""
    return connection.execute(ddl.read("integrity.sql")).fetchall()


def export(connection: Connection, name: str, path: Path) -> int:
    """Write one public table as Parquet. Returns its row count."""
    statement = (
        f"copy (from main.{ddl.quote(name)}) to {ddl.literal(path)} (format parquet, compression "
        "zstd, use_tmp_file false)"
    )
    return int(connection.execute(statement).fetchall()[0][0])
