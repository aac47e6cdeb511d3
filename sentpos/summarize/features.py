"""What may predict the use of a word or a word pair in a summary."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentpos.errors import InputError
from sentpos.logistic import Floats
from sentpos.summarize.clusters import Integers
from sentpos.summarize.ngrams import KINDS, Grams, find, group

Columns = dict[str, NDArray[Any]]
Weights = dict[str, list[float]]  # of each feature, for each kind of gram
# Saved policies list these last, in this order.
LAST = """slot slot_squared is_first_slot slot_by_count compression_rate rate_by_slot
    log_documents""".split()


class Features(NamedTuple):
    """Columns by gram, and what the later slots add to them. A name may be in both."""

    grams: Grams
    by_gram: Columns
    by_later: Columns

    @property
    def names(self) -> list[str]:
        """The names of a model's weights, in the order of `matrix`, after the intercept."""
        return ["intercept", *(name for name in self.by_gram if name not in LAST), *LAST]

    def matrix(self, slots: Integers) -> Floats:
        """A row for each of these slots."""
        gram, later = self.grams.slot_gram.take(slots), find(self.grams.later, slots)
        columns = np.zeros((len(self.names) - 1, len(slots)))
        for name, column in zip(self.names[1:], columns, strict=True):
            if name in self.by_gram:
                column += self.by_gram[name].take(gram)
            if name in self.by_later:
                column += np.append(self.by_later[name], 0).take(later)
        return columns.T

    def log_odds(self, models: Sequence[Weights], model: Integers, added: Floats) -> Floats:
        """Each slot's log odds, from some models' weights, each gram's model and what it adds."""
        if any(set(one) != set(self.names) for one in models):
            raise InputError(
                "the saved policy has other features than this sentpos. Save it again."
            )
        weights = {name: np.ravel([one[name] for one in models]) for name in self.names}
        grams, row = self.grams, model * len(KINDS) + self.grams.kind

        def add(odds: Floats, columns: Columns, row: Integers) -> Floats:
            term = np.empty_like(odds)
            for name, values in columns.items():
                weights[name].take(row, out=term, mode="wrap")  # the default mode copies
                odds += np.multiply(term, values, out=term)
            return odds

        by_gram = add(weights["intercept"].take(row) + added, self.by_gram, row)
        odds = by_gram.take(grams.slot_gram)
        odds[grams.later] = add(odds.take(grams.later), self.by_later, row.take(grams.later_gram))
        return odds


def of(grams: Grams, scores: Floats, budgets: Floats) -> Features:
    """The features, from sentences' policy scores and clusters' budgets."""
    clusters, lexicon, left, right = grams.clusters, grams.lexicon, grams.left, grams.right
    first, later = grams.sentence_of(grams.first_slot), grams.later_sentence

    def over(how: np.ufunc, values: Floats, weights: Floats | None = None) -> Floats:
        """A value of sentences, summed or maximized over each gram's occurrences."""
        result, more = values.take(first), values.take(later)
        how.at(result, grams.later_gram, more if weights is None else more * weights)
        return result

    document, documents = clusters.column("document_key"), clusters.column("cluster_documents")
    opens_document = (document.take(later) != document.take(grams.previous_sentence)) * 1.0
    spread = over(np.add, 1 / documents, opens_document)
    early_spread = over(np.add, scores / documents, opens_document)
    log_count = np.log(grams.count)
    kind = grams.kind.take(grams.gram)
    by_count, by_spread = _centrality(grams, kind == 0, log_count, spread)
    (by_pairs,) = _centrality(grams, kind == 2, log_count)
    source_words = np.bincount(clusters.cluster, clusters.lengths * scores, len(budgets))
    rate = np.log(np.clip(budgets / (source_words + 1), 0.01, 2)).take(clusters.cluster)
    early_in_sentence = np.zeros(len(grams.count))
    earliness = scores.take(grams.sentence) / (1 + grams.offset / 10)
    np.maximum.at(early_in_sentence, grams.gram, earliness)
    is_content, is_number = ~lexicon.is_stop.take(grams.word), lexicon.is_number.take(grams.word)
    stem = group(grams.word_cluster, lexicon.stem.take(grams.word))[0]
    stem_count = np.log(np.bincount(stem, grams.count[: len(stem)])).take(stem) * is_content
    letters = np.minimum(lexicon.letters.take(grams.word), 12) / 12
    by_gram: Columns = {
        "log_count": log_count,
        "occurs_once": grams.count == 1,
        "log_policy_weight": np.log(over(np.add, scores) + 0.01),
        "spread": spread,
        "early_spread": early_spread,
        "best_policy_score": over(np.maximum, scores),
        "centrality_by_count": over(np.maximum, by_count),
        "centrality_by_spread": over(np.maximum, by_spread),
        "centrality_by_pairs": over(np.maximum, by_pairs),
        "early_centrality": over(np.maximum, by_count * scores),
        "quoted_share": over(np.add, clusters.column("has_quote").astype(float)) / grams.count,
        "sentence_length": over(np.add, np.log1p(clusters.lengths)) / grams.count,
        "early_in_sentence": early_in_sentence,
        "stem_count": stem_count.take(left) + stem_count.take(right),
        "rarer_word_count": np.minimum(log_count.take(left), log_count.take(right)),
        "rarer_word_spread": np.minimum(early_spread.take(left), early_spread.take(right)),
        "letters": letters.take(left) + letters.take(right),
        "has_number": is_number.take(left) | is_number.take(right),
        "left_is_content": is_content.take(left),
        "right_is_content": is_content.take(right),
        "compression_rate": rate.take(first),
        "log_documents": np.log(documents).take(first),
        "is_first_slot": np.ones(len(first), bool),
    }
    slot = np.log1p(grams.earlier)
    by_later: Columns = {
        "is_first_slot": np.full(len(slot), -1.0),
        "slot": slot,
        "slot_squared": slot * slot,
        "slot_by_count": slot * log_count.take(grams.later_gram),
        "rate_by_slot": slot * rate.take(later),
    }
    return Features(grams, by_gram, by_later)


def _centrality(grams: Grams, chosen: NDArray[np.bool_], *recurrences: Floats) -> list[Floats]:
    """A sentence is central if its chosen grams recur elsewhere."""
    at, cluster = np.flatnonzero(chosen), grams.clusters.cluster
    sentence, gram = grams.sentence.take(at), grams.gram.take(at)
    sizes, result = np.bincount(sentence, minlength=len(cluster)) + 2, []
    for recurrence in recurrences:
        mean = np.bincount(sentence, recurrence.take(gram), len(cluster)) / sizes
        best = np.zeros(len(grams.clusters.keys))
        np.maximum.at(best, cluster, mean)
        result.append(mean / (best[cluster] + 0.05))
    return result
