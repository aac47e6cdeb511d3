"""Add a user's links, given as sentence numbers or character spans."""

import math
from collections import defaultdict

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import DatabaseError, InputError
from sentpos.loader.add import Addition, keys
from sentpos.loader.add.keys import Keys, UnmatchedError
from sentpos.loader.columns import as_text
from sentpos.loader.formats import fields, tables
from sentpos.loader.records import Row
from sentpos.progress import log
from sentpos.queries.engine import sets
from sentpos.queries.engine.catalog import automatic_methods
from sentpos.schema import writer

STAGED = {"line": pl.Int32, "method": pl.String, "score": pl.Float64} | dict.fromkeys(
    ["summary_id", "document_key", "summary_from", "summary_to", "source_from", "source_to"],
    pl.Int32,
)
RESOLVE = """
create or replace temp table resolved as
select staged.row, staged.method, staged.summary_id, summary.position as summary_position,
    staged.document_key, source.position, staged.score
from staged
inner join _store.summary_sentences as summary using (summary_id)
inner join _store.sentences as source using (document_key)
where {summary_side} and {source_side}
"""


def add(
    addition: Addition,
    method: str = "manual",
    summaries: str | None = None,
    zero_based: bool = False,
    complete: bool = False,
    *,
    replace: bool = False,
) -> None:
    """Store the file's links, and mark the summaries that it names as examined."""
    connection, file, issues = addition.connection, addition.file, addition.issues
    _, names, rows = fields.peek(tables.read(file, keys.KEY_NAMES, issues), file)
    rename = keys.renaming(names)
    given = set(rename.values())
    spans = {side: {f"{side}start", f"{side}end"} <= given for side in ("summary_", "")}
    if not given & {"document_id", "cluster_id"} or not all(
        is_span or f"{side}position" in given for side, is_span in spans.items()
    ):
        raise InputError(
            f"{file.name} has the fields {', '.join(names)}. Links need document_id (or cluster_id "
            "and document_order), position (or document_start and document_end), and "
            "summary_position (or summary_start and summary_end)."
        )
    index, finder = Keys(connection), _Summaries(connection, summaries)
    staged = []
    for line, raw in rows:
        row, place = {rename.get(k, k): v for k, v in raw.items()}, f"{file.name}, line {line}"
        try:
            document = index.document(row, place)
            link = [line, as_text(row.get("method")) or method, _score(row, place)]
            link += [finder.find(row, document, place), document.key]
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
        "select line from staged anti join resolved using (row) order by 1"
    ).fetchall()
    for (line,) in lost:
        issues.add(file.name, line, "dangling-link", "no such sentence or span; set aside")
    if len(lost) == len(staged):
        raise InputError(
            f"no link in {file.name} fits this database. Line {issues.rows[-1][1]}: "
            f"{issues.rows[-1][3]}."
        )
    log.info(f"Added {_store(connection, complete=complete, replace=replace):,} links.")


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
        "create or replace temp table covered as select distinct method, summary_id from resolved"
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


class _Summaries:
    """Finds the summary that a row means."""

    def __init__(self, connection: Connection, chosen: str | None) -> None:
        self.default = sets.named(connection, chosen)[0].name
        self.known: dict[tuple[str, int], list[tuple[int, int | None, int]]] = defaultdict(list)
        for name, cluster, *summary in connection.execute(
            "select summary_set, cluster_key, summary_id, document_key, summary_number from "
            "_store.summaries"
        ).fetchall():
            self.known[name, cluster].append((summary[0], summary[1], summary[2]))

    def find(self, row: Row, document: keys.DocumentRow, place: str) -> int:
        name = as_text(row.get("summary_set")) or self.default
        number = (
            keys.integer(row, "summary_number", place)
            if as_text(row.get("summary_number"))
            else None
        )
        found = [
            summary_id
            for summary_id, only, its_number in self.known[name, document.cluster_key]
            if only in {None, document.key} and number in {None, its_number}
        ]
        if len(found) > 1:
            raise InputError(
                f"{place}: the cluster has {len(found)} {name} summaries. Add a "
                "summary_number field."
            )
        if not found:
            raise UnmatchedError(f"document {document.id} has no such {name} summary")
        return found[0]
