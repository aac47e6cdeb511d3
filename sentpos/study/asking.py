"""Run a report's queries, each with the notes that the terminal would give."""

import threading
from functools import cache

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries.engine import notes, runner
from sentpos.queries.engine.catalog import Catalog
from sentpos.queries.engine.planning import Request
from sentpos.queries.engine.result import Result


class Asker:
    """`warnings` are those of `notes.warnings`."""

    def __init__(
        self, connection: Connection, catalog: Catalog, warnings: dict[int | None, list[str]]
    ) -> None:
        self.connection, self._catalog = connection, catalog
        self._warnings, self._linked = warnings[threading.get_ident()], cache(notes.linked)

    def run(self, request: Request) -> Result:
        """A result, whose notes start with the warnings of its planning."""
        try:
            result = runner.run(self.connection, self._catalog, request)
            basis = notes.basis(self.connection, result, self._linked)
            result.notes = list(dict.fromkeys([*self._warnings, *basis]))
        finally:
            self._warnings.clear()
        return result
