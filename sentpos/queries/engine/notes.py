"""Say what a result on links rests on."""

import shlex
from collections.abc import Callable
from statistics import median_high

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries.engine import planning, sets
from sentpos.queries.engine.catalog import Catalog, automatic_methods
from sentpos.queries.engine.planning import Request
from sentpos.queries.engine.result import Result

LINKED = "select sum(linked), sum(sentences), count_if(linked = 0), count(*) from "
MOST_NAMED = 4  # sets


def linked(
    connection: Connection, method: str, names: tuple[str, ...], where: str | None
) -> list[str]:
    """The note on how much of these sets is linked, unless no summary is selected."""
    body = LINKED + ("selected_summaries" if where else "linked_parts")
    request = Request("unlinked", None, (), where, list(names), method)
    plan = planning.plan(connection, Catalog(), request, body, strict=False)
    found, sentences, empty, size = connection.execute(plan.bind(connection)).fetchall()[0]
    if not size:
        return []
    is_few = len(names) <= MOST_NAMED
    whose = ", ".join(names) if is_few else f"{len(names)} sets'"
    note = (
        f"{method} links give a source for {found / sentences:.1%} of the {whose} sentences "
        f"({found:,} of {sentences:,}); {empty:,} of {size:,} summaries have no link at all."
    )
    if found < sentences:
        named = " ".join(f"--summaries {shlex.quote(n)}" for n in (names if is_few else ["SET"]))
        note += f" `sentpos run unlinked {named} --links {shlex.quote(method)}` lists the rest."
    return [note]


def basis(
    connection: Connection, result: Result, count: Callable[..., list[str]] = linked
) -> list[str]:
    """A result's notes: none, unless it rests on one method's links.

    A caller with many results can give a cached `linked` as `count`.
    """
    signature, notes = result.signature, []
    is_corrected = "audit_draws" in signature
    method = signature.get("corrected" if is_corrected else "links")
    if not method:
        return []
    if "linked_share" not in result.columns:
        notes += count(connection, method, tuple(signature["summaries"]), signature.get("where"))
    if is_corrected:
        notes += audit(result)
    elif method in automatic_methods() and any(name.endswith("low") for name in result.columns):
        is_begun = any(one.has_audit for one in sets.named(connection, *signature["summaries"]))
        advice = " `sentpos audit` corrects curves and comparisons for it." * (not is_begun)
        notes.append(f"The intervals leave out the aligner's error.{advice}")
    return notes


def audit(result: Result) -> list[str]:
    """The notes on how far an audit corrects a result, if one does."""
    if not (method := result.signature.get("corrected")):
        return []
    rows = [row for row in result.records() if row.get("audited") is not None and "to_halve" in row]
    if not rows:
        return [f"{method} links are corrected by the audit."]
    most = max(row["audited"] for row in rows)
    needed = [row["to_halve"] for row in rows if row["audited"] == most and row["to_halve"]]
    is_grouped = bool(result.about["groups"])
    notes = [
        f"{method} links are corrected by {most:,} audited clusters"
        + " in the largest group" * is_grouped
        + (
            f". About {median_high(needed):,} more{' there' * is_grouped} would halve the interval."
            if needed
            else ". No larger audit of this corpus would halve the interval."
        )
    ]
    if thin := sum(row.get("low", 0) is None for row in rows):
        notes.append(f"Rows with too few audited clusters for an estimate: {thin:,}.")
    return notes
