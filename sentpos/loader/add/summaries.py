"""Add summary sets from a table, from line-aligned files, or from a folder of text files."""

from collections import defaultdict
from itertools import chain, islice

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import DatabaseError, InputError
from sentpos.loader.add import Addition
from sentpos.loader.add.keys import Found, Keys
from sentpos.loader.add.outputs import Outputs
from sentpos.loader.batch import Splitter
from sentpos.loader.checks import summaries as checks
from sentpos.loader.formats import garbled
from sentpos.loader.options import SummaryOptions
from sentpos.loader.plan import listed
from sentpos.loader.records import Issues, Origin, Summary
from sentpos.loader.store import Writer
from sentpos.loader.stories import Stories
from sentpos.progress import log
from sentpos.queries.engine import sets
from sentpos.schema import features, writer
from sentpos.schema.metadata import metadata
from sentpos.text.words import Vocabulary

GIVEN_LINKS = """
select count(*) from _store.links inner join _store.summaries using (summary_id)
inner join _store.link_methods using (summary_set, method)
where summary_set in ? and aligner is null
"""


def add(addition: Addition, options: SummaryOptions) -> None:
    """Store the summaries."""
    connection, issues, keys = addition.connection, addition.issues, Keys(addition.connection)
    outputs = Outputs(addition, keys, options)
    found = chain(*outputs.readers())
    if options.dry_run:
        outputs.plan.show(pair for one in islice(found, 1) for pair in one.described())
        return
    outputs.plan.show()
    tied = outputs.orders.tie(list(found), insist=options.insist)
    grouped = _by_cluster(tied, keys, options, issues)
    garbled.summaries([one for group in grouped.values() for one in group], issues)
    names = sorted({summary.set for group in grouped.values() for summary in group})
    taken = [name for name in sets.listed(connection) if name in names]
    (given,) = connection.execute(GIVEN_LINKS, [taken or [""]]).fetchall()[0]
    lost = f", of which {given:,} were added by hand or from files" * bool(given)
    if given and options.replace:
        log.warning(f"The links of the replaced summaries go with them{lost}. Add those again.")
    if taken and not options.replace:
        raise DatabaseError(
            f"the summary set {taken[0]} already exists. Choose another --name, or pass --replace "
            f"to overwrite it and its links{lost}."
        )
    # Read before a set is forgotten, so that no id comes again and inherits a layer's rows.
    (last,) = connection.execute(
        "select coalesce(max(summary_id), 0) from _store.summaries"
    ).fetchall()[0]
    for layer in writer.forget_sets(connection, taken) if taken else ():
        detail = (
            f"The layer {layer} was made for summaries that are now replaced. Its table keeps "
            "their rows, but its columns are null for the new ones until it is added again."
        )
        log.warning(detail)
        issues.add(None, None, "stale-layer", detail)
    language = metadata(connection)["language"]
    store = Writer(connection, _vocabulary(connection, language), issues)
    splitter = Splitter(Stories(language, issues), last)
    store.add_summaries(grouped, splitter)
    if splitter.last_summary == last:
        raise InputError("every summary is empty. Name the right field with --summary-field.")
    store.finish()
    features.rebuild(connection)
    checks.check(connection, issues, insist=options.insist, after=last)
    added = (f"{s.name} ({s.size:,})" for s in sets.listed(connection).values() if s.name in names)
    log.info("Added %s. `sentpos align` links them.", listed(added, 800))


def _vocabulary(connection: Connection, language: str) -> Vocabulary:
    stop_words, known = (
        [word for (word,) in connection.execute(query).fetchall()]
        for query in ("from stop_words", "select word from _store.vocabulary order by word_key")
    )
    return Vocabulary(language, stop_words, known, metadata(connection)["tokenizer"])


def _by_cluster(
    found: list[Found], keys: Keys, options: SummaryOptions, issues: Issues
) -> dict[int, list[Summary]]:
    """Give each summary to the cluster or document that its id names."""
    unsaid = {one.id for one in found if one.kind is None}
    usual = options.id_kind or _kind_of(unsaid, keys)
    grouped: dict[int, list[Summary]] = defaultdict(list)
    seen: dict[object, Origin] = {}
    unmatched = []
    for summary, name, kind in found:
        place = summary.origin or ("", None)
        cluster, document = keys.named(name, kind)
        if document and (not cluster or (options.id_kind or kind or usual) == "document"):
            cluster = document.cluster_key
            summary.document_id = None if keys.is_whole_cluster(document) else document.id
        if not cluster:
            if name == "0" and kind != "record" and keys.are_numbered and not options.insist:
                raise InputError(
                    f"{place[0]} has the id 0, but the corpus's records are numbered from 1. Pass "
                    "--zero-based if its ids count from 0, or --insist if they do not."
                )
            unmatched.append(name)
            what = "record" if kind == "record" else "cluster or document"
            issues.add(*place, "unmatched-summary", f"no {what} {name}; left out")
            continue
        if (
            seen.setdefault((cluster, summary.document_id, summary.set, summary.order_key), place)
            != place
        ):
            detail = f"{name} has a second {summary.set} summary; their scores are averaged"
            issues.add(*place, "repeated-id", detail)
        grouped[cluster].append(summary)
    if not grouped:
        raise InputError(
            "no summary belongs to this database, whose ids look like "
            f"{next(iter(keys.clusters.exact))}."
            + (
                f" The first id given is {unmatched[0]}. See --id-field and --zero-based."
                if unmatched
                else ""
            )
        )
    return grouped


def _kind_of(ids: set[str | None], keys: Keys) -> str:
    """Whether ids that could be either are those of clusters or of documents."""
    pairs = [(name, keys.clusters.get(name), keys.documents.get(name)) for name in ids]
    doubtful = sorted(
        str(name)
        for name, cluster, document in pairs
        if cluster
        and document
        and (document.cluster_key != cluster or document.cluster_documents > 1)
    )
    clusters, documents = (sum(bool(pair[n]) for pair in pairs) for n in (1, 2))
    if doubtful and clusters == documents:
        raise InputError(
            f"the id {doubtful[0]} names both a cluster and a document. Pass --id-kind cluster or "
            "--id-kind document."
        )
    return "document" if doubtful and documents > clusters else "cluster"
