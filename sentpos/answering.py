"""Answer a request on one database or several, with what its table and its chart have to say."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sentpos.errors import QueryError
from sentpos.output import corpora
from sentpos.progress import log
from sentpos.queries.engine import notes, planning, runner
from sentpos.queries.engine.catalog import Catalog
from sentpos.queries.engine.planning import Request
from sentpos.queries.engine.result import Result
from sentpos.schema import inspection
from sentpos.schema.database import Database


def answer(databases: Sequence[Database], catalog: Catalog, request: Request) -> Result:
    """The result. Those of several databases are stacked under a `corpus` column."""
    if len(databases) == 1:
        result = _ask(databases[0], catalog, request)
    else:
        names, results = corpora.names([one.path for one in databases]), {}
        methods = corpora.methods(request.links, len(databases))
        for name, database, links in zip(names, databases, methods, strict=True):
            try:
                results[name] = _ask(database, catalog, replace(request, links=links), f"{name}: ")
            except QueryError as error:
                raise QueryError(f"{name}: {error}") from error
        result = corpora.stack(results, may_mix="," in (request.links or ""))
    result.about["asked"] = databases, catalog, request
    return result


def for_chart(about: Mapping[str, Any]) -> Result | None:
    """A result again, if its documents are too long to chart on the default axis."""
    if not about.get("is_long"):
        return None
    log.info("The documents are long, so the chart has the normalized axis. --axis chooses.")
    databases, catalog, request = about["asked"]
    return answer(databases, catalog, replace(request, axis="normalized"))


def _ask(database: Database, catalog: Catalog, request: Request, prefix: str = "") -> Result:
    with database.read() as connection:
        result = runner.run(connection, catalog, request, prefix=prefix)
        result.notes = notes.basis(connection, result)
        if not request.axis and result.about["axis"] == planning.DEFAULT_AXIS:
            result.about["is_long"] = inspection.has_long_documents(connection)
        return result
