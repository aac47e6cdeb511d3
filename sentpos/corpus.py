"""The verbs, which the command line and `Corpus` share.

Heavy libraries are imported by the verbs that need them, so that a query starts at once.
"""

import inspect
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from sentpos import answering, progress
from sentpos.align import automatic
from sentpos.errors import InputError, QueryError, SentposError
from sentpos.loader.options import SAMPLE, LayerOptions, LinkOptions, LoadOptions, SummaryOptions
from sentpos.output import files
from sentpos.progress import log
from sentpos.queries.engine import adhoc, check, macros, planning, sets
from sentpos.queries.engine.catalog import Catalog
from sentpos.queries.engine.planning import Request
from sentpos.queries.engine.result import Result, signed
from sentpos.queries.engine.signature import sign, surroundings
from sentpos.schema import inputs, inspection
from sentpos.schema.database import Database

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import polars as pl

    from sentpos.report.charts import Chart

T = TypeVar("T")
Names = str | Sequence[str] | None
Location = str | Path
Data = Any  # a path, a data frame, an Arrow table, a Hugging Face dataset or a list of dicts


def _names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _each(given: Sequence[Names]) -> tuple[str, ...]:
    """Names that came one by one, or as a list."""
    return tuple(name for one in given for name in _names(one))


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
        self._limits = memory_limit or "1GB", threads or min(os.cpu_count() or 1, 8)
        self.database = self._open(db)
        self.catalog = Catalog(Path(queries) if queries else None)

    def _open(self, db: "Location | Verbs[Any]") -> Database:
        if isinstance(db, Verbs):
            return db.database
        return Database(Path(db).expanduser(), macros.install, *self._limits)

    @abstractmethod
    def _deliver(self, result: Result) -> T: ...

    def _protect(self, *outputs: Location | None, beside: Sequence[Location] = ()) -> None:
        """Refuse, before any work, to write over what a database was made from."""
        paths = [Path(path) for path in outputs if path and os.path.lexists(path)]
        for database in (self.database, *map(self._open, beside)):
            if paths and database.path.exists():
                with database.read() as connection:
                    inputs.protect(connection, paths)

    def load(self, *sources: Data, replace: bool = False, **options: Any) -> Self:
        """Build the database. The options are the fields of `LoadOptions`."""
        from sentpos.loader import load
        from sentpos.loader.plan.corpus import Reading

        reading = Reading(sources, LoadOptions(**options))
        if reading.options.dry_run:
            load.preview(reading)
            return self
        with self.database.build(replace=replace) as connection:
            load.load(connection, reading)
        return self

    def study(
        self,
        *sources: Data,
        sample: bool = False,
        output: Location = "report",
        text: bool = True,
        replace: bool = False,
        **options: Any,
    ) -> Path:
        """Load, align if need be, and write the report and figures into a folder.

        A database of the same files is kept, with whatever was added to it. Returns the page.
        """
        from sentpos.report import worker

        if sample == bool(sources):
            raise InputError("name a corpus, or pass --sample for the invented one.")
        page, chosen = Path(output) / "index.html", LoadOptions(**options)
        if chosen.dry_run:
            self.load(*sources or [SAMPLE], **options)
            return page
        with worker.started() as drawing:
            from sentpos.loader import load
            from sentpos.loader.plan.corpus import Reading

            reading = Reading(sources or [SAMPLE], chosen)
            if replace or not self.database.path.exists():
                with self.database.build(replace=replace) as connection:
                    load.load(connection, reading)
                    connection.execute("commit; begin")  # stored rows are quicker to read
                    if automatic.is_needed(connection):
                        automatic.align(connection, insist=chosen.insist)
            else:
                with self.database.read() as connection:
                    load.confirm_same(connection, reading, self.database.path)
                    is_needed = automatic.is_needed(connection)
                if is_needed:
                    self.align(insist=chosen.insist)
            return self._report(drawing, page, text, Path(output))

    def add_summaries(self, source: Data, **options: Any) -> Self:
        """Add summary sets. The options are the fields of `SummaryOptions`."""
        from sentpos.loader.add import adding, summaries

        chosen = SummaryOptions(**options)
        with adding(self.database, source, chosen, "summaries") as addition:
            summaries.add(addition, chosen)
        return self

    def add_links(self, file: Data, **options: Any) -> Self:
        """Add links by sentence numbers or spans. The options are the fields of `LinkOptions`."""
        from sentpos.loader.add import adding, links

        chosen = LinkOptions(**options)
        with adding(self.database, file, chosen, "links") as addition:
            links.add(addition, chosen)
        return self

    def add_layer(self, name: str, file: Data, **options: Any) -> Self:
        """Add annotations as the table `name`. The options are the fields of `LayerOptions`."""
        from sentpos.loader.add import adding, layers

        chosen = LayerOptions(**options)
        with adding(self.database, file, chosen, "layer", name) as addition:
            layers.add(addition, name, chosen)
        return self

    def align(
        self, method: str | None = None, *, replace: bool = False, insist: bool = False
    ) -> Self:
        """Link the summaries that the method, by default auto, has not yet examined."""
        with self.database.change() as connection:
            automatic.align(connection, method, replace=replace, insist=insist)
        return self

    def audit(
        self,
        *names: str,
        size: int = 30,
        seed: int | None = None,
        output: Location = "audit.html",
        replace: bool = False,
    ) -> Path:
        """Draw clusters at random, and write a page for linking these sets' summaries by hand."""
        from sentpos.align.audit import draw
        from sentpos.study import audit

        self._protect(output)
        with self.database.change() as connection:
            chosen = list(dict.fromkeys(one.name for one in sets.named(connection, *_each(names))))
            keys = draw(connection, chosen, size, seed, replace=replace)
            audit.write(connection, chosen, keys, Path(output))
        return Path(output)

    def shuffle(self, output: Location = "shuffled.jsonl", **options: Any) -> Path:
        """Write reordered copies of the sources. The options are the fields of `Shuffle`."""
        from sentpos.shuffle import copies

        chosen, path = copies.Shuffle(**options), Path(output)
        if path.suffix.lower() not in (suffixes := ".jsonl .json .csv .tsv .parquet").split():
            raise InputError(f"{path}: end the name in one of {suffixes}.")
        self._protect(path)
        with files.replacing(path) as draft, self.database.change() as connection:
            files.save(copies.make(connection, chosen), draft, None)
        return path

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
        beside: "Location | Verbs[Any] | Sequence[Location | Verbs[Any]]" = (),
    ) -> T:
        """Run a named query, `name@version`, or a .sql file.

        `beside` names further databases or corpora, whose rows join these under a `corpus` column.
        """
        others = [beside] if isinstance(beside, str | Path | Verbs) else beside
        request = Request(
            name, axis, _names(by), where, _names(summaries), links, policy, parameters or {}
        )
        databases = [self.database, *map(self._open, others)]
        return self._deliver(answering.answer(databases, self.catalog, request))

    def compare(
        self,
        *names: str,
        by: Names = None,
        where: str | None = None,
        links: str | None = None,
        policy: Location | None = None,
        even: bool = False,
        pool: bool = False,
        curves: bool = False,
    ) -> T:
        """Compare sets (by default all) with the first, or a single set with an even spread.

        `even` tests each set against that, and `pool` all as one. `curves` gives their curves.
        """
        names = _each(names)
        if len(set(names)) < len(names):
            raise QueryError("compare needs different summary sets.")
        query, switches = "compare-curves" if curves else "compare", {"even": even, "pool": pool}
        request = Request(query, None, _names(by), where, names, links, policy, switches)
        return self._deliver(answering.answer([self.database], self.catalog, request))

    def queries(self) -> T:
        """List the named queries."""
        rows = [(one.name, one.version, one.kind, one.purpose) for one in self.catalog.all()]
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
        opening = self.database.read if self.database.path.exists() else self.database.scratch
        with opening() as connection:
            try:
                plan = planning.plan(connection, self.catalog, request)
            except QueryError:  # it may be meant for another database
                plan = planning.plan(connection, self.catalog, request, strict=False)
        for warning in plan.warnings:
            log.warning("%s", warning)
        return plan.script()

    def sql(self, query: str) -> T:
        """Run SQL on the database, which is opened read-only."""
        with self.database.read() as connection:
            return self._deliver(adhoc.run(connection, query))

    def tables(self, name: str | None = None) -> T:
        """Describe the tables, or one table's columns."""
        with self.database.read() as connection:
            if name:
                columns = inspection.columns(connection, name)
                return self._deliver(Result(("column", "type", "description"), columns))
            objects = list(inspection.objects(connection).items())
            return self._deliver(Result(("table", "one row is"), objects))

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
        from sentpos.summarize import extraction, learning
        from sentpos.summarize.settings import Length, Settings

        length = Length.of(words, sentences, rate, reference_length=reference_length)
        settings, model = Settings(length, False, policy, summaries, links, seed=seed), None
        if files and (system == "oracle" or reference_length):
            raise QueryError("text files have no reference summary. Load a corpus that has.")
        if files and policy and not str(policy).lower().endswith(".json"):
            with self.database.read() as connection:
                model = learning.learn_from_all(connection, self.catalog, settings)
        with self.database.scratch() if files else self.database.read() as connection:
            if files:
                from sentpos.loader import load
                from sentpos.loader.plan.corpus import Texts

                options = LoadOptions(language=language, summaries=False)
                load.load(connection, Texts(files, options))
            return self._deliver(
                extraction.summarize(connection, self.catalog, settings, system, model)
            )

    def save_policy(
        self,
        file: Location,
        *,
        policy: Location | None = None,
        summaries: str | None = None,
        links: str | None = None,
    ) -> Path:
        """Learn a policy from all of the database, and save it for use on other texts."""
        from sentpos.summarize import learning
        from sentpos.summarize.settings import Length, Settings

        if Path(file).suffix.lower() != ".json":
            raise InputError(f"{file}: a policy file's name ends in .json.")
        self._protect(file)
        settings = Settings(Length(), False, policy, summaries, links)
        with self.database.read() as connection:
            model = learning.learn_from_all(connection, self.catalog, settings)
        files.write(Path(file), model.text())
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
        from sentpos.summarize import evaluation
        from sentpos.summarize.rouge import Rouge
        from sentpos.summarize.settings import Length, Settings

        length, scorer = Length(words, sentences, rate), Rouge(rouge, references, measure)
        settings = Settings(length, cut, policy, summaries, links, against, folds, seed)
        self._protect(save_summaries)
        with ExitStack() as stack:
            file = None
            if save_summaries:
                draft = stack.enter_context(files.replacing(Path(save_summaries)))
                file = stack.enter_context(draft.open("wb"))
            connection = stack.enter_context(self.database.read())
            result = evaluation.evaluate(
                connection, self.catalog, settings, _each(systems), scorer, file
            )
        return self._deliver(result)

    def report(self, output: Location = "report.html", *, text: bool = True) -> Path:
        """Write the explorer as one offline page."""
        from sentpos.report import worker

        with worker.started() as drawing:
            return self._report(drawing, Path(output), text, None)

    def _report(self, drawing: "Executor", path: Path, text: bool, folder: Path | None) -> Path:
        from sentpos.study.gather import Study

        self._protect(path, *(folder.glob("figure-*") if folder else ()))
        with self.database.read() as connection:
            Study(connection, self.catalog, drawing, text, folder).write(path)
        log.info("Wrote %s.%s", path, " It holds source text; --no-text leaves that out." * text)
        return path

    def export(self, folder: Location, *, tokens: bool = True) -> T:
        """Write every public table into a folder as Parquet."""
        rows = []
        with self.database.read() as connection:
            names = [name for name in inspection.objects(connection) if tokens or name != "tokens"]
            paths = {name: Path(folder) / f"{name.replace('/', '_')}.parquet" for name in names}
            inputs.protect(connection, [Path(folder), *paths.values()])
            for name in progress.each(names, "Exporting", "tables"):
                with files.replacing(paths[name]) as draft:
                    rows.append(
                        (name, inspection.export(connection, name, draft), str(paths[name]))
                    )
            signature = sign(connection, query="export", surroundings=surroundings(connection, ()))
            return self._deliver(Result(("table", "rows", "file"), rows, signature))


class Corpus(Verbs["pl.DataFrame"]):
    """A sentpos database. Results are polars frames, each with a `signature` attribute.

    >>> corpus = Corpus("news.duckdb").load("news.jsonl").align()
    >>> corpus.chart(corpus.run("aligned-once", by="category"))
    """

    def __repr__(self) -> str:
        try:
            with self.database.read() as connection:
                about = inspection.outline(connection)
        except SentposError as error:
            about = str(error) if self.database.path.exists() else "nothing is loaded yet"
        return f"<Corpus {self.database.path}: {about}>"

    def _deliver(self, result: Result) -> "pl.DataFrame":
        return result.frame()

    def sql(self, query: str) -> "pl.DataFrame":
        """Run SQL on the database, which is opened read-only."""
        import polars as pl

        with self.database.read() as connection:
            last, signature = adhoc.prepare(connection, query)
            return signed(pl.DataFrame(connection.sql(last)), signature)

    def chart(
        self,
        result: "pl.DataFrame | Location",
        *,
        size: str = "screen",
        unit: str | None = None,
        **options: Any,
    ) -> "Chart":
        """Chart a result of `run`, `compare` or `evaluate`, or a query with the options of `run`.

        The sizes `column` and `page` fit a paper, and leave the caption in `chart.description`.
        `unit` names the measure, which a frame derived from a result no longer knows.
        """
        from sentpos.report import charts, images

        if unknown := options.keys() - inspect.signature(self.run).parameters.keys():
            raise InputError(
                f"chart takes no {min(unknown)}, only size, unit and the options of run."
            )
        if isinstance(result, str | Path):
            frame = self.run(result, **options)
            if again := answering.for_chart(charts.about(frame)):
                frame = again.frame()
        elif options:
            raise InputError(
                f"a frame is charted as it is. Give {min(options)} to the call that makes it."
            )
        else:
            frame = result
        chart = charts.chart(frame, charts.about(frame), size=size, unit=unit)
        if size != "screen":
            images.draw(images.spec(chart))  # refuses what does not fit
        return chart

    def save_chart(self, chart: "Chart", file: Location) -> Path:
        """Save a chart as PNG, SVG, PDF or HTML that, unlike altair's, keeps text as text."""
        from sentpos.report import images

        self._protect(file)
        return images.save(chart, Path(file))
