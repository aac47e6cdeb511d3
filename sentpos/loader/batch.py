"""Split records into sentences and collect them as columns, ready for the writer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from sentpos.errors import InputError
from sentpos.loader import columns
from sentpos.loader.records import (
    Cluster,
    Document,
    Issues,
    Origin,
    Row,
    Summary,
    Text,
    characters,
    identity,
    place,
)
from sentpos.loader.stories import Stories
from sentpos.schema import features
from sentpos.text import sentences
from sentpos.text.sentences import Sentences

BATCH_WEIGHT = 12_000_000
LONGEST_TEXT = 20_000_000  # characters in a document or summary
LONGEST_SENTENCE = 100_000  # characters
MOST_PAIRS = 50_000_000  # source sentences times summary sentences, in a cluster

CLUSTER = {
    "cluster_key": pl.Int32,
    "cluster_id": pl.String,
    "category": pl.String,
    "split": pl.String,
    "record": pl.Int32,
}
DOCUMENT = {
    "document_key": pl.Int32,
    "cluster_key": pl.Int32,
    "document_id": pl.String,
    "document_order": pl.Int32,
    "source": pl.String,
    "title": pl.String,
    "published_at": pl.Datetime,
    "document_sentences": pl.Int32,
    "cluster_documents": pl.Int32,
    "keywords": pl.String,
}
SUMMARY = {
    "summary_id": pl.Int32,
    "cluster_key": pl.Int32,
    "document_key": pl.Int32,
    "summary_set": pl.String,
    "summary_number": pl.Int32,
    "label": pl.String,
    "sentences": pl.Int32,
    "order_key": pl.Int32,
}
SET_ASIDE = dict.fromkeys(["document_key", "summary_id"], pl.Int32) | {
    "kind": pl.String,
    "start": pl.Int32,
    "stop": pl.Int32,
    "text": pl.String,
}


def _no_sentences() -> Sentences:
    return Sentences([], [], [], [], [])


@dataclass
class Batch:
    """Some clusters' rows, in the column order of the schemas above."""

    clusters: list[tuple[Any, ...]] = field(default_factory=list)
    documents: list[tuple[Any, ...]] = field(default_factory=list)
    summaries: list[tuple[Any, ...]] = field(default_factory=list)
    set_aside: list[tuple[Any, ...]] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)  # of the documents
    fields: list[Row] = field(default_factory=list)
    summary_fields: list[Row] = field(default_factory=list)
    sentences: Sentences = field(default_factory=_no_sentences)
    summary_sentences: Sentences = field(default_factory=_no_sentences)
    weight: int = 0  # roughly, the memory that writing it will take


class Repeat(NamedTuple):
    """A record whose sources an earlier one brought. Its own copies of their texts are let go."""

    cluster_key: int
    record: int
    first_file: str
    cluster: Cluster


class Stored(NamedTuple):
    """A summary that a cluster has already."""

    id: int
    set: str
    document_key: int | None
    number: int
    sentences: list[str]


@dataclass
class Splitter:
    """Gives clusters, documents and summaries their ids and keys, and batches their sentences."""

    stories: Stories
    last_summary: int = 0
    records: int = 0
    batch: Batch = field(default_factory=Batch)
    cluster_ids: set[str] = field(default_factory=set)
    document_ids: set[str] = field(default_factory=set)
    sources: dict[int, tuple[int, str]] = field(default_factory=dict)  # cluster key and file
    repeats: list[Repeat] = field(default_factory=list)
    merged: int = 0  # summaries that came again in another row

    @property
    def issues(self) -> Issues:
        """Where what is left out is noted."""
        return self.stories.issues

    def batches(self, clusters: Iterable[Cluster]) -> Iterator[Batch]:
        """Split a corpus."""
        for cluster in self.stories.looked_at(clusters):
            self.records += 1
            self._add_cluster(cluster)
            if self.is_full():
                yield self.take()
        self.stories.refuse_unsplit()
        if self.batch.clusters:
            yield self.take()

    def is_full(self) -> bool:
        """Whether the current batch should be written."""
        return self.batch.weight >= BATCH_WEIGHT

    def take(self) -> Batch:
        """Hand over the current batch and start another."""
        batch, self.batch = self.batch, Batch()
        return batch

    def _add_cluster(self, cluster: Cluster) -> None:
        origin = cluster.file, cluster.line
        for document in cluster.documents:
            document.fields = columns.renamed(document.fields, features.RESERVED)
        if first := self.sources.get(source := identity(cluster.documents)):
            for document in cluster.documents:
                document.text = ""
            self.repeats.append(Repeat(first[0], self.records, first[1], cluster))
            return
        documents = []
        for order, document in enumerate(cluster.documents, 1):
            split = self._split(document.text, *origin)
            story = self.stories.story(document, split, origin)
            if story and story.texts:
                documents.append((order, document, story))
            elif story and len(cluster.documents) > 1:
                self.issues.add(*origin, "empty-document", f"document {order} is empty; left out")
        if not documents:
            if not cluster.documents or story:
                self.issues.add(*origin, "empty-source", "the record has no source text; left out")
            return
        name = self._unique(cluster.id or str(self.records), self.cluster_ids, origin)
        key = len(self.cluster_ids)
        self.sources[source] = key, cluster.file
        self.batch.clusters.append((key, name, cluster.category, cluster.split, self.records))
        keys, size = {}, 0
        for order, document, split in documents:
            given = document.id
            default = name if len(cluster.documents) == 1 else f"D{order}_{name}"
            document.id = self._unique(given or default, self.document_ids, origin)
            keys[given] = self._add_document(document, split, key, order, len(documents))
            self.batch.origins.append(origin)
            size += len(split.texts)
        self.add_summaries(cluster.summaries, key, keys, size, origin)

    def _unique(self, name: str, taken: set[str], origin: Origin) -> str:
        if name in taken:
            repeated, name = name, f"{name}#{self.records}"
            while name in taken:
                name += "#"
            self.issues.add(
                *origin, "repeated-id", f"the id {repeated} is repeated; kept as {name}"
            )
        taken.add(name)
        return name

    def _split(
        self, text: Text, file: str, line: int | None, is_summary: bool = False
    ) -> Sentences:
        """Split one text, within the limits."""
        size = characters(text)
        if size > LONGEST_TEXT:
            raise InputError(
                f"{place(file, line)}: a text of {size:,} characters is past the limit of "
                f"{LONGEST_TEXT:,}. Cut it into several documents."
            )
        result = sentences.split(text, self.stories.language, is_summary=is_summary)
        if size > LONGEST_SENTENCE and max(map(len, result.texts), default=0) > LONGEST_SENTENCE:
            raise InputError(
                f"{place(file, line)}: a sentence is past the limit of {LONGEST_SENTENCE:,} "
                "characters. Restore the text's punctuation or line breaks."
            )
        self.batch.weight += size + 200
        return result

    def _add_document(
        self, document: Document, split: Sentences, cluster_key: int, order: int, of: int
    ) -> int:
        key = len(self.document_ids)
        self.batch.documents.append(
            (
                key,
                cluster_key,
                document.id,
                order,
                document.source,
                document.title,
                document.published_at,
                len(split.texts),
                of,
                document.keywords or document.title or "",
            )
        )
        if document.fields:
            self.batch.fields.append(document.fields | {"document_key": key})
            self.batch.weight += 30 * len(document.fields)
        _extend(self.batch.sentences, split)
        self.batch.set_aside += [(key, None, *aside) for aside in split.asides]
        return key

    def add_summaries(
        self,
        summaries: list[Summary],
        cluster_key: int,
        document_keys: dict[str | None, int],
        source_sentences: int,
        origin: Origin,
        stored: Sequence[Stored] = (),
    ) -> None:
        """Add one cluster's summaries. One that another row has brought is stored once."""
        known: dict[object, tuple[int, Origin | None]] = {
            (one.set, one.document_key, None, *one.sentences): (one.id, None) for one in stored
        }
        numbers = {one.set: one.number for one in stored}
        pairs = 0
        for summary in summaries:
            numbers[summary.set] = numbers.get(summary.set, 0) + 1
            place_read = summary.origin or origin
            split = self._split(summary.text, *place_read, is_summary=True)
            if not split.texts or (
                summary.document_id and summary.document_id not in document_keys
            ):
                detail = f"the {summary.set} summary is missing, or has no source; left out"
                self.issues.add(*place_read, "empty-summary", detail)
                continue
            key = document_keys[summary.document_id] if summary.document_id else None
            new = self.last_summary + 1, summary.origin
            same = summary.set, key, summary.order_key, *split.texts
            summary.id, its_origin = known.setdefault(same, new)
            summary.id = new[0] if its_origin == summary.origin else summary.id
            if summary.fields:
                fields = columns.renamed(summary.fields, features.RESERVED_IN_SUMMARIES)
                self.batch.summary_fields.append(fields | {"summary_id": summary.id})
            if summary.id != new[0]:
                numbers[summary.set] -= 1
                self.merged += 1
                continue
            pairs += len(split.texts) * source_sentences
            if pairs > MOST_PAIRS:
                raise InputError(
                    f"{place(*origin)}: source sentences times summary sentences is past the limit "
                    f"of {MOST_PAIRS:,} for a cluster. Cut it into several."
                )
            self.last_summary += 1
            self.batch.summaries.append(
                (
                    self.last_summary,
                    cluster_key,
                    key,
                    summary.set,
                    numbers[summary.set],
                    summary.label,
                    len(split.texts),
                    summary.order_key,
                )
            )
            _extend(self.batch.summary_sentences, split)
            self.batch.set_aside += [(None, summary.id, *aside) for aside in split.asides]
        self.batch.weight += 2 * pairs


def _extend(target: Sentences, split: Sentences) -> None:
    target.texts.extend(split.texts)
    target.starts.extend(split.starts)
    target.lengths.extend(split.lengths)
    target.paragraphs.extend(split.paragraphs)
