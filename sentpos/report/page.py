"""Fill the offline pages: the report, and the audit."""

from pathlib import Path
from typing import Any

import jinja2

from sentpos.output import formats
from sentpos.report.content import Content
from sentpos.version import __version__

FOLDER = Path(__file__).parent
SCRIPTS = "sample state controls figures explorer sentences heat cluster start".split()


def render(content: Content, parts: dict[str, Any]) -> str:
    """The report's HTML. `parts` are those of `drawing.page_parts`."""
    figures = {
        figure.name: {
            **figure.drawn.result()[0],
            "sql": figure.result.sql,
            "signature": str(figure.result.signature),
            "columns": figure.result.columns,
            "rows": figure.result.rows,
        }
        for figure in content.all_figures()
    }
    library = parts.pop("library")
    return _fill(
        "page/page.html",
        content.explorer | parts | {"figures": figures, "corpus": content.corpus},
        [f"page/sections/{path.name}" for path in FOLDER.glob("page/sections/*.css")],
        [f"page/{name}.js" for name in SCRIPTS],
        content=content,
        library=library,
    )


def render_audit(clusters: list[dict[str, Any]], language: str, seed: int) -> str:
    """The HTML of the page for linking by hand."""
    return _fill(
        "audit/audit.html",
        {"clusters": clusters, "language": language},
        ["audit/audit.css"],
        ["audit/work.js", "audit/view.js", "audit/actions.js"],
        seed=seed,
    )


def _fill(
    template: str, data: dict[str, Any], styles: list[str], scripts: list[str], **values: object
) -> str:
    """Both pages start from page.css and common.js."""
    loader = jinja2.FileSystemLoader(FOLDER)
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    templates.filters["cell"] = formats.cell
    return templates.get_template(template).render(
        version=__version__,
        data=formats.script_json(data),
        style="".join(map(_file, ["page/page.css", *styles])),
        scripts=list(map(_file, ["page/common.js", *scripts])),
        **values,
    )


def _file(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")
