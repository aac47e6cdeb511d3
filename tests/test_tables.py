"""Tables for a paper, and several corpora in one."""

import io
import json
import random
import shutil
import subprocess
from decimal import Decimal

import polars as pl
import pytest
from conftest import need
from helpers import nonsense

from sentpos import Corpus, InputError, QueryError
from sentpos.output import corpora, formats
from sentpos.queries.engine.result import Result

TEXTS = ["[1] a", "* b", r"\input{x} 5% & $_#^~ <|>", "a--b ``c'' −1", "Política"]


def latex(columns, *rows, pick=None, **about):
    """The cells of the table's lines."""
    result, file = Result(columns.split(), rows, about=about), io.StringIO()
    formats.write(formats.pick(result, pick) if pick else result, file, "latex")
    lines = file.getvalue().replace("$-$", "−").splitlines()
    assert [lines[1], lines[3], lines[-2]] == [r"\toprule", r"\midrule", r"\bottomrule"]
    return [line.removesuffix(r" \\").split(" & ") for line in lines if line.endswith(r"\\")]


def test_latex_joins_each_estimate_with_its_interval():
    assert latex(
        "set n difference low high p cut_difference cut_low cut_high shown_effect shown_low shown_high",
        ("a-b", 50, -0.1012, -0.149, -0.056, 0.0004, -0.004, -0.06, 0.052, 0.5, 0.4, 0.6),
        ("c", 1, 0.2, None, None, 0.0312, None, None, None, None, None, None),
    ) == [
        ["set", "n", "difference", "p", "cut difference", "shown effect"],
        [
            "a-b",
            "50",
            "−0.10 [−0.15, −0.06]",
            "$<$0.001",
            "0.00 [−0.06, 0.05]",
            "0.50 [0.40, 0.60]",
        ],
        ["c", "1", "0.20", "0.031", "", ""],
    ]


def test_latex_keeps_narrow_intervals_and_labels_apart():
    rows = latex("position mean low high", (0.0125, 0.5012, 0.4991, 0.5033))
    assert rows[1] == ["0.0125", "0.501 [0.499, 0.503]"]


def test_an_interval_is_never_joined_to_another_estimate():
    row = (0.5, 0.3, 0.4, 0.6)
    assert latex("recall f low high", row, value="recall")[1] == ["0.50 [0.40, 0.60]", "0.30"]
    assert len(latex("recall f low high", row, value="recall", pick="f,low,high")[1]) == 3
    assert len(latex("mean difference low high", row)[1]) == 4
    assert len(latex("mean difference low high", row, pick="mean,low,high")[1]) == 3


def test_every_interval_of_ours_finds_its_estimate(own, cli):
    own.align()
    for command in ("run plateau", "run link-quality", "run words", "compare", "evaluate lead"):
        header = cli(*command.split(), "--format", "latex", check=True).stdout.splitlines()[2]
        assert "low" not in header and "high" not in header, command


def test_tables_and_a_figure_compile_into_a_column(cli, own, write, tmp_path):
    pdflatex = need(shutil.which("pdflatex"), "install pdflatex and the booktabs package")
    values = ", ".join(f"($${text}$$, -0.1, -0.2, 0.0)" for text in TEXTS).replace("$$", "$t$")
    cli("sql", f'from (values {values}) t("[a]", mean, low, high)', "-o", "text.tex", check=True)
    columns = "summary_set,difference,low,high,p"
    options = "--chart", "figure.pdf", "--size", "column", "--columns", columns, "-o", "table.tex"
    cli("compare", "reference", *options, check=True)
    write(
        "paper.tex",
        r"""\documentclass{article}\usepackage{booktabs,graphicx}
\setlength\textwidth{7.7cm}\setlength\parindent{0pt}
\begin{document}\small
\includegraphics{figure.pdf}\par\input{table}\par\input{text}
\end{document}""",
    )
    command = [pdflatex, "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout
    text = (tmp_path / "text.tex").read_text(encoding="utf-8")
    assert "\n{[}1] a &" in text and "\n{*} b &" in text and "a-{}-b" in text


def test_columns_are_picked_and_ordered(cli, own, tmp_path):
    query = 'select 1 as a, 2 as "f(a, b)", 3 as c'
    assert (
        cli("sql", query, "--columns", "c, f(a, b),a", "--format", "csv").stdout
        == 'c,"f(a, b)",a\n3,2,1\n'
    )
    cli(
        "run",
        "words",
        "--columns",
        "mean,position",
        "-o",
        "w.parquet",
        "--chart",
        "w.svg",
        check=True,
    )
    assert pl.read_parquet(tmp_path / "w.parquet").equals(
        own.run("words").select("mean", "position")
    )
    done = cli("sql", query, "--columns", "a,z")
    assert done.stdout == "" and "no column 'z'. The columns are: a, f(a, b), c." in done.stderr


def test_a_comparison_fits_a_terminal_and_files_keep_every_column(cli, own, tmp_path):
    (row,) = own.compare("reference").to_dicts()
    done = cli("compare", "reference")
    assert max(map(len, done.stdout.splitlines())) < 130 and "gives them all" in done.stderr
    assert "{difference:.2f} [{low:.2f}, {high:.2f}]".format(**row) in done.stdout
    assert row["verdict"] in done.stdout
    cli("compare", "reference", "-o", "c.txt", check=True)
    assert (tmp_path / "c.txt").read_text().splitlines()[0].split() == list(row)


def test_corpora_are_named_apart(tmp_path):
    paths = ["x/a/s.duckdb", "y/a/s.duckdb", "b/s.duckdb", "c.duckdb", "c.db", "news.duckdb"]
    names = corpora.names([tmp_path / path for path in paths])
    assert names == ["x/a/s", "y/a/s", "b/s", "c.duckdb", "c.db", "news"]
    with pytest.raises(InputError, match="one database twice"):
        corpora.names([tmp_path / "a.duckdb", tmp_path / "b/../a.duckdb"])


@pytest.fixture
def long(write, tmp_path):
    """Three documents of 150 sentences, with automatic links and the sample's file name."""
    rng = random.Random(0)
    stories = [[nonsense(rng) for _ in range(150)] for _ in range(3)]
    file = write("long/l.jsonl", [{"sentences": story, "summary": story[70]} for story in stories])
    return Corpus(tmp_path / "long/sentpos.duckdb").load(file, language="en").align()


def test_corpora_share_a_table_and_a_figure(cli, own, long, tmp_path):
    alone = {f"{tmp_path.name}/sentpos": own.run("words"), "long/sentpos": long.run("words")}
    both = own.run("words", beside=long)
    for name, frame in alone.items():
        assert both.filter(corpus=name).select(frame.columns).equals(frame)
        assert both.signature[name] == frame.signature
    options = "--db", "sentpos.duckdb", "--db", "long/sentpos.duckdb", "--format", "json"
    done = cli("run", "words", *options, "--chart", "c.svg", check=True)
    assert json.loads(done.stdout) == {"signature": both.signature, "rows": both.to_dicts()}
    assert done.stderr.count("axis:normalized") == 2  # though only one is long
    assert "long/sentpos" in (tmp_path / "c.svg").read_text()
    assert "from 0 to 1" in own.chart("words", beside=[long.database.path]).to_json()
    assert "was made from" in cli("run", "words", *options, "-o", "long/l.jsonl").stderr
    assert "only `sentpos run`" in cli("compare", *options).stderr


def test_corpora_mix_link_methods_only_when_asked(own, long):
    with pytest.raises(QueryError, match=r"different links.*--links model-labelled,auto"):
        own.run("aligned-once", beside=long)
    with pytest.raises(QueryError, match="long/sentpos: the set reference has no model-lab"):
        own.run("aligned-once", beside=long, links="model-labelled")
    mixed = own.run("aligned-once", beside=long, links="model-labelled,auto")
    basis = mixed.select("summary_set", "links").unique(maintain_order=True)
    assert basis.rows() == [("reference", "model-labelled"), ("reference", "auto")]
    assert any(note.startswith("long/sentpos: auto links give a source") for note in mixed.notes)
    assert "long/sentpos, auto@" in str(own.chart(mixed).to_dict(validate=False))
    assert set(own.align().run("aligned-once", beside=long, links="auto")["links"]) == {"auto"}


def test_a_small_decimal_p_is_not_zero():
    assert latex("p", [Decimal("0.00001")])[1] == ["$<$0.001"]
