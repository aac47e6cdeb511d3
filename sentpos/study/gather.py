"""Run the study's queries, and write the report and the figures."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from sentpos import output
from sentpos.errors import QueryError
from sentpos.queries import runner, sets
from sentpos.queries.catalog import Catalog
from sentpos.queries.result import Result
from sentpos.queries.runner import Request
from sentpos.report import charts, images, page
from sentpos.report.content import Content, Figure
from sentpos.schema.database import metadata
from sentpos.study import findings, sample
from sentpos.study.views import MOST_POSITIONS, Views

FIGURES = {
    "figure-1-words": ("words", "absolute"),
    "figure-2-words-normalized": ("words", "normalized"),
    "figure-3-aligned-once": ("aligned-once", "absolute"),
    "figure-4-aligned-all": ("aligned-all", "absolute"),
}
LAYER_ANALYSES = {
    "layer-effects": "rst",
    "rst-role": "rst",
    "rst-depth": "rst",
    "cst-redundancy": "cst",
    "cst-relation": "cst",
    "subtopic-position": "subtopics",
    "temporal": "temporal",
    "aspect-positions": "aspects",
    "link-types": "alignment",
}
MOST_COMPARED = 40  # sets


def write(
    connection: Connection,
    catalog: Catalog,
    path: Path,
    *,
    with_text: bool,
    folder: Path | None = None,
) -> None:
    """Write the page to `path`, and the paper's figures with their data into `folder`."""
    known = sets.listed(connection)
    has_links = bool(known[sets.choose(connection, (), None, "summaries")[0][0]].methods)

    def run(name: str, axis: str | None = None) -> Result:
        return runner.run(connection, catalog, Request(name, axis))

    results = {
        name: run(*request)
        for name, request in FIGURES.items()
        if has_links or request[0] == "words"
    }
    figures = [_figure(name, result, deviations=True) for name, result in results.items()]
    with ThreadPoolExecutor(1) as pool:  # drawing needs no Python, so it overlaps with the queries
        drawn = pool.submit(_save, figures if folder else [], results, folder or path)
        curves = {
            FIGURES[name][0]: result
            for name, result in results.items()
            if FIGURES[name][1] == "absolute"
        }
        facts, best = metadata(connection), curves["aligned-once" if has_links else "words"]
        content = Content(
            corpus=facts["corpus"],
            is_sample="sample" in facts,
            has_text=with_text,
            statistics=run("corpus-statistics"),
            ranked=replace(best, rows=sorted(best.rows, key=lambda row: row[-1])),
            findings=findings.findings(run, curves, beside_paper=facts["corpus"] == "CSTNews")
            if has_links
            else [],
            figures=figures,
        )
        _add_comparison(connection, catalog, content, known)
        present = {name for (name,) in connection.execute("select name from layers").fetchall()}
        if has_links and present - {"alignment", "cstnews"}:
            content.layers = [
                _figure(name, run(name))
                for name, layer in LAYER_ANALYSES.items()
                if layer in present
            ]
        _add_explorer(connection, catalog, content)
        drawn.result()
    with output.replacing(path) as draft:
        draft.write_text(page.render(content), encoding="utf-8")


def _figure(name: str, result: Result, *, deviations: bool = False) -> Figure:
    rows, about = list(result.rows), result.about
    if deviations and len(rows) > MOST_POSITIONS:
        about = about | {"purpose": f"{about['purpose']} (the first {MOST_POSITIONS} positions)"}
        result = replace(result, rows=rows[:MOST_POSITIONS])
    return Figure(
        name, result, images.spec(charts.chart(result.frame(), about, deviations=deviations))
    )


def _save(figures: list[Figure], results: dict[str, Result], folder: Path) -> None:
    for figure in figures:
        images.save(figure.spec, [folder / f"{figure.name}{suffix}" for suffix in images.SUFFIXES])
        output.save(results[figure.name], folder / f"{figure.name}.json", None)
    images.library()


def _add_comparison(
    connection: Connection, catalog: Catalog, content: Content, known: dict[str, sets.SummarySet]
) -> None:
    names = list(known)[:MOST_COMPARED]
    if len(names) < 2:
        return
    try:
        table, curves = (
            runner.run(connection, catalog, Request(name, summaries=names))
            for name in ("compare", "compare-curves")
        )
    except QueryError as error:
        content.notes.append(f"The summary sets are not compared: {error}")
        return
    content.comparison = table, _figure("compare-curves", curves)
    if len(known) > len(names):
        content.notes.append(
            f"Only the first {len(names)} of {len(known)} summary sets are compared here."
        )


def _add_explorer(connection: Connection, catalog: Catalog, content: Content) -> None:
    names = ["aligned-once", "aligned-all", "words"]
    if connection.execute(
        "select 1 from _store.documents where keyword_keys is not null limit 1"
    ).fetchone():
        names.append("keywords")
    built_in = Catalog().all()
    names += dict.fromkeys(
        q.name for q in catalog.all() if q.kind == "policy" and q not in built_in
    )
    needs_links = {
        name: runner.plan(None, catalog, Request(name)).values["links"] is not None
        for name in names
    }
    has_links = any(one.methods for one in sets.listed(connection).values())
    views = Views(
        connection,
        catalog,
        {name: needs for name, needs in needs_links.items() if has_links or not needs},
    )
    content.explorer = {
        "policies": {name: catalog.find(name).purpose for name in views.policies},
        "axes": list(views.axes),
        "sets": list(views.sets),
        "groupings": list(views.groupings),
        "views": views.curves(),
        "sample": sample.sample(connection, views, with_text=content.has_text),
        "statements": views.statements,
    }
