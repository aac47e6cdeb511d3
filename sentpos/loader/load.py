"""Build a database from a corpus."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.digests import digest
from sentpos.errors import DatabaseError, InputError
from sentpos.loader import columns, files
from sentpos.loader.add import Addition, links
from sentpos.loader.batch import Splitter
from sentpos.loader.cstnews import store as cstnews_store
from sentpos.loader.options import SAMPLE, LoadOptions
from sentpos.loader.records import Cluster, Issues
from sentpos.loader.sources import Sources, Texts
from sentpos.loader.store import Writer, write_origins
from sentpos.progress import log
from sentpos.schema import ddl, features, writer
from sentpos.schema.metadata import metadata, record_change, set_metadata
from sentpos.text import language as languages
from sentpos.text.words import TOKENIZER, Vocabulary, parse_stop_list

__all__ = ["Sources", "Texts", "confirm_same", "load"]

LANGUAGE_SAMPLE = 100  # records
DATE_FIELDS = ("field_published_at", "published", "publication_date", "date", "date_created")


def fingerprint(sources: Sources) -> str:
    """A hash of the files and options, which decide everything that a load stores."""
    options = sources.options
    chosen = {
        key: [value]
        if isinstance(value, str)
        else value
        if isinstance(value, bool)
        else list(value)
        for key, value in vars(replace(options, stop_words=None)).items()
        if value
    }
    return digest(files.fingerprint(sources.files), files.fingerprint(_stop_files(options)), chosen)


def load(connection: Connection, sources: Sources) -> None:
    """Fill a new database."""
    options, issues = sources.options, Issues()
    reading = sources.read(issues)
    head = list(islice(reading.clusters, LANGUAGE_SAMPLE))
    language = _language(options.language or ("pt" if reading.cstnews else None), head)
    stop_words = _stop_words(options, language)
    splitter = Splitter(language, issues)
    store = Writer(connection, Vocabulary(language, stop_words))
    with ThreadPoolExecutor(1) as pool:
        source = pool.submit(fingerprint, sources)
        store.write(splitter.batches(chain(head, reading.clusters)))
    names = ", ".join(map(str, sources.paths))
    if not splitter.cluster_ids:
        raise InputError(f"{names} holds no source text.")
    if options.summaries and not splitter.last_summary:
        raise InputError(
            f"found no summaries in {names}, so it is not a corpus that sentpos knows. "
            "To load sources alone, pass --no-summaries."
        )
    store.finish()
    writer.insert(connection, "stop_words", pl.DataFrame({"word": stop_words}))
    _type_fields(connection, issues)
    set_metadata(
        connection,
        corpus="CSTNews" if reading.cstnews else Path(sources.paths[0]).resolve().name,
        language=language,
        tokenizer=TOKENIZER,
        stop_list=digest(stop_words),
        records=splitter.records,
        source=source.result(),
        layout=files.layout(sources.files),
    )
    record_change(
        connection,
        source.result(),
        files.layout(sources.files),
        options.summaries,
        options.errata,
        options.layers,
    )
    if Path(sources.paths[0]).resolve() == SAMPLE.resolve():
        set_metadata(connection, corpus="the invented sample", sample="invented")
    if reading.cstnews:
        cstnews_store.store(connection, reading.cstnews)
    for file in reading.link_files:
        links.add(Addition(connection, [file], issues))
    features.rebuild(connection)
    write_origins(
        connection, sources.paths, sources.files + _stop_files(options), issues, is_addition=False
    )
    counts = ", ".join(
        f"{connection.execute(f'select count(*) from _store.{table}').fetchall()[0][0]:,} {table}"
        for table in ("clusters", "documents", "sentences", "summaries")
    )
    log.info("Loaded %s. Language: %s.", counts, language)
    issues.announce()


def confirm_same(connection: Connection, sources: Sources, path: Path) -> None:
    """Refuse unless the database was loaded from these files, in this order, with these options."""
    facts, layout = metadata(connection), files.layout(sources.files)
    if facts["source"] != fingerprint(sources) or facts.get("layout", layout) != layout:
        raise DatabaseError(
            f"{path} already exists, and was loaded from other files, in another order or with "
            f"other options ({facts['corpus']}). Choose another file with --db, or pass --replace."
        )
    log.info("%s already holds these files.", path)


def _stop_files(options: LoadOptions) -> list[files.File]:
    return files.find(options.stop_words) if options.stop_words else []


def _language(given: str | None, head: list[Cluster]) -> str:
    if given:
        return languages.normalize(given)
    texts = (cluster.documents[0].text for cluster in head if cluster.documents)
    return languages.majority(t if isinstance(t, str) else " ".join(t) for t in texts)


def _stop_words(options: LoadOptions, language: str) -> list[str]:
    if options.stop_words:
        return parse_stop_list("\n".join(file.text() for file in files.find(options.stop_words)))
    return parse_stop_list(languages.stop_list(language))


def _type_fields(connection: Connection, issues: Issues) -> None:
    names = list(ddl.column_types(connection, "_store.fields"))[1:]
    if not names:
        return
    typed = ", ".join(columns.typed(connection, "_store.fields", names, None, issues))
    connection.execute(
        f"create or replace table _store.fields as select document_key, {typed} from _store.fields"
    )
    comments = ddl.column_comments(connection) | dict.fromkeys(names, features.FIELD)
    ddl.comment(connection, "table", "_store.fields", "A document's further fields.", comments)
    types = ddl.column_types(connection, "_store.fields")
    if date := next((name for name in DATE_FIELDS if types.get(name) == "TIMESTAMP"), None):
        connection.execute(
            f"update _store.documents set published_at = fields.{date} from _store.fields "
            "where documents.document_key = fields.document_key"
        )
