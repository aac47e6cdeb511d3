"""What a report holds."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sentpos.queries.engine.result import Result


class Figure(NamedTuple):
    """A result, and its chart and image files once they are drawn."""

    name: str
    result: Result
    drawn: Future[tuple[dict[str, Any], dict[str, bytes]]]


@dataclass
class Content:
    """Everything in a report."""

    corpus: str
    is_sample: bool
    has_text: bool
    statistics: Result
    ranked: Result
    findings: list[tuple[str, ...]]  # a statement, the paper's value if this is CSTNews, and ours
    figures: list[Figure]
    layers: list[Figure]
    explorer: dict[str, Any] = field(default_factory=dict)
    answers: list[tuple[str, str]] = field(default_factory=list)  # to the questions of `compare`
    comparisons: list[Result] = field(default_factory=list)
    compared_curves: Figure | None = None
    order_effect: Figure | None = None
    notes: list[str] = field(default_factory=list)

    def all_figures(self) -> list[Figure]:
        """Every figure that a section may show."""
        compared = filter(None, [self.compared_curves, self.order_effect])
        return [*self.figures, *self.layers, *compared]
