"""Run the study's queries, and write the report and the figures."""

from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.output import files
from sentpos.progress import log
from sentpos.queries.engine import notes, runner, sets
from sentpos.queries.engine.catalog import Catalog
from sentpos.queries.engine.planning import Request
from sentpos.queries.engine.result import Result
from sentpos.report import page
from sentpos.report.content import Content, Figure
from sentpos.report.worker import draw
from sentpos.schema.database import with_statistics
from sentpos.schema.inspection import has_long_documents
from sentpos.schema.metadata import metadata
from sentpos.study import findings
from sentpos.study.answers import answers
from sentpos.study.curves import MOST_POSITIONS, SENTENCES_PER_QUERY
from sentpos.study.explorer import explorer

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
ORDER_ANSWER = (
    "{summary_set}: {verdict} (shown position {shown_effect:+.2f}, shown middle "
    "{shown_middle_effect:+.2f}, original position {original_effect:+.2f})."
)
MOST_COMPARED = 40  # sets


@dataclass
class Study:
    """One report in the making."""

    connection: Connection
    catalog: Catalog
    drawing: Executor
    with_text: bool
    folder: Path | None  # for the paper's figures and their data
    default: Sequence[str] = ()  # the set to show, where none is the default

    def write(self, path: Path) -> None:
        """Write the page, and the figures if there is a folder for them."""
        first = sets.named(self.connection)[0].name
        self.default = () if sets.of_order(self.connection, shuffled=False) else [first]
        (size,) = self.connection.execute("select count(*) from _store.sentences").fetchall()[0]
        # Planning a query takes one core, so the explorer's are run beside the others. In a large
        # corpus they would only compete for memory.
        with self.connection.cursor() as other, ThreadPoolExecutor(1) as pool:
            views = pool.submit(explorer, with_statistics(other), self.catalog, self.with_text)
            try:
                if size > SENTENCES_PER_QUERY:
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
        for question, answer in content.answers:
            log.info("%s %s", question, answer)

    def _run(self, name: str, axis: str | None = None) -> Result:
        return runner.run(
            self.connection, self.catalog, Request(name, axis, summaries=self.default)
        )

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
        known, facts = sets.listed(self.connection), metadata(self.connection)
        has_links = bool(next(iter(known.values())).methods)
        figures, is_long = [], has_long_documents(self.connection)
        curves: dict[str, Result] = {}
        for name, (policy, axis, long_axis) in FIGURES.items():
            if has_links or policy == "words":
                result = self._run(policy, axis)
                curves.setdefault(policy, result)
                if is_long and long_axis != axis:
                    result = self._run(policy, long_axis)
                figures.append(self._figure(name, result))
        present = {
            name for (name,) in self.connection.execute("select name from layers").fetchall()
        }
        analyses = [name for name, layer in LAYER_ANALYSES.items() if layer in present]
        best, is_cstnews = curves.get("aligned-once", curves["words"]), facts["corpus"] == "CSTNews"
        content = Content(
            corpus=facts["corpus"],
            is_sample="sample" in facts,
            has_text=self.with_text,
            figures=figures,
            layers=[self._figure(name, self._run(name)) for name in analyses if has_links],
            statistics=runner.run(self.connection, self.catalog, Request("corpus-statistics")),
            ranked=replace(
                best, rows=sorted(best.rows, key=itemgetter(best.columns.index("rank")))
            ),
            findings=[],
        )
        if self.default:
            content.notes.append(
                f"Every set is of shuffled copies. The figures are {self.default[0]}'s, by the "
                "sentences' original positions."
            )
        elif has_links:
            content.findings = findings.findings(self._run, curves, beside_paper=is_cstnews)
            content.notes += notes.basis(self.connection, best)
            if "corrected" in best.signature:
                content.notes.append(
                    "The explorer, and whatever is marked as on automatic links, is not corrected."
                )
            self._compare(content, sets.of_order(self.connection, shuffled=False))
        if self.connection.execute("from shuffled_summaries limit 1").fetchall():
            self._order_effect(content)
        return content

    def _compare(self, content: Content, names: list[str]) -> None:
        if len(names) > MOST_COMPARED:
            content.notes.append(f"Only the first {MOST_COMPARED} summary sets are compared here.")
        names = names[:MOST_COMPARED]
        # An unaudited set would take the correction from the others.
        audited = [name for name in names if sets.is_audited(self.connection, name)]
        for some in filter(None, [audited, [name for name in names if name not in audited]]):
            try:
                self._tests(content, some, names[0])
            except QueryError as error:
                content.notes.append(f"The summary sets are not compared: {error}")
                if names[0] in some:
                    self._tests(content, names[:1], names[0])

    def _tests(self, content: Content, names: list[str], first: str) -> None:
        def compared(query: str, names: list[str], **switches: bool) -> Result:
            request = Request(query, summaries=names, parameters=switches)
            return runner.run(self.connection, self.catalog, request)

        # Without a reference, the first set is only one system among the others.
        has_reference, paired = first == "reference", list(dict.fromkeys([first, *names]))
        tables = [compared("compare", names, even=True)]
        if len(names) > 1 and not has_reference:
            tables.append(compared("compare", names, pool=True))
        if len(paired) > 1:
            tables.append(compared("compare", paired))
        content.comparisons += tables
        for table in tables if has_reference or len(paired) == 2 else tables[:2]:
            content.answers += answers(table)
        if not content.compared_curves:
            curves = compared(
                "compare-curves", paired if has_reference else names, even=not has_reference
            )
            content.compared_curves = self._figure("compare-curves", curves)

    def _order_effect(self, content: Content) -> None:
        names = sets.of_order(self.connection, shuffled=True)[:MOST_COMPARED]
        try:
            result = runner.run(
                self.connection, self.catalog, Request("order-effect", summaries=names)
            )
        except QueryError as error:
            content.notes.append(f"The shuffled sets are not tested: {error}")
            return
        content.order_effect = self._figure("order-effect", result)
        said = (ORDER_ANSWER.format(**row) for row in result.records() if row["n"])
        content.answers.append(
            (f"Position or content? ({result.signature['links']} links)", " ".join(said))
        )
