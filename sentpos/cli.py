"""The command line: parses, calls and prints."""

import gc
import inspect
import logging
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from sentpos import answering
from sentpos.corpus import Verbs
from sentpos.errors import InputError, SentposError
from sentpos.output import files, formats
from sentpos.progress import log
from sentpos.queries.engine.catalog import axes
from sentpos.queries.engine.result import Result
from sentpos.schema.connection import STOPS, interrupt_on_signals
from sentpos.version import __version__

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
add = typer.Typer(no_args_is_help=True, help="Add summaries, links or a layer to a database.")
app.add_typer(add, name="add")

Options = list[inspect.Parameter]
Command = Callable[..., None]


def option(
    name: str, kind: Any, text: str, *flags: str, default: Any = None, **more: Any
) -> Options:
    """An option, under the keyword that its verb takes. A switch is off unless given a default."""
    if kind is bool and default is None:
        default, flags = False, (f"--{name.replace('_', '-')}",)
    annotation = Annotated[kind, Option(*flags, help=text, **more)]
    keyword = inspect.Parameter.KEYWORD_ONLY
    return [inspect.Parameter(name, keyword, default=default, annotation=annotation)]


DATABASE = [
    *option("db", list[Path], "The database. `run` takes several. [default: sentpos.duckdb]"),
    *option("memory_limit", str, "DuckDB's memory; the rest spills to disk. [default: 1GB]"),
    *option("threads", int, "DuckDB's threads. [default: the cores, up to 8]", min=1),
]
QUERIES = option("queries", Path, "A folder of your own .sql queries.", envvar="SENTPOS_QUERIES")
Style = StrEnum("Style", formats.FORMATS)  # type: ignore[misc]
FORMAT = option(
    "style", Style, "How to write rows. [default: table, or by --output's extension]", "--format"
) + option("columns", str, "The columns to write, in order, such as position,mean,low,high.")
ROWS = FORMAT + option("rows_file", Path, "Write rows to a file; .parquet too.", "--output", "-o")
Size = StrEnum("Size", ("screen", "page", "column"))
CHART = [
    *option("chart", Path, "Also draw a chart: .png, .svg, .pdf or .html."),
    *option("size", Size, "Fit the chart to a paper's page or column. [default: screen]"),
]
REPLACE = option("replace", bool, "Overwrite what is there.")
TEXT = option("text", bool, "Put source and summary text in the page.", default=True)
LANGUAGE = option("language", str, "The language, such as en or pt. [default: detected]")
INSIST = option("insist", bool, "Go on even if the text speaks against it.")
READING = [
    *option("encoding", str, "The files' encoding. [default: detected]"),
    *option("dry_run", bool, "Print the reading plan and the first record, and write nothing."),
    *INSIST,
    *REPLACE,
]
SUMMARY_FIELDS = [
    *option("summary_field", list[str], "The field with the summary. Repeat it for several sets."),
    *option("system_field", list[str], "The field that names each summary's set; file; or none."),
    *option("id_field", str, "The field with the id."),
    *option(
        "summary_list", str, "What a summary's lists or rows hold: sentences, summaries or tokens."
    ),
]
CORPUS = [
    *option("text_field", str, "The field with the source text, or a path such as a.b[].c."),
    *SUMMARY_FIELDS,
    *option("cluster_field", str, "The field that groups rows into clusters."),
    *option("text_list", str, "What lists hold: sentences, paragraphs, documents or tokens."),
    *LANGUAGE,
    *option("stop_words", Path, "A stop list to use instead of the language's."),
    *option("keep_front_matter", bool, "Number headlines, bylines, dates and captions too."),
    *option("errata", bool, "Repair the known defects of CSTNews.", default=True),
    *option("layers", bool, "Load CSTNews's other layers and summaries.", default=True),
    *READING,
]
ZERO_BASED = option("zero_based", bool, "The file's sentence numbers count from 0.")
SET = option("summaries", str, "The summary set. [default: reference, else the first]")
LINKS = option("links", str, "The link method, or audited. [default: manual, else the set's first]")
BY = option("by", list[str], "Group by a column of sources or summaries, or an SQL expression.")
WHERE = option("where", str, "Keep the sentences and summaries that meet an SQL condition.")
POLICY = option("policy", str, "The policy to build on: a name or a .sql file.")
CURVE = [
    *option("axis", str, f"{', '.join(axes())}. [default: absolute]"),
    *BY,
    *WHERE,
    *option("summaries", list[str], "The summary set. [default: reference, else the first]"),
    *LINKS,
]
SUMMARIZER = [
    *option("sentences", int, "The budget in sentences."),
    *option("rate", float, "The budget as a share of the source's words."),
    *option("policy", str, "A policy to learn (a name or .sql file), or a saved one (.json)."),
    *SET,
    *LINKS,
    *option("seed", int, "The seed of the random system.", default=0, min=0),
]
Sources = Annotated[list[Path] | None, Argument(help="The corpus: files, folders or zips.")]

BRIEF_NOTE = "These are the main columns, with 95% intervals. --format or --output gives them all."


class Printer(Verbs[None]):
    """Sends rows to stdout or a file, the signature to stderr, and a chart to its file."""

    def __init__(
        self,
        db: list[Path] | None,
        style: str | None = None,
        columns: str | None = None,
        rows_file: Path | None = None,
        chart: Path | None = None,
        size: str | None = None,
        **database: Any,
    ) -> None:
        first, *self.beside = db or [Path("sentpos.duckdb")]
        super().__init__(first, **database)
        if size and not chart:
            raise InputError("--size is the size of a chart. Add --chart FILE.")
        self.style, self.columns, self.rows_file = style, columns, rows_file
        self.chart, self.size = chart, str(size or "screen")
        self._protect(rows_file, chart, beside=self.beside)

    def _draw(self, result: Result, path: Path) -> None:
        from sentpos.report import charts, images

        if again := answering.for_chart(result.about):
            result = again
            log.info("chart's signature: %s", result.signature)
        chart = charts.chart(result.frame(), result.about, size=self.size)
        images.save(chart, path)
        if self.size != "screen":
            log.info("caption: %s", chart.description)

    def _deliver(self, result: Result) -> None:
        shown = result if self.columns is None else formats.pick(result, self.columns)
        if self.chart:
            self._draw(result, self.chart)
        if self.rows_file:
            files.save(shown, self.rows_file, self.style)
        elif not (self.style or self.columns) and (brief := formats.brief(result)):
            formats.write(brief, sys.stdout, "table")
            result.notes = [BRIEF_NOTE, *result.notes]
        else:
            formats.write(shown, sys.stdout, self.style or "table")
        if result.signature:
            sys.stdout.flush()
            for note in result.notes:
                log.info("%s", note)
            log.info("signature: %s", result.signature)
        if result.about.get("failed"):
            raise typer.Exit(1)


def _refuse_own_input(given: dict[str, Any]) -> None:
    """A command does not write over a text, query or policy that it reads."""
    read = [*(given.get("files") or ()), *map(given.get, ("name", "query", "policy"))]
    inputs = {os.path.realpath(path) for path in read if path and os.path.isfile(path)}  # noqa: PTH113
    for path in map(given.get, ("rows_file", "chart", "save_policy", "save_summaries")):
        if path and os.path.realpath(path) in inputs:
            raise InputError(f"this command reads {path}. Choose another file to write.")


def command(*groups: Options, within: typer.Typer = app) -> Callable[[Command], None]:
    """Make a command of `function(printer, ARGUMENTS, **options)`, with these options."""
    options = [parameter for group in (*groups, DATABASE) for parameter in group]
    for_printer = {one.name for one in options if one in (*DATABASE, *QUERIES, *ROWS, *CHART)}

    def register(function: Command) -> None:
        def call(**given: Any) -> None:
            _refuse_own_input(given)
            if len(given["db"] or ()) > 1 and function.__name__ != "run":
                raise InputError("only `sentpos run` takes --db more than once.")
            function(Printer(**{n: given.pop(n) for n in for_printer & given.keys()}), **given)

        _, *own = inspect.signature(function).parameters.values()
        arguments = [parameter for parameter in own if parameter.kind != parameter.VAR_KEYWORD]
        vars(call)["__signature__"] = inspect.Signature([*arguments, *options])
        call.__annotations__ = {}
        within.command(function.__name__.removeprefix("add_"), help=function.__doc__)(call)

    return register


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sentpos {__version__}")
        raise typer.Exit


@app.callback()
def _sentpos(
    _version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Where in their sources do summaries get their content?

    Example: sentpos study --sample
    """


@command(
    option("sample", bool, "Use the bundled, invented corpus."),
    option("output", Path, "The folder for the report.", "--output", "-o", default=Path("report")),
    TEXT,
    CORPUS,
    QUERIES,
)
def study(corpus: Printer, sources: Sources = None, **options: Any) -> None:
    """Load a corpus, run the policies and write the report.

    Example: sentpos study cstnews.zip
    """
    page = corpus.study(*sources or (), **options)
    if not options["dry_run"]:
        print(page)


@command(CORPUS, option("summaries", bool, "Load summaries too, not sources alone.", default=True))
def load(corpus: Printer, sources: Sources, **options: Any) -> None:
    """Build a database from a corpus.

    Example: sentpos load news.csv --text-field body --summary-field abstract
    """
    # A load runs three threads of its own, and more would only take turns with them.
    os.environ.setdefault("POLARS_MAX_THREADS", str(max((os.cpu_count() or 1) - 2, 1)))
    corpus.load(*sources or (), **options)


@command(
    option("name", str, "The set's name. [default: from a system field or the file's name]"),
    SUMMARY_FIELDS,
    option("id_kind", str, "Whether the ids name each a cluster or a document."),
    option("zero_based", bool, "The ids are the corpus's record numbers, counted from 0."),
    READING,
    within=add,
)
def add_summaries(
    corpus: Printer,
    source: Annotated[Path, Argument(help="A table, a line-aligned file, or a folder or zip.")],
    **options: Any,
) -> None:
    """Add summary sets, such as systems' outputs.

    Example: sentpos add summaries outputs.jsonl --name gpt4o
    """
    corpus.add_summaries(source, **options)


@command(
    option("method", str, "The name for these links. [default: each row's method, or manual]"),
    SET,
    ZERO_BASED,
    option(
        "complete", bool, "Summaries that the file never names have no links, not unknown ones."
    ),
    READING,
    within=add,
)
def add_links(
    corpus: Printer,
    file: Annotated[Path, Argument(help="A table of sentence numbers or character spans.")],
    **options: Any,
) -> None:
    """Add your own links between summary and source sentences.

    Example: sentpos add links gold.csv
    """
    corpus.add_links(file, **options)


@command(
    option("on", str, "What is annotated: sources or summaries. [default: by the file's keys]"),
    SET + ZERO_BASED + READING,
    within=add,
)
def add_layer(
    corpus: Printer,
    name: Annotated[str, Argument(help="The name of the new table.")],
    file: Annotated[Path, Argument(help="A table keyed by sentence, span or sentence pair.")],
    **options: Any,
) -> None:
    """Add your own annotations.

    Example: sentpos add layer quotes quotes.csv
    """
    corpus.add_layer(name, file, **options)


@command(option("method", str, "auto (the default), or the baseline best-match."), REPLACE, INSIST)
def align(corpus: Printer, **options: Any) -> None:
    """Link summary sentences to source sentences automatically.

    Example: sentpos align
    """
    corpus.align(**options)


@command(
    option("size", int, "How many clusters. A larger size extends the same draw.", default=30),
    option("seed", int, "The seed of the draw. [default: the earlier one, or 0]"),
    option("summaries", list[str], "A set to link, as if named as an argument."),
    option("output", Path, "The page to write.", "--output", "-o", default=Path("audit.html")),
    option("replace", bool, "Give up the earlier draw."),
)
def audit(
    corpus: Printer,
    names: Annotated[
        list[str] | None, Argument(help="The summary sets to link. [default: the default set]")
    ] = None,
    **options: Any,
) -> None:
    """Draw clusters at random, and write a page for linking them by hand.

    Example: sentpos audit --size 30 --seed 1 -o audit.html
    """
    print(corpus.audit(*names or (), *options.pop("summaries") or (), **options))


@command(
    option("output", Path, "The table to write.", "--output", "-o", default=Path("shuffled.jsonl")),
    option("unit", str, "What to move: sentence, paragraph or document.", default="sentence"),
    option("copies", int, "How many orders of each cluster.", default=2),
    option("seed", int, "The seed of the orders, and of the choice of clusters.", default=0),
    option(
        "limit", int, "Only so many clusters, at random. [default: all]", "--limit", "--clusters"
    ),
    option("original", bool, "Add each cluster in its original order too, under its own id."),
)
def shuffle(corpus: Printer, **options: Any) -> None:
    """Write reordered sources for your system to summarize.

    Example: sentpos shuffle --unit paragraph --limit 100 -o shuffled.jsonl
    """
    print(corpus.shuffle(**options))


@command(
    CURVE, POLICY, option("param", list[str], "NAME=VALUE, such as bins=20."), CHART, ROWS, QUERIES
)
def run(
    corpus: Printer,
    name: Annotated[str, Argument(help="A query's name, NAME@VERSION, or a .sql file.")],
    **options: Any,
) -> None:
    """Run a policy or an analysis.

    Example: sentpos run aligned-once --by category --chart once.png
    """
    pairs = [item.split("=", 1) for item in options.pop("param") or ()]
    if any(len(pair) < 2 for pair in pairs):
        raise InputError("--param takes NAME=VALUE.")
    corpus.run(name, parameters=dict(pairs), beside=corpus.beside, **options)


@command(
    BY + WHERE + LINKS + POLICY,
    option("even", bool, "Test every set against an even spread, as a single set is."),
    option("pool", bool, "Take the sets as one, against an even spread."),
    option("curves", bool, "Print and chart the curves instead of the tests."),
    CHART + ROWS + QUERIES,
)
def compare(
    corpus: Printer,
    names: Annotated[
        list[str] | None, Argument(help="Summary sets; the first is the baseline. [default: all]")
    ] = None,
    **options: Any,
) -> None:
    """Test whether summary sets draw on different positions.

    Example: sentpos compare reference gpt4o --chart compare.png
    """
    corpus.compare(*names or (), **options)


@command(CURVE, ROWS, QUERIES)
def queries(
    corpus: Printer,
    name: Annotated[
        str | None, Argument(help="Print this query whole, ready for any DuckDB client.")
    ] = None,
    **options: Any,
) -> None:
    """List the named queries, or print one.

    Example: sentpos queries aligned-once
    """
    if name is None:
        corpus.queries()
    elif corpus.columns:
        raise InputError("--columns picks from rows, and this prints a query.")
    elif corpus.rows_file:
        files.write(corpus.rows_file, corpus.query_sql(name, **options))
    else:
        print(formats.printable(corpus.query_sql(name, **options)), end="")


@command(ROWS)
def sql(
    corpus: Printer,
    query: Annotated[
        str | None, Argument(help="SQL or a .sql file. [default: stdin, or a prompt on a terminal]")
    ] = None,
) -> None:
    """Run your own SQL. The database is opened read-only.

    Example: sentpos sql "select source, count(*) from documents group by all"
    """
    if query is None and sys.stdin.isatty():
        from sentpos.output import prompt

        if corpus.columns:
            raise InputError("--columns needs a query. At the prompt, select the columns.")
        with corpus.database.read() as connection:
            prompt.interact(connection, corpus.style or "table")
    else:
        corpus.sql(sys.stdin.read() if query is None or query == "-" else query)


@command(ROWS)
def tables(
    corpus: Printer,
    name: Annotated[str | None, Argument(help="Describe this table's columns.")] = None,
) -> None:
    """Describe the schema.

    Example: sentpos tables sentence_features
    """
    corpus.tables(name)


@command(ROWS)
def check(corpus: Printer) -> None:
    """List broken rules, load issues and suspect annotations.

    Example: sentpos check
    """
    corpus.check()


@command(
    option("system", str, "coverage, policy, lead, random or oracle.", default="coverage"),
    option("words", int, "The budget in words. [default: 100]"),
    option("reference_length", bool, "Use the reference's length as the budget."),
    SUMMARIZER,
    option("save_policy", Path, "Only learn --policy from the database, and save it as .json."),
    LANGUAGE + ROWS + QUERIES,
)
def summarize(
    corpus: Printer,
    files: Annotated[
        list[Path] | None,
        Argument(help="Text files on one topic. [default: the database's clusters]"),
    ] = None,
    **options: Any,
) -> None:
    """Make extractive summaries with a position policy.

    Example: sentpos summarize a.txt b.txt --words 80
    """
    if file := options.pop("save_policy"):
        corpus.save_policy(file, **{n: options[n] for n in ("policy", "summaries", "links")})
    else:
        corpus.summarize(*files or (), **options)


@command(
    option("words", int, "The budget in words. [default: the reference's length]"),
    SUMMARIZER,
    option("cut", bool, "Cut every summary at the budget, for equal lengths.", default=True),
    option("against", str, "Score against this set. [default: --summaries]"),
    option("folds", int, "Cross-validate in this many folds, even if the corpus has a split."),
    option("rouge", str, "unicode, or rouge-score's: google or google-stemmed.", default="unicode"),
    option("references", str, "With several, take the mean or the best.", default="mean"),
    option("measure", str, "What the tests are about: recall, precision or f.", default="recall"),
    option("save_summaries", Path, "Write the scored summaries as JSON Lines."),
    CHART + ROWS + QUERIES,
)
def evaluate(
    corpus: Printer,
    systems: Annotated[
        list[str] | None,
        Argument(help="Systems and summary sets to score beside lead. [default: the five systems]"),
    ] = None,
    **options: Any,
) -> None:
    """Score summarizers on held-out clusters with ROUGE.

    Example: sentpos evaluate coverage cstsumm --chart rouge.png
    """
    corpus.evaluate(*systems or (), **options)


@command(
    option("output", Path, "The page to write.", "--output", "-o", default=Path("report.html")),
    TEXT + QUERIES,
)
def report(corpus: Printer, **options: Any) -> None:
    """Write the explorer as one offline HTML page.

    Example: sentpos report --no-text --output shared.html
    """
    print(corpus.report(**options))


@command(option("tokens", bool, "Include tokens, with a row for each word.", default=True), FORMAT)
def export(
    corpus: Printer,
    folder: Annotated[Path, Argument(help="The folder for the Parquet files.")],
    **options: Any,
) -> None:
    """Write every table as Parquet, for Spark, R or pandas.

    Example: sentpos export tables
    """
    corpus.export(folder, **options)


class _Notes(logging.Handler):
    """Prints each note once."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self.seen:
            self.seen.add(message)
            with suppress(OSError):  # the log's disk may be full too
                print(formats.printable(message), file=sys.stderr)


def main() -> None:
    """Run the command line, and exit."""
    log.addHandler(_Notes())
    log.setLevel(logging.INFO)
    log.propagate = False
    gc.set_threshold(200_000)  # imports and loading make many objects, and next to no cycles
    os.environ.setdefault("POLARS_MAX_THREADS", "1")  # our own threads call it, and fill the cores
    sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")  # type: ignore[union-attr]
    stopped, status = interrupt_on_signals(), 0
    try:
        for stop in STOPS:
            signal.signal(stop, signal.default_int_handler)
        try:
            app(prog_name="sentpos")
        except SystemExit as end:
            status = end.code if isinstance(end.code, int) else 0
        sys.stdout.flush()
    except BaseException as error:
        status = 1
        if stopped.is_set() or isinstance(error, KeyboardInterrupt):  # libraries wrap Ctrl-C
            status = 130
        elif not isinstance(error, SentposError | OSError):
            raise
        elif not isinstance(error, BrokenPipeError):
            log.error("error: %s", error)
        with suppress(OSError):
            sys.stdout.flush()
    os._exit(status)  # unloading the libraries would take longer than most queries
