"""What the report says, on corpora whose right answer is known."""

import csv
import html
import json
import logging
import random
import re
from unittest.mock import Mock
from urllib.parse import unquote

import planted
import pytest
from helpers import nonsense

from sentpos import Corpus
from sentpos.queries.engine import runner
from sentpos.study import gather, own_layers, wording

LONG = "some-organization/a_very_long_model_name_that_differs_only_at_its_very_end_"
EMPTY_EXPLORER = {"sample": {"size": 0, "of": 0}, "menus": {"axis": []}}


def without_scripts(content, _):
    return gather.page._fill("page/page.html", {}, [], [], content=content, library="")


@pytest.fixture
def written(tmp_path, monkeypatch):
    """A report's HTML without charts and explorer, which take most of its time."""

    def written(corpus, text=True):
        with monkeypatch.context() as patch, corpus.database.read() as connection:
            patch.setattr(gather, "explorer", lambda *_: EMPTY_EXPLORER)
            patch.setattr(gather.page, "render", without_scripts)
            study = gather.Study(connection, corpus.catalog, Mock(), text, None)
            study.write(tmp_path / "text.html")
        return (tmp_path / "text.html").read_text(encoding="utf-8")

    return written


def markup(page, section):
    found = re.search(f'(?s)<section id="{section}">(.*?)</section>', page)[1]
    return re.sub("(?s)<details>.*?</details>", "", found)


def plain(page, section="findings"):
    text = re.sub("<[^>]*>", " ", re.sub("</?code>", "", markup(page, section)))
    return " ".join(html.unescape(text).split())


def claims(page):
    return list(map(html.unescape, re.findall("<strong>(.*?)</strong>", markup(page, "findings"))))


def at(*positions):
    return lambda rng, length: [p if p >= 0 else length + 1 + p for p in positions]


EARLIER = "They draw on earlier sentences than an even spread would."
THINNED = "They take less from the middle, but their shift to one end may explain it."
LEVEL = "They are not shown to lean to the start or the end of the documents."
MORE, LESS = (f"They use first sentences {way} often than chance." for way in ("more", "less"))


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (at(1, 2, 3), [EARLIER, THINNED, MORE]),
        (at(-3, -2, -1), [EARLIER.replace("earlier", "later"), THINNED, LESS]),
        (
            planted.within(3, 1 / 3, 2 / 3),
            ["They favour the middle of the documents.", LEVEL, LESS],
        ),
        (planted.edges, ["They avoid the middle of the documents.", LEVEL, MORE]),
        (at(2, 3, 4), [EARLIER, THINNED, LESS]),
        (
            planted.anywhere(3),
            [
                LEVEL,
                "They are not shown to avoid or favour the middle.",
                "They are not shown to use first sentences more or less often than chance.",
            ],
        ),
    ],
    ids=["lead", "tail", "middle", "edges", "after-a-headline", "even"],
)
def test_the_data_choose_the_statements(draw, expected, load, written):
    page = written(planted.corpus(load, {"reference": draw}, clusters=60))
    assert claims(page) == expected
    assert "The reference summaries By manual links; 100.0% of the summary" in plain(page)
    assert "paper" not in plain(page)


def test_the_numbers_are_those_planted_and_no_others_are_computed(load, written, monkeypatch):
    def draw(rng, length):
        return [1, 2, 0] if rng.cluster % 4 else [2, 3, 0]

    corpus = planted.corpus(load, {"reference": draw}, clusters=20, length=lambda _: 10)
    asked, run = [], runner.run
    monkeypatch.setattr(runner, "run", lambda *a, **k: asked.append(a[2].name) or run(*a, **k))
    text = plain(written(corpus))
    # Centres of 0.1 in 15 clusters and 0.2 in 5: the mean is 0.125, and t × error is 0.021.
    assert "66.7% of the summary sentences are linked" in text
    assert "from an even spread is −0.38 [−0.40, −0.35], over 20 clusters" in text
    assert re.search(
        r"first sentence 75.0% \[.*\] of the time, over 20 documents.*gives 20.0%", text
    )
    assert "Position 2 ranks higher, at 100.0%" in text
    assert [name for name in asked if name not in {"words", "aligned-once", "aligned-all"}] == [
        "corpus-statistics",
        "compare",
        "compare-curves",
    ]


def test_a_handful_of_clusters_gives_no_claim(load, written):
    corpus = planted.corpus(load, {"reference": at(1, 2), "late": at(-2, -1)}, clusters=9)
    assert corpus.compare()["verdict"][1] == "later"
    page = written(corpus)
    assert claims(page)[0] == "There are too few clusters to tell where they get their content."
    assert not [claim for claim in claims(page) if claim.startswith("They")]
    assert "than reference? Too few clusters to tell late (9 clusters)" in plain(page)
    assert "late later (few clusters)" in plain(page, "comparison")


def test_an_interval_that_gives_no_verdict_is_explained(load, written):
    def draw(rng, length):
        return [5] if rng.cluster < 14 else [6]

    # Differences of −0.05 in 14 clusters and 0.05 in 5: t is 2.28 on 18 degrees of freedom, so p is 0.035.
    page = written(planted.corpus(load, {"reference": draw}, clusters=19, length=lambda _: 10))
    assert LEVEL in claims(page)
    assert "leaves out 0, but that does not hold once" in plain(page)
    assert "Holm p = 0.035" in plain(page)


def test_partial_manual_links_are_noted_once_even_if_the_log_is_quiet(load, written, caplog):
    rng = random.Random(0)
    texts = [[nonsense(rng) for _ in range(8)] for _ in range(20)]
    records = [{"id": n, "sentences": text, "summary": text[0]} for n, text in enumerate(texts)]
    links = [{"id": n, "summary_position": 1, "position": 1} for n in range(3)]
    corpus = load(records, language="en").align().add_links(links)
    caplog.clear()
    with caplog.at_level(logging.ERROR, "sentpos"):
        caplog.handler.setLevel(logging.NOTSET)
        page = written(corpus)
    note = "manual links cover 3 of the 20 reference summaries; the others are left out."
    assert note in plain(page) and page.count(note) == 1 and not caplog.records
    assert "sentpos compare reference --links auto" in plain(page)
    assert claims(page) == ["There are too few clusters to tell where they get their content."]


def test_little_or_nothing_linked_is_said(load, written):
    sets = {"reference": at(1, 2, 3), "sparse": at(1, 0, 0, 0)}
    corpus = planted.corpus(load, sets, clusters=12)
    corpus.add_summaries([{"id": 0, "summary": "Five words."}], name="new", insist=True)
    text = plain(written(corpus))
    assert "25.0% to 100.0% of a set's sentences are linked" in text
    assert text.count("Most sentences of sparse have no link.") == 1
    assert "differ widely from that of reference (100.0%)" in text and "sparse (25.0%)" in text
    assert "These sets have no links, and are not compared: new." in text


def test_links_that_find_nothing_give_no_claim(load, written):
    rng = random.Random(0)
    records = [{"sentences": [nonsense(rng)] * 2, "summary": nonsense(rng)} for _ in range(12)]
    page = written(load(records, language="en", insist=True).align())
    assert claims(page) == ["No summary has a link, so there is nothing to find."]
    assert "<figure" not in markup(page, "comparison")


def test_a_report_without_links_says_to_align(load, written):
    page = written(load([{"text": "Rain fell.", "summary": "Rain."}]))
    assert "Run sentpos align." in plain(page) and not claims(page)


def test_many_sets_are_summed_up(load, written):
    middling = at(5, 6)
    sets = {"reference": middling, "early": at(1, 2), "late": at(9, 10)}
    sets |= {f"same{n}": middling for n in range(13)}
    text = plain(written(planted.corpus(load, sets, clusters=12, length=lambda _: 10)))
    assert (
        "Earlier or later than reference? Earlier (1) early Later (1) late "
        "Not shown to differ (13) all but those in the other lines of this list"
    ) in text


def test_the_terminal_gives_an_answer_again_under_another_question(load, cli):
    corpus = planted.corpus(load, dict.fromkeys(["reference", "b", "c"], at(1, 2)), clusters=5)
    said = cli("report", "--db", corpus.database.path).stderr
    assert said.count("?\n") == said.count("?\n    Too few clusters to tell: ") == 4


def test_without_a_reference_no_system_is_the_baseline(load, written):
    page = written(planted.corpus(load, dict.fromkeys("abc", planted.early(3)), clusters=30))
    assert plain(page).startswith("Findings The 3 sets, taken as one By manual links")
    assert claims(page)[0] == EARLIER and "against a " not in plain(page, "comparison")


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ((-0.104, -0.15, -0.06), "−0.10 [−0.15, −0.06]"),
        ((-0.001, -0.02, 0.02), "0.00 [−0.02, 0.02]"),
        ((-0.02, -0.04, -0.0004), "−0.02 [−0.04, −0.0004]"),
        ((0.19, 0.188, 0.192), "0.190 [0.188, 0.192]"),
    ],
)
def test_rounding_does_not_hide_which_side_of_zero(numbers, expected):
    assert wording.estimate(*numbers) == expected


def test_the_comparison_table_loses_nothing_at_any_width(load, visit, tmp_path):
    sets = {"reference": planted.anywhere(3), f"{LONG}1": at(-3, -2, -1), f"{LONG}2": at(1, 2, 3)}
    corpus = planted.corpus(load, sets, clusters=12)
    outside = """cells => cells.filter(c => c.scrollWidth > c.clientWidth + 1
        || c.getBoundingClientRect().right > document.documentElement.clientWidth).length"""
    with visit(corpus.report(tmp_path / "r.html")) as page:
        figures = page.locator("#comparison figure").evaluate_all("all => all.map(f => f.id)")
        assert figures == ["compare", "compare-curves"]
        table = page.locator("#comparison table").first
        names = table.locator("tbody th span:first-child").all_inner_texts()
        assert names == ["reference", f"{LONG}2", f"{LONG}1"]
        assert {*table.locator("thead th").all_inner_texts()} <= {
            *page.locator("#comparison dt").all_inner_texts()
        }
        for media, width in (("screen", 1366), ("screen", 390), ("print", 680)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert table.locator("tbody th, td").evaluate_all(outside) == 0, width
            assert table.locator("tr").last.inner_text().count("p\u00a0") == 5
        page.emulate_media(media="screen")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download all columns").first.click()
        rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
        assert list(rows[0]) == corpus.compare().columns and len(rows) == 3


def test_cstnews_stands_beside_the_paper(cstnews, written):
    page = written(cstnews)
    assert "42% 43.3% [40.3%, 46.4%], 902 of 2,081" in plain(page)
    assert re.search(r"89% 89.3% \[\S+ \S+, 125 of 140", plain(page))
    assert "The reference summaries By manual links; 99.4%" in plain(page)
    assert "6 sets against reference By auto links" in plain(page)
    assert page.count("The intervals leave out the aligner") == 1
    assert page.count("<figure") == 17
    used = "select distinct unnest(list_append(content, form)) from link_types"
    explained = re.findall("<dt>(.*?)</dt>", markup(page, "layers"))
    assert sorted(explained) == sorted(cstnews.sql(used).to_series())


@pytest.fixture
def annotated(load):
    """Each summary links to sentences 1 and 10 of ten."""
    return planted.corpus(load, {"reference": at(1, 10)}, clusters=20, length=lambda _: 10)


def test_a_layer_on_sources_counts_only_the_documents_that_it_names(annotated, written):
    marks = [(1, "hit"), (1, "both"), (2, "both"), (3, "miss"), (3, "miss")]
    rows = [{"id": n, "position": p, "kind": kind} for n in range(12) for p, kind in marks]
    text = plain(written(annotated.add_layer("mine", rows, on="sources")), "layers")
    found = re.findall(r"(\w+|\(no value\)) (\d+) ([\d.]+)% \[", text)
    assert found == [
        ("both", "24", "50.0"),
        ("hit", "12", "100.0"),
        ("miss", "12", "0.0"),
        ("(no value)", "84", "14.3"),
        ("false", "84", "14.3"),
        ("true", "36", "33.3"),
    ]


def test_a_layer_on_summaries_sets_its_groups_against_each_other(annotated, written):
    rows = [{"id": n, "summary_position": 2, "label": "made up"} for n in range(12)]
    text = plain(written(annotated.add_layer("faith", rows, on="summaries")), "layers")
    assert "Summary sentences by faith_label: reference against an even spread" in text
    assert "The groups differ in position" in text
    assert re.search(r"made up later\b.*? 12 clusters .*? 0.45 \[0.45, 0.45\]", text)
    assert re.search(r"\(no value\) earlier\b.*? 20 clusters .*? −0.27 \[", text)


@pytest.mark.parametrize("grades", ["xy", (False, True), (0, 1), (2.5, 4.0)], ids=str)
def test_a_field_of_the_summaries_is_a_label_unless_it_names_the_set(grades, load, written):
    rng = random.Random(0)
    texts = [[nonsense(rng) for _ in range(4)] for _ in range(4)]
    records = [
        {
            "text": " ".join(text),
            "summary": text[n],
            "model": m,
            "maker": m * 2,
            "grade": grades[(n + ord(m)) % 2],
        }
        for n, text in enumerate(texts)
        for m in "ab"
    ]
    text = plain(written(load(records, language="en").align()), "layers")
    assert "by grade: 2 sets as one" in text and "maker" not in text


def test_a_wide_layer_is_bounded_and_quotes_nothing_without_text(annotated, written, monkeypatch):
    monkeypatch.setattr(own_layers, "MOST_TABLES", 3)
    (quote,) = annotated.sql("select text from sentences limit 1").to_series()
    rows = [
        {"id": n, "position": 1, "serial": n, "phrase": quote, "a": n % 2, "b": 1, "c": 2, "d": 3}
        for n in range(20)
    ]
    annotated.add_layer("wide", rows, on="sources")
    assert quote in plain(written(annotated), "layers")
    page = written(annotated, text=False)
    assert quote not in unquote(page) and markup(page, "layers").count("<table") == 3
    for note in (
        "over 12 values, or long ones: wide_serial.",
        "may quote the corpus: wide_phrase.",
        "the page holds 3 tables of them: wide_d, wide_rows > 0.",
    ):
        assert note in plain(page, "layers")


def test_figures_that_reuse_the_explorers_curves_equal_run(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(gather, "SENTENCES_PER_QUERY", 0)  # the explorer finishes first
    Corpus(tmp_path / "a.duckdb").study(sample=True, output=tmp_path / "out")
    for name, (policy, axis, _) in gather.FIGURES.items():
        saved = json.loads((tmp_path / f"out/{name}.json").read_text())
        assert saved["rows"] == sample.run(policy, axis=axis).to_dicts()
