"""Nothing of a user's is lost or leaked, whatever it is called."""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import duckdb
import polars as pl
import pytest
from helpers import one, rows
from hypothesis import given
from hypothesis import strategies as st

from sentpos import Corpus, InputError
from sentpos.loader.files import File
from sentpos.loader.formats import tables
from sentpos.loader.options import SAMPLE
from sentpos.loader.records import Issues
from sentpos.output import formats
from sentpos.queries.engine import catalog
from sentpos.queries.engine.result import Result


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "words", "-o", "base.csv"],
        ["run", "words", "-o", "./lines/../base.csv"],
        ["run", "words", "-o", "shortcut.csv"],
        ["run", "words", "-o", "quote-layer.csv"],
        ["queries", "words", "-o", "base.csv"],
        ["report", "-o", "base.csv"],
        ["evaluate", "--save-summaries", "base.csv"],
        ["sql", "copy (select 1) to 'base.csv'"],
        ["export", "."],
        ["summarize", "order/news.txt", "-o", "order/news.txt"],
        ["run", "apostrophe.sql", "--format", "csv", "-o", "apostrophe.sql"],
        ["sql", "apostrophe.sql", "--format", "csv", "-o", "./apostrophe.sql"],
    ],
)
def test_no_command_writes_over_an_input(arguments, cases, cli, tmp_path):
    cases.load("base.csv").align().add_layer("q", "quote-layer.csv")
    Path("shortcut.csv").symlink_to("base.csv")
    with Path("base.csv").open("a") as file:
        file.write("a4,An edit since the load.\n")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    done = cli(*arguments)
    assert done.returncode == 1 and "Choose another" in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_inputs_stay_safe_in_a_moved_project_and_their_paths_stay_private(cases, tmp_path):
    Path("project/data").mkdir(parents=True)
    pl.read_csv("base.csv").write_parquet("project/data/documents.parquet")
    Corpus("project/a.duckdb").load("project/data")
    assert str(tmp_path).encode() not in Path("project/a.duckdb").read_bytes()
    moved = Corpus(Path(shutil.move("project", "moved")) / "a.duckdb")
    with pytest.raises(InputError, match=r"made from moved/data/documents\.parquet"):
        moved.export("moved/data")
    for _ in "ab":  # its own files may be written again
        assert moved.export("moved/tables").height


@pytest.mark.parametrize("addition", ["summaries", "links", "layer", "table", None])
def test_replace_keeps_a_database_with_additions(addition, cases, cli):
    cases.load("base.csv").align()
    if addition == "table":
        with duckdb.connect("sentpos.duckdb") as connection:
            connection.execute("create table notes as select 1")
    elif addition:
        arguments = {
            "summaries": ["mine.csv"],
            "links": ["other-links.csv"],
            "layer": ["q", "quote-layer.csv"],
        }
        getattr(cases, f"add_{addition}")(*arguments[addition])
    before = cases.run("corpus-statistics").rows(), cases.tables().rows()
    Path("sentpos.kept-1.duckdb").write_text("an earlier one")
    said = cli("load", "dash-ids.csv", "--replace", check=True).stderr
    kept = Corpus("sentpos.kept-2.duckdb")
    assert kept.database.path.exists() == ("sentpos.kept-2.duckdb" in said) == bool(addition)
    assert Path("sentpos.kept-1.duckdb").read_text() == "an earlier one"
    if addition:
        assert (kept.run("corpus-statistics").rows(), kept.tables().rows()) == before


def test_a_field_may_have_any_name(load, write, tmp_path):
    """Every word of our own SQL is tried as a field, and no result may notice."""
    sql = "".join(re.sub("--.*", "", path.read_text()) for path in catalog.FOLDER.rglob("*.sql"))
    roles = {
        "id",
        "text",
        "summary",
        "summaries",
        "title",
        "keywords",
        "category",
        "cluster",
        "cluster_id",
        "document",
        "documents",
        "summary_set",
        "system",
    }
    names = sorted(set(re.findall(r"\b[a-z][a-z_]*\b", sql)) - roles)
    records = [json.loads(line) for line in (SAMPLE / "news.jsonl").read_text().splitlines()]
    opening = write("x.jsonl", [{"id": r["id"], "summary": r["summary"][:90]} for r in records])
    corpora = []
    for extra in ([], names):
        corpus = load(
            [r | dict.fromkeys(extra, n % 2 + 1) for n, r in enumerate(records)],
            text_field="documents",
            summary_field="summary",
        )
        copies = f"select id, text[:120] as summary from '{corpus.shuffle(tmp_path / 's.jsonl')}'"
        corpus.add_summaries(corpus.sql(copies), name="shown")
        corpus.add_summaries(opening).add_summaries(opening, replace=True).align()
        corpora.append(corpus.add_links(SAMPLE / "links.csv"))
    plain, named = corpora
    for query in catalog.built_in():
        if query.kind != "aligner" and "needs" not in query.header:
            sets = ["reference", "x"] if query.name.startswith("compare") else None
            assert (
                named.run(query.name, summaries=sets).rows()
                == plain.run(query.name, summaries=sets).rows()
            ), query.name
    for axis in (name for name, axis in catalog.axes().items() if "shuffled" not in axis.header):
        macro = f"from aligned_once(axis := '{axis}')"
        assert rows(named, macro) == rows(plain, macro)
    for name in ("method", "summary_id", "order", "total", "n"):
        result = named.run("share-aligned", by=name)
        assert result[:, 0].cast(int).to_list() == [1, 2] and result["n"].sum() == 179
    assert named.evaluate().rows() == plain.evaluate().rows()
    assert named.report(tmp_path / "r.html").exists()


@pytest.mark.parametrize("style", ["csv", "tsv"])
@given(st.lists(st.text("'=+-@ \t\r\n\",;a1.é", max_size=6), min_size=1, max_size=4))
def test_csv_reads_back_the_same(style, texts):
    out = io.StringIO(newline="")
    formats.write(Result(("id", "text"), list(enumerate(texts))), out, style)
    data = out.getvalue().encode()
    read = tables.read(File(f"a.{style}", len(data), lambda: io.BytesIO(data)), {"id"}, Issues())
    assert [row["text"] for _, row in read] == texts


def test_exported_sentences_come_back_as_a_layer(cases, cli):
    cases.load("dash-ids.csv")
    cli("sql", "select document_id, position, text from sentences", "-o", "s.csv", check=True)
    cases.add_layer("back", "s.csv")
    assert (
        one(cases, "select count(*) from back join sentences using (document_id, position, text)")
        == 12
    )


def test_a_carriage_return_does_not_split_a_row(cases, cli):
    cases.load("carriage-return.jsonl")
    cli("sql", "select document_id, title from documents", "-o", "t.csv", check=True)
    with Path("t.csv").open(newline="") as file:
        assert list(csv.reader(file))[1:] == [["a1", "Flood\r=1+1"]]


@pytest.mark.parametrize("options", [{}, {"id_field": "gpt_summary"}])
def test_a_page_without_text_holds_none_as_a_label(options, cases, write):
    cases.load("text-field.csv", **options).align()
    first, second, _ = cases.sql("select document_id from documents")["document_id"]
    notes = [
        {"document_id": first, "position": 1, "phrase": "sixty people", "tone": "very grave"},
        {"document_id": second, "position": 1, "phrase": "higher wages", "tone": "calm"},
    ]
    cases.add_layer("a", write("notes.jsonl", notes))
    if not options:
        cases.add_layer("q", "quote-layer.csv")
    page = cases.report(text=False).read_text(encoding="utf-8")
    assert not re.findall("Tarnwick|Skerrin|mayor|Headline a|sixty people|higher wages", page)
    assert "very grave" in page
