"""Add summaries, links or a layer to a database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader import files, sources, store
from sentpos.loader.files import File
from sentpos.loader.options import AddOptions
from sentpos.loader.records import Issues
from sentpos.schema.database import Database
from sentpos.schema.metadata import record_change


class Addition(NamedTuple):
    """Files on their way into a database."""

    connection: Connection
    files: list[File]
    issues: Issues
    name: str | None = None  # of what the user named, unless that is data in memory

    @property
    def file(self) -> File:
        """The one file that links or a layer come in."""
        if len(self.files) > 1:
            raise InputError(f"there are several files, such as {self.files[0].name}. Name one.")
        return self.files[0]


@contextmanager
def adding(database: Database, given: Any, options: AddOptions, *what: str) -> Iterator[Addition]:
    """A transaction that adds files and records them. In a dry run it can only read."""
    source, issues = sources.find(given, options.encoding), Issues()
    if not source.files:
        raise InputError(f"{given} holds no files.")
    with database.read() if options.dry_run else database.change() as connection:
        yield Addition(
            connection, source.files, issues, Path(source.name).stem if source.path else None
        )
        if not options.dry_run:
            store.write_origins(connection, [source], issues, is_addition=True)
            record_change(
                connection, source.name, files.layout(source.files), options.decisive, *what
            )
            issues.announce()
