"""The words and word pairs of some clusters, numbered and counted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from sentpos.logistic import Floats
from sentpos.summarize.clusters import Clusters, Integers, Lexicon

KINDS = ("content words", "stop words", "pairs", "pairs of stop words")


def _flatten(rows: pl.DataFrame) -> tuple[Integers, Integers]:
    """Each token's word key and row."""
    words = rows["words"].explode(empty_as_null=False).to_numpy().astype(np.int64)
    return words, np.repeat(np.arange(len(rows)), rows["word_count"].to_numpy())


def _sorting(keys: Integers) -> Integers:
    """The stable order of keys below 2**31. Sorting numbers is far quicker than argsort."""
    return np.sort(keys << 32 | np.arange(len(keys))) & 0xFFFFFFFF


def group(major: Integers, minor: Integers) -> tuple[Integers, Integers, Integers]:
    """Each pair's group, the pairs' stable order, and where in that order each group starts."""
    order = _sorting(minor)
    order = order.take(_sorting(major.take(order)))
    keys = (major << 32 | minor).take(order)
    opens = np.ones(len(keys), bool)
    opens[1:] = keys[1:] != keys[:-1]
    numbers = np.empty_like(keys)
    numbers[order] = np.cumsum(opens) - 1
    return numbers, order, np.flatnonzero(opens)


def find(known: Integers, keys: Integers) -> Integers:
    """Each key's index among the sorted known keys, or -1."""
    index = np.searchsorted(known, keys)
    return np.where(np.append(known, -1)[index] == keys, index, -1)


@dataclass
class Grams:
    """Every occurrence of a word, then of a word pair, within a sentence.

    A gram that occurs c times has c slots. Slot k stands for "the summary has it over k times".
    """

    clusters: Clusters
    lexicon: Lexicon

    def __post_init__(self) -> None:
        words, rows = _flatten(self.clusters.rows)
        cluster = self.clusters.cluster.take(rows)
        word, word_order, word_starts = group(cluster, words)
        left = np.flatnonzero(rows[1:] == rows[:-1])
        lefts, rights = word.take(left), word.take(left + 1)
        pair, pair_order, pair_starts = group(lefts, rights)
        word_first, pair_first = word_order.take(word_starts), pair_order.take(pair_starts)
        # By occurrence.
        self.gram = np.concatenate([word, pair + len(word_first)])
        self.sentence = np.concatenate([rows, rows.take(left)])
        starts = np.cumsum(self.clusters.lengths) - self.clusters.lengths
        offset = np.arange(len(rows)) - starts.take(rows)
        self.offset = np.concatenate([offset, offset.take(left + 1)])
        # By each cluster's distinct words, which are also the first grams.
        self.word, self.word_cluster = words.take(word_first), cluster.take(word_first)
        # By gram. A word is its own left and right part.
        own = np.arange(len(word_first))
        self.left = np.concatenate([own, lefts.take(pair_first)])
        self.right = np.concatenate([own, rights.take(pair_first)])
        self.first_slot = np.concatenate([word_starts, pair_starts + len(rows)])
        self.count = np.diff(self.first_slot, append=len(self.gram))
        is_stop = self.lexicon.is_stop.take(self.word)
        self.kind = (is_stop.take(self.left) & is_stop.take(self.right)).astype(np.int8)
        self.kind[len(own) :] += 2
        # By slot.
        self.occurrence = np.concatenate([word_order, pair_order + len(rows)])
        self.slot_gram = self.gram.take(self.occurrence)
        # By the slots that are not their gram's first. They are few: most grams occur once.
        self.later = np.flatnonzero(self.slot_gram[1:] == self.slot_gram[:-1]) + 1
        self.later_gram = self.slot_gram.take(self.later)
        self.earlier = self.later - self.first_slot.take(self.later_gram)
        self.later_sentence = self.sentence_of(self.later)
        self.previous_sentence = self.sentence_of(self.later - 1)

    def sentence_of(self, slots: Integers) -> Integers:
        """The sentences of the occurrences that these slots come from."""
        return self.sentence.take(self.occurrence.take(slots))

    @cached_property
    def own_slot(self) -> Integers:
        """The slot that each occurrence would fill if its sentence stood alone."""
        index = np.arange(len(self.later))
        is_repeat = self.later_sentence == self.previous_sentence
        run = index - np.maximum.accumulate(np.where(is_repeat, -1, index))
        slots = self.first_slot.take(self.gram)
        slots[self.occurrence.take(self.later)] += np.minimum(run, self.earlier)
        return slots

    def labels(self, references: pl.DataFrame) -> Floats:
        """For each slot, the share of the cluster's references that fill it."""
        words, rows = _flatten(references)
        cluster = np.searchsorted(self.clusters.keys, references["cluster_key"].to_numpy())
        summary = references["summary_id"].to_numpy().astype(np.int64)
        word = find(self.word_cluster << 32 | self.word, cluster[rows] << 32 | words)
        left = np.flatnonzero((rows[1:] == rows[:-1]) & (word[1:] >= 0) & (word[:-1] >= 0))
        pairs = (self.left << 32 | self.right)[len(self.word) :]
        pair = find(pairs, word[left] << 32 | word[left + 1])
        gram = np.concatenate([word[word >= 0], pair[pair >= 0] + len(self.word)])
        owner = summary[np.concatenate([rows[word >= 0], rows[left][pair >= 0]])]
        number, order, starts = group(owner, gram)
        gram, earlier = gram[order], np.arange(len(order)) - starts[number[order]]
        is_filled = earlier < self.count[gram]
        slots, times = np.unique((self.first_slot[gram] + earlier)[is_filled], return_counts=True)
        sizes = np.bincount(cluster[np.unique(summary, return_index=True)[1]])
        shares = np.zeros(len(self.gram))
        shares[slots] = times / sizes[self.clusters.cluster[self.sentence_of(slots)]]
        return shares
