"""Draw in a second process. Vega holds the interpreter lock for seconds, which a thread would
take from the queries."""

import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from typing import Any

import loky  # unlike multiprocessing, it does not run a user's unguarded script again

from sentpos.errors import SentposError


@contextmanager
def started() -> Iterator[Executor]:
    """A process that starts Vega at once, while the caller is still loading."""
    pool = loky.ProcessPoolExecutor(1)
    try:
        pool.submit(signal.signal, signal.SIGINT, signal.SIG_IGN)  # the caller stops it
        pool.submit(draw, "warm_up")
        yield pool
    except BrokenExecutor as error:
        raise SentposError("the process that draws the charts has stopped.") from error
    finally:
        pool.shutdown(kill_workers=True)


def draw(function: str, *arguments: object) -> Any:
    """Call a function of drawing.py. Naming it spares the caller from importing altair."""
    from sentpos.report import drawing

    return getattr(drawing, function)(*arguments)
