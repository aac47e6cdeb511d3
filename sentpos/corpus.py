"""The `Corpus` object: every command as a method.

Heavy libraries are imported by the verbs that need them, so that a query starts at once.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from sentpos import align, building, output, progress
from sentpos.errors import InputError, QueryError
from sentpos.loader.options import LoadOptions
from sentpos.progress import log
from sentpos.queries import adhoc, check, runner, sets
from sentpos.queries.catalog import Catalog
from sentpos.queries.result import Result, sign, signed
from sentpos.queries.runner import Request
from sentpos.schema import inspection
from sentpos.schema.database import Database

if TYPE_CHECKING:
    import polars as pl

    from sentpos.report.charts import Chart
    from sentpos.report.press import Press

T = TypeVar("T")
Names = str | Sequence[str] | None
Location = str | Path


def _names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


class Verbs(ABC, Generic[T]):
    """The verbs, for any way of handing over their rows. No connection outlives a call."""

    def __init__(
        self,
        db: Location = "sentpos.duckdb",
        *,
        queries: Location | None = None,
        memory_limit: str | None = None,
        threads: int | None = None,
    ) -> None:
        self.database = Database(Path(db).expanduser(), memory_limit, threads)
        self.catalog = Catalog(Path(queries) if queries else None)

    @abstractmethod
    def _deliver(self, result: Result) -> T: ...

    def load(self, *sources: Location, replace: bool = False, **options: Any) -> Self:
        """Build the database. The options are the fields of `LoadOptions`."""
        building.load(self.database, sources, LoadOptions(**options), replace=replace)
        return self

    def study(
        self,
        *sources: Location,
        sample: bool = False,
        output: Location = "report",
        text: bool = True,
        replace: bool = False,
        **options: Any,
    ) -> Path:
        """Load, align if need be, and write the report and figures into a folder.

        Returns the page.
        """
        from sentpos.report import press

        if sample == bool(sources):
            raise InputError("name a corpus, or pass --sample for the invented one.")
        paths, chosen = sources or [building.SAMPLE], LoadOptions(**options)
        with press.started() as drawing:
            building.prepare_study(self.database, paths, chosen, replace=replace)
            return self._report(drawing, Path(output) / "index.html", text, Path(output))

    def add_summaries(
        self,
        source: Location,
        *,
        name: str | None = None,
        summary_field: Names = None,
        id_field: str | None = None,
        encoding: str | None = None,
        replace: bool = False,
    ) -> Self:
        """Add summary sets from a table, line-aligned files, or a folder or zip of text files."""
        from sentpos.loader import summaries

        fields = _names(summary_field)
        with building.adding(
            self.database, source, encoding, "summaries", name, fields, id_field
        ) as (connection, files, issues):
            sizes = summaries.add(
                connection,
                files,
                issues,
                name=name,
                folder=Path(source).resolve().stem,
                summary_field=fields,
                id_field=id_field,
                replace=replace,
            )
        log.info(
            "Added %s. `sentpos align` links them.",
            ", ".join(f"{name} ({size:,})" for name, size in sizes.items()),
        )
        return self

    def add_links(
        self,
        file: Location,
        *,
        method: str = "manual",
        summaries: str | None = None,
        zero_based: bool = False,
        complete: bool = False,
        encoding: str | None = None,
        replace: bool = False,
    ) -> Self:
        """Add links given as sentence numbers or character spans."""
        from sentpos.loader import links

        with building.adding(
            self.database, file, encoding, "links", method, summaries, zero_based, complete
        ) as (connection, files, issues):
            count = links.add(
                connection,
                building.only(files, file),
                issues,
                method=method,
                summaries=summaries,
                zero_based=zero_based,
                complete=complete,
                replace=replace,
            )
        log.info("Added %s links.", f"{count:,}")
        return self

    def add_layer(
        self,
        name: str,
        file: Location,
        *,
        zero_based: bool = False,
        encoding: str | None = None,
        replace: bool = False,
    ) -> Self:
        """Add annotations of sentences, spans or sentence pairs as the table `name`."""
        from sentpos.loader import layers

        with building.adding(self.database, file, encoding, "layer", name, zero_based) as (
            connection,
            files,
            issues,
        ):
            count, columns = layers.add(
                connection,
                name,
                building.only(files, file),
                issues,
                zero_based=zero_based,
                replace=replace,
            )
        log.info(
            "Added %s rows as the table %s. --by and --where can use %s.",
            f"{count:,}",
            name,
            ", ".join(columns),
        )
        return self

    def align(self, method: str = "auto", *, replace: bool = False) -> Self:
        """Link the summaries that the method has not yet examined."""
        with self.database.change() as connection:
            align.align(connection, method, replace=replace)
        return self

    def run(
        self,
        name: Location,
        *,
        axis: str | None = None,
        by: Names = None,
        where: str | None = None,
        summaries: Names = None,
        links: str | None = None,
        policy: Location | None = None,
        parameters: Mapping[str, object] | None = None,
    ) -> T:
        """Run a named query, `name@version`, or a .sql file."""
        request = Request(
            name, axis, _names(by), where, _names(summaries), links, policy, parameters or {}
        )
        with self.database.read() as connection:
            return self._deliver(runner.run(connection, self.catalog, request))

    def compare(
        self,
        *names: str,
        where: str | None = None,
        links: str | None = None,
        policy: Location | None = None,
        curves: bool = False,
    ) -> T:
        """Compare sets (by default all) with the first.

        `curves` gives the overlaid curves instead.
        """
        with self.database.read() as connection:
            chosen = list(names or sets.listed(connection))
            if len(set(chosen)) < max(2, len(chosen)):
                raise QueryError(
                    "compare needs two or more different summary sets. `sentpos add "
                    "summaries` adds one."
                )
            request = Request(
                "compare-curves" if curves else "compare", None, (), where, chosen, links, policy
            )
            return self._deliver(runner.run(connection, self.catalog, request))

    def queries(self) -> T:
        """List the named queries."""
        rows = [
            (query.name, query.version, query.kind, query.purpose) for query in self.catalog.all()
        ]
        return self._deliver(Result(("name", "version", "kind", "purpose"), rows))

    def query_sql(
        self,
        name: Location,
        *,
        axis: str | None = None,
        by: Names = None,
        where: str | None = None,
        summaries: Names = None,
        links: str | None = None,
    ) -> str:
        """A named query with its steps and settings, ready for any DuckDB client."""
        request = Request(name, axis, _names(by), where, _names(summaries), links)
        if self.database.path.exists():
            with self.database.read() as connection:
                return runner.plan(connection, self.catalog, request, strict=False).script()
        return runner.plan(None, self.catalog, request).script()

    def sql(self, query: str) -> T:
        """Run SQL on the database, which is opened read-only."""
        with self.database.read() as connection:
            return self._deliver(adhoc.run(connection, query))

    def tables(self, name: str | None = None) -> T:
        """Describe the tables, or one table's columns."""
        with self.database.read() as connection:
            if name:
                return self._deliver(
                    Result(("column", "type", "description"), inspection.columns(connection, name))
                )
            return self._deliver(
                Result(("table", "one row is"), list(inspection.objects(connection).items()))
            )

    def check(self) -> T:
        """Integrity, load issues, duplicate documents and links whose numbering has slipped."""
        with self.database.read() as connection:
            return self._deliver(check.check(connection))

    def summarize(
        self,
        *files: Location,
        system: str = "coverage",
        words: int | None = None,
        sentences: int | None = None,
        rate: float | None = None,
        reference_length: bool = False,
        policy: Location | None = None,
        summaries: str | None = None,
        links: str | None = None,
        language: str | None = None,
        seed: int = 0,
    ) -> T:
        """Summarize text files as one cluster, or else each cluster of the database."""
        from sentpos.summarize import verbs
        from sentpos.summarize.settings import Length, Settings

        length = Length.of(words, sentences, rate, reference_length=reference_length)
        settings = Settings(length, False, policy, summaries, links, seed=seed)
        if not files:
            with self.database.read() as connection:
                return self._deliver(verbs.summarize(connection, self.catalog, settings, system))
        if system == "oracle" or reference_length:
            raise QueryError("text files have no reference summary. Load a corpus that has.")
        model = None
        if policy and not str(policy).lower().endswith(".json"):
            with self.database.read() as connection:
                model = verbs.learn(connection, self.catalog, settings)
        with building.scratch(self.database, files, language) as connection:
            return self._deliver(verbs.summarize(connection, self.catalog, settings, system, model))

    def save_policy(
        self,
        file: Location,
        *,
        policy: Location | None = None,
        summaries: str | None = None,
        links: str | None = None,
    ) -> Path:
        """Learn a policy from all of the database, and save it for use on other texts."""
        from sentpos.summarize import verbs
        from sentpos.summarize.settings import Length, Settings

        if Path(file).suffix.lower() != ".json":
            raise InputError(f"{file}: a policy file's name ends in .json.")
        with self.database.read() as connection:
            model = verbs.learn(
                connection, self.catalog, Settings(Length(), False, policy, summaries, links)
            )
        with output.replacing(Path(file)) as draft:
            draft.write_text(model.text(), encoding="utf-8")
        log.info("Saved %s to %s.", model.label, file)
        return Path(file)

    def evaluate(
        self,
        *systems: str,
        words: int | None = None,
        sentences: int | None = None,
        rate: float | None = None,
        cut: bool = True,
        policy: Location | None = None,
        summaries: str | None = None,
        links: str | None = None,
        against: str | None = None,
        folds: int | None = None,
        rouge: str = "unicode",
        references: str = "mean",
        measure: str = "recall",
        seed: int = 0,
        save_summaries: Location | None = None,
    ) -> T:
        """ROUGE of summarizers on held-out clusters, and of stored summary sets, against lead."""
        from sentpos.summarize import verbs
        from sentpos.summarize.settings import Length, Settings

        settings = Settings(
            Length(words, sentences, rate), cut, policy, summaries, links, against, folds, seed
        )
        with ExitStack() as stack:
            file = None
            if save_summaries:
                file = stack.enter_context(
                    stack.enter_context(output.replacing(Path(save_summaries))).open("wb")
                )
            connection = stack.enter_context(self.database.read())
            result = verbs.evaluate(
                connection,
                self.catalog,
                settings,
                systems,
                rouge=rouge,
                references=references,
                measure=measure,
                file=file,
            )
        return self._deliver(result)

    def report(self, output: Location = "report.html", *, text: bool = True) -> Path:
        """Write the explorer as one offline page."""
        from sentpos.report import press

        with press.started() as drawing:
            return self._report(drawing, Path(output), text, None)

    def _report(self, drawing: "Press", path: Path, text: bool, folder: Path | None) -> Path:
        from sentpos.study.gather import Study

        with self.database.read() as connection:
            Study(connection, self.catalog, drawing, text, folder).write(path)
        log.info("Wrote %s.%s", path, " It holds source text; --no-text leaves that out." * text)
        return path

    def export(self, folder: Location, *, tokens: bool = True) -> T:
        """Write every public table into a folder as Parquet."""
        rows = []
        with self.database.read() as connection:
            for name in progress.each([*inspection.objects(connection)], "Exporting", "tables"):
                if tokens or name != "tokens":
                    path = Path(folder) / f"{name.replace('/', '_')}.parquet"
                    with output.replacing(path) as draft:
                        rows.append((name, inspection.export(connection, name, draft), str(path)))
            return self._deliver(
                Result(("table", "rows", "file"), rows, sign(connection, query="export"))
            )


class Corpus(Verbs["pl.DataFrame"]):
    """A sentpos database. Results are polars frames, each with a `signature` attribute.

    >>> corpus = Corpus("news.duckdb").load("news.jsonl").align()
    >>> corpus.chart(corpus.run("aligned-once", by="category"))
    """

    def _deliver(self, result: Result) -> "pl.DataFrame":
        return result.frame()

    def sql(self, query: str) -> "pl.DataFrame":
        """Run SQL on the database, which is opened read-only."""
        import polars as pl

        with self.database.read() as connection:
            last, signature = adhoc.prepare(connection, query)
            relation = connection.sql(last)
            return signed(pl.DataFrame(relation), signature)

    def chart(self, result: "pl.DataFrame | Location", **options: Any) -> "Chart":
        """Chart a result of `run`, `compare` or `evaluate`, or run a query with `options` and chart
        it."""
        from sentpos.report import charts

        frame = self.run(result, **options) if isinstance(result, str | Path) else result
        return charts.chart(frame, charts.about(frame))

    def save_chart(self, chart: "Chart", file: Location) -> Path:
        """Save a chart as PNG, SVG, PDF or offline HTML.

        Unlike altair's, this HTML keeps text as text.
        """
        from sentpos.report import images

        images.save(chart, Path(file))
        return Path(file)
