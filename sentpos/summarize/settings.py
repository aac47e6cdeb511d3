"""What a user can ask of `summarize` and `evaluate`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from sentpos.errors import QueryError
from sentpos.queries.engine.planning import Request
from sentpos.summarize.clusters import Clusters, mean_lengths
from sentpos.summarize.systems import Budget

DEFAULT_WORDS = 100
ONE_BUDGET = "give only one of --words, --sentences, --rate and --reference-length."


@dataclass(frozen=True)
class Length:
    """How long summaries are to be. With none of the three, as long as the reference."""

    words: int | None = None
    sentences: int | None = None
    rate: float | None = None

    def __post_init__(self) -> None:
        given = [value for value in vars(self).values() if value is not None]
        if len(given) > 1:
            raise QueryError(ONE_BUDGET)
        if any(not 0 < value < 2**31 for value in given) or (self.rate or 0) > 1:
            raise QueryError(
                "--words and --sentences must be positive, and --rate between 0 and 1."
            )

    @classmethod
    def of(
        cls, words: int | None, sentences: int | None, rate: float | None, *, reference_length: bool
    ) -> "Length":
        """The budget of `summarize`, which is in words unless told otherwise."""
        length = cls(words, sentences, rate)
        if reference_length and length != cls():
            raise QueryError(ONE_BUDGET)
        return length if reference_length or length != cls() else cls(DEFAULT_WORDS)

    @property
    def label(self) -> str:
        """Its name in signatures."""
        return next((f"{value} {name}" for name, value in vars(self).items() if value), "reference")

    def budget(self, sources: Clusters, references: pl.DataFrame, *, cut: bool) -> Budget:
        """Each cluster's allowance."""
        if fixed := self.words or self.sentences:
            wanted = np.full(len(sources.keys), float(fixed))
        else:
            wanted = (
                sources.words * self.rate if self.rate else mean_lengths(references, sources.keys)
            )
        return Budget(np.maximum(np.round(wanted), 1).astype(np.int64), bool(self.sentences), cut)


@dataclass(frozen=True)
class Settings:
    """What `summarize` and `evaluate` share."""

    length: Length
    cut: bool = False
    policy: str | Path | None = None  # a query to learn, or a saved .json file
    summaries: str | None = None  # the set that it is learned from
    links: str | None = None
    against: str | None = None  # the references, if they are another set
    folds: int | None = None
    seed: int = 0

    def request(self, policy: str | Path) -> Request:
        """The query that a policy is learned from."""
        return Request(
            policy, summaries=[self.summaries] if self.summaries else [], links=self.links
        )
