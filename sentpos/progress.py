"""Notes and progress bars, on stderr."""

import logging
import sys
from typing import TYPE_CHECKING, Never

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger("sentpos")


def bar(description: str, total: int | None = None, unit: str = "clusters") -> "tqdm[Never]":
    """A bar that shows once work has lasted: soon on a terminal, rarely in a log file."""
    from tqdm import tqdm

    live = sys.stderr.isatty()
    return tqdm(
        desc=description,
        total=total,
        unit=f" {unit}",
        leave=False,
        delay=0.2 if live else 10,
        mininterval=0.1 if live else 10,
    )
