"""Connect to DuckDB, stop its queries on Ctrl-C, and turn its errors into ours."""

import errno
import os
import re
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import DatabaseError, QueryError, SentposError
from sentpos.schema.ddl import literal

STORAGE = {"storage_compatibility_version": "v1.4.0"}
STOPS = (signal.SIGINT, signal.SIGTERM)

_open: list[Connection] = []


def is_database(path: Path) -> bool:
    """Whether a file starts as DuckDB's do."""
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"


@contextmanager
def connect(path: Path, memory: str, threads: int, *, read_only: bool) -> Iterator[Connection]:
    """A connection to a file, which is made if it is not there."""
    if path.exists() and not is_database(path):  # DuckDB would open a CSV file as a database
        raise DatabaseError(f"{path} is not a sentpos database. Choose another --db.")
    path = path.resolve()
    folder = path.parent if os.access(path.parent, os.W_OK) else Path(tempfile.gettempdir())
    spill = folder / f".{path.name}.{os.getpid()}.spill"
    with duckdb.connect(str(path), read_only, {} if path.exists() else {**STORAGE}) as connection:
        try:
            connection.execute(f"set memory_limit = {literal(memory)}; set threads = {threads}")
        except duckdb.Error as error:
            raise DatabaseError(f"bad --memory-limit or --threads: {error}") from error
        connection.execute(
            f"set temp_directory = {literal(spill)}; set write_buffer_row_group_count = 1;"
            "set autoinstall_known_extensions = false; set enable_progress_bar = false"
        )
        _open.append(connection)
        try:
            yield connection
        except BaseException:
            connection.interrupt()  # closing would wait for a running query
            raise
        finally:
            _open.remove(connection)


@contextmanager
def explained(path: Path, memory: str) -> Iterator[None]:
    """Raise our own errors for those of work on this database."""
    try:
        yield
    except BrokenPipeError:
        raise
    except duckdb.InterruptException as error:
        raise KeyboardInterrupt from error
    except (duckdb.Error, OSError) as error:
        raise _explain(error, path, memory) from error
    except RuntimeError as error:  # how DuckDB reports Ctrl-C
        if "interrupted" not in str(error).lower():
            raise
        raise KeyboardInterrupt from error


def is_locked(error: Exception) -> bool:
    """Whether another connection has the file."""
    return "Could not set lock" in str(error) or isinstance(error, duckdb.ConnectionException)


def _explain(error: Exception, path: Path, memory: str) -> SentposError:
    text = str(error)
    if any(os.strerror(code) in text for code in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)):
        return DatabaseError(f"the disk is full. Free some space; {path} is unchanged.")
    if is_locked(error):
        holder = re.search(r"\(PID \d+\)", text)
        return DatabaseError(
            f"{path} is locked by another connection{f' {holder[0]}' if holder else ''}. "
            "Close it and try again."
        )
    if isinstance(error, duckdb.OutOfMemoryException):
        return DatabaseError(f"{memory} of memory is too little here. Raise --memory-limit.")
    if "Failed to commit" in text:
        return DatabaseError(f"{path} could not be saved, and is unchanged. {text}")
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
                    for connection in list(_open):
                        with suppress(duckdb.Error):  # it may have just closed
                            connection.interrupt()

    threading.Thread(target=watch, daemon=True).start()
    return stopped
