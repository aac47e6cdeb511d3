import csv
import io
import json
import os
import pty
import random
import resource
import select
import signal
import subprocess
import sys
import time

import duckdb
import polars as pl
import pytest
from helpers import nonsense, one

from sentpos.loader.options import SAMPLE

HOSTILE = "=1+1 \x1b[31m <b>|*x* \\input{a} 100%"


def test_study_writes_everything_and_can_be_run_again(cli, tmp_path, write):
    done = cli("study", "--sample")
    assert done.stdout.strip() == "report/index.html" and "Warning" not in done.stderr
    starts = {
        "png": b"\x89PNG",
        "svg": b"<svg",
        "pdf": b"%PDF",
        "html": b"<!doctype",
        "json": b'{"sig',
    }
    for suffix, start in starts.items():
        figures = list(tmp_path.glob(f"report/figure-*.{suffix}"))
        assert len(figures) == 4 and all(path.read_bytes().startswith(start) for path in figures)
    assert "This corpus is invented" in (tmp_path / "report/index.html").read_text(encoding="utf-8")
    cli("add", "layer", "mine", write("a.csv", "document_id,position\nD1_C1,1\n"), check=True)
    cli("study", "--sample", check=True)
    assert "mine" in cli("tables").stdout
    other = cli("study", write("b.jsonl", [{"text": "Rain.", "summary": "Rain."}]))
    assert other.returncode == 1 and "--replace" in other.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("load nowhere --db new.duckdb", "nowhere: no such file or folder"),
        ("load junk --db new.duckdb", "holds no corpus"),
        ("load notes --db new.duckdb", "found no summaries"),
        ("load cut.zip --db new.duckdb", "truncated"),
        ("load a.csv", "already exists"),
        ("load a.csv --db a.csv --replace", "not a sentpos database"),
        ("run words --db new.duckdb", "no database at new.duckdb"),
        ("run nothing", "unknown query 'nothing'"),
        ("run words --output sentpos.duckdb --format csv", "is a database"),
        ("run words --chart x.bmp", "a chart's name ends in"),
        ("run words --size column", "Add --chart"),
        ("run words --columns n,n --chart x.svg", "names n twice"),
        ("queries words --columns n", "prints a query"),
        ("run words --memory-limit lots", "bad --memory-limit"),
        ("sql selec", "selec"),
        ("sql missing.sql", "missing.sql"),
        ("study", "name a corpus"),
        ("compare reference reference", "different summary sets"),
        ("summarize --words 5 --rate 0.1", "only one of"),
    ],
)
def test_errors_are_short_and_clear(arguments, message, cli, own, write, tmp_path):
    write("junk/photo.jpg", b"\xff\xd8")
    write("notes/shopping.txt", "Milk and eggs.")
    write("cut.zip", b"PK\x03\x04" + bytes(40))
    write("a.csv", "text,summary\nRain.,Rain.\n")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    done = cli(*arguments.split())
    assert (done.returncode, done.stdout) == (1, "")
    error = done.stderr[done.stderr.index("error: ") :]  # after the reading plan, if any
    assert message in error and len(error.splitlines()) <= 6
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_locked_database(cli, own):
    with duckdb.connect(own.database.path):
        for arguments in (["run", "words"], ["load", SAMPLE, "--replace"]):
            assert "is locked by another connection" in cli(*arguments).stderr


def test_sql_is_read_only_and_comes_from_a_file_or_stdin(cli, own, write):
    assert "read-only" in cli("sql", "delete from examined").stderr
    query = "create temp table t as select 2 as n; select n * 2 as n from t;"
    assert cli("sql", write("q.sql", query), "--format", "csv").stdout == "n\n4\n"
    assert cli("sql", "--format", "csv", input=query).stdout == "n\n4\n"
    pivot = "pivot clusters on category using count(*) group by split"
    assert own.sql(pivot)["sport"].item() == 2 and "sport" in cli("sql", pivot).stdout


def test_formats_agree_and_the_signature_goes_to_stderr(cli, own, tmp_path):
    expected = own.run("words")
    done = cli("run", "words", "--format", "csv")
    assert pl.read_csv(io.StringIO(done.stdout)).rows() == expected.rows()
    assert done.stderr == f"signature: {expected.signature}\n"
    assert json.loads(cli("run", "words", "--format", "json").stdout) == {
        "signature": expected.signature,
        "rows": expected.to_dicts(),
    }
    cli("run", "words", "--output", "words.parquet", check=True)
    assert pl.read_parquet(tmp_path / "words.parquet").equals(expected)
    assert pl.read_parquet_metadata(tmp_path / "words.parquet")["sentpos_signature"] == str(
        expected.signature
    )


def test_text_stays_text_in_each_format(cli, own):
    def shown(style):
        return cli("sql", f"select '{HOSTILE}' as text, -1 as n", "--format", style).stdout

    assert list(csv.reader(io.StringIO(shown("csv"))))[1] == [f"'{HOSTILE}", "-1"]
    assert json.loads(shown("json"))["rows"][0]["text"] == HOSTILE
    assert "\x1b" not in shown("table") + shown("json") + shown("markdown") + shown("latex")
    assert r"\<b\>\|\*x\*" in shown("markdown")
    assert r"\textbackslash{}input\{a\} 100\%" in shown("latex")


def test_a_query_does_not_load_the_heavy_libraries(own, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "sentpos", "run", "words"]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True
        ).stderr.splitlines()
    }
    assert "duckdb" in imported and not imported & {"polars", "altair", "numpy"}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    rng, path = random.Random(0), tmp_path_factory.mktemp("large") / "large.jsonl"
    texts = [" ".join(nonsense(rng) for _ in range(40)) for _ in range(50)]
    path.write_text(
        "".join(
            json.dumps({"text": f"{text} {n}", "summary": text[:100]}) + "\n"
            for n in range(800)
            for text in texts
        )
    )
    return path


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_load_leaves_the_old_database_whole(stop, own, large, tmp_path, cli):
    before = own.database.path.read_bytes()
    command = [sys.executable, "-m", "sentpos", "load", large, "--replace", "--language", "en"]
    process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    while not any(path.stat().st_size > 2**20 for path in tmp_path.glob(".*.building/*.duckdb")):
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1] and process.returncode != 0
    assert own.database.path.read_bytes() == before
    if stop == signal.SIGKILL:  # it cannot tidy up, so the next load does
        cli("load", SAMPLE, "--replace", check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["sentpos.duckdb"]


def test_ctrl_c_stops_a_query(own, tmp_path):
    query = "copy (select 1) to 'started.csv'; select sum(hash(range)) from range(1000000000000)"
    process = subprocess.Popen(
        [sys.executable, "-m", "sentpos", "sql", query],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
    )
    while not (tmp_path / "started.csv").exists():
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=60)[1] and process.returncode == 130


@pytest.mark.parametrize("module", ["duckdb", "typer", "loky", "polars"])
def test_an_early_ctrl_c_gives_no_traceback(module, tmp_path):
    program = f"""
import os, runpy, signal, sys, time
def hook(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        os.killpg(0, signal.SIGINT)
        time.sleep(5)
sys.addaudithook(hook)
sys.argv[1:] = ["study", "--sample"]
runpy.run_module("sentpos", run_name="__main__")"""
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        start_new_session=True,
    )
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (130, "", [])


@pytest.mark.parametrize(
    "arguments", ["queries", "run words", "queries words", "--help", "run words --format json"]
)
def test_output_to_a_full_disk_is_an_error(arguments, own, tmp_path):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        command = [sys.executable, "-m", "sentpos", *arguments.split()]
        done = subprocess.run(command, cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (
        done.returncode == 1
        and done.stderr.startswith("error: ")
        and "Traceback" not in done.stderr
    )


@pytest.mark.parametrize(
    "arguments",
    [
        "run words -o x.parquet",
        "run words --chart x.png",
        "export out",
        "evaluate --save-summaries x.jsonl",
        "align",
    ],
)
def test_writing_to_a_full_disk_is_an_error(arguments, own, cli):
    done = cli(
        *arguments.split(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
    )
    assert done.returncode == 1 and "error: " in done.stderr and "Traceback" not in done.stderr


def test_drawing_does_not_import_from_the_working_folder(own, write, tmp_path):
    write("random.py", "open('ran', 'w')")
    command = [sys.executable, "-P", "-m", "sentpos", "report"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert not (tmp_path / "ran").exists()


def test_a_full_disk(own, large, cli, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**23, 2**23))

    done = cli("load", large, "--replace", "--language", "en", preexec_fn=limit)
    assert done.returncode == 1 and "the disk is full" in done.stderr
    assert one(own, "select count(*) from clusters") == 12
    assert [path.name for path in tmp_path.iterdir()] == ["sentpos.duckdb"]


def test_the_prompt_runs_statements_survives_errors_and_keeps_history(own, tmp_path):
    ours, theirs = pty.openpty()
    environment = os.environ | {
        "HOME": str(tmp_path),
        "TERM": "xterm",
        "PROMPT_TOOLKIT_NO_CPR": "1",
    }
    process = subprocess.Popen(
        [sys.executable, "-m", "sentpos", "sql"],
        cwd=tmp_path,
        env=environment,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
    )

    def expect(text):
        seen = b""
        while text not in seen or b"sentpos>" not in seen.rsplit(text, 1)[1]:
            assert select.select([ours], [], [], 30)[0], seen
            seen += os.read(ours, 4096)

    expect(b"Ctrl-D")
    for typed, answer in (
        (b"from nowhere;\r", b"does not exist"),
        (b"select count(*) * 1001\rfrom clusters;\r", b"12012"),
    ):
        os.write(ours, typed)
        expect(answer)
    os.write(ours, b"\x04")
    assert process.wait(30) == 0
    assert "from clusters;" in (tmp_path / ".sentpos_history").read_text()
