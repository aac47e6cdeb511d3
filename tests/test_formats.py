"""Databases and policies that released versions wrote."""

import json
import lzma
import os
import subprocess
import sys
from contextlib import nullcontext

import duckdb
import pytest
from conftest import need
from formats import make
from helpers import one, rows

from sentpos import Corpus, DatabaseError, InputError, SentposError
from sentpos.loader.options import SAMPLE
from sentpos.queries.engine import macros
from sentpos.schema.upgrade import FORMAT_VERSION

RELEASED = ["v1-manual", *(f"v{version}" for version in range(1, FORMAT_VERSION + 1))]
VERSION = "select value from metadata where key = 'format_version'"


@pytest.fixture
def released(write):
    def released(name="v1-manual", file="old/old.duckdb"):
        data = lzma.decompress((make.HERE / f"{name}.duckdb.xz").read_bytes())
        return Corpus(write(file, data)), json.loads((make.HERE / f"{name}.json").read_text())

    return released


def assert_whole(corpus, expected):
    found = make.contents(corpus, expected["counts"])
    assert found["counts"] == expected["counts"]
    for name, result in expected["results"].items():
        # The records keep the intervals and ranks of their day, which test_statistics.py has since
        # corrected. What the data alone decides must be equal: a curve's position, n, mean and sd.
        kept = {"sets": None, "sentences": None, "link-quality@1": 5, "by layer": 5}.get(name, 4)
        assert [row[:kept] for row in found["results"][name]] == [row[:kept] for row in result], (
            name
        )


def stored(corpus, query):
    """What a plain client sees."""
    with duckdb.connect(corpus.database.path, read_only=True) as connection:
        return connection.execute(query).fetchall()


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_database_opens_whole_and_can_be_added_to(name, released, write, tmp_path):
    corpus, expected = released(name)
    assert_whole(corpus, expected)
    corpus.add_summaries(write("new.csv", "id,summary\nC1,The river flooded 200 homes.\n")).align()
    assert corpus.compare()["n"].to_list() == [12, 12, 1]
    assert "error" not in corpus.check()["status"]
    assert corpus.summarize().height and corpus.study(sample=True, output=tmp_path).exists()


def test_a_migrated_database_is_defined_like_a_new_one(released, own):
    corpus, _ = released()
    corpus.tables()
    for query in (
        "select function_name, macro_definition from duckdb_functions() where not internal order by 1",
        "select view_name, sql from duckdb_views() where not internal and view_name != 'sentence_features' order by 1",
        "select table_name, column_name, data_type, comment is null from duckdb_columns() "
        "where not internal and table_name not like '%tone' and column_name not like 'tone%' order by table_name, column_index",
    ):
        assert stored(corpus, query) == stored(own, query)
    program = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(len(c.sql('from aligned_once()').fetchall()))"
    client = need(os.environ.get("SENTPOS_OLD_DUCKDB"), "`make test` installs the oldest client")
    command = [sys.executable, "-c", program, corpus.database.path]
    assert subprocess.check_output(command, env=os.environ | {"PYTHONPATH": client}) == b"8\n"


def test_a_layer_with_the_name_of_a_new_view_is_kept(released):
    corpus, _ = released()
    with duckdb.connect(corpus.database.path) as connection:
        connection.execute("alter table tone rename to set_aside")
        connection.execute("update layers set name = 'set_aside' where name = 'tone'")
        labels = connection.execute("select label from set_aside order by all").fetchall()
    assert rows(corpus, "select label from set_aside_layer order by all") == labels
    assert corpus.run("words", by="tone_label").height  # its features keep their names
    assert rows(corpus, "from set_aside") == []


def test_a_migration_that_fails_changes_nothing(released, monkeypatch):
    monkeypatch.setattr(
        macros, "_install", lambda connection, _: connection.execute("from nowhere")
    )
    corpus, expected = released()
    with pytest.raises(SentposError):
        corpus.run("words")
    assert stored(corpus, VERSION) == [("1",)]
    assert stored(corpus, "from duckdb_tables() where table_name = 'link_methods'") == []
    monkeypatch.undo()
    assert_whole(corpus, expected)
    assert stored(corpus, VERSION) == [(str(FORMAT_VERSION),)]


@pytest.mark.parametrize("obstacle", ["file", "folder", "reader"])
def test_a_database_that_cannot_be_written_is_read_all_the_same(obstacle, released, cli):
    corpus, expected = released()
    path = corpus.database.path
    before = path.read_bytes()
    if obstacle != "reader":
        (path if obstacle == "file" else path.parent).chmod(0o555)
    with duckdb.connect(path, read_only=True) if obstacle == "reader" else nullcontext():
        done = cli("run", "aligned-all", "--summaries", "opening", "--format", "json", "--db", path)
    found = json.loads(done.stdout)
    curve = [row[:4] for row in expected["results"]["added set"]]
    assert [list(row.values())[:4] for row in found["rows"]] == curve
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]
    for place in (path.parent, path):
        place.chmod(0o755)
    assert found["signature"] == corpus.run("aligned-all", summaries="opening").signature


def test_old_databases_with_one_fingerprint_and_other_contents_get_two(released):
    first, second = released(file="a.duckdb")[0], released(file="b.duckdb")[0]
    with duckdb.connect(second.database.path) as connection:  # as if the files had been swapped
        connection.execute(
            "update _store.summaries set summary_set = if(summary_set = 'opening', 'reference', 'opening')"
        )
    assert first.run("words").signature != second.run("words").signature


def test_an_old_databases_additions_and_corpus_are_safe(released, write):
    corpus, expected = released()
    corpus.load(SAMPLE, replace=True)
    assert_whole(Corpus(corpus.database.path.with_name("old.kept-1.duckdb")), expected)
    corpus, _ = released(file="other.duckdb")
    with duckdb.connect(corpus.database.path) as connection:
        connection.execute("update metadata set value = 'news.json' where key = 'corpus'")
    with pytest.raises(InputError, match="was made from"):
        corpus.save_policy(write("news.json", "[]"))


def test_definitions_of_other_code_are_replaced(own):
    with duckdb.connect(own.database.path) as connection:
        connection.execute(
            "create or replace macro _store.defined_by() as 'other'; drop view tokens"
        )
    assert one(own, "select count(*) from tokens") == 1583


def test_a_later_format_is_refused(own):
    with duckdb.connect(own.database.path) as connection:
        connection.execute("update metadata set value = '99' where key = 'format_version'")
    with pytest.raises(DatabaseError, match="Upgrade sentpos"):
        own.run("words")


def test_a_policy_with_unnamed_weights_summarizes_as_before(sample, tmp_path):
    old, new = make.HERE / "policy-v1.json", sample.save_policy(tmp_path / "new.json")
    assert (
        sample.summarize(policy=old, words=30).rows()
        == sample.summarize(policy=new, words=30).rows()
    )
    assert rows(sample, VERSION) == [(str(FORMAT_VERSION),)]
