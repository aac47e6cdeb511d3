"""The verbs that write: each joins a reader to a database, all or nothing."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace as changed
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from sentpos import align
from sentpos.errors import DatabaseError, InputError
from sentpos.loader import files
from sentpos.loader.files import File
from sentpos.loader.options import LoadOptions
from sentpos.loader.records import Issues
from sentpos.progress import log
from sentpos.queries import macros, sets
from sentpos.schema.database import Database, metadata, record_change, set_metadata

SAMPLE = Path(__file__).parent / "sample"
Paths = Sequence[str | Path]


def load(
    database: Database,
    paths: Paths,
    options: LoadOptions,
    *,
    replace: bool,
    for_study: bool = False,
) -> None:
    """Build a database from a corpus."""
    from sentpos.loader import load as loader
    from sentpos.loader.sources import Sources

    sources, issues = Sources(paths, options), Issues()
    with database.build(replace=replace) as connection:
        loader.load(connection, sources, issues)
        macros.install(connection)
        if Path(paths[0]).resolve() == SAMPLE.resolve():
            set_metadata(connection, corpus="the invented sample", sample="invented")
        _announce(connection, issues)
        if for_study and _lacks_links(connection):
            connection.commit()  # of the draft, which stored rows are quicker to read from
            connection.begin()
            align.align(connection, "auto", replace=False)


def prepare_study(database: Database, paths: Paths, options: LoadOptions, *, replace: bool) -> None:
    """Load and align. A database of the same files is kept, with whatever was added to it."""
    if replace or not database.path.exists():
        load(database, paths, options, replace=replace, for_study=True)
        return
    from sentpos.loader.load import fingerprint
    from sentpos.loader.sources import Sources

    wanted = fingerprint(Sources(paths, options))
    with database.read() as connection:
        facts, lacks_links = metadata(connection), _lacks_links(connection)
    if facts["source"] != wanted:
        raise DatabaseError(
            f"{database.path} already exists, and was loaded from other files or with other "
            f"options ({facts['corpus']}). Choose another file with --db, or pass --replace."
        )
    log.info("%s already holds these files.", database.path)
    if lacks_links:
        with database.change() as connection:
            align.align(connection, "auto", replace=False)


@contextmanager
def adding(
    database: Database, source: str | Path, encoding: str | None, *change: object
) -> Iterator[tuple[Connection, list[File], Issues]]:
    """A transaction that adds files to a database, and records their issues and their
    fingerprint."""
    from sentpos.loader.writer import write_issues

    found, issues = files.find(source, encoding), Issues()
    if not found:
        raise InputError(f"{source} holds no files.")
    with database.change() as connection:
        yield connection, found, issues
        write_issues(connection, issues)
        record_change(connection, files.fingerprint(found), encoding, *change)
    issues.announce()


def only(found: list[File], source: str | Path) -> File:
    """The one file that a command takes."""
    if len(found) > 1:
        raise InputError(f"{source} holds several files. Name one.")
    return found[0]


@contextmanager
def scratch(like: Database, paths: Paths, language: str | None) -> Iterator[Connection]:
    """A passing database that holds text files as one cluster."""
    from sentpos.loader import load as loader
    from sentpos.loader.sources import Texts

    sources, issues = Texts(paths, LoadOptions(language=language, summaries=False)), Issues()
    with tempfile.TemporaryDirectory() as folder:
        database = changed(like, path=Path(folder) / "texts.duckdb")
        with database.build(replace=False) as connection:
            loader.load(connection, sources, issues)
            for file, _, _, detail in issues.rows:
                log.warning("%s: %s", file, detail)
            yield connection


def _lacks_links(connection: Connection) -> bool:
    """Whether there is no method that has examined every set."""
    methods = [set(one.methods) for one in sets.listed(connection).values()]
    return bool(methods) and not set.intersection(*methods)


def _announce(connection: Connection, issues: Issues) -> None:
    counts = ", ".join(
        f"{connection.execute(f'select count(*) from _store.{table}').fetchall()[0][0]:,} {table}"
        for table in ("clusters", "documents", "sentences", "summaries")
    )
    log.info("Loaded %s. Language: %s.", counts, metadata(connection)["language"])
    issues.announce()
