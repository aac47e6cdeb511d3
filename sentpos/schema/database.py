"""Open a database for reading, change it in one transaction, or build a new one beside it."""

import errno
import glob
import hashlib
import os
import re
import shutil
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import DatabaseError, QueryError, SentposError
from sentpos.schema import ddl

FORMAT_VERSION = 1
OLDEST_CLIENT = "v1.4.0"
STOPS = (signal.SIGINT, signal.SIGTERM)
DEFAULT_MEMORY = "2GB"

_open_connections: list[Connection] = []


@dataclass(frozen=True)
class Database:
    """A database file, and the resources that work on it may use."""

    path: Path
    memory_limit: str | None = None
    threads: int | None = None

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A read-only connection."""
        with self._open(read_only=True) as connection:
            yield connection

    @contextmanager
    def change(self) -> Iterator[Connection]:
        """A connection whose changes are kept only if the block ends well."""
        with self._open(read_only=False) as connection:
            connection.begin()
            yield connection
            connection.commit()

    @contextmanager
    def build(self, *, replace: bool) -> Iterator[Connection]:
        """A new, empty database that takes this path only if the block ends well."""
        if self.path.exists() and not replace:
            raise DatabaseError(
                f"{self.path} already exists. Choose another file with --db, or pass --replace."
            )
        with ExitStack() as stack:
            stack.enter_context(self._errors())
            if self.path.exists():
                # Holding the old file's lock keeps another process's changes from being lost.
                old = stack.enter_context(self._connect(self.path, read_only=False))
                if metadata(old).get("format_version") is None and _tables(old):
                    raise DatabaseError(
                        f"{self.path} is not a sentpos database. Choose another --db."
                    )
                old.execute("checkpoint")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._sweep()
            folder = self.path.with_name(f".{self.path.name}.{os.getpid()}.building")
            folder.mkdir()
            try:
                draft = folder / "draft.duckdb"
                with self._connect(draft, read_only=False, new=True) as connection:
                    connection.begin()
                    for file in ("store.sql", "views.sql", "statistics.sql"):
                        ddl.run(connection, file)
                    set_metadata(connection, format_version=FORMAT_VERSION)
                    yield connection
                    connection.commit()
                    connection.execute("checkpoint")
                if self.path.exists() and not replace:
                    raise DatabaseError(f"another process has just made {self.path}.")
                stack.close()
                Path(f"{self.path}.wal").unlink(missing_ok=True)
                draft.replace(self.path.resolve())
            finally:
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def _open(self, *, read_only: bool) -> Iterator[Connection]:
        if not self.path.is_file():
            raise DatabaseError(
                f"no database at {self.path}. Make one with `sentpos load` or `sentpos study`, "
                "or name another with --db."
            )
        with self._errors(), self._connect(self.path, read_only=read_only) as connection:
            version = metadata(connection).get("format_version")
            if version is None:
                raise DatabaseError(f"{self.path} is not a sentpos database.")
            if int(version) > FORMAT_VERSION:
                raise DatabaseError(f"{self.path} has format version {version}. Upgrade sentpos.")
            yield connection

    @contextmanager
    def _connect(self, path: Path, *, read_only: bool, new: bool = False) -> Iterator[Connection]:
        if not new and not is_database(path):  # DuckDB would open a CSV file as a database
            raise DatabaseError(f"{path} is not a sentpos database. Choose another --db.")
        config = {"storage_compatibility_version": OLDEST_CLIENT} if new else {}
        spill = path.resolve().with_name(f".{path.name}.{os.getpid()}.spill")
        with duckdb.connect(str(path.resolve()), read_only, {**config}) as connection:
            try:
                connection.execute(
                    f"set memory_limit = {ddl.literal(self.memory_limit or DEFAULT_MEMORY)};"
                    f"set threads = {self.threads or min(os.cpu_count() or 1, 8)}"
                )
            except duckdb.Error as error:
                raise DatabaseError(f"bad --memory-limit or --threads: {error}") from error
            connection.execute(
                f"set temp_directory = {ddl.literal(spill)}; set write_buffer_row_group_count = 1;"
                "set autoinstall_known_extensions = false; set enable_progress_bar = false"
            )
            _open_connections.append(connection)
            try:
                yield connection
            except BaseException:
                connection.interrupt()  # closing would wait for a running query
                raise
            finally:
                _open_connections.remove(connection)

    def _sweep(self) -> None:
        """Remove the drafts of killed loads. A running load holds its draft's lock."""
        for folder in self.path.parent.glob(f".{glob.escape(self.path.name)}.*.building"):
            try:
                duckdb.connect(str(folder / "draft.duckdb"), read_only=True).close()
            except duckdb.Error as error:
                if "lock" in str(error) and "Could not set" in str(error):
                    raise DatabaseError(f"another process is building {self.path}.") from error
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except duckdb.InterruptException as error:
            raise KeyboardInterrupt from error
        except (duckdb.Error, OSError) as error:
            raise self._explain(error) from error
        except RuntimeError as error:  # how DuckDB reports Ctrl-C
            if "interrupted" not in str(error).lower():
                raise
            raise KeyboardInterrupt from error

    def _explain(self, error: Exception) -> SentposError:
        text = str(error)
        full = (os.strerror(code) for code in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT))
        if any(reason in text for reason in full):
            return DatabaseError(f"the disk is full. Free some space; {self.path} is unchanged.")
        if "Could not set lock" in text or isinstance(error, duckdb.ConnectionException):
            holder = re.search(r"\(PID \d+\)", text)
            return DatabaseError(
                f"{self.path} is locked by another connection{f' {holder[0]}' if holder else ''}. "
                "Close it and try again."
            )
        if isinstance(error, duckdb.OutOfMemoryException):
            limit = self.memory_limit or DEFAULT_MEMORY
            return DatabaseError(f"{limit} of memory is too little here. Raise --memory-limit.")
        if isinstance(error, OSError | duckdb.IOException):
            return DatabaseError(text)
        return QueryError("\n".join(line[:200] for line in text.splitlines()[:6] if line.strip()))


def interrupt_on_signals() -> threading.Event:
    """Make Ctrl-C stop any query, and set the event.

    Python's own handler waits for DuckDB, which does not always look for signals.
    """
    stopped, (receiver, sender) = threading.Event(), socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno())

    def watch() -> None:
        with sender, receiver:
            while True:
                if receiver.recv(1)[0] in STOPS:
                    stopped.set()
                    for connection in list(_open_connections):
                        with suppress(duckdb.Error):  # it may have just closed
                            connection.interrupt()

    threading.Thread(target=watch, daemon=True).start()
    return stopped


def is_database(path: Path) -> bool:
    """Whether a file starts as DuckDB's do."""
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"


def _tables(connection: Connection) -> list[str]:
    return [
        row[0] for row in connection.execute("select table_name from duckdb_tables()").fetchall()
    ]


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


def digest(*parts: object) -> str:
    """A short, stable hash."""
    return hashlib.sha256(repr(parts).encode("utf-8", "replace")).hexdigest()[:12]


def record_change(connection: Connection, *change: object) -> None:
    """Fold a change into the corpus fingerprint, so that signatures tell the two states apart."""
    set_metadata(connection, fingerprint=digest(metadata(connection)["fingerprint"], *change))
