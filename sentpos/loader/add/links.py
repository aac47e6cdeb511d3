"""Add a user's links: sentence numbers, character spans, or what the audit page saved."""

import math
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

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
# Names a summary to the audit page without giving its set away, and only while it and its sources
# keep their sentences. Saved files hold these hashes, so what goes into them must never change.
HASHES = """
with sources as (
    select cluster_key, document_key, document_order,
        md5(document_id) || md5(string_agg(md5(text), '' order by position)) as hash
    from _store.documents inner join _store.sentences using (cluster_key, document_key)
    where cluster_key in (select unnest($clusters::integer[]))
    group by cluster_key, document_key, document_order, document_id
),
texts as (
    select summary_id, md5(string_agg(md5(text), '' order by position)) as text,
        count(*) as sentences
    from _store.summary_sentences inner join _store.summaries using (summary_id)
    semi join sources using (cluster_key)
    group by summary_id
)
select
    md5(md5(cluster_id) || md5(summary_set) || summary_number || text
        || string_agg(hash, '' order by document_order))[:20],
    summary_id, sentences, list(sources.document_key)
from _store.summaries
inner join texts using (summary_id)
inner join _store.clusters using (cluster_key)
inner join sources using (cluster_key)
where coalesce(summaries.document_key = sources.document_key, true)
group by summary_id, cluster_id, summary_set, summary_number, text, sentences
"""
DRAWN = "select summary_id from _store.summaries semi join _store.audit_sample using (cluster_key)"
COMPLETE = """
create or replace temp table covered as
select method, summaries.summary_id
from (select distinct method, summary_set from covered join _store.summaries using (summary_id))
inner join _store.summaries using (summary_set)
where {scope}
"""
GIVEN = "select * exclude (row, score), max(score) as score from temp.resolved group by all"
# Each summary that its method has examined before, and whether the file changes its links.
AGAIN = f"""
with given as ({GIVEN}),
stored as (from _store.links semi join covered using (method, summary_id)),
changed as ((from given except from stored) union all (from stored except from given))
select method, (method, summary_id) in (select (method, summary_id) from changed) as is_changed
from covered semi join examined using (method, summary_id)
order by is_changed desc, method
"""


def add(addition: Addition, options: LinkOptions) -> None:
    """Store the file's links, and mark the summaries that it names as examined."""
    connection, file, issues = addition.connection, addition.file, addition.issues
    table = keys.KeyedTable(file, [key for key in names.KEYS if not key.startswith("target")])
    if "audit_hash" in table.table.names:
        _add_audit(addition, table, options)
        return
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
    values = _values(table, with_method=bool(options.method))
    method = _one_method(table, options.method, values.pop("method", set()))
    plan.say("method", method or "each row's method")
    verdict = _verdict(table, values, insist=options.insist)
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
    frame = _resolve(connection, staged, spans)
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
    if options.complete:
        _complete(connection)
    count = _store(connection, replace=options.replace, may_repeat=False)
    annotations.links(connection, file.name, issues, lost=len(lost), insist=options.insist)
    if denied := len(frame) - frame["is_link"].sum():
        issues.add(file.name, None, "not-a-link", f"{verdict} denies {denied:,} rows; left out")
    log.info(f"Added {count:,} links.")


def summary_hashes(
    connection: Connection, cluster_keys: Iterable[int]
) -> dict[str, tuple[int, int, list[int]]]:
    """The id, number of sentences and documents of these clusters' summaries, by their hashes."""
    rows = connection.execute(HASHES, {"clusters": list(cluster_keys)}).fetchall()
    return {row[0]: row[1:] for row in rows}


def _add_audit(addition: Addition, table: keys.KeyedTable, options: LinkOptions) -> None:
    """The hashes prove that the numbers fit, so the links need not share any words."""
    name, method = addition.file.name, options.method or MANUAL
    if options.complete or options.zero_based or options.summaries:
        raise InputError(
            f"{name} is from the audit page, and says itself which summaries and sentences were "
            "decided. Leave out --complete, --zero-based and --summaries."
        )
    plan = Plan()
    plan.say("links", f"{name} (the finished summaries of an audit page)")
    plan.say("method", method)
    plan.show(table.table.sample[0].items() if options.dry_run else None)
    if options.dry_run:
        return
    staged = _finished(addition, table, method)
    frame = _resolve(addition.connection, staged, {"summary_": False, "": False})
    count = _store(addition.connection, replace=options.replace, may_repeat=True)
    log.info(f"Added {count:,} links. Finished summaries: {frame['summary_id'].n_unique():,}.")


def _finished(addition: Addition, table: keys.KeyedTable, method: str) -> list[list[Any]]:
    """The staged rows of the summaries that have a verdict on every sentence."""
    connection, name, issues = addition.connection, addition.file.name, addition.issues
    index = Keys(connection)
    groups: dict[tuple[str | None, str], list[tuple[int, str, Row]]] = defaultdict(list)
    for line, place, row in table.rows(issues):
        cluster, code = as_text(row.get("cluster_id")), _word(row.get("audit_hash"))
        groups[cluster, code].append((line, place, row))
    known = summary_hashes(connection, {index.clusters.get(one) or 0 for one, _ in groups})
    if not any(code in known for _, code in groups):
        raise InputError(
            f"no summary of {name} is in this database. Its page was made from another corpus, or "
            "the summaries or their sources have changed since."
        )
    staged = []
    for (cluster, code), rows in groups.items():
        if code not in known:
            detail = f"a summary of {cluster} is no longer the one that the page showed; set aside"
            issues.add(name, rows[0][0], "dangling-link", detail)
            continue
        summary, size, documents = known[code]
        decided = [
            (line, *_decision(index, row, place, size, documents)) for line, place, row in rows
        ]
        if (done := len({sentence for _, sentence, _, _ in decided})) < size:
            detail = f"a summary of {cluster} has {done} of {size} sentences done; left out"
            issues.add(name, rows[0][0], "unfinished-summary", detail)
            continue
        staged += [
            [line, method, None, document is not None, summary, document, sentence, 0, position, 0]
            for line, sentence, document, position in decided
        ]
    if not staged:
        raise InputError(
            f"no summary in {name} is finished. In the audit page, link each sentence of a summary "
            "or choose No source for it, and save again."
        )
    return staged


def _decision(
    index: Keys, row: Row, place: str, size: int, documents: list[int]
) -> tuple[int, int | None, int | None]:
    """A row's summary sentence, and its source's document and position if it has one."""
    verdict = _word(row.get("verdict"))
    with suppress(UnmatchedError):
        if 1 <= (sentence := keys.integer(row, "summary_position", place)) <= size:
            if verdict == "no source":
                return sentence, None, None
            document, position = index.document(row, place), keys.integer(row, "position", place)
            if (
                verdict == "linked"
                and document.key in documents
                and 1 <= position <= document.sentences
            ):
                return sentence, document.key, position
    # Setting the row aside would leave its summary examined, with a link missing.
    raise InputError(f"{place}: the audit page saves no such row. Save the file again from there.")


def _values(table: keys.KeyedTable, *, with_method: bool) -> dict[str, set[str | None]]:
    """What each possible verdict holds, and `method` if wanted, from one pass over the file."""
    fields = [name for name in table.table.names if names.VERDICT.fullmatch(name)]
    fields += ["method"] * (with_method and "method" in table.keys)
    values: dict[str, set[str | None]] = {name: set() for name in fields}
    for *_, row in table.rows(Issues()) if fields else ():
        for name in fields:
            values[name].add(as_text(row.get(name)))
    return values


def _one_method(table: keys.KeyedTable, chosen: str | None, named: set[str | None]) -> str | None:
    """The method of all rows, unless each names its own. --method renames, but never merges."""
    if "method" not in table.keys:
        return chosen or MANUAL
    if None in named:  # then it only fills the gaps
        return None
    if len(named) > 1:
        raise InputError(
            f"{table.table.file.name} holds links of several methods, which --method would merge. "
            "Leave it out, or add one method's rows at a time."
        )
    return chosen


def _verdict(
    table: keys.KeyedTable, values: dict[str, set[str | None]], *, insist: bool
) -> str | None:
    """The field that tells links from the pairs that were judged to be none."""
    said = {name: set(map(_word, held)) for name, held in values.items()}
    denying = [name for name in said if any(map(names.NO.fullmatch, said[name]))]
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


def _resolve(connection: Connection, rows: list[list[Any]], spans: dict[str, bool]) -> pl.DataFrame:
    """Make the tables `staged` (the rows), `resolved` (their links) and `covered` (summaries)."""
    frame = pl.DataFrame(rows, schema=STAGED, orient="row")
    methods = {name.partition("@")[0] for name in frame["method"].unique()}
    if taken := methods & {*automatic_methods()}:
        raise InputError(f"the method {min(taken)} is `align`'s own. Choose another --method.")
    writer.stage(connection, "staged", frame.with_row_index("row"))
    connection.execute(
        RESOLVE.format(
            summary_side=_on("summary", spans["summary_"]), source_side=_on("source", spans[""])
        )
    )
    connection.execute(
        "create or replace temp table covered as select method, summary_id from resolved "
        "union select method, summary_id from staged where not is_link"
    )
    return frame


def _complete(connection: Connection) -> None:
    """Cover the whole of each set, or only its drawn clusters if the file keeps to those."""
    is_audit = not connection.execute(f"from staged where summary_id not in ({DRAWN})").fetchone()
    connection.execute(COMPLETE.format(scope=f"summary_id in ({DRAWN})" if is_audit else "true"))
    if is_audit:
        (size,) = connection.execute("select count(*) from _store.audit_sample").fetchall()[0]
        log.warning(
            f"The file names only clusters of the audit, so --complete applies to its {size:,} "
            "drawn clusters alone."
        )


def _store(connection: Connection, *, replace: bool, may_repeat: bool) -> int:
    """A file may bring stored links again beside new ones, or with `may_repeat` nothing else."""
    again = [] if replace else connection.execute(AGAIN).fetchall()
    (covered,) = connection.execute("select count(*) from covered").fetchall()[0]
    changed = sum(is_changed for _, is_changed in again)
    if changed or (len(again) == covered and not may_repeat):
        raise DatabaseError(
            f"these summaries already have {again[0][0]} links"
            f"{f', and the file changes those of {changed:,}' * bool(changed)}. Choose another "
            "--method, or pass --replace."
        )
    if replace:
        writer.forget_links(connection, "from temp.covered")
    new = "anti join examined using (method, summary_id)"
    count = writer.insert_links(connection, f"from ({GIVEN}) {new}")
    writer.mark_examined(connection, f"from temp.covered {new}")
    return count
