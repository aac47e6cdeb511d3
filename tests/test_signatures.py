"""Equal signatures mean equal results, and a result rests on one link method."""

import shutil
from dataclasses import replace

import duckdb
import pytest
from helpers import rows

from sentpos import Corpus, DatabaseError, InputError, QueryError
from sentpos.queries.engine import catalog
from sentpos.queries.engine.parsing import parse
from sentpos.schema import ddl

ORDER = ["order/news.txt", "order/gpt.txt", "order/human.txt"]
POLICY = "select summary_id, document_id, position, 1 as score from {}"


def edit(corpus, statement):
    with duckdb.connect(corpus.database.path) as connection:
        connection.execute(statement)


def test_files_in_another_order_are_another_corpus(cases, load):
    swapped = [ORDER[0], ORDER[2], ORDER[1]]
    cases.study(*ORDER)
    with pytest.raises(DatabaseError, match="in another order"):
        cases.study(*swapped)
    first, second = (load(*files).align().run("aligned-once") for files in (ORDER, swapped))
    assert first.signature == cases.run("aligned-once").signature != second.signature


def test_files_in_other_folders_are_another_corpus(load, write, tmp_path):
    for root, (one, other) in (("a", "xy"), ("b", "yx")):
        write(f"{root}/sources/news/1.txt", "Rain fell. Banks shut.")
        write(f"{root}/summaries/{one}/news/1.txt", "Rain fell.")
        write(f"{root}/summaries/{other}/news/1.txt", "Banks shut.")
    first, second = (load(tmp_path / root).run("words", summaries="x") for root in "ab")
    assert first.rows() != second.rows() and first.signature != second.signature


def test_the_statistics_are_the_packages_and_are_in_the_hash(own, monkeypatch):
    before = own.run("aligned-once")
    edit(own, "create or replace macro t_critical(df) as 9")
    assert own.run("aligned-once").rows() == before.rows()
    read = ddl.read
    monkeypatch.setattr(ddl, "read", lambda name: read(name).replace("1.959964", "2.5"))
    after = own.run("aligned-once")
    assert after.rows() != before.rows() and after.signature["hash"] != before.signature["hash"]


@pytest.mark.parametrize(
    ("score", "change"),
    [
        ("(select w from mine)", "update mine set w = 2"),
        ("weight()", "create or replace macro weight() as 2"),
        ("(from seen)", "create or replace view seen as select 2"),
        ("(from 'w.csv')", "copy (select 2 as w) to 'w.csv'"),
        ("(from w.csv)", "copy (select 2 as w) to 'w.csv'"),
        ("(from read_csv($$w.csv$$))", "copy (select 2 as w) to 'w.csv'"),
        ("(from filed)", "copy (select 2 as w) to 'w.csv'"),
        ("(from read_csv('w*.csv'))", "copy (select 2 as w) to 'w.csv'"),
    ],
)
def test_what_a_users_sql_reads_is_in_its_signature(
    score, change, own, write, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    edit(
        own,
        "create table mine as select 1 as w; create macro weight() as 1; create view seen as select 1; copy mine to 'w.csv';"
        "create view filed as from 'w.csv'",
    )
    policy = write("p.sql", POLICY.replace("1", score).format("alignments"))

    def results():
        return (
            own.run(policy),
            own.sql(f"select {score}"),
            own.run("words", where=f"position = {score}"),
        )

    first = results()
    assert [frame.signature for frame in results()] == [frame.signature for frame in first]
    edit(own, change)
    for before, after in zip(first, results(), strict=True):
        assert before.rows() != after.rows() and before.signature != after.signature


@pytest.mark.parametrize("name", ["bins", "corpus", "hash"])
def test_every_parameter_is_in_the_signature(name, sample, write):
    policy = write("p.sql", POLICY.replace("1", f"${name}").format("alignments"))
    first, second = (sample.run(policy, parameters={name: n}).signature for n in (2, 3))
    assert first != second and first["corpus"] == sample.run("words").signature["corpus"]


def ship(monkeypatch, **changes):
    """Give the package a stricter aligner."""
    shipped = catalog.shipped
    old = catalog.Catalog().find("auto")
    new = replace(old, text=old.text.replace(">= 0.3", ">= 0.99"), **changes)
    aligners = (*(q for q in shipped("aligners") if q.label != new.label), new)
    monkeypatch.setattr(catalog, "shipped", lambda f: aligners if f == "aligners" else shipped(f))


def test_links_of_two_aligner_versions_never_pass_as_one_method(own, write, monkeypatch):
    least = "select min(score) from alignments where method = 'auto'"
    assert own.align().run("aligned-once", links="auto").signature["aligner"] == "auto@2"
    ship(monkeypatch, version=3)
    own.add_summaries(write("x.csv", "id,summary\nC1,The river flooded homes.\n"))
    with pytest.raises(DatabaseError, match=r"by auto@2.*--replace"):
        own.align("auto@3")
    assert own.align().run("aligned-once", summaries="x").signature["aligner"] == "auto@2"
    assert rows(own, least)[0][0] < 0.99
    assert own.align(replace=True).compare().signature["aligner"] == "auto@3"
    assert rows(own, least)[0][0] >= 0.99
    with pytest.raises(InputError, match="`align`'s own"):
        own.add_links(
            write("l.csv", "document_id,position,summary_position\nD1_C1,1,1\n"), method="auto@1"
        )


def test_a_mended_aligner_makes_all_its_links_again(own, write, monkeypatch):
    own.align().add_summaries(write("x.csv", "id,summary\nC1,The river flooded homes.\n"))
    ship(monkeypatch)
    assert rows(own.align(), "select min(score) >= 0.99 from alignments where method = 'auto'") == [
        (True,)
    ]


def test_a_withdrawn_version_names_its_replacement(sample, monkeypatch):
    monkeypatch.setitem(catalog.WITHDRAWN, "words@0", "words@1")
    with pytest.raises(QueryError, match=r"withdrawn.*Use words@1"):
        sample.run("words@v0")


def test_new_links_do_not_change_the_default_method(cases):
    def default():
        method = cases.run("aligned-once").signature["links"]
        assert (
            cases.sql("from aligned_once()").rows()
            == cases.run("aligned-once", links=method).rows()
        )
        return method

    cases.load("base.csv").align("best-match").add_links("other-links.csv", method="nli")
    assert default() == "best-match"
    cases.align().add_links("other-links.csv", method="abc").align(replace=True)
    assert default() == "auto"
    cases.add_links("other-links.csv")
    assert default() == "manual"


@pytest.mark.parametrize(
    "text",
    [
        "apostrophe.sql",
        POLICY.format('"ALIGNMENTS" -- it\'s $cheap; /* really'),
        POLICY.format("query_table('alignments') where $$it's$$ != 'é;' ;; -- done"),
        POLICY.format("query('from alignments')"),
        "with alignments as (from alignments) " + POLICY.format("alignments"),
        "/* a /* nested */ 'comment */ " + POLICY.format("(from alignments)"),
    ],
)
def test_however_a_policy_is_spelt_it_sees_one_method(text, cases, write):
    cases.load("base.csv").align().add_links("other-links.csv")
    policy = text if text.endswith(".sql") else write("p.sql", text)
    assert cases.run(policy)["mean"].to_list() == [0, 0, 1, 0]


@pytest.mark.parametrize(
    "table", ["main.alignments", "query_table('main.alignments')", "outer_view", "linked()"]
)
def test_a_policy_cannot_mix_methods_by_going_round_the_step(table, cases, write):
    cases.load("base.csv").add_links("other-links.csv")
    edit(
        cases,
        "create view mine as from alignments; create view outer_view as from mine;"
        "create macro linked() as table from mine",
    )
    policy = write("p.sql", POLICY.format(table))
    assert cases.run(policy)["mean"].to_list() == [0, 0, 1, 0]
    with pytest.raises(QueryError, match="every method"):
        cases.align().run(policy)
    chosen = write("q.sql", POLICY.format(f"{table} where method = 'manual'"))
    assert cases.run(chosen)["mean"].to_list() == [0, 0, 1, 0]


def test_the_parser_tells_tables_from_columns_and_parameters_from_text():
    sql = parse(
        duckdb.connect(),
        "with a as (from b) select summaries, '$no é', $yes from a, main.c, estimate('d'); -- e",
    )
    assert (set(sql.tables), sql.parameters, sql.columns) == ({"b", "d"}, {"yes"}, {"summaries"})
    assert (
        sql.bound(str.upper)
        == "with a as (from b) select summaries, '$no é', YES from a, main.c, estimate('d')"
    )


def test_a_new_axis_is_one_file(sample, tmp_path, monkeypatch):
    folder = shutil.copytree(catalog.FOLDER / "axes", tmp_path / "axes")
    text = (folder / "absolute.sql").read_text().replace("Sentence position", "Twice the position")
    (folder / "doubled.sql").write_text(text.replace("position as place", "2 * position as place"))
    shipped, added = catalog.shipped, tuple(map(catalog.read, folder.iterdir()))
    monkeypatch.setattr(catalog, "shipped", lambda name: added if name == "axes" else shipped(name))
    curve = sample.run("words", axis="doubled")
    assert curve["position"].to_list() == (sample.run("words")["position"] * 2).to_list()
    assert "Twice the position" in str(sample.chart(curve).to_dict())


def test_a_query_is_printed_without_a_database(sample, tmp_path):
    script = Corpus(tmp_path / "none.duckdb").query_sql("aligned-once", by="category")
    assert sample.sql(script).rows() == sample.run("aligned-once", by="category").rows()
