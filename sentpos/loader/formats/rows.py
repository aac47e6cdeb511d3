"""Turn a table's rows into clusters, by what the plan says that their fields are."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from sentpos.errors import InputError
from sentpos.loader.columns import as_text
from sentpos.loader.files import File
from sentpos.loader.formats import values
from sentpos.loader.formats.paths import Field, as_items
from sentpos.loader.formats.tables import Rows
from sentpos.loader.formats.values import Lists
from sentpos.loader.records import Cluster, Document, Issues, Row, Summary, identity


class Output(NamedTuple):
    """A field of summaries, and their set or else the field that names it."""

    field: Field
    lists: Lists
    set: str
    system: Field | None = None
    is_keyed: bool = False  # whether it holds an object of summaries by system
    may_lack_system: bool = False  # whether records without the system's field make `set`

    def __str__(self) -> str:
        sets = f"a set for each {self.system}" if self.system else f"the set {self.set}"
        sets += f", and the set {self.set} without one" * self.may_lack_system
        return f"{self.field} ({'a set for each key' if self.is_keyed else sets})"

    def read(self, row: Row, place: str) -> list[Summary]:
        """A row's summaries."""
        value = self.field.get(row)
        name: Any = self.set
        if self.system and (self.system.root in row or not self.may_lack_system):
            name = self.system.get(row)
        pairs = [(name, value)]
        if self.is_keyed and (keyed := self.field.by_key(row)):
            pairs = list(keyed.items())
        elif isinstance(name, list):
            items = as_items(value) or [value] * bool(value)
            if len(name) != len(items):
                raise InputError(f"{place}: {self.system} does not name one set for each summary.")
            pairs = list(zip(name, items, strict=True)) or [(None, None)]  # reported as missing
        if any(as_text(name) is None and as_text(value) for name, value in pairs):
            raise InputError(f"{place}: {self.system} is empty. Fill it in on every row.")
        return [
            summary
            for name, value in pairs
            for summary in values.summaries(value, as_text(name) or self.set, self.lists, place)
        ]


@dataclass
class Mapping:
    """What the fields of one file stand for."""

    file: File
    rows: Callable[[Issues], Rows]
    text: Field
    lists: Lists
    outputs: list[Output]
    id: Field | None
    group: Field | None
    title: Field | None
    keywords: Field | None
    split: str | None
    used: set[str]  # the fields that do not become columns

    def clusters(self, issues: Issues) -> Iterator[Cluster]:
        """A cluster for each row, or for each group of rows, wherever in the file they stand."""
        if self.group is None:
            yield from (self._cluster(row, line) for line, row in self.rows(issues))
            return
        sizes = Counter(as_text(self.group.get(row)) for _, row in self.rows(Issues()))
        waiting: dict[str | None, list[Cluster]] = defaultdict(list)
        for line, row in self.rows(issues):
            cluster = self._cluster(row, line)
            waiting[cluster.id].append(cluster)
            if len(waiting[cluster.id]) == sizes[cluster.id]:
                yield from _joined(waiting.pop(cluster.id))

    def _cluster(self, row: Row, line: int) -> Cluster:
        place = f"{self.file.name}, line {line}"
        documents = values.documents(self.text.get(row), self.lists, place)
        name, group, title, keywords = (
            field and as_text(field.get(row))
            for field in (self.id, self.group, self.title, self.keywords)
        )
        if self.group:
            if group is None:
                raise InputError(f"{place}: {self.group} is empty. Fill it in on every row.")
            if len(documents) == 1 and self.id != self.group:
                documents[0].id = name
        rest = row.copy()
        for key in self.used:
            rest.pop(key, None)
        summaries = []
        for output in self.outputs:
            for summary in output.read(row, place):
                summary.fields = rest | summary.fields if output.system else summary.fields
                summaries.append(summary)
        category, split, source = (
            as_text(rest.pop(key, None)) for key in ("category", "split", "source")
        )
        for document in documents:
            document.title, document.source = document.title or title, document.source or source
            document.keywords, document.fields = keywords, rest | document.fields
        return Cluster(
            group or name, documents, summaries, self.file.name, line, category, split or self.split
        )


def _joined(rows: list[Cluster]) -> Iterator[Cluster]:
    """One cluster's rows, which hold its documents, its summaries, or both."""
    first = rows[0]
    if len({identity(row.documents) for row in rows}) == 1:
        yield from rows  # a row for each summary: a repeated source is stored once
        return
    documents: list[Document] = []
    kept: dict[int, tuple[Cluster, list[Summary]]] = {}
    for row in rows:
        if row.category not in {None, first.category} or row.split not in {None, first.split}:
            raise InputError(
                f"{row.file}, line {row.line}: cluster {row.id} has two categories or splits."
            )
        earlier, summaries = kept.setdefault(identity(row.documents), (row, []))
        if earlier is row or _texts(earlier.summaries) == _texts(row.summaries):
            documents += row.documents
        else:  # another summary of the same document, so what differs describes the summary
            own = row.documents[0].fields if row.documents else {}
            for document in earlier.documents:
                differing = {k: v for k, v in document.fields.items() if own.get(k) != v}
                document.fields = {k: v for k, v in document.fields.items() if k not in differing}
                for summary in summaries:
                    summary.fields = differing | summary.fields
                for summary in row.summaries:
                    summary.fields = {
                        k: v for k, v in own.items() if k not in document.fields
                    } | summary.fields
        for summary in row.summaries:
            summary.origin = row.file, row.line
        summaries += row.summaries
    for name in {summary.set for row in rows for summary in row.summaries}:
        texts = [_texts([s for s in own if s.set == name]) for _, own in kept.values()]
        if all(texts) and sum(map(len, texts)) == len(set().union(*texts)):
            _give_to_documents(kept, documents, name)
    summaries = [summary for row in rows for summary in row.summaries]
    first.documents, first.summaries = documents, [s for s in summaries if s.text] or summaries[:1]
    yield first


def _texts(summaries: list[Summary]) -> set[str]:
    return {f"{summary.set}: {summary.text}" for summary in summaries if summary.text}


def _give_to_documents(
    kept: dict[int, tuple[Cluster, list[Summary]]], documents: list[Document], name: str
) -> None:
    """Each document has summaries of its own in this set, so they are not the cluster's."""
    for order, document in enumerate(documents, 1):
        row, summaries = kept.get(identity([document]), (None, []))
        if row and row.documents[0] is document:
            document.id = document.id or f"D{order}_{row.id}"
            for summary in summaries:
                summary.document_id = document.id if summary.set == name else summary.document_id
