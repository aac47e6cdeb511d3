"""The words and word pairs of some clusters, and what may predict their use in a summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sentpos.errors import InputError
from sentpos.logistic import Floats
from sentpos.summarize.clusters import Clusters, Integers, Lexicon

KINDS = ("content words", "stop words", "pairs", "pairs of stop words")
Columns = dict[str, NDArray[Any]]
Weights = dict[str, list[float]]  # of each feature, for each kind of gram


def _flatten(rows: pl.DataFrame) -> tuple[Integers, Integers]:
    """Each token's word key and row."""
    words = rows["words"].explode(empty_as_null=False).to_numpy().astype(np.int64)
    return words, np.repeat(np.arange(len(rows)), rows["word_count"].to_numpy())


def _group(keys: Integers) -> tuple[Integers, Integers, Integers]:
    """For each key its group and how many equal keys precede it; for each group its first index."""
    order = pl.Series(keys).arg_sort().to_numpy().astype(np.int64)  # stable
    opens = np.ones(len(keys), bool)
    opens[1:] = np.diff(keys[order]) != 0
    starts, numbers = np.flatnonzero(opens), np.cumsum(opens) - 1
    group, earlier = np.empty_like(keys), np.empty_like(keys)
    group[order], earlier[order] = numbers, np.arange(len(keys)) - starts[numbers]
    return group, earlier, order[starts]


@dataclass
class Grams:
    """Every occurrence of a word, then of a word pair, within a sentence.

    A gram that occurs c times has c slots. Slot k stands for "the summary has it over k times".
    """

    clusters: Clusters
    lexicon: Lexicon

    def __post_init__(self) -> None:
        self.words, rows = _flatten(self.clusters.rows)
        self.word_keys = self.clusters.cluster[rows] << 32 | self.words
        word, word_earlier, word_first = _group(self.word_keys)
        left = np.flatnonzero(rows[1:] == rows[:-1])
        self.pair_keys = word[left] << 32 | word[left + 1]
        pair, pair_earlier, pair_first = _group(self.pair_keys)
        self.word_keys, self.pair_keys = self.word_keys[word_first], self.pair_keys[pair_first]
        tokens = np.arange(len(rows))
        # By occurrence.
        self.gram = np.concatenate([word, pair + len(word_first)])
        self.earlier = np.concatenate([word_earlier, pair_earlier])
        self.sentence = np.concatenate([rows, rows[left]])
        starts = np.cumsum(self.clusters.lengths) - self.clusters.lengths
        self.offset = np.concatenate([tokens, left + 1]) - starts[self.sentence]
        self.is_pair = np.arange(len(self.gram)) >= len(rows)
        # By gram. A word is its own left and right part.
        self.left = word[np.concatenate([word_first, left[pair_first]])]
        self.right = word[np.concatenate([word_first, left[pair_first] + 1])]
        self.word = self.word_keys & 0xFFFFFFFF
        self.count = np.bincount(self.gram, minlength=len(self.left))
        self.first_slot = np.cumsum(self.count) - self.count
        self.slot = self.first_slot[self.gram] + self.earlier
        is_stop = self.lexicon.is_stop[self.word]
        are_pairs = np.arange(len(self.count)) >= len(word_first)
        self.gram_kind = 2 * are_pairs + (is_stop[self.left] & is_stop[self.right])
        self.kind = self.gram_kind[self.gram]

    def _earlier_within(self, unit: Integers) -> Integers:
        """How often each occurrence's gram came before in the same sentence or document."""
        by_slot = np.empty_like(unit)
        by_slot[self.slot] = unit
        opens = np.ones(len(unit), bool)
        opens[1:] = by_slot[1:] != by_slot[:-1]
        opens[self.first_slot] = True
        index = np.arange(len(unit))
        return np.asarray((index - np.maximum.accumulate(np.where(opens, index, 0)))[self.slot])

    @cached_property
    def repeat(self) -> Integers:
        """How often each occurrence's gram came before in its sentence."""
        return self._earlier_within(self.sentence)

    def labels(self, references: pl.DataFrame) -> Floats:
        """For each occurrence, the share of the cluster's references that fill its slot."""
        words, rows = _flatten(references)
        cluster = np.searchsorted(self.clusters.keys, references["cluster_key"].to_numpy())
        summary = references["summary_id"].to_numpy().astype(np.int64)
        word = find(self.word_keys, cluster[rows] << 32 | words)
        left = np.flatnonzero((rows[1:] == rows[:-1]) & (word[1:] >= 0) & (word[:-1] >= 0))
        pair = find(self.pair_keys, word[left] << 32 | word[left + 1])
        gram = np.concatenate([word[word >= 0], pair[pair >= 0] + len(self.word_keys)])
        owner = summary[np.concatenate([rows[word >= 0], rows[left][pair >= 0]])]
        earlier = _group(owner << 32 | gram)[1]
        filled = (self.first_slot[gram] + earlier)[earlier < self.count[gram]]
        sizes = np.bincount(
            cluster[np.unique(summary, return_index=True)[1]], minlength=len(self.clusters.keys)
        )
        share = np.bincount(filled, minlength=len(self.slot))[self.slot]
        return np.asarray(share / np.maximum(sizes, 1)[self.clusters.cluster[self.sentence]])

    def _total(self, values: Floats) -> Floats:
        return np.bincount(self.gram, values, len(self.count)).astype(np.float64)

    def _best(self, values: Floats) -> Floats:
        best = np.zeros(len(self.count))
        np.maximum.at(best, self.gram, values)
        return best

    def features(self, scores: Floats, budgets: Floats) -> "Features":
        """Each slot's features, from sentences' policy scores and clusters' budgets."""
        clusters, sentence = self.clusters, self.sentence
        cluster = clusters.cluster[sentence]
        score = scores[sentence]
        opens_document = self._earlier_within(clusters.column("document_key")[sentence]) == 0
        documents = clusters.column("cluster_documents")[sentence]
        spread = self._total(opens_document / documents)
        early_spread = self._total(opens_document * score / documents)
        log_count = np.log(self.count)
        stem = _group(self.word_keys >> 32 << 32 | self.lexicon.stem[self.word])[0]
        stem_count = np.log(np.bincount(stem, self.count[: len(stem)]))[stem]
        # A sentence is central if its content words, and its pairs, recur elsewhere.
        central = []
        for kind, recurrence in ((0, log_count), (0, spread), (2, log_count)):
            chosen = self.kind == kind
            total = np.bincount(sentence, chosen * recurrence[self.gram], len(scores))
            mean = total / (np.bincount(sentence, chosen, len(scores)) + 2)
            best = np.zeros(len(budgets))
            np.maximum.at(best, clusters.cluster, mean)
            central.append((mean / (best[clusters.cluster] + 0.05))[sentence])
        source_words = np.bincount(clusters.cluster, clusters.lengths * scores, len(budgets))
        rate = np.log(np.clip(budgets / (source_words + 1), 0.01, 2))[cluster]
        weighted = np.log(self._total(score) + 0.01)
        letters = np.minimum(self.lexicon.letters[self.word], 12) / 12
        is_content = ~self.lexicon.is_stop[self.word]
        is_number = self.lexicon.is_number[self.word]
        has_quote = clusters.column("has_quote")[sentence].astype(float)
        left, right = self.left, self.right
        by_gram: Columns = {
            "log_count": log_count,
            "occurs_once": self.count == 1,
            "log_policy_weight": weighted,
            "spread": spread,
            "early_spread": early_spread,
            "best_policy_score": self._best(score),
            "centrality_by_count": self._best(central[0]),
            "centrality_by_spread": self._best(central[1]),
            "centrality_by_pairs": self._best(central[2]),
            "early_centrality": self._best(central[0] * score),
            "quoted_share": self._total(has_quote) / self.count,
            "sentence_length": self._total(np.log1p(clusters.lengths)[sentence]) / self.count,
            "early_in_sentence": self._best(score / (1 + self.offset / 10)),
            "stem_count": stem_count[left] * is_content[left]
            + stem_count[right] * is_content[right],
            "rarer_word_count": np.minimum(log_count[left], log_count[right]),
            "rarer_word_spread": np.minimum(early_spread[left], early_spread[right]),
            "letters": letters[left] + letters[right],
            "has_number": is_number[left] | is_number[right],
            "left_is_content": is_content[left],
            "right_is_content": is_content[right],
        }
        slot = np.log1p(self.earlier)
        by_slot: Columns = {
            "slot": slot,
            "slot_squared": slot * slot,
            "is_first_slot": self.earlier == 0,
            "slot_by_count": slot * log_count[self.gram],
            "compression_rate": rate,
            "rate_by_slot": rate * slot,
            "log_documents": np.log(documents),
        }
        return Features(self, by_gram, by_slot)


class Features(NamedTuple):
    """Columns by gram, then columns by occurrence."""

    grams: Grams
    by_gram: Columns
    by_slot: Columns

    @property
    def names(self) -> list[str]:
        """The names of a model's weights, in the order of `matrix`, after the intercept."""
        return ["intercept", *self.by_gram, *self.by_slot]

    def matrix(self, chosen: NDArray[np.bool_]) -> Floats:
        """A row for each chosen occurrence."""
        rows = np.flatnonzero(chosen)
        gram = self.grams.gram[rows]
        columns = [column.take(gram) for column in self.by_gram.values()]
        return np.array(columns + [c.take(rows) for c in self.by_slot.values()], np.float64).T

    def log_odds(self, models: Sequence[Weights], model: Integers) -> Floats:
        """Each occurrence's log odds, from some models' weights and each gram's model."""
        if any(set(one) != set(self.names) for one in models):
            raise InputError(
                "the saved policy has other features than this sentpos. Save it again."
            )
        weights = {name: np.ravel([one[name] for one in models]) for name in self.names}
        row = model * len(KINDS) + self.grams.gram_kind
        odds = weights["intercept"].take(row).astype(np.float64)
        for name, values in self.by_gram.items():
            odds += weights[name].take(row) * values
        odds, row = odds.take(self.grams.gram), row.take(self.grams.gram)
        for name, values in self.by_slot.items():
            odds += weights[name].take(row) * values
        return np.asarray(odds)


def find(known: Integers, keys: Integers) -> Integers:
    """Each key's index among the sorted known keys, or -1."""
    index = np.searchsorted(known, keys)
    return np.where(np.append(known, -1)[index] == keys, index, -1)
