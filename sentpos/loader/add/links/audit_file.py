"""Add the file that the audit page saved."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader.add import Addition, keys
from sentpos.loader.add.keys import Keys, UnmatchedError
from sentpos.loader.add.links import staging
from sentpos.loader.columns import as_text
from sentpos.loader.options import LinkOptions
from sentpos.loader.plan import Plan
from sentpos.loader.records import Row
from sentpos.progress import log
from sentpos.queries.engine.audit import MANUAL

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


def summary_hashes(
    connection: Connection, cluster_keys: Iterable[int]
) -> dict[str, tuple[int, int, list[int]]]:
    """The id, number of sentences and documents of these clusters' summaries, by their hashes."""
    rows = connection.execute(HASHES, {"clusters": list(cluster_keys)}).fetchall()
    return {row[0]: row[1:] for row in rows}


def add(addition: Addition, table: keys.KeyedTable, options: LinkOptions) -> None:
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
    frame = staging.resolve(addition.connection, staged, {"summary_": False, "": False})
    count = staging.store(addition.connection, replace=options.replace, may_repeat=True)
    log.info(f"Added {count:,} links. Finished summaries: {frame['summary_id'].n_unique():,}.")


def _finished(addition: Addition, table: keys.KeyedTable, method: str) -> list[list[Any]]:
    """The staged rows of the summaries that have a verdict on every sentence."""
    connection, name, issues = addition.connection, addition.file.name, addition.issues
    index = Keys(connection)
    groups: dict[tuple[str | None, str], list[tuple[int, str, Row]]] = defaultdict(list)
    for line, place, row in table.rows(issues):
        cluster, code = as_text(row.get("cluster_id")), keys.word(row.get("audit_hash"))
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
    verdict = keys.word(row.get("verdict"))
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
