"""Bring a database to this version's format and definitions.

Tables are the format, and change by migrations. Views and macros hold no data, so they are
simply defined again whenever other code wrote them.
"""

from collections.abc import Callable

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sentpos.digests import build
from sentpos.schema import ddl, features
from sentpos.schema.metadata import metadata, set_metadata

FORMAT_VERSION = 2
# These names were once free for a layer.
LATER_VIEWS = "set_aside summary_features audit_sample shuffle_orders shuffled_summaries".split()
Install = Callable[[Connection], None]


def is_current(connection: Connection) -> bool:
    """Whether this very code wrote the database's definitions."""
    try:
        return connection.execute("select _store.defined_by()").fetchall() == [(build(),)]
    except duckdb.CatalogException:
        return False


def upgrade(connection: Connection, install_policies: Install) -> None:
    """Create what is missing, in an empty database too. Run it in a transaction."""
    connection.execute(ddl.read("store.sql"))
    version = int(metadata(connection).get("format_version", FORMAT_VERSION))
    for number in range(version + 1, FORMAT_VERSION + 1):
        connection.execute(ddl.read(f"migrations/{number}.sql"))
    set_metadata(connection, format_version=FORMAT_VERSION)
    _make_way(connection)
    for file in ("store.sql", *ddl.STATISTICS, "views.sql"):
        ddl.run(connection, file)
    features.rebuild(connection)
    install_policies(connection)
    connection.execute(f"create or replace macro _store.defined_by() as '{build()}'")


def _make_way(connection: Connection) -> None:
    """Rename a user's table whose name a view now has."""
    query = "select lower(table_name) from duckdb_tables() where schema_name = 'main'"
    tables = {name for (name,) in connection.execute(query).fetchall()}
    for name in tables.intersection(LATER_VIEWS):
        new = f"{name}_layer"
        while new in tables:
            new += "_"
        connection.execute(f"alter table {name} rename to {new}")
        connection.execute("update layers set name = ? where name = ?", [new, name])
