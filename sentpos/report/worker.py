"""Draw in a second process. Vega holds the interpreter lock for seconds, which a thread would
take from the queries."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from sentpos import processes


@contextmanager
def started() -> Iterator[Executor]:
    """A process that starts Vega at once, while the caller is still loading."""
    with processes.second("draws the charts") as pool:
        pool.submit(draw, "warm_up")
        yield pool


def draw(function: str, *arguments: object) -> Any:
    """Call a function of drawing.py. Naming it spares the caller from importing altair."""
    from sentpos.report import drawing

    return getattr(drawing, function)(*arguments)
