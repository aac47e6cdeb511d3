"""Add summary sets from a table, from line-aligned files, or from a folder of text files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos import progress
from sentpos.errors import DatabaseError, InputError
from sentpos.loader.add import Addition
from sentpos.loader.add.keys import Keys
from sentpos.loader.batch import Splitter
from sentpos.loader.columns import as_text
from sentpos.loader.files import File
from sentpos.loader.formats import fields, lines, tables
from sentpos.loader.formats.conventions import SUMMARY_WORDS
from sentpos.loader.records import Issues, Summary
from sentpos.loader.store import Writer
from sentpos.schema.metadata import metadata
from sentpos.schema.writer import forget_sets
from sentpos.text.words import Vocabulary

ID = (["cluster_id", "cluster"], *fields.ID)
SYSTEM = (["system", "summary_set", "model", "method"],)
TEXT = (
    ["summary", "summaries", "prediction", "generated_summary", "hypothesis"],
    ["output"],
    ["text"],
    *fields.SUMMARY,
)


class Found(NamedTuple):
    """A summary and the cluster or document that it claims."""

    summary: Summary
    target: str | None
    file: str
    line: int | None


def add(
    addition: Addition,
    folder: str,
    name: str | None,
    summary_field: Sequence[str],
    id_field: str | None,
    *,
    replace: bool,
) -> None:
    """Store the summaries."""
    connection, files, issues = addition
    keys = Keys(connection)
    grouped: dict[int, list[Found]] = defaultdict(list)
    unmatched = []
    for found in _read(connection, files, keys, issues, name, folder, summary_field, id_field):
        found.summary.origin = found.file, found.line
        if cluster := keys.clusters.get(found.target):
            grouped[cluster].append(found)
        elif document := keys.documents.get(found.target):
            found.summary.document_id = document.id
            grouped[document.cluster_key].append(found)
        else:
            unmatched.append(found.target)
            issues.add(
                found.file,
                found.line,
                "unmatched-summary",
                f"no cluster or document {found.target}; left out",
            )
    if not grouped:
        raise InputError(
            "no summary belongs to this database, whose ids look like "
            f"{next(iter(keys.clusters.exact))}."
            + (f" The first id given is {unmatched[0]}." if unmatched else "")
        )
    sets = sorted({found.summary.set for group in grouped.values() for found in group})
    (last,) = connection.execute(
        "select coalesce(max(summary_id), 0) from _store.summaries"
    ).fetchall()[0]
    _make_room(connection, sets, replace=replace)
    _write(connection, grouped, keys, Splitter(metadata(connection)["language"], issues, last))
    query = "select summary_set, size from summary_sets where summary_set in ?"
    sizes = ", ".join(f"{name} ({n:,})" for name, n in connection.execute(query, [sets]).fetchall())
    progress.log.info("Added %s. `sentpos align` links them.", sizes)


def _write(
    connection: Connection, grouped: dict[int, list[Found]], keys: Keys, splitter: Splitter
) -> None:
    def column(query: str) -> list[str]:
        return [word for (word,) in connection.execute(query).fetchall()]

    known = column("select word from _store.vocabulary order by word_key")
    writer = Writer(connection, Vocabulary(splitter.language, column("from stop_words"), known))
    documents: dict[int, dict[str | None, int]] = defaultdict(dict)
    sizes: dict[int, int] = defaultdict(int)
    for document in keys.documents.exact.values():
        if document.cluster_key in grouped:
            documents[document.cluster_key][document.id] = document.key
            sizes[document.cluster_key] += document.sentences
    with progress.bar("Adding summaries", len(grouped)) as bar:
        for cluster, group in sorted(grouped.items()):
            summaries = [found.summary for found in group]
            origin = group[0].file, group[0].line
            splitter.add_summaries(summaries, cluster, documents[cluster], sizes[cluster], origin)
            splitter.batch.weight += 100 * sizes[cluster]
            if splitter.is_full():
                writer.write_summaries(splitter.take())
            bar.update()
    writer.write_summaries(splitter.take())
    writer.finish()


def _make_room(connection: Connection, sets: list[str], *, replace: bool) -> None:
    taken = connection.execute(
        "select summary_set from summary_sets where summary_set in ?", [sets]
    ).fetchone()
    if not taken:
        return
    if not replace:
        raise DatabaseError(
            f"the summary set {taken[0]} already exists. Choose another --name, or pass --replace "
            "to overwrite it and its links."
        )
    forget_sets(connection, sets)


def _read(
    connection: Connection,
    files: Sequence[File],
    keys: Keys,
    issues: Issues,
    name: str | None,
    folder: str,
    summary_field: Sequence[str],
    id_field: str | None,
) -> Iterator[Found]:
    def is_id(text: str) -> bool:
        return bool(keys.clusters.get(text) or keys.documents.get(text))

    files = [file for file in files if not file.is_notes]
    parents = [file.parts[-2] if len(file.parts) > 1 else folder for file in files]
    by_stem = sum(is_id(file.stem) for file in files)
    by_parent = sum(map(is_id, parents))
    for file, parent in zip(files, parents, strict=True):
        if file.suffix in tables.SUFFIXES:
            yield from _table(file, issues, name, summary_field, id_field)
        elif by_stem or by_parent:
            target, system = (file.stem, parent) if by_stem >= by_parent else (parent, file.stem)
            yield Found(Summary(file.text(), name or system, label=system), target, file.name, None)
        else:
            yield from _lines(connection, file, name or file.stem)


def _table(
    file: File, issues: Issues, name: str | None, given: Sequence[str], id_field: str | None
) -> Iterator[Found]:
    wanted = fields.usual(ID, SYSTEM, TEXT) | {
        tables.field_name(f) for f in (*given, id_field) if f
    }
    sample, names, rows = fields.peek(tables.read(file, wanted, issues), file)
    key = str(fields.pick(names, ID, id_field, file, "--id-field"))
    system = fields.pick(names, SYSTEM, None, file, "", needed=False)
    chosen = [
        str(fields.pick(names, TEXT, field, file, "--summary-field")) for field in given or [""]
    ]
    meanings = {field: fields.summary_list(field, sample, None, file, issues) for field in chosen}
    seen = set()
    for line, row in rows:
        # A row that names both a cluster and a document summarizes that document.
        target = (None if id_field else as_text(row.get("document_id"))) or as_text(row.get(key))
        place = f"{file.name}, line {line}"
        for field, meaning in meanings.items():
            generic = field in fields.usual(TEXT) | SUMMARY_WORDS and len(chosen) == 1
            label = as_text(row.get(system)) if system else file.stem if generic else field
            if not (name or label):
                raise InputError(f"{place}: {system} is empty. Fill it in on every row.")
            if (target, name or label, field) in seen:
                detail = f"{target} has a second {name or label} summary; their scores are averaged"
                issues.add(file.name, line, "repeated-id", detail)
            seen.add((target, name or label, field))
            for summary in fields.summaries_in(row.get(field), name or str(label), meaning, place):
                yield Found(summary, target, file.name, line)


def _lines(connection: Connection, file: File, name: str) -> Iterator[Found]:
    """Line n belongs to record n of the load, even if that record was left out."""
    records, possible = int(metadata(connection)["records"]), lines.count(file)
    if records not in possible:
        raise InputError(
            f"{file.name} has {possible[-1]} lines but the corpus has {records} records. Give one "
            "line for each, a table with ids, or files named after the ids."
        )
    clusters = dict(connection.execute("select record, cluster_id from _store.clusters").fetchall())
    for line, text in zip(range(1, records + 1), file.lines(), strict=False):
        yield Found(Summary(text, name), clusters.get(line, f"for record {line}"), file.name, line)
