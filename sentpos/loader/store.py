"""The one path from batches into the corpus tables."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos import progress
from sentpos.loader import batch as batches
from sentpos.loader import columns, overlaps
from sentpos.loader.batch import Batch, Splitter, Stored
from sentpos.loader.checks import language
from sentpos.loader.records import Issues, Summary
from sentpos.loader.sources import Source
from sentpos.schema import inputs, writer
from sentpos.text.sentences import Sentences
from sentpos.text.words import Vocabulary

Tables = dict[str, pl.DataFrame]
ISSUE = {"file": pl.String, "line": pl.Int32, "kind": pl.String, "detail": pl.String}
STORED = """
select cluster_key, summary_id, summary_set, document_key, summary_number,
    list(text order by position)
from _store.summaries inner join _store.summary_sentences using (summary_id)
where cluster_key in (select unnest($keys)) and summary_set in (select unnest($sets))
group by all order by summary_id
"""
DOCUMENTS = """
select cluster_key, map(list(document_id), list(document_key)), sum(document_sentences)
from _store.documents where cluster_key in (select unnest($keys)) group by all order by cluster_key
"""


class Tokenized(NamedTuple):
    """A batch's rows, and the content tokens that are still to be matched."""

    tables: Tables
    sources: overlaps.Side
    summaries: overlaps.Side


class Writer:
    """Tokenizes batches and stores them."""

    def __init__(self, connection: Connection, vocabulary: Vocabulary, issues: Issues) -> None:
        self.connection, self.vocabulary, self.issues = connection, vocabulary, issues
        self._set_aside: Counter[str] = Counter()
        self._foreign = Issues()  # kept apart, as another thread finds them
        connection.execute("create or replace temp table new_summary_fields (summary_id integer)")
        self._stored_words = len(vocabulary)

    def write(self, source: Iterable[Batch]) -> None:
        """Store a corpus. Reading, tokenizing and storing overlap, each on its own thread."""
        pending: deque[Future[int]] = deque()
        tokenizing, storing = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        try:
            with progress.bar("Loading", unit="documents") as bar:
                for batch in source:
                    tokenized = tokenizing.submit(self._tokenize, batch)
                    pending.append(storing.submit(lambda t: self._store(t.result()), tokenized))
                    while len(pending) > 3:
                        bar.update(pending.popleft().result())
                for future in pending:
                    future.result()
        finally:
            tokenizing.shutdown(cancel_futures=True)
            storing.shutdown(cancel_futures=True)

    def add_summaries(self, grouped: Mapping[int, list[Summary]], splitter: Splitter) -> None:
        """Store summaries by the keys of clusters that are already in the database."""
        values = {"keys": list(grouped), "sets": list({s.set for g in grouped.values() for s in g})}
        stored = defaultdict(list)
        for key, *summary in self.connection.execute(STORED, values).fetchall():
            stored[key].append(Stored(*summary))
        clusters = self.connection.execute(DOCUMENTS, {"keys": values["keys"]}).fetchall()
        for key, documents, size in progress.each(clusters, "Adding summaries", "clusters"):
            origin = grouped[key][0].origin or ("", None)
            splitter.add_summaries(grouped[key], key, documents, size, origin, stored[key])
            splitter.batch.weight += 100 * size
            if splitter.is_full():
                self._write_summaries(splitter.take())
        self._write_summaries(splitter.take())
        if splitter.merged:
            progress.log.warning(
                f"{splitter.merged:,} summaries came again in other rows, and count once."
            )

    def _write_summaries(self, batch: Batch) -> None:
        keys = sorted({row[1] for row in batch.summaries}) or [0]
        rows = pl.DataFrame(
            self.connection.sql(
                "select cluster_key, document_key, position, content_words, words "
                "from _store.sentences where cluster_key between $first and $last "
                "and cluster_key in (select unnest($keys))",
                params={"first": keys[0], "last": keys[-1], "keys": keys},
            )
        ).rechunk()
        tables, summaries = self._summaries(batch)
        sources = overlaps.Side(rows, self.vocabulary.content(rows["words"]))
        self._store(Tokenized(tables, sources, summaries))

    def finish(self) -> None:
        """Store the words that were new, and the summaries' fields."""
        self.issues.rows += self._foreign.rows
        columns.store_summary_fields(self.connection, self.issues)
        if self._set_aside:
            kinds = ", ".join(f"{n:,} {kind}" for kind, n in self._set_aside.most_common())
            progress.log.warning("Not counted as sentences, and kept in set_aside: %s.", kinds)
        writer.insert(
            self.connection, "_store.vocabulary", self.vocabulary.frame(self._stored_words)
        )

    def _store(self, batch: Tokenized) -> int:
        tables = batch.tables | overlaps.match(batch.sources, batch.summaries)
        self._set_aside.update(tables["set_aside"]["kind"])
        for name, rows in tables.items():
            table = "temp.new_summary_fields" if name == "summary_fields" else f"_store.{name}"
            if name.endswith("fields"):
                columns.widen(self.connection, table, rows.columns)
            writer.insert(self.connection, table, rows)
        return len(tables.get("documents", ()))

    def _tokenize(self, batch: Batch) -> Tokenized:
        documents = _frame(batch.documents, batches.DOCUMENT)
        parents = documents.select("cluster_key", "document_key")
        sources = self._sentences(parents, documents["document_sentences"], batch.sentences)
        position, paragraph = pl.col("position"), pl.col("paragraph")
        opening = pl.when((position == 1) | (paragraph != paragraph.shift())).then(position)
        in_paragraph = pl.when(paragraph.is_not_null()).then(position - opening.forward_fill() + 1)
        paragraphs = pl.Series(batch.sentences.paragraphs, dtype=pl.Int32)
        keywords = (
            self.vocabulary.content(self.vocabulary.encode(documents["keywords"]))
            .group_by("row")
            .agg(keyword_keys=pl.col("word").unique())
        )
        documents = documents.with_row_index("row").join(
            keywords, "row", "left", maintain_order="left"
        )
        tables, summaries = self._summaries(batch)
        tables |= {
            "clusters": _frame(batch.clusters, batches.CLUSTER),
            "documents": documents.drop("row", "keywords"),
            "sentences": sources.rows.with_columns(paragraph=paragraphs).with_columns(
                paragraph_sentence=in_paragraph
            ),
        }
        tables["fields"] = columns.text_frame(batch.fields)
        language.note_others(sources.rows, batch.origins, self.vocabulary.language, self._foreign)
        return Tokenized(tables, sources, summaries)

    def _summaries(self, batch: Batch) -> tuple[Tables, overlaps.Side]:
        summaries = _frame(batch.summaries, batches.SUMMARY)
        parents = summaries.select("summary_id", "cluster_key", "document_key")
        side = self._sentences(parents, summaries["sentences"], batch.summary_sentences)
        lengths = side.rows.group_by("summary_id", maintain_order=True).agg(pl.sum("word_count"))
        return {
            "summaries": summaries.drop("sentences").with_columns(lengths["word_count"]),
            "set_aside": _frame(batch.set_aside, batches.SET_ASIDE),
            "summary_fields": columns.text_frame(batch.summary_fields),
            "summary_sentences": side.rows.drop("cluster_key", "document_key", "word_count"),
        }, side

    def _sentences(
        self, parents: pl.DataFrame, counts: pl.Series, split: Sentences
    ) -> overlaps.Side:
        texts = pl.Series(split.texts, dtype=pl.String)
        extents = pl.Series(split.lengths, dtype=pl.Int32)
        words = self.vocabulary.encode(texts)
        tokens = self.vocabulary.content(words)
        rows = parents.with_columns(position=pl.int_ranges(1, counts + 1, dtype=pl.Int32))
        rows = rows.explode("position").with_columns(
            start=pl.Series(split.starts, dtype=pl.Int32),
            word_count=words.list.len(),
            content_words=pl.Series(np.bincount(tokens["row"].to_numpy(), minlength=len(texts))),
            text=texts,
            words=words,
            extent=pl.when(extents != texts.str.len_chars()).then(extents),
        )
        return overlaps.Side(rows, tokens)


def write_origins(
    connection: Connection, sources: Sequence[Source], issues: Issues, *, is_addition: bool
) -> None:
    """Store which files were read, and what was skipped or repaired."""
    checksums: dict[Path, int | None] = {one.path: None for one in sources if one.path}
    checksums |= {file.path: file.checksum for one in sources for file in one.files if file.path}
    rows = [inputs.row(path, crc, is_addition=is_addition) for path, crc in checksums.items()]
    rows += [{"is_addition": is_addition, "name": ""} for one in sources if not one.path]
    writer.insert(connection, "_store.inputs", pl.DataFrame(rows, infer_schema_length=None))
    writer.insert(connection, "load_issues", _frame(issues.rows, ISSUE))


def _frame(rows: list[tuple[Any, ...]], schema: dict[str, Any]) -> pl.DataFrame:
    if not rows:
        return pl.DataFrame(schema=schema)
    return pl.DataFrame(list(zip(*rows, strict=True)), schema=schema, orient="col")
