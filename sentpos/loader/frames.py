"""Turn a batch into the rows of the corpus tables."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from sentpos.loader import batch as batches
from sentpos.loader import columns, overlaps
from sentpos.loader.batch import Batch
from sentpos.text.sentences import Sentences
from sentpos.text.words import Vocabulary

Tables = dict[str, pl.DataFrame]


class Encoded(NamedTuple):
    """A batch, with the `text` and the `words` of its sentences and its documents' keywords."""

    batch: Batch
    sources: pl.DataFrame
    summaries: pl.DataFrame
    keywords: pl.DataFrame


def encode(batch: Batch, vocabulary: Vocabulary) -> Encoded:
    """Tokenize all of a batch at once."""
    parts = batch.sentences.texts, batch.summary_sentences.texts, [d[-1] for d in batch.documents]
    texts = pl.Series([text for part in parts for text in part], dtype=pl.String)
    rows = pl.DataFrame({"text": texts, "words": vocabulary.encode(texts)})
    first, second, _ = map(len, parts)
    return Encoded(batch, rows[:first], rows[first : first + second], rows[first + second :])


def of_corpus(encoded: Encoded, vocabulary: Vocabulary) -> Tables:
    """The rows of a batch of clusters."""
    batch = encoded.batch
    documents = of_rows(batch.documents, batches.DOCUMENT)
    parents = documents.select("cluster_key", "document_key", size="document_sentences")
    sources = _sentences(parents, batch.sentences, encoded.sources, vocabulary)
    position, paragraph = pl.col("position"), pl.col("paragraph")
    opening = pl.when((position == 1) | (paragraph != paragraph.shift())).then(position)
    in_paragraph = pl.when(paragraph.is_not_null()).then(position - opening.forward_fill() + 1)
    paragraphs = pl.Series("paragraph", batch.sentences.paragraphs, dtype=pl.Int32)
    keywords = vocabulary.content(encoded.keywords["words"]).group_by("row")
    documents = documents.with_row_index("row").join(
        keywords.agg(keyword_keys=pl.col("word").unique()), "row", "left", maintain_order="left"
    )
    return of_summaries(encoded, sources, vocabulary) | {
        "clusters": of_rows(batch.clusters, batches.CLUSTER),
        "documents": documents.drop("row", "keywords"),
        "sentences": sources.rows.hstack([paragraphs]).with_columns(
            paragraph_sentence=in_paragraph
        ),
        "fields": columns.text_frame(batch.fields),
    }


def of_summaries(encoded: Encoded, sources: overlaps.Side, vocabulary: Vocabulary) -> Tables:
    """The rows of a batch's summaries, and of what they share with their sources."""
    batch = encoded.batch
    summaries = of_rows(batch.summaries, batches.SUMMARY)
    parents = summaries.select("summary_id", "cluster_key", "document_key", size="sentences")
    side = _sentences(parents, batch.summary_sentences, encoded.summaries, vocabulary)
    lengths = side.rows.group_by("summary_id", maintain_order=True).agg(pl.sum("word_count"))
    return overlaps.match(sources, side) | {
        "summaries": summaries.drop("sentences").with_columns(lengths["word_count"]),
        "set_aside": of_rows(batch.set_aside, batches.SET_ASIDE),
        "summary_fields": columns.text_frame(batch.summary_fields),
        "summary_sentences": side.rows.drop("cluster_key", "document_key", "word_count"),
    }


def _sentences(
    parents: pl.DataFrame, split: Sentences, encoded: pl.DataFrame, vocabulary: Vocabulary
) -> overlaps.Side:
    tokens, extents = vocabulary.content(encoded["words"]), pl.Series(split.lengths, dtype=pl.Int32)
    positions = pl.int_ranges(1, pl.col("size") + 1, dtype=pl.Int32)
    rows = (
        parents.lazy()
        .select(pl.exclude("size"), position=positions)
        .explode("position")
        .with_columns(
            *encoded,
            start=pl.Series(split.starts, dtype=pl.Int32),
            content_words=pl.Series(np.bincount(tokens["row"].to_numpy(), minlength=len(encoded))),
        )
        .with_columns(
            word_count=pl.col("words").list.len(),
            extent=pl.when(pl.lit(extents) != pl.col("text").str.len_chars()).then(extents),
        )
    )
    return overlaps.Side(rows.collect(engine="in-memory"), tokens)


def of_rows(rows: list[tuple[Any, ...]], schema: dict[str, Any]) -> pl.DataFrame:
    """Tuples as a frame."""
    if not rows:
        return pl.DataFrame(schema=schema)
    return pl.DataFrame(list(zip(*rows, strict=True)), schema=schema, orient="col")
