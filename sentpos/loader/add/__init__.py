"""Add summaries, links or a layer to a database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader import files, store
from sentpos.loader.files import File
from sentpos.loader.records import Issues
from sentpos.schema.database import Database
from sentpos.schema.metadata import record_change


class Addition(NamedTuple):
    """Files on their way into a database."""

    connection: Connection
    files: list[File]
    issues: Issues

    @property
    def file(self) -> File:
        """The one file that links or a layer come in."""
        if len(self.files) > 1:
            raise InputError(f"there are several files, such as {self.files[0].name}. Name one.")
        return self.files[0]


@contextmanager
def adding(
    database: Database, source: str | Path, encoding: str | None, *options: object
) -> Iterator[Addition]:
    """A transaction that adds files, and records them with their issues."""
    found, issues = files.find(source, encoding), Issues()
    if not found:
        raise InputError(f"{source} holds no files.")
    with database.change() as connection:
        yield Addition(connection, found, issues)
        store.write_origins(connection, [source], found, issues, is_addition=True)
        record_change(
            connection, Path(source).resolve().name, files.layout(found), encoding, *options
        )
    issues.announce()
