"""Resolve the ids, sentence numbers and spans in users' files against the database."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader import names
from sentpos.loader.columns import as_text
from sentpos.loader.files import File
from sentpos.loader.options import AddOptions
from sentpos.loader.plan import Plan, added
from sentpos.loader.plan.table import Table
from sentpos.loader.records import Issues, Row, Summary

T = TypeVar("T")

# A span lies on a sentence if they share three characters, so a stray space or stop does not count.
SPAN_ON_SENTENCE = """
least({end}, {sentence}.start + coalesce({sentence}.extent, length({sentence}.text)))
    - greatest({start}, {sentence}.start)
    >= least(3, {end} - {start}, greatest(length({sentence}.text), 1))
"""


class UnmatchedError(Exception):
    """A row names something that the database does not have. It is set aside and reported."""


class DocumentRow(NamedTuple):
    """What a key resolves to."""

    key: int
    id: str
    cluster_key: int
    order: int
    sentences: int
    cluster_documents: int


class Found(NamedTuple):
    """A summary and the id that it claims."""

    summary: Summary
    id: str | None
    kind: str | None  # cluster, document, record or place (among the clusters), if the file says

    def described(self) -> list[tuple[str, object]]:
        """For a dry run."""
        named = [(self.kind or "id", self.id), (self.summary.set, self.summary.text)]
        return [*named, *self.summary.fields.items()]


class Index(Generic[T]):
    """Looks a name up as typed, then in any letter case where that is unambiguous."""

    def __init__(self, items: Iterable[tuple[str, T]]) -> None:
        self.exact = dict(items)

    @cached_property
    def _folded(self) -> dict[str, T]:
        counts = Counter(name.casefold() for name in self.exact)
        return {n.casefold(): item for n, item in self.exact.items() if counts[n.casefold()] == 1}

    def get(self, name: str | None) -> T | None:
        """The item of that name, if any."""
        if name in self.exact:
            return self.exact[name or ""]
        return self._folded.get(name.casefold()) if name else None


class Keys:
    """The database's clusters and documents, by id."""

    def __init__(self, connection: Connection) -> None:
        rows = connection.execute(
            "select document_key, document_id, cluster_key, document_order, document_sentences, "
            "cluster_documents from _store.documents"
        ).fetchall()
        by_key = {row[0]: DocumentRow(*row) for row in rows}
        # A source that came in several records answers to the ids of them all.
        self.records = connection.execute(
            "select record, cluster_id, document_id, document_key, summary_ids from _store.records "
            "order by record"
        ).fetchall()
        clusters = connection.execute(
            "select record, cluster_id, cluster_key from _store.clusters"
        ).fetchall()
        clusters = [
            (n, name, by_key[key].cluster_key) for n, name, _, key, _ in self.records
        ] + clusters
        self.by_record: dict[int, int] = {record: key for record, _, key in clusters}
        self.clusters: Index[int] = Index((name, key) for _, name, key in clusters)
        aliases = [(name, by_key[key]) for _, _, name, key, _ in self.records]
        self.documents = Index([*aliases, *((one.id, one) for one in by_key.values())])
        self.cluster_ids: dict[int, str] = {key: name for _, name, key in clusters}
        self.are_numbered = all(name == str(record) for record, name, _ in clusters)
        self._by_order = {(one.cluster_key, one.order): one for one in by_key.values()}
        self._lone = {one.cluster_key: one for one in by_key.values() if one.cluster_documents == 1}

    def named(self, name: str | None, kind: str | None) -> tuple[int | None, DocumentRow | None]:
        """The cluster and the document that an id, a record's number or a place could mean."""
        if kind not in {"record", "place"}:
            return self.clusters.get(name), self.documents.get(name)
        number = int(name) if name and name.isdecimal() and len(name) < 10 else 0
        return self.by_record.get(number) if kind == "record" else number, None

    def is_whole_cluster(self, document: DocumentRow) -> bool:
        """Whether a document stands alone under its cluster's id."""
        return (
            document.cluster_documents == 1
            and self.clusters.get(document.id) == document.cluster_key
        )

    def document(self, row: Row, place: str) -> DocumentRow:
        """The document that a row names by id, by cluster and order, or by a lone cluster."""
        name, cluster_name = as_text(row.get("document_id")), as_text(row.get("cluster_id"))
        cluster = self.clusters.get(cluster_name) or 0
        if name:
            found = self.documents.get(name)
            if found and cluster and found.cluster_key != cluster:
                raise UnmatchedError(f"document {name} is not in cluster {cluster_name}")
        elif as_text(row.get("document_order")):
            order = integer(row, "document_order", place)
            if order < 1:
                raise InputError(f"{place}: document_order counts from 1, but here it is {order}.")
            name, found = f"{order} of {cluster_name}", self._by_order.get((cluster, order))
        else:
            name, found = cluster_name, self._lone.get(cluster) or self.documents.get(cluster_name)
        if found is None:
            raise UnmatchedError(f"no document {name or 'is named'}")
        return found

    def document_or_cluster(self, row: Row, place: str) -> DocumentRow:
        """As `document`, but a cluster of several may be named alone. Its `key` is then 0."""
        try:
            return self.document(row, place)
        except UnmatchedError:
            name = as_text(row.get("document_id")) or as_text(row.get("cluster_id"))
            if as_text(row.get("document_order")) or not (cluster := self.clusters.get(name)):
                raise
            return DocumentRow(0, self.cluster_ids[cluster], cluster, 0, 0, 0)


class KeyedTable:
    """A table of links or annotations, whose rows name sentences by some of the `wanted` keys."""

    def __init__(self, file: File, wanted: Sequence[str]) -> None:
        self.table = Table(file, (name for key in wanted for name in names.KEYS[key]))
        self.keys = added.keys(self.table, wanted)

    def rows(self, issues: Issues) -> Iterator[tuple[int, str, Row]]:
        """Each row's line and place, and the row with its keys under their proper names."""
        rename = {name: key for key, name in self.keys.items()}
        for line, row in self.table.rows(issues):
            yield (
                line,
                f"{self.table.file.name}, line {line}",
                {rename.get(k, k): v for k, v in row.items()},
            )

    def show(self, plan: Plan, rest: str, options: AddOptions, but: str | None = None) -> None:
        """Show the plan, in which the fields that are no keys have the role `rest`."""
        plan.say("keys", *(name + f" as {key}" * (name != key) for key, name in self.keys.items()))
        if self.keys.keys() & {"position", "summary_position"}:
            plan.say("sentences", f"count from {int(not options.zero_based)}")
        plan.say(
            rest, *(name for name in self.table.names if name not in {*self.keys.values(), but})
        )
        plan.show(next(self.rows(Issues()))[2].items() if options.dry_run else None)


def word(value: object) -> str:
    """A cell as a lower-case label."""
    return (as_text(value) or "").lower()


def integer(row: Row, name: str, place: str) -> int:
    """A whole number, however a spreadsheet wrote it."""
    text = as_text(row.get(name))
    if text is None:
        raise UnmatchedError(f"{name} is empty")
    if not re.fullmatch(
        r"[-+]?([0-9]{1,9}([.,]00?)?|[1-9][0-9]{0,2}([,. \xa0\u202f'][0-9]{3}){1,2})", text
    ):
        raise InputError(f"{place}: {name} must be a whole number, not '{text[:30]}'.")
    return int(re.sub(r"[.,]00?$|[^-0-9]", "", text))


def position(row: Row, name: str, place: str, *, zero_based: bool) -> int:
    """A sentence number, from 1. A 0 shows that the whole file counts differently."""
    number = integer(row, name, place) + zero_based
    if number == 0:
        raise InputError(f"{place}: {name} is 0, but sentences count from 1. Pass --zero-based.")
    return number


def span(row: Row, prefix: str, place: str) -> tuple[int, int]:
    """Character offsets, from 0, with the end excluded."""
    start, end = integer(row, f"{prefix}start", place), integer(row, f"{prefix}end", place)
    if not 0 <= start < end:
        raise UnmatchedError(f"the span {start}-{end} is empty")
    return start, end
