"""Run a report's queries, each with the notes that the terminal would give."""

from functools import cache

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries.engine import notes, runner
from sentpos.queries.engine.catalog import Catalog
from sentpos.queries.engine.planning import Request
from sentpos.queries.engine.result import Result

Known = dict[tuple[str, str, str | None], Result]  # uncorrected curves, by policy, set and axis


class Asker:
    """Counts a set's linked sentences once, however many results rest on them."""

    def __init__(self, connection: Connection, catalog: Catalog) -> None:
        self.connection, self._catalog, self._linked = connection, catalog, cache(notes.linked)

    def run(self, request: Request, known: Result | None = None) -> Result:
        """A result, whose notes start with the warnings of its planning."""
        result = runner.run(self.connection, self._catalog, request, known=known)
        result.notes = [*result.warnings, *notes.basis(self.connection, result, self._linked)]
        return result
