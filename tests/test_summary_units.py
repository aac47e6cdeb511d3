"""Summaries' own fields in --by and --where, and a row for each summary."""

import duckdb
import pytest

from sentpos import QueryError

TEXT = ["Rain fell hard.", "Roads closed early.", "Banks shut today."]
PICKS = [("x", "good", [0]), ("x", "good", [0, 1]), ("x", "bad", [2]), ("y", "bad", [1])]


@pytest.fixture
def corpus(load):
    records = [
        {
            "source": " ".join(TEXT).replace("hard", f"hard {n}"),
            "model": model,
            "summary": " ".join(TEXT[pick] for pick in picks),
            "quality": quality,
            "topic": "ab"[n % 2],
        }
        for n in range(8)
        for model, quality, picks in PICKS
    ]
    return load(records, language="en").align()


def means(result):
    return result["mean"].to_list()


@pytest.mark.parametrize(("policy", "unit"), [("aligned-once", 1), ("words", 3), ("bigrams", 2)])
def test_a_field_of_summaries_groups_and_filters(policy, unit, corpus):
    grouped = corpus.run(policy, by="quality")
    assert grouped["quality"].to_list() == ["bad"] * 3 + ["good"] * 3 and set(grouped["n"]) == {8}
    assert means(grouped) == [share * unit for share in (0, 0, 1, 1, 0.5, 0)]
    assert grouped["chance"].to_list() == pytest.approx([unit / 3] * 3 + [unit / 2] * 3)
    assert means(corpus.run(policy, where="quality = 'good'")) == means(grouped)[3:]


def test_both_sides_combine(corpus):
    options = {"by": "quality,topic", "where": "position between 1 and 2 and quality != 'bad'"}
    result = corpus.run("aligned-once", **options)
    assert result.select("quality", "topic", "n", "mean").rows() == [
        ("good", topic, 4, mean) for topic in "ab" for mean in (1, 0.5)
    ]
    with duckdb.connect(corpus.database.path, read_only=True) as connection:
        assert (
            connection.execute(corpus.query_sql("aligned-once", **options)).fetchall()
            == result.rows()
        )
    assert "(24 of 24); 0 of 16 summaries" in result.notes[0]


def test_summary_sentences_group_links_but_not_words(corpus):
    result = corpus.run("aligned-once", by="summary_position")
    assert means(result) == pytest.approx([2 / 3, 0, 1 / 3, 0, 1, 0])
    assert means(corpus.run("aligned-all", by="[summary_position, 9]"))[6:] == means(
        corpus.run("aligned-all")
    )
    with pytest.raises(QueryError, match="scores whole summaries"):
        corpus.run("words", by="summary_position")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"name": "words", "where": "quality = 'bad' or topic = 'a'"},
            "about both sources and summaries",
        ),
        ({"name": "words", "by": "qualty"}, "Of summaries: .*quality"),
        (
            {"name": "cumulative", "by": None, "where": "quality = 'bad'"},
            "takes no column of summaries",
        ),
    ],
)
def test_what_has_no_one_meaning_is_refused(options, message, corpus):
    with pytest.raises(QueryError, match=message):
        corpus.run(**options)


def test_a_row_for_each_summary(corpus):
    table = corpus.run("summary-positions").filter(cluster_id="1")
    columns = [
        "summary_set",
        "quality",
        "sentences",
        "linked_share",
        "beginning_share",
        "middle_share",
        "end_share",
    ]
    assert table.select(columns).rows() == [
        ("x", "good", 1, 1, 1, 0, 0),
        ("x", "good", 2, 1, 0.5, 0.5, 0),
        ("x", "bad", 1, 1, 0, 0, 1),
        ("y", "bad", 1, 1, 0, 1, 0),
    ]
    assert table["mean_position"].to_list() == pytest.approx([1 / 6, 1 / 3, 5 / 6, 1 / 2])
    assert corpus.run("summary-positions", summaries="y", where="topic = 'a'").height == 4


def test_a_baseline_without_the_field_is_taken_whole(corpus):
    ids = corpus.sql("select cluster_id from clusters")["cluster_id"]
    corpus.add_summaries(
        [{"id": name, "summary": TEXT[1]} for name in ids], name="reference"
    ).align()
    table = corpus.compare("reference", "x", by="quality").filter(summary_set="x")
    assert table["difference"].to_list() == pytest.approx([1 / 3, -1 / 4])
    kept = corpus.compare("reference", "x", where="quality = 'bad'")
    assert kept.select("n", "middle_share").rows() == [(8, 1), (8, 0)]
    assert corpus.compare("y", "x", by="quality").filter(summary_set="x")["n"].to_list() == [8, 0]


def test_a_field_named_like_a_column_of_the_sources_is_kept_apart(corpus):
    corpus.add_summaries([{"id": "1", "summary": TEXT[0], "topic": "mine"}], name="z")
    assert corpus.run("words", summaries="z", by="topic,summary_topic").row(0)[:2] == ("a", "mine")


def test_a_summary_that_came_twice_counts_under_each_value(load):
    rows = [("reference", None, 1), ("x", 0, 0), ("x", 1, 2)]
    records = [
        {
            "source": " ".join(TEXT).replace("hard", f"hard {n}"),
            "model": model,
            "heat": heat,
            "summary": TEXT[pick if n or not heat else 0],
        }
        for n in range(6)
        for model, heat, pick in rows
    ]
    corpus = load(records, language="en", system_field="model").align()
    assert corpus.compare(by="heat").filter(summary_set="x")["n"].to_list() == [6, 6]
    with pytest.raises(QueryError, match="list_contains"):
        corpus.compare(where="heat = 0")
