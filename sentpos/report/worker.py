"""Draw in a second process. Vega holds the interpreter lock for seconds, which a thread would
take from the queries."""

import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from typing import Any

import loky  # unlike multiprocessing, it does not run a user's unguarded script again

from sentpos.errors import SentposError

IDLE_SECONDS = 60  # after which it ends by itself, in case the caller was killed
ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # or it would import a random.py of the user's
    "PYTHONWARNINGS": "ignore",  # or it would grumble about being stopped
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e10",  # or loky takes Vega for a leak, and starts it again
}


@contextmanager
def started() -> Iterator[Executor]:
    """A process that starts Vega at once, while the caller is still loading."""
    with ExitStack() as stack:
        with _for_children():
            deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
            pool = loky.ProcessPoolExecutor(1, timeout=IDLE_SECONDS, env=ENVIRONMENT, **deaf)
            stack.callback(pool.shutdown, kill_workers=True)
            pool.submit(draw, "warm_up")
        try:
            yield pool
        except BrokenExecutor as error:
            raise SentposError("the process that draws the charts has stopped.") from error


def draw(function: str, *arguments: object) -> Any:
    """Call a function of drawing.py. Naming it spares the caller from importing altair."""
    from sentpos.report import drawing

    return getattr(drawing, function)(*arguments)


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
