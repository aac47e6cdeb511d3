"""ROUGE from rouge-score-rs, over our own words or over those of Google's rouge-score."""

from collections.abc import Callable

import numpy as np
import polars as pl
from rouge_score_rs.rouge_scorer import RougeScorer

from sentpos.errors import QueryError
from sentpos.text.words import Numbering, tokenize

METRICS = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L", "rougeLsum": "ROUGE-Lsum"}
MEASURES = ("precision", "recall", "f")
MODES = ("unicode", "google", "google-stemmed")
RULES = ("mean", "best")


class Rouge:
    """Scores frames of sentences that have `cluster_key`, `summary_id` and `text`."""

    def __init__(self, mode: str, rule: str, measure: str) -> None:
        if measure not in MEASURES:
            raise QueryError(f"--measure is one of {', '.join(MEASURES)}.")
        if mode not in MODES or rule not in RULES:
            raise QueryError(f"--rouge is one of {', '.join(MODES)}; --references is mean or best.")
        self.mode, self.rule, self.measure = mode, rule, measure
        self._scorer = RougeScorer(list(METRICS), use_stemmer=mode == "google-stemmed")
        self.tokenize: Callable[[pl.Series], pl.Series] = tokenize
        self._words = Numbering()

    def prepare(self, sentences: pl.DataFrame) -> pl.DataFrame:
        """A row for each summary, with a sentence on each line."""
        if self.mode == "unicode":  # the library keeps digits, so numbered words pass unharmed
            keys = self._words.of(self.tokenize(sentences["text"])).cast(pl.List(pl.String))
            sentences = sentences.with_columns(text=keys.list.join(" "))
        return sentences.group_by("cluster_key", "summary_id", maintain_order=True).agg(
            pl.col("text").str.join("\n"), words=pl.sum("word_count")
        )

    def score(self, summaries: pl.DataFrame, references: pl.DataFrame) -> pl.DataFrame:
        """A row for each summary and metric, from two prepared frames."""
        pairs = summaries.join(
            references, "cluster_key", suffix="_reference", maintain_order="left_right"
        )
        scores = self._scorer.score_batch(
            pairs["text_reference"].to_list(), pairs["text"].to_list()
        )
        values = np.array(
            [value for score in scores for metric in METRICS for value in score[metric]], float
        )
        rows = pairs.select("cluster_key", "summary_id", "words")[
            np.repeat(np.arange(len(pairs)), len(METRICS))
        ]
        rows = rows.with_columns(
            *(pl.Series(name, values[index::3]) for index, name in enumerate(MEASURES)),
            metric=pl.Series([*METRICS.values()] * len(pairs), dtype=pl.String),
        )
        # "best" keeps the reference with the highest F, as rouge-score does.
        measures = pl.col(MEASURES)
        merged = measures.mean() if self.rule == "mean" else measures.get(pl.col("f").arg_max())
        return rows.group_by(
            "cluster_key", "summary_id", "metric", "words", maintain_order=True
        ).agg(merged)
