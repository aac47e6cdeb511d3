"""Resolve the ids, sentence numbers and spans in users' files against the database."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader.columns import as_text
from sentpos.loader.records import Row

T = TypeVar("T")

ALIASES = {
    "document_id": "document doc doc_id document_id_a document_id_1 source_document_id",
    "cluster_id": "cluster id",
    "document_order": "document_number",
    "position": "sentence sentence_number sentence_position document_position source_position "
    "source_sentence position_a position_1",
    "start": "document_start source_start start_char char_start begin",
    "end": "document_end source_end end_char char_end",
    "summary_position": "summary_sentence",
    "summary_start": "",
    "summary_end": "",
    "target_document_id": "target_document other_document_id document_id_b document_id_2",
    "target_position": "target_sentence other_position position_b position_2",
}
KEY_NAMES = {name for key, others in ALIASES.items() for name in (key, *others.split())}

# A span lies on a sentence if they share three characters, so a stray space or stop does not count.
SPAN_ON_SENTENCE = """
least({end}, {sentence}.start + length({sentence}.text)) - greatest({start}, {sentence}.start)
    >= least(3, {end} - {start}, length({sentence}.text))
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
        self.documents = Index((row[1], DocumentRow(*row)) for row in rows)
        self.clusters: Index[int] = Index(
            connection.execute("select cluster_id, cluster_key from _store.clusters").fetchall()
        )
        self._by_order = {(d.cluster_key, d.order): d for d in self.documents.exact.values()}
        self._lone = {d.cluster_key: d for d in self._by_order.values() if d.cluster_documents == 1}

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


def renaming(names: Collection[str]) -> dict[str, str]:
    """The key names that a file's own field names stand for."""
    result = {}
    for key, others in ALIASES.items():
        if found := next((name for name in (key, *others.split()) if name in names), None):
            result[found] = key
    return result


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
