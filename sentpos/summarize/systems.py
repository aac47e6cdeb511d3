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
    content = np.flatnonzero(grams.kind.take(grams.gram) == 0)
    gram, sentence = grams.gram.take(content), grams.sentence.take(content)
    sizes = np.bincount(sentence, minlength=len(scores))

    def scorer(taken: Flags, _room: Integers) -> Floats:
        said = np.bincount(gram[taken[sentence]], minlength=len(grams.count)) > 0
        repeated = np.bincount(sentence[said[gram]], minlength=len(scores))
        return np.asarray(scores - 2 * (repeated > MOST_REDUNDANT * sizes))

    return scorer


def coverage(grams: Grams, chances: Floats, exponent: float = LENGTH_EXPONENT) -> Scorer:
    """Most expected matches per word, from the chance that each slot is filled."""
    clusters, gram, sentence = grams.clusters, grams.gram, grams.sentence
    worth = np.append(np.round(chances, 6), 0)
    slots, seen = grams.own_slot.copy(), np.zeros(len(clusters.cluster), bool)
    gains = worth.take(slots)
    # Only a gram that recurs can be said already, and few do.
    shared = np.flatnonzero((grams.count > 1).take(gram))
    shared_gram, shared_sentence = gram.take(shared), sentence.take(shared)

    def scorer(taken: Flags, room: Integers) -> Floats:
        said = shared_gram[(taken & ~seen).take(shared_sentence)]
        seen[:] = taken
        times = np.bincount(said, minlength=len(grams.count)).take(shared_gram)
        changed = np.flatnonzero(times)
        slots[at := shared.take(changed)] += times.take(changed)
        gains[at] = worth.take(slots.take(at), mode="clip")
        visible = room.take(clusters.cluster)
        is_cut = (visible < clusters.lengths).any()  # then only the words before the cut count
        counted = gains * (grams.offset < visible.take(sentence)) if is_cut else gains
        lengths = np.clip(clusters.lengths, 1, np.maximum(visible, 1))
        return np.asarray(np.bincount(sentence, counted, len(taken)) / lengths**exponent)

    return scorer
