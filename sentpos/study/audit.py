"""Gather what the audit page shows."""

from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection


def write(connection: Connection, names: Sequence[str], keys: Sequence[int], path: Path) -> None:
    """Write the page for linking these sets' summaries of these clusters, in this order."""
    raise NotImplementedError
