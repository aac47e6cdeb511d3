"""The command line: parses, calls and prints."""

import gc
import logging
import os
import signal
import sys
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from sentpos import output
from sentpos.corpus import Verbs
from sentpos.errors import InputError, SentposError
from sentpos.progress import log
from sentpos.queries.result import Result
from sentpos.queries.runner import AXES
from sentpos.schema.database import interrupt_on_signals
from sentpos.version import __version__

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
add = typer.Typer(no_args_is_help=True, help="Add summaries, links or a layer to a database.")
app.add_typer(add, name="add")

Style = StrEnum("Style", output.FORMATS)  # type: ignore[misc]
DB = Path("sentpos.duckdb")
Db = Annotated[Path, Option(help="The database.")]
Memory = Annotated[
    str | None,
    Option(help="DuckDB's memory, such as 500MB; the rest spills to disk. [default: 2GB]"),
]
Threads = Annotated[
    int | None, Option(min=1, help="DuckDB's threads. [default: the cores, up to 8]")
]
Folder = Annotated[
    Path | None,
    Option("--queries", envvar="SENTPOS_QUERIES", help="A folder of your own .sql queries."),
]
Format = Annotated[
    Style | None,
    Option("--format", help="How to write rows. [default: table, or by --output's extension]"),
]
Output = Annotated[
    Path | None, Option("--output", "-o", help="Write rows to a file; .parquet too.")
]
ChartFile = Annotated[
    Path | None, Option("--chart", help="Also draw a chart: .png, .svg, .pdf or .html.")
]
Replace = Annotated[bool, Option("--replace", help="Overwrite what is there.")]
Encoding = Annotated[
    str | None, Option(help="The files' encoding, if not UTF-8, UTF-16 or Windows-1252.")
]
Language = Annotated[str | None, Option(help="The language, such as en or pt. [default: detected]")]
TextField = Annotated[str | None, Option(help="The field with the source text.")]
SummaryField = Annotated[
    list[str] | None, Option(help="The field with the summary. Repeat it for several sets.")
]
IdField = Annotated[str | None, Option(help="The field with the id.")]
ClusterField = Annotated[str | None, Option(help="The field that groups rows into clusters.")]
TextList = Annotated[
    str | None, Option(help="What a list of texts holds: sentences, paragraphs or documents.")
]
SummaryList = Annotated[
    str | None, Option(help="What a list of summary texts holds: sentences or summaries.")
]
StopWords = Annotated[Path | None, Option(help="A stop list to use instead of the language's.")]
Errata = Annotated[bool, Option(help="Repair the known defects of CSTNews.")]
Layers = Annotated[bool, Option(help="Load CSTNews's other layers and summaries.")]
Text = Annotated[bool, Option(help="Put source and summary text in the page.")]
ZeroBased = Annotated[
    bool, Option("--zero-based", help="The file's sentence numbers count from 0.")
]
Axis = Annotated[str | None, Option(help=f"{', '.join(AXES)}. [default: absolute]")]
By = Annotated[
    list[str] | None, Option(help="Group by a column of sentence_features, or an SQL expression.")
]
Where = Annotated[str | None, Option(help="Keep the sentences that meet an SQL condition.")]
Set = Annotated[str | None, Option("--summaries", help="The summary set. [default: reference]")]
Links = Annotated[
    str | None, Option(help="The link method. [default: manual if there is one, else auto]")
]
Policy = Annotated[str | None, Option(help="The policy to build on: a name or a .sql file.")]
Learned = Annotated[
    str | None, Option(help="A policy to learn (a name or .sql file), or a saved one (.json).")
]
Words = Annotated[int | None, Option(help="The budget in words.")]
Sentences = Annotated[int | None, Option(help="The budget in sentences.")]
Rate = Annotated[float | None, Option(help="The budget as a share of the source's words.")]
Seed = Annotated[int, Option(min=0, help="The seed of the random system.")]


class Printer(Verbs[None]):
    """Sends rows to stdout or a file, the signature to stderr, and a chart to its file."""

    style: str | None = None
    file: Path | None = None
    chart: Path | None = None
    with_rows = True

    def to(self, style: str | None, file: Path | None, chart: Path | None = None) -> "Printer":
        """Choose where results go."""
        self.style, self.file, self.chart = style, file, chart
        return self

    def _deliver(self, result: Result) -> None:
        if self.chart:
            from sentpos.report import charts, images

            images.save(charts.chart(result.frame(), result.about), self.chart)
        if self.with_rows and self.file:
            output.save(result, self.file, self.style)
        elif self.with_rows:
            output.write(result, sys.stdout, self.style or "table")
        if result.signature:
            sys.stdout.flush()
            log.info("signature: %s", result.signature)
        if result.about.get("failed"):
            raise typer.Exit(1)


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


def _load_options(given: dict[str, Any]) -> dict[str, Any]:
    from sentpos.loader.options import LoadOptions

    return {name: value for name, value in given.items() if name in LoadOptions.__annotations__}


@app.command()
def study(
    sources: Annotated[
        list[Path] | None, Argument(help="The corpus: files, folders or zips.")
    ] = None,
    sample: Annotated[bool, Option("--sample", help="Use the bundled, invented corpus.")] = False,
    folder: Annotated[
        Path, Option("--output", "-o", help="The folder for the report and figures.")
    ] = Path("report"),
    text: Text = True,
    language: Language = None,
    text_field: TextField = None,
    summary_field: SummaryField = None,
    id_field: IdField = None,
    cluster_field: ClusterField = None,
    text_list: TextList = None,
    summary_list: SummaryList = None,
    stop_words: StopWords = None,
    encoding: Encoding = None,
    errata: Errata = True,
    layers: Layers = True,
    replace: Replace = False,
    db: Db = DB,
    queries: Folder = None,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Load a corpus, run the policies and write the report.

    Example: sentpos study cstnews.zip
    """
    options = _load_options(locals())
    corpus = Printer(db, queries=queries, memory_limit=memory_limit, threads=threads)
    print(
        corpus.study(
            *sources or (), sample=sample, output=folder, text=text, replace=replace, **options
        )
    )


@app.command()
def load(
    sources: Annotated[list[Path], Argument(help="The corpus: files, folders or zips.")],
    language: Language = None,
    text_field: TextField = None,
    summary_field: SummaryField = None,
    id_field: IdField = None,
    cluster_field: ClusterField = None,
    text_list: TextList = None,
    summary_list: SummaryList = None,
    stop_words: StopWords = None,
    encoding: Encoding = None,
    summaries: Annotated[bool, Option(help="Load summaries too, not sources alone.")] = True,
    errata: Errata = True,
    layers: Layers = True,
    replace: Replace = False,
    db: Db = DB,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Build a database from a corpus.

    Example: sentpos load news.csv --text-field body --summary-field abstract
    """
    options = _load_options(locals())
    # A load runs three threads of its own, and more would only take turns with them.
    os.environ.setdefault("POLARS_MAX_THREADS", str(max((os.cpu_count() or 1) - 2, 1)))
    Printer(db, memory_limit=memory_limit, threads=threads).load(
        *sources, replace=replace, **options
    )


@add.command("summaries")
def add_summaries(
    source: Annotated[
        Path, Argument(help="A table, a line-aligned file, or a folder or zip of files.")
    ],
    name: Annotated[
        str | None, Option(help="The set's name. [default: from a system field or the file's name]")
    ] = None,
    summary_field: SummaryField = None,
    id_field: IdField = None,
    encoding: Encoding = None,
    replace: Replace = False,
    db: Db = DB,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Add summary sets, such as systems' outputs.

    Example: sentpos add summaries outputs.jsonl --name gpt4o
    """
    corpus = Printer(db, memory_limit=memory_limit, threads=threads)
    corpus.add_summaries(
        source,
        name=name,
        summary_field=summary_field,
        id_field=id_field,
        encoding=encoding,
        replace=replace,
    )


@add.command("links")
def add_links(
    file: Annotated[Path, Argument(help="A table of sentence numbers or character spans.")],
    method: Annotated[str, Option(help="The name for these links.")] = "manual",
    summaries: Set = None,
    zero_based: ZeroBased = False,
    complete: Annotated[
        bool,
        Option(
            "--complete",
            help="Summaries that the file never names have no links, rather than unknown ones.",
        ),
    ] = False,
    encoding: Encoding = None,
    replace: Replace = False,
    db: Db = DB,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Add your own links between summary and source sentences.

    Example: sentpos add links gold.csv
    """
    corpus = Printer(db, memory_limit=memory_limit, threads=threads)
    corpus.add_links(
        file,
        method=method,
        summaries=summaries,
        zero_based=zero_based,
        complete=complete,
        encoding=encoding,
        replace=replace,
    )


@add.command("layer")
def add_layer(
    name: Annotated[str, Argument(help="The name of the new table.")],
    file: Annotated[Path, Argument(help="A table keyed by sentence, span or sentence pair.")],
    zero_based: ZeroBased = False,
    encoding: Encoding = None,
    replace: Replace = False,
    db: Db = DB,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Add your own annotations.

    Example: sentpos add layer quotes quotes.csv
    """
    corpus = Printer(db, memory_limit=memory_limit, threads=threads)
    corpus.add_layer(name, file, zero_based=zero_based, encoding=encoding, replace=replace)


@app.command()
def align(
    method: Annotated[str, Option(help="auto, or the baseline best-match.")] = "auto",
    replace: Replace = False,
    db: Db = DB,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Link summary sentences to source sentences automatically.

    Example: sentpos align
    """
    Printer(db, memory_limit=memory_limit, threads=threads).align(method, replace=replace)


@app.command()
def run(
    name: Annotated[str, Argument(help="A query's name, NAME@VERSION, or a .sql file.")],
    axis: Axis = None,
    by: By = None,
    where: Where = None,
    summaries: Set = None,
    links: Links = None,
    policy: Policy = None,
    param: Annotated[list[str] | None, Option(help="NAME=VALUE, such as bins=20.")] = None,
    chart: ChartFile = None,
    style: Format = None,
    file: Output = None,
    db: Db = DB,
    queries: Folder = None,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Run a policy or an analysis.

    Example: sentpos run aligned-once --by category --chart once.png
    """
    if any("=" not in item for item in param or ()):
        raise InputError("--param takes NAME=VALUE.")
    parameters = dict(item.split("=", 1) for item in param or ())
    corpus = Printer(db, queries=queries, memory_limit=memory_limit, threads=threads).to(
        style, file, chart
    )
    corpus.run(
        name,
        axis=axis,
        by=by,
        where=where,
        summaries=summaries,
        links=links,
        policy=policy,
        parameters=parameters,
    )


@app.command()
def compare(
    names: Annotated[
        list[str] | None, Argument(help="Summary sets; the first is the baseline. [default: all]")
    ] = None,
    where: Where = None,
    links: Links = None,
    policy: Policy = None,
    curves: Annotated[
        bool, Option("--curves", help="Print the overlaid curves instead of the tests.")
    ] = False,
    chart: ChartFile = None,
    style: Format = None,
    file: Output = None,
    db: Db = DB,
    queries: Folder = None,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Test whether summary sets draw on different positions.

    Example: sentpos compare reference gpt4o --chart compare.png
    """
    corpus = Printer(db, queries=queries, memory_limit=memory_limit, threads=threads)
    corpus.to(style, file).compare(
        *names or (), where=where, links=links, policy=policy, curves=curves
    )
    if chart:
        corpus.with_rows = False
        corpus.to(None, None, chart).compare(
            *names or (), where=where, links=links, policy=policy, curves=True
        )


@app.command("queries")
def list_queries(
    name: Annotated[
        str | None, Argument(help="Print this query whole, ready for any DuckDB client.")
    ] = None,
    axis: Axis = None,
    by: By = None,
    where: Where = None,
    summaries: Set = None,
    links: Links = None,
    style: Format = None,
    file: Output = None,
    db: Db = DB,
    queries: Folder = None,
) -> None:
    """List the named queries, or print one.

    Example: sentpos queries aligned-once
    """
    corpus = Printer(db, queries=queries).to(style, file)
    if name is None:
        corpus.queries()
        return
    script = corpus.query_sql(name, axis=axis, by=by, where=where, summaries=summaries, links=links)
    if file:
        with output.replacing(file) as draft:
            draft.write_text(script, encoding="utf-8")
    else:
        print(output.printable(script), end="")


@app.command()
def sql(
    query: Annotated[
        str | None, Argument(help="SQL or a .sql file. [default: stdin, or a prompt on a terminal]")
    ] = None,
    style: Format = None,
    file: Output = None,
    db: Db = DB,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Run your own SQL. The database is opened read-only.

    Example: sentpos sql "select source, count(*) from documents group by all"
    """
    corpus = Printer(db, memory_limit=memory_limit, threads=threads).to(style, file)
    if query is None and sys.stdin.isatty():
        from sentpos import prompt

        with corpus.database.read() as connection:
            prompt.interact(connection, style or "table")
    elif query is None or query == "-":
        corpus.sql(sys.stdin.read())
    else:
        corpus.sql(query)


@app.command()
def tables(
    name: Annotated[str | None, Argument(help="Describe this table's columns.")] = None,
    style: Format = None,
    file: Output = None,
    db: Db = DB,
) -> None:
    """Describe the schema.

    Example: sentpos tables sentence_features
    """
    Printer(db).to(style, file).tables(name)


@app.command()
def check(
    style: Format = None,
    file: Output = None,
    db: Db = DB,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """List broken rules, load issues and suspect annotations.

    Example: sentpos check
    """
    Printer(db, memory_limit=memory_limit, threads=threads).to(style, file).check()


@app.command()
def summarize(
    files: Annotated[
        list[Path] | None,
        Argument(help="Text files on one topic. [default: the database's clusters]"),
    ] = None,
    system: Annotated[str, Option(help="coverage, policy, lead, random or oracle.")] = "coverage",
    words: Annotated[int | None, Option(help="The budget in words. [default: 100]")] = None,
    sentences: Sentences = None,
    rate: Rate = None,
    reference_length: Annotated[
        bool, Option("--reference-length", help="Use the reference's length as the budget.")
    ] = False,
    policy: Learned = None,
    save_policy: Annotated[
        Path | None, Option(help="Only learn --policy from the database, and save it as .json.")
    ] = None,
    summaries: Set = None,
    links: Links = None,
    language: Language = None,
    seed: Seed = 0,
    style: Format = None,
    file: Output = None,
    db: Db = DB,
    queries: Folder = None,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Make extractive summaries with a position policy.

    Example: sentpos summarize a.txt b.txt --words 80
    """
    corpus = Printer(db, queries=queries, memory_limit=memory_limit, threads=threads).to(
        style, file
    )
    if save_policy:
        corpus.save_policy(save_policy, policy=policy, summaries=summaries, links=links)
        return
    corpus.summarize(
        *files or (),
        system=system,
        words=words,
        sentences=sentences,
        rate=rate,
        reference_length=reference_length,
        policy=policy,
        summaries=summaries,
        links=links,
        language=language,
        seed=seed,
    )


@app.command()
def evaluate(
    systems: Annotated[
        list[str] | None,
        Argument(help="Systems and summary sets to score beside lead. [default: the five systems]"),
    ] = None,
    words: Annotated[
        int | None, Option(help="The budget in words. [default: the reference's length]")
    ] = None,
    sentences: Sentences = None,
    rate: Rate = None,
    cut: Annotated[
        bool, Option(help="Cut every summary at the budget, so that lengths are equal.")
    ] = True,
    policy: Learned = None,
    summaries: Set = None,
    links: Links = None,
    against: Annotated[
        str | None, Option(help="Score against this set. [default: --summaries]")
    ] = None,
    folds: Annotated[
        int | None,
        Option(help="Cross-validate in this many folds, even if the corpus has a split."),
    ] = None,
    rouge: Annotated[
        str, Option(help="unicode, or google or google-stemmed to equal rouge-score.")
    ] = "unicode",
    references: Annotated[
        str, Option(help="With several references, take the mean or the best.")
    ] = "mean",
    measure: Annotated[
        str, Option(help="What intervals and tests are about: recall, precision or f.")
    ] = "recall",
    seed: Seed = 0,
    save_summaries: Annotated[
        Path | None, Option(help="Write the scored summaries as JSON Lines.")
    ] = None,
    chart: ChartFile = None,
    style: Format = None,
    file: Output = None,
    db: Db = DB,
    queries: Folder = None,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Score summarizers on held-out clusters with ROUGE.

    Example: sentpos evaluate coverage cstsumm --chart rouge.png
    """
    corpus = Printer(db, queries=queries, memory_limit=memory_limit, threads=threads).to(
        style, file, chart
    )
    corpus.evaluate(
        *systems or (),
        words=words,
        sentences=sentences,
        rate=rate,
        cut=cut,
        policy=policy,
        summaries=summaries,
        links=links,
        against=against,
        folds=folds,
        rouge=rouge,
        references=references,
        measure=measure,
        seed=seed,
        save_summaries=save_summaries,
    )


@app.command()
def report(
    file: Annotated[Path, Option("--output", "-o", help="The page to write.")] = Path(
        "report.html"
    ),
    text: Text = True,
    db: Db = DB,
    queries: Folder = None,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Write the explorer as one offline HTML page.

    Example: sentpos report --no-text --output shared.html
    """
    print(
        Printer(db, queries=queries, memory_limit=memory_limit, threads=threads).report(
            file, text=text
        )
    )


@app.command()
def export(
    folder: Annotated[Path, Argument(help="The folder for the Parquet files.")],
    tokens: Annotated[
        bool, Option(help="Include the tokens table, which has a row for each word.")
    ] = True,
    style: Format = None,
    db: Db = DB,
    memory_limit: Memory = None,
    threads: Threads = None,
) -> None:
    """Write every table as Parquet, for Spark, R or pandas.

    Example: sentpos export tables
    """
    Printer(db, memory_limit=memory_limit, threads=threads).to(style, None).export(
        folder, tokens=tokens
    )


class _Notes(logging.Handler):
    """Prints each note once."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self.seen:
            self.seen.add(message)
            print(output.printable(message), file=sys.stderr)


def main() -> None:
    """Run the command line. This is the only place that exits."""
    log.addHandler(_Notes())
    log.setLevel(logging.INFO)
    log.propagate = False
    gc.set_threshold(200_000)  # imports and loading make many objects, and next to no cycles
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    stopped = interrupt_on_signals()
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    status = 0
    try:
        app(prog_name="sentpos")
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else 0
    except BaseException as error:
        if stopped.is_set():  # libraries wrap Ctrl-C in errors of their own
            status = 130
        elif isinstance(error, SentposError):
            log.error("error: %s", error)
            status = 1
        else:
            raise
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # unloading the libraries would take longer than most queries
