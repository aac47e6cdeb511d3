"""The text is asked whether the plan is right."""

import random

import polars as pl
import pytest
from helpers import issues, nonsense, one, rows

from sentpos import Corpus, InputError

CHECKS = {
    "copied-set",
    "slipped-links",
    "other-text",
    "other-language",
    "double-encoded",
    "late-field",
}


@pytest.fixture(scope="module")
def news(data):
    return pl.read_csv(data / "cnndm.csv")


@pytest.fixture
def stories():
    rng = random.Random(0)
    return [[nonsense(rng) for _ in range(8)] for _ in range(12)]


@pytest.fixture
def corpus(stories, tmp_path):
    records = [{"text": " ".join(story), "summary": " ".join(story[2:4])} for story in stories]
    return Corpus(tmp_path / "db.duckdb").load(records, language="en")


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ([*range(1, 1000), 0], "line may be missing"),
        ([999, *range(999)], "line may be missing"),
        ([*range(900), *range(901, 1000), 0], "line may be missing"),
        (random.Random(0).sample(range(1000), 1000), "another order"),
    ],
)
def test_real_summaries_on_the_wrong_articles_are_refused(order, cause, news, tmp_path):
    corpus, moved = Corpus(tmp_path / "db.duckdb"), news["highlights"][order]
    with pytest.raises(InputError, match=f"fit another source better.*{cause}.*--insist"):
        corpus.load(news.with_columns(moved))
    with pytest.raises(InputError, match=cause):
        corpus.load(news).add_summaries(moved, name="moved")
    assert one(corpus, "select count(*) from summary_sets") == 1
    assert (
        one(
            corpus.add_summaries(moved, name="moved", insist=True), "select count(*) from summaries"
        )
        == 2000
    )


@pytest.mark.parametrize("order", [[*range(9), 10, 11, 11], [0, 7, *range(2, 7), 1, *range(8, 12)]])
def test_a_short_slip_and_a_swap_are_refused(order, corpus, stories):
    with pytest.raises(InputError, match="2 of 12 x summaries checked fit another source"):
        corpus.add_summaries([stories[n][0] for n in order], name="x")


def test_ids_from_zero_show_in_the_text_when_the_zero_is_missing(corpus, stories):
    outputs = [{"id": n, "summary": stories[n][0]} for n in (3, 4, 7)]
    with pytest.raises(InputError, match=r"that of 3 fits 4.*--zero-based"):
        corpus.add_summaries(outputs, name="x")
    assert (
        corpus.add_summaries(outputs, name="x", zero_based=True).run("words", summaries="x")[
            "mean"
        ][0]
        == 6
    )


@pytest.mark.parametrize("output", ["{}", "Summarize this: {} Summary: Rain fell."])
def test_a_summary_that_is_its_source(output, corpus, stories):
    with pytest.raises(InputError, match=r"are their sources.*--summary-field.*--insist"):
        corpus.add_summaries([output.format(" ".join(story)) for story in stories], name="x")


def test_swapped_files(cases):
    with pytest.raises(InputError, match="may be swapped"):
        cases.load("order/gpt.txt", "order/news.txt")


@pytest.mark.parametrize("side", ["text", "summary"])
def test_sentences_that_are_tokens(side, load):
    record = {
        "text": "The river rose on Monday . Roads were closed . It was cold .",
        "summary": "The river rose and the roads were closed .",
    }
    records = [record | {side: record[side].split()}]
    with pytest.raises(InputError, match=f"single tokens.*--{side}-list tokens.*--insist"):
        load(records)
    corpus = load(records, **{f"{side}_list": "tokens"})
    assert [
        one(corpus, f"select count(*) from {t}") for t in ("sentences", "summary_sentences")
    ] == [3, 1]


def test_a_set_that_copies_another_is_named(corpus, stories, caplog):
    corpus.add_summaries([story[0] for story in stories], name="first")
    assert issues(corpus) == {}
    corpus.add_summaries([" ".join(story[2:4]) for story in stories], name="again")
    assert "The set again copies reference" in caplog.text and issues(corpus) == {"copied-set": 1}


def links(shifted, shift=-1):
    return [
        {"id": n, "position": 2 + k + shift * (n in shifted), "summary_position": k}
        for n in range(1, 13)
        for k in (1, 2)
    ]


def test_links_that_are_all_off_are_refused_and_a_few_are_named(corpus):
    with pytest.raises(InputError, match=r"source numbers move by \+1.*--zero-based.*--insist"):
        corpus.add_links(links(range(13)))
    assert issues(corpus.add_links(links([]))) == {}
    corpus.add_links(links([5, 9], 2), method="partly")
    details = corpus.sql("select detail from load_issues where kind = 'slipped-links'")["detail"]
    assert [detail.split(" raises")[0] for detail in details] == [
        f"partly links of reference in {n}: moving the numbers of {n} by -2" for n in (5, 9)
    ]


@pytest.mark.parametrize(("yes", "no"), [(1, 0), (True, False), ("supported", "not_supported")])
def test_rows_labelled_as_no_link_are_none(yes, no, corpus):
    given = [link | {"label": yes} for link in links([])[:-2]]
    given += [link | {"label": no, "position": 8} for link in links([])]
    corpus.add_links(given)
    assert rows(corpus, "select count(*), max(position) from alignments") == [(22, 4)]
    assert one(corpus, "select count(*) from examined") == 12
    assert issues(corpus) == {"not-a-link": 1}


def test_labels_that_may_deny_links_are_refused(corpus):
    given = [link | {"label": n % 3} for n, link in enumerate(links([]))]
    with pytest.raises(InputError, match=r"label holds '0', '1', '2'.*--insist"):
        corpus.add_links(given)
    assert one(corpus.add_links(given, insist=True), "select count(*) from alignments") == 24


def test_links_with_swapped_columns_are_refused(corpus, stories):
    def swapped(given):
        return [
            link | {"position": link["summary_position"], "summary_position": link["position"]}
            for link in given
        ]

    with pytest.raises(InputError, match=r"not there in 12 rows.*swapped"):
        corpus.add_links(links([])[::2] + swapped(links([])[1::2]))
    corpus.add_summaries([" ".join([s[5], *[s[7]] * 5]) for s in stories], name="long")
    given = [{"id": n, "position": 6, "summary_position": 1} for n in range(1, 13)]
    with pytest.raises(InputError, match="the other way round"):
        corpus.add_links(swapped(given), summaries="long")


def test_a_layers_text_is_checked(corpus, stories):
    layer = pl.DataFrame(
        [
            {"document_id": n, "position": 3, "text": story[2].upper()}
            for n, story in enumerate(stories, 1)
        ]
    )
    assert issues(corpus.add_layer("right", layer)) == {}
    with pytest.raises(InputError, match=r"its text is sentence 3, not 2.*--zero-based"):
        corpus.add_layer("x", layer.with_columns(position=2))
    corpus.add_layer("from_zero", layer.with_columns(position=2), zero_based=True)
    with pytest.raises(InputError, match="another corpus"):
        corpus.add_layer("x", layer.with_columns(pl.col("text").reverse()))
    spans = [{"document_id": 1, "start": 40, "end": 80, "text": " ".join(stories[0])[40:80]}]
    assert rows(corpus.add_layer("spans", spans), "select position from spans") == [(1,), (2,)]
    with pytest.raises(InputError, match="--insist"):
        corpus.add_layer("x", [spans[0] | {"start": 240, "end": 280}])


def test_align_refuses_another_language(cases, cli):
    cases.load("cross-lingual.jsonl")
    assert "another language (de) than their sources (en)" in cli("align").stderr
    assert rows(cases, "from examined") == []
    cli("align", "--insist", check=True)


def test_other_language_records_are_counted_truly(load):
    english = (
        "The river rose and the roads of the town were closed by the police for the whole night. "
    )
    spanish = "El río creció y las carreteras de la ciudad fueron cerradas por la policía durante la noche. "
    records = [
        {"text": (english if n < 200 else spanish) * 2 + f"{n}.", "summary": "x"}
        for n in range(1000)
    ]
    assert issues(load(records)) == {"other-language": 800}


@pytest.mark.parametrize(
    "name",
    [
        "gold/automin",
        "gold/sourcesum",
        "gold/verifiability",
        "gold/wice",
        "spark",
        "xsum-lines",
        "multinews.jsonl",
        "scitldr.jsonl",
        "gum-news",
        "layouts/bbc.zip",
        "layouts/dailymail.csv",
    ],
)
def test_no_check_fires_on_real_corpora(name, data, load):
    corpus = load(data / name).align()
    assert not CHECKS & issues(corpus).keys()
    if name.startswith("gold"):  # every link is placed, under whichever id its source came
        assert (
            one(corpus, "select count(*) from alignments where method = 'manual'")
            == pl.read_csv(data / name / "links.csv").n_unique()
        )
