"""A learned policy: position scores, and the model that turns them into expected matches."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sentpos import logistic
from sentpos.digests import digest
from sentpos.errors import InputError
from sentpos.logistic import Floats
from sentpos.summarize.clusters import Integers, Lexicon
from sentpos.summarize.features import Features, Weights
from sentpos.summarize.ngrams import KINDS, Grams

SHIPPED = Path(__file__).with_name("cstnews-policy.json")
FILE_FORMAT = 2
PRIOR_SENTENCES = 20  # how strongly a position's mean is pulled to that of the positions after it
SHORTEST_TAIL = 100  # sentences
WORD_RIDGES = (4, 15, 15)  # for a word alone, first in a pair, and second in a pair
FEWEST_CLUSTERS = 3  # in which a word must occur to get its own effect


@dataclass(frozen=True)
class Model:
    """Everything that was learned. It is saved as JSON."""

    policy: str
    corpus: str
    source: str  # the fingerprint of its files
    language: str
    positions: list[float]  # from position 1; the last stands for all later ones
    weights: Weights
    words: dict[str, list[float]]  # what a word adds to the log odds, in each of its three roles

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a saved policy."""
        try:
            saved = json.loads(path.read_bytes())
            if (version := saved.pop("format")) > FILE_FORMAT:
                raise ValueError("it was saved by a later sentpos")
            if version == 1:  # unnamed weights, a row for each kind, in the shipped policy's order
                columns = map(list, zip(*saved["weights"], strict=True))
                saved["weights"] = dict(zip(cls.read(SHIPPED).weights, columns, strict=True))
            model = cls(**saved)
            numbers = (
                np.array([*model.weights.values()], float).reshape(len(model.weights), len(KINDS)),
                np.array(model.positions, float).reshape(len(model.positions)).max(),
                np.array([*model.words.values()], float).reshape(len(model.words), 3),
            )
            if not all(np.isfinite(part).all() for part in numbers) or min(model.positions) < 0:
                raise ValueError("its numbers are out of range")
        except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(f"{path} is not a policy that --save-policy wrote: {error}") from error
        return model

    def text(self) -> str:
        """The content of a policy file."""
        return (
            json.dumps(
                {"format": FILE_FORMAT} | self._fields(), ensure_ascii=False, separators=(",", ":")
            )
            + "\n"
        )

    def _fields(self) -> dict[str, object]:
        return {one.name: getattr(self, one.name) for one in fields(self)}

    @cached_property
    def label(self) -> str:
        """Its name in signatures."""
        return f"{self.policy} on {self.corpus} ({digest(self.text())})"


class Applied:
    """A model, tied to one database's word keys."""

    def __init__(self, model: Model, lexicon: Lexicon, language: str) -> None:
        self.model = model
        known = pl.Series(list(model.words) if language == model.language else [], dtype=pl.String)
        keys = np.flatnonzero(lexicon.words.is_in(known.implode()).to_numpy())
        effects = [model.words[word] for word in lexicon.words.gather(keys)]
        self.effects = np.array([[0, 0, 0], *effects], float)  # the first row serves unknown words
        self.rows = np.zeros(len(lexicon.words), np.int32)
        self.rows[keys] = np.arange(len(keys)) + 1


def chances(models: Sequence[Applied], features: Features, model: Integers) -> Floats:
    """For each slot, the chance that a summary fills it, under its cluster's model."""
    grams = features.grams
    by_word = model.take(grams.word_cluster)
    effects = np.zeros((len(by_word), 3))
    for number in np.unique(model):
        own, applied = np.flatnonzero(by_word == number), models[number]
        effects[own] = applied.effects.take(applied.rows.take(grams.word.take(own)), axis=0)
    added = effects[:, 1].take(grams.left) + effects[:, 2].take(grams.right)
    added[: len(by_word)] = effects[:, 0]
    weights = [one.model.weights for one in models]
    return logistic.chance(features.log_odds(weights, by_word.take(grams.left), added))


def scores_at(positions: list[float], position: Integers) -> Floats:
    """Each sentence's policy score."""
    return np.asarray(np.array(positions)[np.minimum(position, len(positions)) - 1])


def position_scores(counts: Floats, sums: Floats) -> list[float]:
    """Smoothed means by position, scaled to at most 1, so that a thin position cannot stand out."""
    reached = np.flatnonzero(counts)
    if not len(reached):
        return [1.0]
    counts, sums = counts[: reached[-1] + 1], sums[: reached[-1] + 1]
    later_counts, later_sums = np.cumsum(counts[::-1])[::-1], np.cumsum(sums[::-1])[::-1]
    last = max(int((later_counts >= SHORTEST_TAIL).sum()) - 1, 0)
    priors = (later_sums / later_counts)[np.minimum(np.arange(len(counts)), last)]
    means = np.append((sums + PRIOR_SENTENCES * priors) / (counts + PRIOR_SENTENCES), priors[-1])
    means -= min(means.min(), 0)
    return [round(float(mean), 4) for mean in (means / means.max() if means.max() else means + 1)]


def fit(
    features: Features, labels: Floats, rows: NDArray[np.bool_]
) -> tuple[Weights, dict[str, list[float]]]:
    """The weights and word effects, from the chosen slots alone."""
    grams = features.grams
    slot_kind = grams.kind[grams.slot_gram]
    kinds = [np.flatnonzero(rows & (slot_kind == kind)) for kind in range(len(KINDS))]
    fitted = np.column_stack([logistic.fit(features.matrix(own), labels[own]) for own in kinds])
    weights = dict(zip(features.names, fitted.tolist(), strict=True))
    odds = features.log_odds([weights], np.zeros_like(grams.left), np.zeros(len(grams.left)))
    keys, number = np.unique(grams.word, return_inverse=True)
    seen = np.flatnonzero(rows[grams.first_slot[: len(grams.word)]])
    is_common = np.bincount(number[seen], minlength=len(keys)) >= FEWEST_CLUSTERS
    effects = []
    for ridge, (applies, word) in zip(WORD_RIDGES, _roles(grams), strict=True):
        # One Newton step for each word, on what the model has not yet explained.
        chances, owner, chosen = logistic.chance(odds), number[word], applies & rows
        gradient = np.bincount(owner[chosen], (labels - chances)[chosen], len(keys))
        curvature = np.bincount(owner[chosen], (chances * (1 - chances))[chosen], len(keys))
        effects.append(np.round(is_common * gradient / (curvature + ridge), 2) + 0)
        odds += applies * effects[-1][owner]
    names = grams.lexicon.words.gather(keys[is_common])
    return weights, dict(
        sorted(zip(names, np.column_stack(effects)[is_common].tolist(), strict=True))
    )


def _roles(grams: Grams) -> list[tuple[NDArray[np.bool_], Integers]]:
    gram = grams.slot_gram
    left, right, is_pair = grams.left[gram], grams.right[gram], gram >= len(grams.word)
    return [(~is_pair, left), (is_pair, left), (is_pair, right)]
