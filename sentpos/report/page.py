"""Fill the one offline page."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from sentpos.output import formats
from sentpos.queries.engine.result import Result
from sentpos.version import __version__

FOLDER = Path(__file__).parent / "page"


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
    comparison: tuple[Result, Figure] | None = None
    notes: list[str] = field(default_factory=list)


def render(content: Content, parts: dict[str, Any]) -> str:
    """The page's HTML. `parts` are those of `drawing.page_parts`."""
    loader = jinja2.FileSystemLoader(FOLDER)
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    templates.filters["cell"] = formats.cell
    compared = content.comparison[1:] if content.comparison else ()
    figures = {
        figure.name: {
            "spec": figure.drawn.result()[0],
            "sql": figure.result.sql,
            "signature": str(figure.result.signature),
            "columns": figure.result.columns,
            "rows": figure.result.rows,
        }
        for figure in (*content.figures, *content.layers, *compared)
    }
    library = parts.pop("library")
    return templates.get_template("page.html").render(
        content=content,
        version=__version__,
        library=library,
        data=formats.script_json(content.explorer | parts | {"figures": figures}),
        style=_file("page.css"),
        scripts=[_file("figures.js"), _file("explorer.js")],
    )


def _file(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")
