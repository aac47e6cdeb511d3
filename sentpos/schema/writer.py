"""The one way in which frames and links get into a database."""

from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection as Connection

if TYPE_CHECKING:
    import polars as pl

NEW_METHODS = """
insert into _store.link_methods
select summary_set, method,
    (select coalesce(max(arrival), 0) + 1 from _store.link_methods), $aligner, $hash
from (select distinct summary_set, method from ({pairs}) join _store.summaries using (summary_id))
anti join _store.link_methods using (summary_set, method)
order by all
"""
TABLES_OF_SUMMARIES = """
select schema_name, table_name
from duckdb_columns() inner join duckdb_tables() using (schema_name, table_name)
where column_name = 'summary_id' and table_name != 'fields' and table_name not like 'features%'
    and (schema_name = '_store'
        or table_name in ('examined', 'link_types', 'aspects', 'summary_forms'))
    and table_name not in (select name from layers where kind != 'corpus')
"""


class _Stream:
    """Shows DuckDB only a frame's Arrow stream, which spares users the pyarrow package."""

    def __init__(self, frame: "pl.DataFrame") -> None:
        self.frame = frame

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self.frame.__arrow_c_stream__()


def with_frame(connection: Connection, statement: str, frame: "pl.DataFrame") -> None:
    """Run a statement that reads a polars frame under the name `_frame`."""
    untyped = [name for name, kind in frame.schema.items() if kind.to_python() is type(None)]
    stream = _Stream(frame.cast(dict.fromkeys(untyped, str)))  # DuckDB cannot read the Null type
    connection.register("_frame", stream)
    connection.execute(statement)
    connection.unregister("_frame")
    stream.frame = frame.clear()  # DuckDB holds the stream until the transaction ends


def stage(connection: Connection, table: str, frame: "pl.DataFrame") -> None:
    """Make a temporary table of a frame."""
    with_frame(connection, f"create or replace temp table {table} as from _frame", frame)


def insert(connection: Connection, table: str, frame: "pl.DataFrame") -> None:
    """Append a frame's columns to the table's columns of the same names."""
    if not frame.is_empty():
        with_frame(connection, f"insert into {table} by name from _frame", frame)


def insert_links(connection: Connection, rows: str) -> int:
    """Store a query's rows of the columns of `_store.links`. Returns how many there were."""
    statement = f"insert into _store.links by name from ({rows}) order by all"
    return int(connection.execute(statement).fetchall()[0][0])


def mark_examined(
    connection: Connection, pairs: str, aligner: str | None = None, aligner_hash: str | None = None
) -> None:
    """Record a query's pairs of method and summary_id, and which aligner examined them, if one."""
    connection.execute(NEW_METHODS.format(pairs=pairs), {"aligner": aligner, "hash": aligner_hash})
    connection.execute(f"insert into examined by name from ({pairs}) order by all")


def forget_links(connection: Connection, pairs: str) -> None:
    """Remove the links of a query's pairs of method and summary_id."""
    for table in ("_store.links", "examined"):
        connection.execute(
            f"delete from {table} as stored using ({pairs}) as outgoing "
            "where stored.method = outgoing.method and stored.summary_id = outgoing.summary_id"
        )


def forget_sets(connection: Connection, names: list[str]) -> list[str]:
    """Remove summary sets with everything that hangs on them. Returns the layers that lay on them.

    A layer's own table is the user's and keeps its rows, so their ids must never be given again.
    """
    connection.execute(
        "create or replace temp table outgoing as "
        "select summary_id from _store.summaries where summary_set in ?",
        [names],
    )
    for schema, table in connection.execute(TABLES_OF_SUMMARIES).fetchall():
        connection.execute(f"delete from {schema}.{table} where summary_id in (from temp.outgoing)")
    connection.execute("delete from _store.link_methods where summary_set in ?", [names])
    layers = connection.execute(
        "select name, feature_table from layers where starts_with(kind, 'summary') order by name"
    ).fetchall()
    forget = 'delete from _store."{}" where summary_id in (from temp.outgoing)'
    return [
        name for name, table in layers if connection.execute(forget.format(table)).fetchall()[0][0]
    ]
