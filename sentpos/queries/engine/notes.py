"""Say what a result on links rests on."""

from statistics import median_high

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries.engine import runner
from sentpos.queries.engine.catalog import Catalog, automatic_methods
from sentpos.queries.engine.result import Result
from sentpos.queries.engine.runner import Request

LINKED = "select sum(linked), sum(sentences), count_if(linked = 0), count(*) from "
ALIGNER = (
    "The intervals leave out the aligner's error. `sentpos audit` corrects curves and comparisons "
    "for it."
)


def basis(connection: Connection, result: Result) -> list[str]:
    """A result's notes: none, unless it rests on one method's links."""
    signature, notes = result.signature, []
    method = signature.get("corrected", signature.get("links"))
    if not method:
        return []
    if "linked_share" not in result.columns:
        request = Request(
            "unlinked", None, (), signature.get("where"), signature["summaries"], method
        )
        body = LINKED + ("selected_summaries" if request.where else "linked_parts")
        plan = runner.plan(connection, Catalog(), request, body)
        linked, sentences, empty, size = connection.execute(plan.bind(connection)).fetchall()[0]
        if size:
            notes.append(
                f"{method} links give a source for {linked / sentences:.1%} of the "
                f"{', '.join(signature['summaries'])} sentences ({linked:,} of {sentences:,}); "
                f"{empty:,} of {size:,} summaries have no link at all."
                + " `sentpos run unlinked` lists the rest."
                * (linked < sentences)
            )
    if "corrected" in signature:
        notes += _audit(result, method)
    elif method in automatic_methods() and "low" in result.columns:
        notes.append(ALIGNER)
    return notes


def _audit(result: Result, method: str) -> list[str]:
    rows = [row for row in result.records() if row.get("audited") is not None]
    if not rows:
        return []
    most = max(row["audited"] for row in rows)
    more = median_high(row["to_halve"] or float("inf") for row in rows if row["audited"] == most)
    notes = [
        f"{method} links are corrected by {most:,} audited clusters. "
        + (
            f"About {more:,} more would halve the interval."
            if more < float("inf")
            else "No larger audit of this corpus would halve the interval."
        )
    ]
    if thin := sum(row["low"] is None for row in rows):
        notes.append(f"Rows with too few audited clusters for an estimate: {thin:,}.")
    return notes
