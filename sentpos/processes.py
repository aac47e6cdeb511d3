"""Work that holds the interpreter lock for long goes to a second process."""

import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker

import loky  # unlike multiprocessing, it does not run a user's unguarded script again

from sentpos.errors import SentposError

IDLE_SECONDS = 60  # after which it ends by itself, in case the caller was killed
# Its processes must not import a random.py of the user's, nor grumble about being stopped.
ENVIRONMENT = {"PYTHONSAFEPATH": "1", "PYTHONWARNINGS": "ignore"}


@contextmanager
def second(job: str) -> Iterator[Executor]:
    """A process that lasts as long as the block. `job` is what it does, for an error."""
    with ExitStack() as stack:
        with _for_children():
            deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
            pool = loky.ProcessPoolExecutor(1, timeout=IDLE_SECONDS, env=ENVIRONMENT, **deaf)
            stack.callback(pool.shutdown, kill_workers=True)
            pool.submit(int)  # starts it
        try:
            yield pool
        except BrokenExecutor as error:
            raise SentposError(f"the process that {job} has stopped.") from error


@contextmanager
def _for_children() -> Iterator[None]:
    """Processes that start in this block get our environment, and leave Ctrl-C to their parent."""
    with ExitStack() as undo:
        for name in ENVIRONMENT.keys() - os.environ.keys():
            os.environ[name] = ENVIRONMENT[name]
            undo.callback(os.environ.pop, name)
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # starting it later would lift the block
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield
