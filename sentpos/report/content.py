"""What the page is made from."""

from dataclasses import dataclass, field
from typing import Any

from sentpos.queries.result import Result


@dataclass
class Figure:
    """A result to be charted."""

    name: str
    result: Result
    spec: dict[str, Any]


@dataclass
class Content:
    """Everything in a report."""

    corpus: str
    is_sample: bool
    has_text: bool
    statistics: Result
    ranked: Result
    findings: list[tuple[str, ...]]  # statement, the paper's value if this is CSTNews, ours
    figures: list[Figure]
    explorer: dict[str, Any] = field(default_factory=dict)
    comparison: tuple[Result, Figure] | None = None
    layers: list[Figure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
