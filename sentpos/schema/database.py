"""Open a database for reading, change it in one transaction, or build a new one beside it."""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import DatabaseError
from sentpos.progress import log
from sentpos.schema import ddl, inputs
from sentpos.schema.connection import connect, explained, is_locked
from sentpos.schema.metadata import metadata
from sentpos.schema.upgrade import FORMAT_VERSION, Install, is_current, upgrade


@dataclass(frozen=True)
class Database:
    """A database file, and the resources that work on it may use."""

    path: Path
    install_policies: Install
    memory_limit: str
    threads: int

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A read-only connection, to an upgraded copy if the file needs that and cannot change."""
        with ExitStack() as stack:
            connection = stack.enter_context(self._open(read_only=True))
            if not is_current(connection):
                stack.close()
                connection = stack.enter_context(self._upgraded(stack)._open(read_only=True))
            yield with_statistics(connection)

    @contextmanager
    def change(self) -> Iterator[Connection]:
        """A connection whose changes are kept only if the block ends well."""
        with self._open(read_only=False) as connection:
            is_stale = not is_current(connection)
            connection.begin()
            if is_stale:
                upgrade(connection, self.install_policies)
            yield connection
            connection.commit()

    @contextmanager
    def build(self, *, replace: bool) -> Iterator[Connection]:
        """A new, empty database that takes this path only if the block ends well."""
        if self.path.exists() and not replace:
            raise DatabaseError(
                f"{self.path} already exists. Choose another file with --db, or pass --replace."
            )
        with explained(self.path, self.memory_limit), ExitStack() as lock:
            # Holding the old file's lock keeps another process's changes from being lost.
            old = lock.enter_context(self._connect(self.path)) if self.path.exists() else None
            is_precious = old is not None and self._has_additions(old)
            with self._workshop() as draft:
                with self._connect(draft) as connection:
                    connection.begin()
                    upgrade(connection, self.install_policies)
                    yield connection
                    connection.commit()
                    connection.execute("checkpoint")
                if self.path.exists() and old is None:
                    raise DatabaseError(f"another process has just made {self.path}.")
                lock.close()
                target = self.path.resolve()
                if is_precious:
                    names = (target.with_suffix(f".kept-{n}.duckdb") for n in count(1))
                    kept = target.rename(next(name for name in names if not name.exists()))
                    log.warning("The old database held additions, so it is kept as %s.", kept.name)
                Path(f"{target}.wal").unlink(missing_ok=True)
                draft.replace(target)

    @contextmanager
    def scratch(self) -> Iterator[Connection]:
        """A new, empty database that is gone after the block."""
        with tempfile.TemporaryDirectory() as folder:
            passing = replace(self, path=Path(folder) / "scratch.duckdb")
            with passing.build(replace=False) as connection:
                yield connection

    def _connect(self, path: Path, read_only: bool = False) -> AbstractContextManager[Connection]:
        return connect(path, self.memory_limit, self.threads, read_only=read_only)

    @contextmanager
    def _open(self, *, read_only: bool) -> Iterator[Connection]:
        if not self.path.is_file():
            raise DatabaseError(
                f"no database at {self.path}. Make one with `sentpos load` or `sentpos study`, "
                "or name another with --db."
            )
        with explained(self.path, self.memory_limit), self._connect(self.path, read_only) as opened:
            version = metadata(opened).get("format_version")
            if version is None:
                raise DatabaseError(f"{self.path} is not a sentpos database.")
            if int(version) > FORMAT_VERSION:
                raise DatabaseError(f"{self.path} has format version {version}. Upgrade sentpos.")
            yield opened

    def _upgraded(self, stack: ExitStack) -> "Database":
        """This database once it is upgraded, or else a copy that lasts as long as the stack."""
        stack.enter_context(explained(self.path, self.memory_limit))
        try:
            if all(path.stat().st_mode & 0o222 for path in (self.path, self.path.resolve().parent)):
                with self.change():
                    return self
        except DatabaseError:  # in a read-only place, or being read by another process
            pass
        log.warning("%s cannot be upgraded where it is, so a passing copy is read.", self.path)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        copy = replace(self, path=folder / "copy.duckdb")
        with self._open(read_only=True):  # keeps writers out
            for suffix in ("", ".wal"):
                if (original := Path(f"{self.path.resolve()}{suffix}")).exists():
                    shutil.copyfile(original, f"{copy.path}{suffix}")
        with copy.change():
            return copy

    def _has_additions(self, old: Connection) -> bool:
        version = metadata(old).get("format_version")
        if version is None:
            if old.execute("from duckdb_tables()").fetchall():
                raise DatabaseError(f"{self.path} is not a sentpos database. Choose another --db.")
            return False
        old.execute("checkpoint")
        if int(version) > FORMAT_VERSION:
            return True
        old.begin()
        if int(version) < FORMAT_VERSION:
            upgrade(old, self.install_policies)
        found = inputs.has_additions(old)
        old.rollback()
        return found

    @contextmanager
    def _workshop(self) -> Iterator[Path]:
        """Where to build a draft. Those of killed loads go; a running load holds its lock."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        for folder in self.path.parent.glob(f".{glob.escape(self.path.name)}.*.building"):
            try:
                duckdb.connect(str(folder / "draft.duckdb"), read_only=True).close()
            except duckdb.Error as error:
                if is_locked(error):
                    raise DatabaseError(f"another process is building {self.path}.") from error
            shutil.rmtree(folder, ignore_errors=True)
        folder = self.path.with_name(f".{self.path.name}.{os.getpid()}.building")
        try:
            folder.mkdir()
            yield folder / "draft.duckdb"
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def with_statistics(connection: Connection) -> Connection:
    """Make a connection use the package's statistics, which are the ones that signatures hash."""
    has_audit = connection.execute("from _store.audit_sample limit 1").fetchall()
    text = "".join(map(ddl.read, ddl.STATISTICS if has_audit else ddl.STATISTICS[:1]))
    return connection.execute(text.replace("replace macro", "replace temp macro"))
