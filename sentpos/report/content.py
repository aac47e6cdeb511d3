"""What a report holds."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sentpos.output import formats
from sentpos.queries.engine.result import Result

COMMAND = re.compile(r"`(sentpos [^`]*)`")


class Figure(NamedTuple):
    """A result, and its chart and image files once they are drawn."""

    name: str
    result: Result
    drawn: Future[tuple[dict[str, Any], dict[str, bytes]]]


class Statement(NamedTuple):
    """A claim and its numbers, or a question and the sets that each answer holds for."""

    text: str
    evidence: str = ""
    answers: Sequence[tuple[str, str]] = ()


class Finding(NamedTuple):
    """Statements on one subject, and what they rest on."""

    subject: str
    basis: str
    statements: Sequence[Statement]
    notes: list[str]

    def text(self) -> str:
        """The finding as plain text."""
        lines = [f"{self.subject} ({self.basis}):"]
        for text, evidence, answers in self.statements:
            lines.append(f"  {text} {evidence}".rstrip())
            lines += [f"    {answer}: {names}" for answer, names in answers]
        return "\n".join(lines)


class Table(NamedTuple):
    """A result in few enough columns for a phone. A cell is a list of lines."""

    title: str
    result: Result
    columns: Mapping[str, str]  # each heading, and what it means
    rows: Sequence[Sequence[Sequence[str]]]
    remark: str = ""

    def csv(self) -> str:
        """The whole result."""
        file = io.StringIO()
        formats.write(self.result, file, "csv")
        return file.getvalue()


class Exhibit(NamedTuple):
    """A table, with the chart of its estimates and the curves behind them if it has any."""

    table: Table
    chart: Figure | None = None
    curves: Figure | None = None


class Layers(NamedTuple):
    """The analyses of CSTNews's layers, and those of the user's own."""

    figures: Sequence[Figure]
    link_types: Mapping[str, str]
    tables: Sequence[Table]
    notes: Sequence[str]


@dataclass
class Content:
    """Everything in a report."""

    corpus: str
    is_sample: bool
    has_text: bool
    statistics: Result
    ranked: Result
    figures: list[Figure]
    explorer: dict[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    paper: list[tuple[str, ...]] = field(default_factory=list)  # its claims beside ours
    comparisons: list[Exhibit] = field(default_factory=list)
    order_effect: Exhibit | None = None
    layers: Layers | None = None
    notes: list[str] = field(default_factory=list)  # on what the page leaves out
    _said: set[str] = field(default_factory=set)

    def all_figures(self) -> list[Figure]:
        """Every figure that a section may show."""
        exhibits = filter(None, [*self.comparisons, self.order_effect])
        drawn = [figure for one in exhibits for figure in (one.chart, one.curves) if figure]
        return [*self.figures, *drawn, *(self.layers.figures if self.layers else ())]

    def unsaid(self, notes: Iterable[str]) -> list[list[str]]:
        """The notes that the page has not given yet, each as text and commands in turn."""
        new = [note for note in dict.fromkeys(notes) if note not in self._said]
        self._said.update(new)
        return [COMMAND.split(note) for note in new]
