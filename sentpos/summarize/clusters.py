"""Read clusters from the database as arrays. Only sources are here; references are read apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection as Connection
from numpy.typing import NDArray

Integers = NDArray[np.int64]
IN_KEYS = "cluster_key between $first and $last and cluster_key in (select unnest($keys))"


@dataclass(frozen=True)
class Lexicon:
    """What the summarizer knows of each word key."""

    stem: Integers
    is_stop: NDArray[np.bool_]
    letters: Integers
    is_number: NDArray[np.bool_]
    words: pl.Series

    @classmethod
    def read(cls, connection: Connection) -> Self:
        """The database's vocabulary."""
        query = (
            "select stem_key::bigint, is_stop_word, length(word), regexp_matches(word, "
            "'^[0-9]'), word from _store.vocabulary order by word_key"
        )
        stem, is_stop, letters, is_number, words = pl.DataFrame(connection.sql(query))
        return cls(
            stem.to_numpy(), is_stop.to_numpy(), letters.to_numpy(), is_number.to_numpy(), words
        )


@dataclass(frozen=True)
class Clusters:
    """Some clusters' sentences, in order."""

    rows: pl.DataFrame

    def column(self, name: str) -> Integers:
        """An integer column, by sentence."""
        return self.rows[name].to_numpy().astype(np.int64)

    @cached_property
    def keys(self) -> Integers:
        """Each cluster's key."""
        return np.unique(self.column("cluster_key"))

    @cached_property
    def cluster(self) -> Integers:
        """Each sentence's cluster, counted from 0."""
        return np.searchsorted(self.keys, self.column("cluster_key")).astype(np.int64)

    @cached_property
    def lengths(self) -> Integers:
        """Each sentence's word count."""
        return self.column("word_count")

    @cached_property
    def words(self) -> NDArray[np.float64]:
        """Each cluster's word count."""
        return np.bincount(self.cluster, self.lengths).astype(np.float64)


def _within(keys: Sequence[int]) -> dict[str, object]:
    return {"first": min(keys), "last": max(keys), "keys": list(keys)}


def read(connection: Connection, keys: Sequence[int]) -> Clusters:
    """These clusters."""
    query = f"""
        select cluster_key, document_key, document_id, document_order, position,
            document_sentences, cluster_documents, word_count, text, words,
            regexp_matches(text, '["“”«»]') as has_quote
        from (from _store.sentences where {IN_KEYS})
        inner join _store.documents using (cluster_key, document_key)
        order by document_key, position
    """
    return Clusters(pl.DataFrame(connection.sql(query, params=_within(keys))).rechunk())


def summaries(connection: Connection, keys: Sequence[int], name: str) -> pl.DataFrame:
    """The sentences of a set's summaries of these whole clusters."""
    query = f"""
        select cluster_key, summary_id, text, words, len(words) as word_count
        from (
            from _store.summaries where {IN_KEYS} and summary_set = $name and document_key is null
        )
        inner join _store.summary_sentences using (summary_id)
        order by cluster_key, summary_id, position
    """
    return pl.DataFrame(connection.sql(query, params=_within(keys) | {"name": name})).rechunk()


def mean_lengths(sentences: pl.DataFrame, keys: Integers) -> NDArray[np.float64]:
    """Each cluster's mean summary length in words, or 0 where it has no summary."""
    means = sentences.group_by("cluster_key").agg(pl.sum("word_count") / pl.n_unique("summary_id"))
    lengths = np.zeros(len(keys))
    lengths[np.searchsorted(keys, means["cluster_key"].to_numpy())] = means["word_count"].to_numpy()
    return lengths


def sizes(connection: Connection) -> pl.DataFrame:
    """Every cluster, with its split, its length, and its place in a shuffle of the ids."""
    query = """
        select cluster_key, cluster_id, split, sum(word_count)::bigint as source_words,
            row_number() over (order by md5('fold:' || cluster_id)) as draw
        from _store.sentences inner join _store.clusters using (cluster_key)
        group by cluster_key, cluster_id, split order by cluster_key
    """
    return pl.DataFrame(connection.sql(query))


def batches(clusters: pl.DataFrame, words: int) -> Iterator[pl.DataFrame]:
    """Runs of rows whose `source_words` add up to about this many."""
    number = (pl.col("source_words").cum_sum() // words).alias("batch")
    for _, batch in clusters.group_by(number, maintain_order=True):
        yield batch
