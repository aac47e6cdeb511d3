"""Notes and progress bars, on stderr."""

import logging
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Never, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

T = TypeVar("T")
log = logging.getLogger("sentpos")
_lock = threading.RLock()


def bar(description: str, total: int | None = None, unit: str = "clusters") -> "tqdm[Never]":
    """A bar that shows once work has lasted: soon on a terminal, rarely in a log file."""
    from tqdm import tqdm

    tqdm.set_lock(_lock)  # its own is a semaphore, which Python warns of after a quick exit
    live = sys.stderr.isatty()
    return tqdm(
        desc=description,
        total=total,
        unit=f" {unit}",
        leave=False,
        delay=0.2 if live else 10,
        mininterval=0.1 if live else 10,
    )


def each(items: Sequence[T], description: str, unit: str) -> Iterator[T]:
    """The items, under a bar."""
    with bar(description, len(items), unit) as shown:
        for item in items:
            yield item
            shown.update()
