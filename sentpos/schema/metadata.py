"""Facts about a database as a whole."""

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sentpos.digests import build, digest


def metadata(connection: Connection) -> dict[str, str]:
    """The metadata table, or nothing if this is not our database."""
    try:
        return dict(connection.execute("select key, value from main.metadata").fetchall())
    except (duckdb.CatalogException, duckdb.BinderException):
        return {}


def set_metadata(connection: Connection, **values: object) -> None:
    """Set entries of the metadata table."""
    for key, value in values.items():
        connection.execute("delete from metadata where key = ?", [key])
        connection.execute("insert into metadata values (?, ?)", [key, str(value)])


def record_change(connection: Connection, *change: object) -> None:
    """Fold a change, and the code that made it, into the fingerprint that signatures carry."""
    before = metadata(connection).get("fingerprint")
    set_metadata(connection, fingerprint=digest(before, build(), *change))
