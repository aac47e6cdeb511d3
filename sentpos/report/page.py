"""Fill the one offline page."""

from pathlib import Path

import jinja2

from sentpos import output
from sentpos.queries.result import Result
from sentpos.report import charts, images
from sentpos.report.content import Content
from sentpos.version import __version__

FOLDER = Path(__file__).parent / "page"


def render(content: Content) -> str:
    """The page's HTML."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["cell"] = output.cell
    figures = [
        *content.figures,
        *content.layers,
        *(content.comparison[1:] if content.comparison else ()),
    ]
    with charts.debug_mode(False):
        curves = {
            f"{axis}|{grouped}": images.spec(
                charts.curve([], axis, charts.AXIS_TITLES[axis], "", "Group" * grouped)
            )
            for axis in content.explorer["axes"]
            for grouped in (0, 1)
        }
    data = content.explorer | {
        "figures": {
            figure.name: _provenance(figure.result) | {"spec": figure.spec} for figure in figures
        },
        "curveSpecs": curves,
        "heatSpec": images.spec(charts.heat_map()),
    }
    return templates.get_template("page.html").render(
        content=content,
        version=__version__,
        library=images.library(),
        data=images.script_json(data),
        style=(FOLDER / "page.css").read_text(encoding="utf-8"),
        scripts=[
            (FOLDER / name).read_text(encoding="utf-8") for name in ("figures.js", "explorer.js")
        ],
    )


def _provenance(result: Result) -> dict[str, object]:
    return {
        "sql": result.sql,
        "signature": str(result.signature),
        "columns": result.columns,
        "rows": result.rows,
    }
