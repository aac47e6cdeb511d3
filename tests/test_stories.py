"""Position 1 is the story's first sentence, and what is no sentence is set aside."""

import csv
import json
import zipfile
from itertools import accumulate
from pathlib import Path

import pytest
from helpers import issues, one, rows, texts

from sentpos import Corpus, InputError
from sentpos.loader import batch, stories
from sentpos.text.sentences import split

CASES = Path(__file__).with_name("cases") / "sentences.jsonl"
STORY = ["A ferry ran aground near Skerrin on Monday.", "Nobody was hurt."]
BODY = " ".join(STORY)
ASIDES = "select kind, text from set_aside order by start"


def records(*articles):
    return [{"article": article, "summary": "A ferry ran aground."} for article in articles]


def firsts(corpus):
    return [text for (text,) in rows(corpus, "select text from sentences where position = 1")]


@pytest.mark.parametrize(
    "case",
    [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()],
    ids=lambda case: case["name"],
)
def test_each_kind_of_text_gives_its_sentences(case, load):
    corpus = load([{"article": case["text"]}], language=case["language"], summaries=False)
    assert texts(corpus) == case["sentences"]


@pytest.mark.parametrize(
    ("front", "kinds"),
    [
        ("Ferry Runs Aground Near Skerrin\n", ["headline"]),
        ("Ferry runs aground\nMonday, March 5, 2007\n", ["headline", "date"]),
        ("# Ferry runs aground\n\n", ["headline"]),
        ("<h1>Ferry runs aground</h1>", ["headline"]),
        ("By Harbour Post\nUpdated: 10:40 EST, 3 May 2013\n", ["byline", "date"]),
        ("The ferry at low tide. (Photo: Harbour Post)\n", ["caption"]),
        ("Harbour Post/Reuters\n", ["credit"]),
        (
            "Ferry runs aground\nTugs are on their way\nBy Harbour Post\n",
            ["headline", "standfirst", "byline"],
        ),
        ("Editor's note: This is a guest column. Its views are its own.\n", ["note"]),
        ("Media playback is not supported on this device", ["label"]),
        ("SKERRIN, Scotland\n", ["dateline"]),
        ("SKERRIN (Reuters) -\n", ["dateline"]),
    ],
)
def test_front_matter_gets_no_position_and_is_kept_with_its_offsets(front, kinds, load):
    text = front + BODY
    corpus = load(records(text), language="en")
    assert texts(corpus) == STORY
    found = rows(corpus, 'select kind, text, start, "end" from set_aside order by start')
    assert [kind for kind, *_ in found] == kinds
    assert all(text[start:end] == piece for _, piece, start, end in found)
    assert one(corpus, "select min(start) from sentences") == len(front)
    title = one(corpus, "select title from documents")
    assert (title or "").lower().startswith("ferry runs aground") == ("headline" in kinds)


@pytest.mark.parametrize(
    "first",
    [
        "(CNN) -- The ferry is back in service",
        "LONDON (Reuters) - The ferry is back in service again.",
        "Ann: are you on the ferry",
        "By Monday the ferry was back in service.",
        "By the time that help came, it was dark",
        "September 11, 2001.",
        "Getty Images said that it would sue.",
        "In this week's best photo, a ferry lies on its side.",
        "Getty Images sued the ferry line on Monday",
        "Credit: it is what keeps small ferries afloat",
        "The <s> token starts a sentence, and a [SEP] token ends it.",
        "SEC. 2. FINDINGS.",
        "Where is the ferry?",
        "so this happened yesterday",
    ],
)
def test_a_true_first_sentence_stays(first, load):
    assert firsts(load(records(f"{first}\n{BODY}"), language="en")) == [first]


def test_the_corpus_is_the_evidence_for_a_plain_headline(load):
    headed = [f"Ferry {n} runs aground\n{BODY}" for n in range(4)]
    assert firsts(load(records(*headed), language="en")) == STORY[:1] * 4
    plain = [f"Ferry {n} sailed.\n{BODY}" for n in range(4)]
    assert "Ferry 0 runs aground" in firsts(load(records(headed[0], *plain), language="en"))
    talks = [f"Ann: is ferry {n} late\nBob: Yes, it is.\nAnn: Oh no." for n in range(4)]
    assert rows(load(records(*talks), language="en"), ASIDES) == []


def test_front_matter_is_kept_on_request_and_in_a_list(load):
    lines = ["By Harbour Post", *STORY]
    kept = load(records("\n".join(lines)), language="en", keep_front_matter=True)
    assert (texts(kept), rows(kept, ASIDES)) == (lines, [])
    given = load(records(lines), language="en")
    assert (texts(given), issues(given)) == (lines, {"front-matter": 1})


def test_a_blank_item_of_a_list_keeps_its_number(load):
    assert texts(load(records([STORY[0], "", STORY[1]]), language="en")) == [STORY[0], "", STORY[1]]


def test_a_span_counts_in_the_text_as_given(load, write):
    text = (
        "<h1>Ferry</h1><p>A <a href='/x/y/z'>ferry</a> &amp; a tug sank.</p><p>Nobody was hurt.</p>"
    )
    corpus = load(records(text), language="en")
    assert texts(corpus) == ["A ferry & a tug sank.", "Nobody was hurt."]
    spans = [(text.index(word), text.index(word) + 4, word) for word in ("sank", "hurt")]
    layer = [{"document_id": "1", "start": a, "end": b, "word": word} for a, b, word in spans]
    corpus.add_layer("verbs", write("verbs.jsonl", layer))
    assert rows(corpus, "select position, word from verbs order by 1") == [(1, "sank"), (2, "hurt")]


def test_a_models_chatter_is_set_aside(cases):
    cases.load("base.csv").add_summaries("markdown.csv")
    query = "select text from summary_sentences join summaries using (summary_id) where summary_set = 'llm' order by position"
    assert [text for (text,) in rows(cases, query)] == [
        "Rescue: Firefighters rescued sixty people.",
        "Shelter: The mayor opened a shelter.",
        "Engineers will inspect the bridge.",
        "The river flooded.",
    ]
    assert [row for row in rows(cases, ASIDES) if row[0] != "list-mark"] == [
        ("preamble", "Here is a summary:"),
        ("heading", "## Flood in Tarnwick"),
        ("markup", "---"),
        ("sign-off", "Let me know if you need more!"),
    ]


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        (f"<think>It is about a ferry. Be brief.</think>\n{BODY}", STORY),
        (f"<S> {STORY[0]} </S> <S> {STORY[1]} </S>", STORY),
        (f"Sure! Here's a short summary of the article: {BODY}", STORY),
        (f"{BODY} (Note: the passage gives no time.)", STORY),
        (
            "Here is where the ferry sank. It was dark.",
            ["Here is where the ferry sank.", "It was dark."],
        ),
        (f"It is about a ferry.</think>\n{BODY}", STORY),
        (
            "Ann bakes. Let me know if you want some, she says.",
            ["Ann bakes.", "Let me know if you want some, she says."],
        ),
        (
            "Rest.\nIf you have any questions, ask your doctor.",
            ["Rest.", "If you have any questions, ask your doctor."],
        ),
        ("Ferries raced.\n\n**Winner: Skerrin**", ["Ferries raced.", "Winner: Skerrin"]),
        ("![A ferry](a.png)\nSee [the ferry](https://example.org/a).", ["See the ferry."]),
        ("Summary:", ["Summary:"]),
    ],
)
def test_a_summarys_content_stays(summary, expected):
    assert split(summary, "en", is_summary=True).texts == expected


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("so we took the ferry and then it ran aground and we waited for the tug " * 6, "en"),
        ("ฝนตกหนักทั้งคืนในเมือง ถนนหลายสายถูกปิด เจ้าหน้าที่ช่วยเหลือประชาชน โรงเรียนหยุดสองวัน", "th"),
    ],
)
def test_text_without_marks_is_never_one_sentence(text, language, load):
    with pytest.raises(InputError, match="give a list of sentences"):
        load(records(text), language=language)
    others = [f"Ferry {n} sailed. Nobody was hurt." for n in range(9)]
    mixed = load(records(text, *others), language=language)
    assert (one(mixed, "select count(*) from documents"), issues(mixed)["unsplit"]) == (9, 1)


def test_a_list_of_names_is_not_unsplit_text(load):
    assert len(texts(load(records("Pick one.\n" + "Tarnwick Skerrin " * 40), language="en"))) == 2


def test_small_blocks_and_batches_give_what_one_does(write, tmp_path, monkeypatch):
    path = write("a.jsonl", records(*(f"Ferry {n % 25} runs aground\n{BODY}" for n in range(40))))
    whole = Corpus(tmp_path / "whole.duckdb").load(path, language="en")
    monkeypatch.setattr(stories, "RECORDS", 7)
    monkeypatch.setattr(batch, "BATCH_WEIGHT", 2000)
    cut = Corpus(tmp_path / "cut.duckdb").load(path, language="en")
    assert texts(cut) == STORY * 25
    for table in ("sentences", "set_aside", "documents"):
        assert rows(whole, f"from {table} order by all") == rows(cut, f"from {table} order by all")


def test_boundaries_in_gum(data):
    right = found = gold = 0
    for line in (data / "gum-sentences.jsonl").read_text(encoding="utf-8").splitlines():
        for sentences in json.loads(line)["paragraphs"]:
            true = set(accumulate(len(sentence) + 1 for sentence in sentences[:-1]))
            ours = set(split(" ".join(sentences), "en").starts[1:])
            right, found, gold = right + len(true & ours), found + len(ours), gold + len(true)
    assert 2 * right / (found + gold) >= 0.97


def test_bbc_headlines_become_titles_and_nothing_else_goes(data, load):
    with zipfile.ZipFile(data / "layouts/bbc.zip") as archive:
        names = [name for name in archive.namelist() if "News Articles" in name and ".txt" in name]
        articles = [archive.read(name).decode("latin-1").strip().splitlines() for name in names]
    corpus = load(data / "layouts/bbc.zip")
    titles = {title for (title,) in rows(corpus, "select title from documents")}
    assert titles == {lines[0].strip().encode("latin-1").decode() for lines in articles}
    assert rows(corpus, "select distinct kind from set_aside") == [("headline",)]


def test_daily_mail_headers_go_and_plain_openings_stay(data, load):
    with (data / "layouts/dailymail.csv").open(encoding="utf-8", newline="") as file:
        articles = [row["article"] for row in csv.DictReader(file)]
    corpus = load(data / "layouts/dailymail.csv")
    query = (
        "select text, start from sentences join documents using (document_id) where position = 1"
    )
    for text, _ in rows(corpus, query):
        assert len(text.split()) > 4 and not text.startswith(("By .", "PUBLISHED", "UPDATED"))
    # In this release " ." ends each line of the page that was no sentence.
    query = "select text from set_aside where document_id is not null and kind != 'markup'"
    assert all(text.endswith(" .") for (text,) in rows(corpus, query))
    headed = one(corpus, "select count(distinct document_id) from set_aside")
    assert headed >= sum(article.startswith("By .") for article in articles) > 10


def test_gum_stories_start_after_their_dates_and_captions(data, load):
    corpus = load(data / "gum-news")
    kinds = dict(rows(corpus, "select kind, count(distinct document_id) from set_aside group by 1"))
    assert (kinds["headline"], kinds["date"]) == (24, 24)
    assert all(len(text.split()) > 8 for text in firsts(corpus))
    # Each of these is an ordinary paragraph beside a figure that has no caption.
    assert (
        one(corpus, "select count(*) from set_aside where kind = 'caption' and text like '% — %'")
        == 0
    )
