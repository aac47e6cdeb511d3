"""Match summaries' words with their sources' once, so that later queries are plain joins."""

from typing import NamedTuple

import polars as pl

SHORT_SENTENCE = 4  # content words


class Side(NamedTuple):
    """Sentences, and one (row, word, stem) for each of their tokens that is no stop word."""

    rows: pl.DataFrame
    tokens: pl.DataFrame

    def at(self, name: str, index: str = "row") -> pl.Expr:
        """A sentence column, looked up by the row numbers in `index`."""
        return pl.lit(self.rows[name]).gather(pl.col(index))


def match(sources: Side, summaries: Side) -> dict[str, pl.DataFrame]:
    """The rows of `shared_words` and `shared_stems`."""
    if summaries.rows.is_empty():
        return {}
    wanted = (
        summaries.tokens.lazy()
        .with_columns(
            summaries.at("summary_id"),
            only=summaries.at("document_key"),
            key=_pack(summaries.at("cluster_key"), "stem"),
        )
        # One token stands for each word of a summary, and one for each stem of a sentence.
        .with_columns(
            counts_word=_pack(pl.col("summary_id"), "word").is_first_distinct(),
            counts_stem=_pack(pl.col("row"), "stem").is_first_distinct(),
        )
        .with_columns(in_summary=_count("counts_stem", "summary_id"))
        .drop("stem")
        .rename({"row": "summary_row", "word": "summary_word"})
        .collect(engine="in-memory")
    )
    found = (
        sources.tokens.lazy()
        .with_columns(key=_pack(sources.at("cluster_key"), "stem"))
        .filter(pl.col("key").is_in(wanted["key"].implode()))
        .filter(_pack(pl.col("row"), "word").is_first_distinct())
        .with_columns(
            sources.at("document_key"), first=_pack(pl.col("row"), "stem").is_first_distinct()
        )
        .with_columns(in_document=_count("first", "document_key"))
        .join(wanted.lazy(), on="key")
        .filter(pl.col("only").is_null() | (pl.col("only") == pl.col("document_key")))
        .collect(engine="in-memory")
        .lazy()
    )
    sentence = sources.at("document_key"), sources.at("position")
    shared_words = (
        found.filter("counts_word", pl.col("word") == pl.col("summary_word"))
        .group_by("summary_id", "row")
        .agg(shared_words=pl.len())
        .select("summary_id", *sentence, "shared_words")
    )
    # Most pairs share one stem by chance. They are kept only where nothing better can be had.
    size, is_short = pl.col("size"), summaries.at("content_words", "summary_row") <= SHORT_SENTENCE
    shared_stems = (
        found.filter("first", "counts_stem")
        .with_columns(size=pl.len().over(_pack(pl.col("summary_row"), "row")))
        .filter((size > 1) | is_short | (size.max().over("summary_row") == 1))
        .group_by("summary_row", "row")
        .agg("in_document", "in_summary", stems="stem")
        .select(
            summaries.at("summary_id", "summary_row"),
            *sentence,
            "stems",
            "in_document",
            "in_summary",
            summary_position=summaries.at("position", "summary_row"),
            summary_words=summaries.at("content_words", "summary_row"),
            source_words=sources.at("content_words"),
        )
    )
    return {
        "shared_words": shared_words.collect(engine="in-memory"),
        "shared_stems": shared_stems.collect(engine="in-memory"),
    }


def _pack(high: pl.Expr, low: str) -> pl.Expr:
    """Two keys in one integer, which hashes much faster than two columns."""
    return high.cast(pl.Int64) * 2**32 + pl.col(low)


def _count(flag: str, text: str) -> pl.Expr:
    """How many sentences of the same text hold this token's stem."""
    return pl.col(flag).sum().over(_pack(pl.col(text), "stem"))
