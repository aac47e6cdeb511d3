"""Run a named query, and sign its result."""

from collections.abc import Mapping
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.progress import log
from sentpos.queries.engine import sets
from sentpos.queries.engine.catalog import Catalog, Query, axes
from sentpos.queries.engine.parsing import parse
from sentpos.queries.engine.planning import Request, plan
from sentpos.queries.engine.result import Result, fetch
from sentpos.queries.engine.selection import BAD_SQL
from sentpos.queries.engine.signature import Signature, sign


def run(
    connection: Connection,
    catalog: Catalog,
    request: Request,
    body: str | None = None,
    *,
    prefix: str = "",
    known: Result | None = None,
) -> Result:
    """Run a request. Its warnings are logged after the prefix.

    `known` has its rows as they are without an audit, if the caller has those already.
    """
    settled = plan(connection, catalog, request, body)
    for warning in settled.warnings:
        log.warning("%s%s", prefix, warning)
    query, policy, axis = settled.query, settled.policy, settled.values.get("axis")
    if len(request.summaries) > 1 and "set_number" not in parse(connection, query.text).columns:
        raise QueryError(f"{query.name} takes one summary set. Use `sentpos compare` for several.")
    needs = [q.header["needs"] for q in (query, policy) if q and "needs" in q.header]
    known = None if settled.values.get("audit_draws") else known
    try:
        result = known or fetch(connection, settled.bind(connection))
    except duckdb.ConversionException as error:
        if not (request.where and "[]" in str(error)):
            raise
        raise QueryError(
            f"--where {request.where} compares a list with a single value. A column is a list "
            "where one sentence or summary has several values: use list_contains(column, value)."
        ) from error
    except BAD_SQL as error:
        raise _explain(error, query, policy, needs) from error
    if not result.rows and request.where and "empty" not in query.header:
        raise QueryError(f"no scored sentence matches --where {request.where}.")
    if not result.rows and axis and "needs" in axes()[axis].header:
        raise QueryError(f"the axis {axis} needs {axes()[axis].header['needs']}.")
    if not result.rows and needs:
        raise QueryError(f"{query.name} has nothing to measure here. It needs {needs[0]}.")
    own = list(result.columns[len(settled.groups) :])
    groups = [f"by_{name}" if name.lower() in own else name for name in settled.groups]
    result.columns, result.warnings = groups + own, settled.warnings
    result.signature, result.sql = (
        settled.signature(sign(connection), sets.aligners(connection)),
        settled.script(),
    )
    effects = query.header.get("effects") if query.is_ours else None
    result.about = {
        "purpose": query.purpose,
        "axis": axis,
        "chart": query.header.get("chart"),
        "effects": dict(pair.split(" = ") for pair in effects.split(", ")) if effects else None,
        "unit": _unit(query, policy),
        "maximum": settled.values.get("maximum"),
        "groups": groups,
        "basis": _basis(result.signature),
    } | (_baseline(settled.values) if {"even", "summaries"} <= {*settled.values} else {})
    return result


def _unit(query: Query, policy: Query | None) -> str | None:
    """The name of the measure: the query's own, in which {policy} is its policy's, or that."""
    if not policy:
        return query.header.get("unit")
    return query.header.get("unit", "{policy}").replace("{policy}", policy.unit)


def _basis(signature: Signature) -> str:
    """What a result rests on, for a chart's caption."""
    sets, links = signature.get("summaries", ()), signature.get("links")
    said = [
        f"{sets[0]} summaries" if len(sets) == 1 else None,
        links and f"{links} links",
        f"where {signature['where']}" if "where" in signature else None,
        f"policy {signature['policy']}" if "policy" in signature else f"query {signature['query']}",
    ]
    return ", ".join(filter(None, said))


def _baseline(values: Mapping[str, Any]) -> dict[str, Any]:
    first = None if values["even"] else values["summaries"][0]
    return {
        "baseline": f"{first}, in the same clusters" if first else "an even spread",
        "first_set": first,
        "is_pooled": bool(values.get("pool")),
    }


def _explain(error: Exception, query: Query, policy: Query | None, needs: list[str]) -> QueryError:
    reason = "\n".join(str(error).split("\n\nLINE")[0].splitlines()[:2])
    if "abs(" in reason and "audited" in query.header:
        return QueryError(f"under an audit, {query.name} must give `cluster_key` as `cluster`.")
    if needs:
        return QueryError(f"{query.name} needs {needs[0]}.\n{reason}")
    hint = "\nA policy is one select of summary_id, document_id, position and score."
    return QueryError(
        f"{query.label} does not run: {reason}{hint if policy and not policy.is_ours else ''}"
    )
