"""Add a user's links, given as sentence numbers or character spans."""

import math

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import DatabaseError, InputError
from sentpos.loader import names
from sentpos.loader.add import Addition, keys
from sentpos.loader.add.keys import Keys, UnmatchedError
from sentpos.loader.add.summary_finder import SummaryFinder
from sentpos.loader.checks import annotations
from sentpos.loader.columns import as_text
from sentpos.loader.options import LinkOptions
from sentpos.loader.plan import Plan, listed
from sentpos.loader.records import Issues, Row
from sentpos.progress import log
from sentpos.queries.engine.catalog import automatic_methods
from sentpos.schema import writer

STAGED = {"line": pl.Int32, "method": pl.String, "score": pl.Float64}
STAGED |= {"is_link": pl.Boolean} | dict.fromkeys(
    ["summary_id", "document_key", "summary_from", "summary_to", "source_from", "source_to"],
    pl.Int32,
)
MANUAL = "manual"
RESOLVE = """
create or replace temp table resolved as
select staged.row, staged.method, staged.summary_id, summary.position as summary_position,
    staged.document_key, source.position, staged.score
from staged
inner join _store.summary_sentences as summary using (summary_id)
inner join _store.sentences as source using (document_key)
where staged.is_link and {summary_side} and {source_side}
"""


def add(addition: Addition, options: LinkOptions) -> None:
    """Store the file's links, and mark the summaries that it names as examined."""
    connection, file, issues = addition.connection, addition.file, addition.issues
    table = keys.KeyedTable(file, [key for key in names.KEYS if not key.startswith("target")])
    given = set(table.keys)
    spans = {side: {f"{side}start", f"{side}end"} <= given for side in ("summary_", "")}
    if not given & {"document_id", "cluster_id", "summary_id"} or not all(
        is_span or f"{side}position" in given for side, is_span in spans.items()
    ):
        raise InputError(
            f"{file.name} has the fields {listed(table.table.names, 800)}. Links need document_id "
            "(or cluster_id and document_order), position (or document_start and document_end), "
            "and summary_position (or summary_start and summary_end)."
        )
    index = Keys(connection)
    finder, plan = SummaryFinder(connection, index, options.summaries), Plan()
    plan.say("links", file.name)
    plan.say(
        "set",
        (table.keys.get("summary_id") and "that of each summary_id")
        or (
            f"each row's {table.keys['summary_set']}" if "summary_set" in given else finder.default
        ),
    )
    method = _one_method(table, options.method)
    plan.say("method", method or "each row's method")
    verdict = _verdict(table, insist=options.insist)
    plan.say("verdict", *[f"{verdict} (rows that it denies are no links)"] * bool(verdict))
    table.show(plan, "ignored", options, but=verdict)
    if options.dry_run:
        return
    if any(spans.values()):
        annotations.spans(connection, file.name, insist=options.insist)
    zero_based, staged = options.zero_based, []
    for line, place, row in table.rows(issues):
        try:
            document = index.document(finder.with_cluster(row, place), place)
            link = [
                line,
                method or as_text(row.get("method")) or options.method or MANUAL,
                _score(row, place),
            ]
            is_link = not (verdict and names.NO.fullmatch(_word(row.get(verdict))))
            link += [is_link, finder.find(row, document, place), document.key]
            for side, is_span in spans.items():
                name = f"{side}position"
                link += (
                    keys.span(row, side, place)
                    if is_span
                    else [keys.position(row, name, place, zero_based=zero_based), 0]
                )
            staged.append(link)
        except UnmatchedError as reason:
            issues.add(file.name, line, "dangling-link", f"{reason}; set aside")
    frame = pl.DataFrame(staged, schema=STAGED, orient="row")
    if taken := {name.partition("@")[0] for name in frame["method"].unique()} & {
        *automatic_methods()
    }:
        raise InputError(f"the method {min(taken)} is `align`'s own. Choose another --method.")
    writer.stage(connection, "staged", frame.with_row_index("row"))
    connection.execute(
        RESOLVE.format(
            summary_side=_on("summary", spans["summary_"]), source_side=_on("source", spans[""])
        )
    )
    lost = connection.execute(
        "select line from staged anti join resolved using (row) where is_link order by 1"
    ).fetchall()
    for (line,) in lost:
        issues.add(file.name, line, "dangling-link", "no such sentence or span; set aside")
    if len(lost) == len(staged):
        raise InputError(
            f"no link in {file.name} fits this database. Line {issues.rows[-1][1]}: "
            f"{issues.rows[-1][3]}."
        )
    count = _store(connection, complete=options.complete, replace=options.replace)
    annotations.links(connection, file.name, issues, lost=len(lost), insist=options.insist)
    if denied := len(frame) - frame["is_link"].sum():
        issues.add(file.name, None, "not-a-link", f"{verdict} denies {denied:,} rows; left out")
    log.info(f"Added {count:,} links.")


def _one_method(table: keys.KeyedTable, chosen: str | None) -> str | None:
    """The method of all rows, unless each names its own. --method renames, but never merges."""
    if "method" not in table.keys:
        return chosen or MANUAL
    named = {as_text(row.get("method")) for *_, row in table.rows(Issues())} if chosen else set()
    if None in named:  # then it only fills the gaps
        return None
    if len(named) > 1:
        raise InputError(
            f"{table.table.file.name} holds links of several methods, which --method would merge. "
            "Leave it out, or add one method's rows at a time."
        )
    return chosen


def _verdict(table: keys.KeyedTable, *, insist: bool) -> str | None:
    """The field that tells links from the pairs that were judged to be none."""
    fields = [n for n in table.table.names if names.VERDICT.fullmatch(n)]
    said = {name: {_word(row.get(name)) for *_, row in table.rows(Issues())} for name in fields}
    denying = [name for name in fields if any(map(names.NO.fullmatch, said[name]))]
    for name in denying:
        is_plain = all(names.YES.fullmatch(w) or names.NO.fullmatch(w) for w in said[name])
        if is_plain and len(denying) == 1:
            return name
        if not insist:
            raise InputError(
                f"{table.table.file.name}: some rows may be no links, as {name} holds "
                f"{listed(map(repr, sorted(said[name])))}. Remove those, or give one label of 1 or "
                "0. If every row is a link, pass --insist."
            )
    return None


def _word(value: object) -> str:
    return (as_text(value) or "").lower()


def _on(side: str, is_span: bool) -> str:
    if not is_span:
        return f"{side}.position = staged.{side}_from"
    return keys.SPAN_ON_SENTENCE.format(
        sentence=side, start=f"staged.{side}_from", end=f"staged.{side}_to"
    )


def _score(row: Row, place: str) -> float | None:
    text = as_text(row.get("score"))
    try:
        score = float(text.replace(",", ".")) if text else math.nan
    except ValueError as error:
        raise InputError(f"{place}: score must be a number, not '{text}'.") from error
    return score if math.isfinite(score) else None


def _store(connection: Connection, *, complete: bool, replace: bool) -> int:
    connection.execute(
        "create or replace temp table covered as select method, summary_id from resolved "
        "union select method, summary_id from staged where not is_link"
    )
    if complete:
        connection.execute(
            "create or replace temp table covered as select sets.method, summaries.summary_id from "
            "(select distinct method, summary_set from covered join _store.summaries using "
            "(summary_id))"
            " as sets join _store.summaries using (summary_set)"
        )
    taken = connection.execute(
        "select method from covered join examined using (method, summary_id)"
    ).fetchone()
    if taken and not replace:
        raise DatabaseError(
            f"these summaries already have {taken[0]} links. Choose another --method, or pass "
            "--replace."
        )
    writer.forget_links(connection, "from temp.covered")
    writer.mark_examined(connection, "from temp.covered")
    return writer.insert_links(
        connection,
        "select * exclude (row, score), max(score) as score from temp.resolved group by all",
    )
