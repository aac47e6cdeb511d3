"""Build a database from a corpus."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.digests import digest
from sentpos.errors import DatabaseError, InputError
from sentpos.loader import columns, files, repeats, sources
from sentpos.loader.add import Addition, links
from sentpos.loader.batch import Splitter
from sentpos.loader.checks import summaries as checks
from sentpos.loader.cstnews import store as cstnews_store
from sentpos.loader.options import SAMPLE, LinkOptions, LoadOptions
from sentpos.loader.plan import listed
from sentpos.loader.plan.corpus import Reading
from sentpos.loader.records import Cluster
from sentpos.loader.store import Writer, write_origins
from sentpos.loader.stories import Stories
from sentpos.progress import log
from sentpos.schema import features, inspection, writer
from sentpos.schema.metadata import metadata, record_change, set_metadata
from sentpos.text import language as languages
from sentpos.text import sentences
from sentpos.text.words import TOKENIZER, Vocabulary, parse_stop_list

LANGUAGE_SAMPLE = 100  # records


def load(connection: Connection, reading: Reading) -> None:
    """Fill a new database."""
    options, issues = reading.options, reading.issues
    clusters = reading.clusters()
    if reading.plan.roles:
        reading.plan.show()
    head = list(islice(clusters, LANGUAGE_SAMPLE))
    language = _language(reading, head)
    stop_files = _stop_list(options)
    stop_list = "\n".join(file.text() for source in stop_files for file in source.files)
    stop_words = parse_stop_list(
        stop_list if stop_files else languages.stop_list(language), language
    )
    writer.insert(connection, "stop_words", pl.DataFrame({"word": stop_words}))
    splitter = Splitter(_stories(reading, language))
    store = Writer(connection, Vocabulary(language, stop_words), issues)
    store.write(splitter.batches(chain(head, clusters)))
    repeats.store(store, splitter)
    names = listed(source.name for source in reading.sources)
    if not splitter.cluster_ids:
        raise InputError(f"{names} holds no source text.")
    if options.summaries and not splitter.last_summary:
        raise InputError(
            f"found no summaries in {names}, so it is not a corpus that sentpos knows. "
            "To load sources alone, pass --no-summaries."
        )
    store.finish()
    columns.type_document_fields(connection, issues)
    source, layout, first = _fingerprint(reading), files.layout(reading.files), reading.sources[0]
    set_metadata(
        connection,
        corpus="CSTNews" if reading.cstnews else first.name,
        language=language,
        tokenizer=TOKENIZER,
        stop_list=digest(stop_words),
        records=splitter.records,
        source=source,
        layout=layout,
    )
    record_change(connection, source, layout)
    if first.path and first.path.resolve() == SAMPLE.resolve():
        set_metadata(connection, corpus="the invented sample", sample="invented")
    features.rebuild(connection)
    if reading.cstnews:
        cstnews_store.store(connection, reading.cstnews)
        features.rebuild(connection)
    elif not options.system_field:
        repeats.refuse_unnamed_systems(connection, splitter)
    if reading.plan.roles:
        checks.check(connection, issues, insist=options.insist or bool(reading.cstnews))
    for file in reading.link_files:
        links.add(Addition(connection, [file], issues), LinkOptions(insist=options.insist))
    write_origins(connection, reading.sources + stop_files, issues, is_addition=False)
    if reading.plan.roles:
        log.info("Loaded %s", inspection.outline(connection))
    issues.announce()


def preview(reading: Reading) -> None:
    """Print the plan and the first record as it would be stored."""
    head = list(islice(reading.clusters(), LANGUAGE_SAMPLE))
    language = _language(reading, head)
    reading.plan.say("language", language)
    stories = _stories(reading, language)
    stories.look_at(head)
    reading.plan.show(_described(head[0], stories) if head else [])


def _described(cluster: Cluster, stories: Stories) -> Iterator[tuple[str, object]]:
    yield "id", cluster.id or 1
    language, origin, texts = stories.language, (cluster.file, cluster.line), []
    for number, document in enumerate(cluster.documents[:3], 1):
        found = sentences.split(document.text, language)
        texts.append((f"document {number}", stories.story(document, found, origin) or found))
    texts += [
        (s.set, sentences.split(s.text, language, is_summary=True)) for s in cluster.summaries[:12]
    ]
    for name, found in texts:
        yield name, f"{len(found.texts):,} sentences: {' | '.join(found.texts[:3])}"
        yield from (("set aside", f"{one.kind}: {one.text}") for one in found.asides[:6])
    for document in cluster.documents[:1]:
        yield from [("title", document.title)] * bool(document.title)
        yield from islice(document.fields.items(), 12)


def confirm_same(connection: Connection, reading: Reading, path: Path) -> None:
    """Refuse unless the database was loaded from these files, in this order, with these options."""
    facts, layout = metadata(connection), files.layout(reading.files)
    if facts["source"] != _fingerprint(reading) or facts.get("layout", layout) != layout:
        raise DatabaseError(
            f"{path} already exists, and was loaded from other files, in another order or with "
            f"other options ({facts['corpus']}). Choose another file with --db, or pass --replace."
        )
    log.info("%s already holds these files.", path)


def _fingerprint(reading: Reading) -> str:
    """A hash of the files and options. Stored databases and policies hold it, so its form stays."""
    chosen = {k: [v] if isinstance(v, str) else v for k, v in reading.options.decisive.items()}
    chosen.pop("stop_words", None)
    last = {k: chosen.pop(k) for k in ("encoding", "summaries", "errata", "layers") if k in chosen}
    stop_files = [file for source in _stop_list(reading.options) for file in source.files]
    return digest(files.fingerprint(reading.files), files.fingerprint(stop_files), chosen | last)


def _stories(reading: Reading, language: str) -> Stories:
    keep = reading.options.keep_front_matter or reading.cstnews is not None
    return Stories(language, reading.issues, keep, reading.options.insist)


def _stop_list(options: LoadOptions) -> list[sources.Source]:
    return [sources.find(options.stop_words, None)] if options.stop_words else []


def _language(reading: Reading, head: list[Cluster]) -> str:
    if reading.options.language:
        return languages.normalize(reading.options.language)
    texts = (cluster.documents[0].text for cluster in head if cluster.documents)
    sample = (text if isinstance(text, str) else " ".join(text[:300]) for text in texts)
    return "pt" if reading.cstnews else languages.majority(sample)
