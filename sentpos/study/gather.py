"""Run the study's queries, and write the report and the figures."""

import shlex
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from operator import itemgetter
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.output import files
from sentpos.progress import log
from sentpos.queries.engine import sets
from sentpos.queries.engine.catalog import Catalog
from sentpos.queries.engine.planning import Request
from sentpos.queries.engine.result import Result
from sentpos.report import page
from sentpos.report.content import Content, Exhibit, Figure, Layers
from sentpos.report.worker import draw
from sentpos.schema.database import with_statistics
from sentpos.schema.inspection import has_long_documents
from sentpos.schema.metadata import metadata
from sentpos.study import answers, findings, own_layers, paper, tables, wording
from sentpos.study.asking import Asker, Known
from sentpos.study.comparisons import Comparisons, first_sets, size
from sentpos.study.curves import SENTENCES_PER_QUERY
from sentpos.study.explorer import explorer
from sentpos.study.link_types import LINK_TYPES
from sentpos.study.scores import MOST_POSITIONS

FIGURES = {  # the policy, its axis, and its axis for long documents
    "figure-1-words": ("words", "absolute", "word-offset"),
    "figure-2-words-normalized": ("words", "normalized", "normalized"),
    "figure-3-aligned-once": ("aligned-once", "absolute", "normalized"),
    "figure-4-aligned-all": ("aligned-all", "absolute", "normalized"),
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
CORPUS_LAYERS = "select name from layers where kind = 'corpus'"


@dataclass
class Study:
    """One report in the making."""

    connection: Connection
    catalog: Catalog
    drawing: Executor
    with_text: bool
    folder: Path | None  # for the paper's figures and their data
    known: Known = field(default_factory=dict)  # what the explorer has worked out so far
    asker: Asker = field(init=False)
    default: str = field(init=False)  # the set that the figures show
    plain: list[str] = field(init=False)  # the sets that are not of shuffled copies

    def __post_init__(self) -> None:
        self.asker = Asker(self.connection, self.catalog)
        self.default = sets.named(self.connection)[0].name
        self.plain = sets.of_order(self.connection, shuffled=False)

    def write(self, path: Path) -> None:
        """Write the page, and the figures if there is a folder for them."""
        (count,) = self.connection.execute("select count(*) from _store.sentences").fetchall()[0]
        # Planning a query takes one core, so the explorer's are run beside the others. In a large
        # corpus they would only compete for memory.
        with self.connection.cursor() as other, ThreadPoolExecutor(1) as pool:
            views = pool.submit(
                explorer, with_statistics(other), self.catalog, self.with_text, self.known
            )
            try:
                if count > SENTENCES_PER_QUERY:
                    views.result()
                content = self._content()
                content.explorer = views.result()
            finally:
                while wait([views], timeout=0.05).not_done:
                    other.interrupt()
        html = page.render(content, self.drawing.submit(draw, "page_parts").result())
        for figure in content.figures if self.folder else ():
            for suffix, data in figure.drawn.result()[1].items():
                files.write(path.with_name(figure.name + suffix), data)
        files.write(path, html)
        for finding in content.findings:
            log.info("%s", finding.text())  # as one note, since a repeated note is not printed

    def _run(self, name: str, axis: str | None = None) -> Result:
        # A set of shuffled copies is never taken unless it is named.
        request = Request(name, axis, summaries=[] if self.plain else [self.default])
        return self.asker.run(request, self.known.pop((name, self.default, axis), None))

    def _figure(self, name: str, result: Result) -> Figure:
        rows, is_papers = list(result.rows), name in FIGURES
        if is_papers and self.folder:
            files.save(result, self.folder / f"{name}.json", None)
        if is_papers and len(rows) > MOST_POSITIONS:
            purpose = f"{result.about['purpose']} (the first {MOST_POSITIONS} positions)"
            about = result.about | {"purpose": purpose}
            result = replace(result, rows=rows[:MOST_POSITIONS], about=about)
        return Figure(
            name,
            result,
            self.drawing.submit(draw, "figure", result, is_papers, is_papers and self.folder),
        )

    def _content(self) -> Content:
        facts = metadata(self.connection)
        has_links = bool(sets.named(self.connection)[0].methods)
        figures, is_long = [], has_long_documents(self.connection)
        curves: dict[str, Result] = {}
        for name, (policy, axis, long_axis) in FIGURES.items():
            if has_links or policy == "words":
                result = self._run(policy, axis)
                curves.setdefault(policy, result)
                if is_long and long_axis != axis:
                    result = self._run(policy, long_axis)
                figures.append(self._figure(name, result))
        best = curves.get("aligned-once", curves["words"])
        content = Content(
            corpus=facts["corpus"],
            is_sample="sample" in facts,
            has_text=self.with_text,
            figures=figures,
            statistics=self.asker.run(Request("corpus-statistics")),
            ranked=replace(
                best, rows=sorted(best.rows, key=itemgetter(best.columns.index("rank")))
            ),
        )
        if not self.plain:
            content.notes.append(
                f"Every set is of shuffled copies. The figures are {self.default}'s, by the "
                "sentences' original positions."
            )
        elif has_links:
            self._compare(content, best)
            if facts["corpus"] == "CSTNews":
                content.paper = paper.claims(self._run, curves)
        else:
            content.notes.append(
                f"The set {self.default} has no links, so there are no findings on it. Run "
                "`sentpos align`."
            )
        if shuffled := sets.of_order(self.connection, shuffled=True):
            self._order_effect(content, shuffled)
        if has_links:
            content.layers = self._layers()
        return content

    def _compare(self, content: Content, curve: Result) -> None:
        compared = Comparisons(self.asker)
        compared.run(self.plain)
        content.notes += compared.notes
        counts = dict(map(tuple, content.statistics.rows))
        # One system among others has no claim to the first place.
        leads = self.default == "reference" or all(size(one) == 1 for one in compared.even)
        tested, row = compared.of_curve(curve)
        own = findings.of_set(
            tested,
            row,
            curve,
            with_spread=leads,
            can_repeat=counts["documents"] > counts["clusters"],
        )
        # A set alone in its table needs an answer only if it is not the one described above.
        even = [one for one in compared.even if one.signature["summaries"] != [self.default]]
        others = [
            *map(findings.of_pool, compared.pooled),
            *map(answers.of_sets, [*compared.paired, *even]),
        ]
        if wording.is_thin(row):
            methods = sets.named(self.connection)[0].methods[1:]
            own.notes.extend(
                f"This set has {method} links too. `sentpos compare {shlex.quote(self.default)} "
                f"--links {shlex.quote(method)}` tests it by those."
                for method in methods[:1]
            )
        content.findings += [own, *others] if leads else [*others, own]
        leading = compared.leading()
        for number, one in enumerate(leading, 1):
            suffix, chart, curves = f"-{number}" * (number > 1), None, None
            if any(row["n"] for row in one.records()):
                chart = self._figure(f"compare{suffix}", one) if size(one) > 1 else None
                curves = self._figure(f"compare-curves{suffix}", compared.curves(one))
            content.comparisons.append(Exhibit(tables.of_sets(one), chart, curves))
        rest = [one for one in (*compared.pooled, *compared.even) if one not in leading]
        content.comparisons += [Exhibit(tables.of_sets(one)) for one in rest]

    def _order_effect(self, content: Content, names: list[str]) -> None:
        try:
            names = first_sets(names, content.notes)
            result = self.asker.run(Request("order-effect", summaries=names))
        except QueryError as error:
            content.notes.append(f"The shuffled sets are not tested: {error}")
            return
        content.order_effect = Exhibit(
            tables.of_order(result), self._figure("order-effect", result)
        )
        content.findings.append(answers.of_order(result))

    def _layers(self) -> Layers | None:
        present = {name for (name,) in self.connection.execute(CORPUS_LAYERS).fetchall()}
        analyses = [name for name, layer in LAYER_ANALYSES.items() if layer in present]
        figures = [self._figure(name, self._run(name)) for name in analyses]
        own, said = own_layers.analyse(self.asker, self.default, with_text=self.with_text)
        link_types = LINK_TYPES if "link-types" in analyses else {}
        return Layers(figures, link_types, own, said) if figures or own or said else None
