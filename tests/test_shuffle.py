"""The shuffle experiment, with planted systems."""

import json
import random
import re
from collections import Counter

import duckdb
import numpy as np
import polars as pl
import pytest
from helpers import nonsense, one
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sentpos import Corpus, InputError, QueryError
from sentpos.shuffle.orders import balanced


def split(text):
    return re.split(r"(?<=\.)\s+", text)


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def run_systems(corpus, copies, systems):
    outputs = [
        {
            "id": copy["id"],
            "cluster_id": copy["cluster_id"],
            "system": name,
            "summary": " ".join(system(copy)),
        }
        for name, system in systems.items()
        for copy in copies
    ]
    return corpus.add_summaries(outputs).align()


@given(st.integers(1, 40), st.integers(1, 9), st.integers(0, 99))
def test_orders_are_permutations_that_visit_every_stretch(units, copies, seed):
    orders = balanced(units, copies, random.Random(seed))
    assert [sorted(order) for order in orders] == [list(range(1, units + 1))] * copies
    if units % copies == 0:
        for unit in range(1, units + 1):
            assert sorted(order.index(unit) * copies // units for order in orders) == list(
                range(copies)
            )


@pytest.mark.parametrize(("units", "copies"), [(3, 2), (5, 2), (7, 3)])
def test_each_order_is_uniform_and_no_place_brings_a_unit_back(units, copies):
    rng = random.Random(0)
    drawn = [balanced(units, copies, rng) for _ in range(6000)]
    assert (
        stats.chisquare(list(Counter(orders[1].index(1) for orders in drawn).values())).pvalue
        > 0.01
    )
    for places in ([0], [0, -1], [0, units // 2]):
        same = [len({a[p] for p in places} & {b[p] for p in places}) for a, b, *_ in drawn]
        assert np.mean(same) / len(places) ** 2 < 1 / units + 0.01


def test_balance_tightens_where_a_sentence_lands():
    rng = random.Random(0)
    places = [np.mean([order.index(1) for order in balanced(20, 2, rng)]) for _ in range(2000)]
    assert np.var(places) < 0.3 * np.var(range(20)) / 2


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    rng, folder = random.Random(0), tmp_path_factory.mktemp("shuffle")
    texts = {str(n): [nonsense(rng) for _ in range(rng.randint(9, 24))] for n in range(60)}
    records = [{"id": name, "sentences": text, "summary": text[0]} for name, text in texts.items()]
    corpus = Corpus(folder / "db.duckdb").load(records, language="en")
    copies = read(corpus.shuffle(folder / "s.jsonl", copies=3))
    favourite = {name: rng.choice(text) for name, text in texts.items()}
    systems = {
        "first": lambda copy: split(copy["text"])[:2],
        "ends": lambda copy: [split(copy["text"])[n] for n in (0, -1)],
        "opening": lambda copy: texts[copy["cluster_id"]][:1],
        "favourite": lambda copy: [favourite[copy["cluster_id"]]],
        "mixture": lambda copy: [split(copy["text"])[0], texts[copy["cluster_id"]][1]],
        "random": lambda copy: rng.sample(split(copy["text"]), 2),
    }
    return run_systems(corpus, copies, systems), texts, copies


def test_planted_systems_get_their_verdicts(news):
    table = news[0].run("order-effect")
    assert dict(table.select("summary_set", "verdict").rows()) == {
        "first": "follows position",
        "ends": "follows position",
        "opening": "follows content",
        "favourite": "follows content",
        "mixture": "follows both position and content",
        "random": "no clear effect",
    }
    assert set(table.select("unit", "n", "copies").rows()) == {("sentence", 60, 3)}
    assert table.filter(summary_set="favourite")["agreement_effect"].item() == 1


def test_the_effects_equal_scipy(news):
    corpus, texts, copies = news
    shown, original = ({name: [] for name in texts} for _ in "ab")
    for copy in copies:
        text, seen = texts[copy["cluster_id"]], split(copy["text"])
        for sentence in (seen[0], text[1]):
            shown[copy["cluster_id"]].append((seen.index(sentence) + 0.5) / len(text))
            original[copy["cluster_id"]].append((text.index(sentence) + 0.5) / len(text))
    found = corpus.run("order-effect", summaries="mixture").row(0, named=True)
    for name, places in (("shown", shown), ("original", original)):
        test = stats.ttest_1samp([np.mean(own) - 0.5 for own in places.values()], 0)
        assert (found[f"{name}_low"], found[f"{name}_high"]) == pytest.approx(
            tuple(test.confidence_interval()), abs=1e-6
        )


def test_each_axis_keeps_its_own_place_and_copies_do_not_inflate_n(news):
    corpus = news[0]
    shown = corpus.run("aligned-once", summaries="first", axis="shown")
    assert shown.select("n", "mean").rows()[:3] == [(60, 1), (60, 1), (60, 0)]
    assert corpus.run("aligned-once", summaries="opening").select("n", "mean").row(0) == (60, 1)
    assert corpus.run("aligned-once", summaries="first")["mean"][0] < 0.3
    bins = corpus.run("words", summaries="ends", axis="shown-normalized")
    assert set(bins["n"]) == {60} and bins["mean"].to_list()[2:8] == [0] * 6
    assert bins["mean"][0] == bins["mean"][-1] and bins["mean"].mean() == pytest.approx(
        bins["chance"][0]
    )
    with duckdb.connect(corpus.database.path, read_only=True) as connection:
        script = corpus.query_sql("aligned-once", summaries="first", axis="shown")
        assert connection.execute(script).fetchall() == shown.rows()


def test_shuffled_sets_stay_out_unless_asked(news):
    corpus = news[0]
    assert corpus.compare()["summary_set"].to_list() == ["reference"]
    assert set(corpus.run("summary-positions")["summary_set"]) == {"reference"}
    assert corpus.compare("reference", "opening")["difference"][1] == 0
    with pytest.raises(QueryError, match="shuffled copies"):
        corpus.run("aligned-once", summaries="reference", axis="shown")
    with pytest.raises(QueryError, match="shuffled copies"):
        corpus.run("order-effect", summaries=["first", "reference"])


def test_the_report_has_a_section(news, visit, tmp_path):
    with visit(news[0].report(tmp_path / "r.html")) as page:
        both = page.locator("#findings dt:has-text('Follows both position and content') + dd")
        assert "mixture by sentence" in both.inner_text()
        row = page.locator("#order tr:has-text('mixture') td[data-heading='Shown position']")
        assert row.inner_text().startswith("−0.2")
        assert (
            "ends (sentences): follows position" in page.locator("#order .picture").text_content()
        )
        assert "mixture" not in page.locator("#comparison").inner_text()
        assert "shuffled copies" not in page.locator("#curve").inner_text()
        page.select_option("#set", "ends")
        page.locator("#curve:has-text('the sentences’ original positions')").wait_for()


@pytest.mark.parametrize(("documents", "copies"), [(3, 2), (5, 2), (5, 5)])
def test_a_system_that_skips_the_middle_documents_follows_position(
    documents, copies, load, tmp_path
):
    rng = random.Random(0)
    records = [
        {
            "id": n,
            "documents": [
                [nonsense(rng) for _ in range(rng.randint(2, 9))] for _ in range(documents)
            ],
        }
        for n in range(60)
    ]
    corpus = load(records, language="en", summaries=False)
    made = read(corpus.shuffle(tmp_path / "s.jsonl", unit="document", copies=copies))
    systems = {
        "skips": lambda copy: [split(copy["text"].split("\n\n")[n])[0] for n in (0, -1)],
        "any": lambda copy: rng.sample(split(copy["text"]), 3),
        "second": lambda copy: records[int(copy["cluster_id"])]["documents"][1][:1],
    }
    table = run_systems(corpus, made, systems).run("order-effect").sort("summary_set")
    assert table["verdict"].to_list() == ["no clear effect", "follows content", "follows position"]
    assert table["shown_middle_effect"][2] == pytest.approx(-1 / 3)


def test_a_lead_system_on_real_news_follows_position_alone(data, load, tmp_path):
    corpus = load(data / "cnndm.csv")
    copies = read(corpus.shuffle(tmp_path / "s.jsonl", limit=400))
    texts = "select order_id as id, list(text order by shown) as summary from shuffle_orders join sentences using (document_id, position) where shown <= 3 group by 1"
    corpus.add_summaries(corpus.sql(texts), name="lead", summary_list="sentences").align()
    found = corpus.run("order-effect")
    assert len(copies) == 800 and found.select("verdict", "n").row(0) == ("follows position", 400)


def test_paragraphs_move_whole_and_the_database_keeps_the_order(load, tmp_path):
    paragraphs = ["Rain fell. Roads closed.", "Banks shut.", "Dogs barked. Cats slept. Owls woke."]
    corpus = load(
        [
            {"id": "a", "text": "\n\n".join(paragraphs), "summary": "Rain."},
            {"id": "b", "text": "One line.", "summary": "One."},
        ],
        language="en",
    )
    original, *copies = read(
        corpus.shuffle(tmp_path / "s.jsonl", unit="paragraph", copies=3, original=True)
    )
    assert original == {"id": "a", "cluster_id": "a", "text": "\n\n".join(paragraphs)}
    orders = [copy["text"].split("\n\n") for copy in copies]
    assert all(
        sorted(found) == sorted(paragraphs) for found in (*orders, *zip(*orders, strict=True))
    )
    kept = corpus.sql(
        "select order_id, list(text order by shown) from shuffle_orders join sentences using (document_id, position) group by 1"
    )
    assert dict(kept.rows()) == {copy["id"]: split(copy["text"]) for copy in copies}
    with pytest.raises(InputError, match="two documents"):
        corpus.shuffle(tmp_path / "d.jsonl", unit="document")
    assert not (tmp_path / "d.jsonl").exists()


def test_a_shuffle_repeats_and_extends(own, tmp_path):
    few, again, more = (read(own.shuffle(tmp_path / "s.jsonl", limit=n)) for n in (3, 3, 8))
    assert few == again and len(few) == 6 and all(copy in more for copy in few)
    assert one(own, "select count(distinct order_id) from shuffle_orders") == 16
    other = read(own.shuffle(tmp_path / "s.jsonl", seed=1))
    assert not {copy["id"] for copy in other} & {copy["id"] for copy in more}


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv", "parquet"])
def test_the_file_comes_back_with_a_summary_beside_its_fields(suffix, own, tmp_path):
    path = own.shuffle(tmp_path / f"s.{suffix}", original=True)
    table = {"jsonl": pl.read_ndjson, "parquet": pl.read_parquet}.get(
        suffix, lambda p: pl.read_csv(p, separator=",\t"[suffix == "tsv"])
    )(path)
    table.with_columns(summary=pl.col("text").str.head(150)).write_csv(tmp_path / "mine.csv")
    own.add_summaries(tmp_path / "mine.csv")
    assert own.sql("select summary_set, size from summary_sets").rows() == [
        ("reference", 12),
        ("mine", 12),
        ("mine-shuffled", 24),
    ]
    assert own.sql("from summaries").width == 7 and "error" not in own.check()["status"]
    assert not {"other-source", "repeated-id"} & set(
        own.sql("select kind from load_issues")["kind"]
    )


def test_outputs_that_lost_their_order_are_refused(own, sample, write, tmp_path):
    copies = read(own.shuffle(tmp_path / "s.jsonl"))
    outputs = [{"cluster_id": copy["cluster_id"], "summary": copy["text"][:150]} for copy in copies]
    with pytest.raises(InputError, match="but not their ids"):
        own.add_summaries(outputs, name="x")
    with pytest.raises(InputError, match="no shuffled copy C1~1-00000000"):
        own.add_summaries([outputs[0] | {"id": "C1~1-00000000"}], name="x")
    for copy in copies:
        write(f"out/mine/{copy['id']}.txt", copy["text"][:150])
    assert one(own.add_summaries(tmp_path / "out"), "select count(*) from shuffled_summaries") == 24


def test_repeated_news_neither_hides_position_nor_passes_for_content(data, load, tmp_path):
    corpus, rng = load(data / "cstnews.zip", layers=False), random.Random(0)
    texts = "select order_id, list(text order by shown) from shuffle_orders join sentences using (document_id, position) group by 1 order by 1"
    for unit in ("sentence", "document"):
        corpus.shuffle(tmp_path / "s.jsonl", unit=unit, copies=4)
    outputs = [
        {"id": name, "system": system, "summary": picks}
        for name, text in corpus.sql(texts).rows()
        for system, picks in (("lead", text[:3]), ("any", rng.sample(text, 3)))
    ]
    table = corpus.add_summaries(outputs, summary_list="sentences").align().run("order-effect")
    assert dict(table.select("summary_set", "verdict").rows()) == {
        f"{system}-{unit}": verdict
        for system, verdict in (("lead", "follows position"), ("any", "no clear effect"))
        for unit in ("sentence", "document")
    }


def test_long_units_do_not_pass_for_content(load, tmp_path):
    rng = random.Random(0)
    records = [
        {"documents": [[nonsense(rng) for _ in range(n)] for n in (20, 10, 5)]} for _ in range(60)
    ]
    corpus = load(records, language="en", summaries=False)
    systems = {
        "any": lambda copy: rng.sample(split(copy["text"]), 3),
        "first": lambda copy: split(copy["text"])[:3],
    }
    run_systems(
        corpus, read(corpus.shuffle(tmp_path / "s.jsonl", unit="document", copies=3)), systems
    )
    assert corpus.run("order-effect")["verdict"].to_list() == [
        "no clear effect",
        "follows position",
    ]
    for call in (corpus.compare, lambda: corpus.run("words"), lambda: corpus.evaluate("lead")):
        with pytest.raises(QueryError, match="every set is of shuffled copies"):
            call()
    assert "Every set is of shuffled copies" in corpus.report(tmp_path / "r.html").read_text()


def test_a_rows_text_must_be_that_of_its_copy(own, tmp_path, caplog):
    first, second, *_ = read(own.shuffle(tmp_path / "s.jsonl"))
    output = {"text": second["text"], "summary": second["text"][:99]}
    for name in ({"id": first["id"]}, {"cluster_id": first["cluster_id"]}):
        with pytest.raises(InputError, match=f"text is that of the shuffled copy {second['id']}"):
            own.add_summaries([name | output], name="x")
    own.add_summaries([{"custom_id": f"request-{second['id']}"} | output], name="x")
    assert "x has no summary of 1 of its clusters' copies" in caplog.text
    own.align().add_summaries([{"id": "C1", "summary": "The river rose."}], name="x")
    assert own.sql("select summary_set, methods from summary_sets").rows()[1:] == [
        ("x", []),
        ("x-shuffled", ["auto"]),
    ]
