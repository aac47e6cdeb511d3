"""The summarizers. Each scores the sentences still free; one greedy loop takes the best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sentpos.digests import digest
from sentpos.logistic import Floats
from sentpos.summarize.clusters import Clusters, Integers
from sentpos.summarize.ngrams import Grams

SYSTEMS = ("random", "lead", "policy", "coverage", "oracle")
MOST_REDUNDANT = 0.5  # the share of a sentence's content words that may have been said
LENGTH_EXPONENT = 0.7  # below 1, because short sentences look better per word than they prove

Flags = NDArray[np.bool_]
Scorer = Callable[[Flags, Integers], Floats]  # from sentences taken, and each cluster's room


@dataclass(frozen=True)
class Budget:
    """Each cluster's allowance.

    With `cut`, the last sentence may run over, to be cut afterwards.
    """

    sizes: Integers
    in_sentences: bool
    cut: bool


def select(clusters: Clusters, scorer: Scorer, budget: Budget) -> Integers:
    """The step, from 1, at which each sentence is taken, or 0. Ties go to the first."""
    cluster = clusters.cluster
    costs = np.ones_like(cluster) if budget.in_sentences else clusters.lengths
    starts = np.flatnonzero(np.diff(cluster, prepend=-1))
    room, steps = budget.sizes.copy(), np.zeros_like(cluster)
    for step in range(1, len(cluster) + 1):
        free = (steps == 0) & (clusters.lengths > 0) & (room[cluster] > 0)
        if not budget.cut:
            fits = free & (costs <= room[cluster])
            # Where not one sentence fits, the best is still better than nothing.
            free = fits | (free & (step == 1) & ~np.logical_or.reduceat(fits, starts)[cluster])
        if not free.any():
            break
        visible = room if budget.cut and not budget.in_sentences else np.full_like(room, 2**31)
        scores = np.where(free, scorer(steps > 0, visible), -np.inf)
        best = np.flatnonzero(free & (scores == np.maximum.reduceat(scores, starts)[cluster]))
        best = best[np.diff(cluster[best], prepend=-1) > 0]
        steps[best] = step
        room[cluster[best]] -= costs[best]
    return steps


def fixed(scores: Floats) -> Scorer:
    """Scores that do not depend on what was taken."""
    return lambda _taken, _room: scores


def lead(clusters: Clusters) -> Scorer:
    """First sentences of all documents, then second sentences, and so on."""
    return fixed(-clusters.column("position").astype(np.float64))


def random(clusters: Clusters, seed: int) -> Scorer:
    """Seeded by document id, so that a summary depends on neither its batch nor the load order."""
    documents = clusters.rows.group_by("document_id", maintain_order=True).len()
    draws = [
        np.random.default_rng(int(digest(int(seed), name), 16)).random(size)
        for name, size in documents.iter_rows()
    ]
    return fixed(np.concatenate(draws))


def policy(grams: Grams, scores: Floats) -> Scorer:
    """Best policy score first, but sentences that mostly repeat the summary go last."""
    content = grams.kind == 0
    gram, sentence = grams.gram[content], grams.sentence[content]
    sizes = np.bincount(sentence, minlength=len(scores))

    def scorer(taken: Flags, _room: Integers) -> Floats:
        said = np.bincount(gram[taken[sentence]], minlength=len(grams.count)) > 0
        repeated = np.bincount(sentence[said[gram]], minlength=len(scores))
        return np.asarray(scores - 2 * (repeated > MOST_REDUNDANT * sizes))

    return scorer


def coverage(grams: Grams, chances: Floats, exponent: float = LENGTH_EXPONENT) -> Scorer:
    """Most expected matches per word, from the chance that each occurrence's slot is filled."""
    clusters = grams.clusters
    longest = clusters.lengths.max()
    worth = np.zeros(2 * len(chances) + 1)
    worth[grams.slot] = np.round(chances, 6)
    slots, cluster = grams.first_slot[grams.gram] + grams.repeat, clusters.cluster[grams.sentence]

    def scorer(taken: Flags, room: Integers) -> Floats:
        used = np.bincount(grams.gram[taken.take(grams.sentence)], minlength=len(grams.count))
        gains = worth.take(slots + used.take(grams.gram))
        if (room < longest).any():  # then only the words before the cut count
            gains *= grams.offset < room.take(cluster)
        lengths = np.clip(clusters.lengths, 1, np.maximum(room[clusters.cluster], 1))
        return np.asarray(np.bincount(grams.sentence, gains, len(taken)) / lengths**exponent)

    return scorer
