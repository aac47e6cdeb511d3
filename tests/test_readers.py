import csv
import gzip
import io
import json
import zipfile
from datetime import datetime

import polars as pl
import pytest
from helpers import issues, one, rows, texts

from sentpos import InputError
from sentpos.loader import batch, files

RECORDS = [
    {"id": "007", "article": 'The café shut. "Go," he said.', "highlights": "The café shut."},
    {
        "id": "1.10",
        "article": "Banks closed; trains ran.\n\nIt was cold.",
        "highlights": "It was cold.",
    },
]
SENTENCES = ["The café shut.", '"Go," he said.', "Banks closed; trains ran.", "It was cold."]
PORTUGUESE = (
    "O rio subiu e as estradas da cidade foram fechadas pela polícia durante toda a noite. " * 2
)
ENGLISH = (
    "The river rose and the roads of the town were closed by the police for the whole night. " * 2
)


def table(mark=",", header=("id", "article", "highlights")):
    out = io.StringIO()
    csv.writer(out, delimiter=mark).writerows([header, *(record.values() for record in RECORDS)])
    return out.getvalue()


def binary(method):
    out = io.BytesIO()
    getattr(pl.DataFrame(RECORDS), method)(out)
    return out.getvalue()


FILES = {
    "a.jsonl": RECORDS,
    "a.jsonl.gz": gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()),
    "a.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"data": RECORDS}),
    "columns.json": json.dumps(
        {k: {str(n): r[k] for n, r in enumerate(RECORDS)} for k in RECORDS[0]}
    ),
    "a.csv": table(),
    "a[1].CSV": table(";").encode("cp1252"),
    "a.tsv": table("\t").encode("utf-16"),
    "big-endian.csv": b"\xfe\xff" + table().encode("utf-16-be"),
    "titled.csv": "\ufeffMy corpus\n\n" + table(header=(" ID", "Article", "HIGHLIGHTS")) + ",,\n",
    "a.xlsx": binary("write_excel"),
    "a.parquet": binary("write_parquet"),
}


@pytest.mark.parametrize("name", FILES)
def test_each_table_format_gives_the_same_corpus(name, load, write):
    corpus = load(write(name, FILES[name]))
    assert texts(corpus) == SENTENCES
    assert rows(corpus, "select cluster_id from clusters") == [("007",), ("1.10",)]
    assert texts(corpus, "summary_sentences") == ["The café shut.", "It was cold."]


def test_shards_in_a_zip_take_their_split_from_their_names(load, tmp_path):
    with zipfile.ZipFile(tmp_path / "shards.zip", "w") as archive:
        archive.writestr("data/test-00000.jsonl", json.dumps(RECORDS[0]))
        archive.writestr("data/train-00000.jsonl", json.dumps(RECORDS[1]))
        archive.writestr("__MACOSX/data/._test-00000.jsonl", "junk")
    corpus = load(tmp_path / "shards.zip")
    assert rows(corpus, "select cluster_id, split from clusters") == [
        ("007", "test"),
        ("1.10", "train"),
    ]


def test_unquoted_tsv_keeps_its_quotes(load, write):
    corpus = load(
        write("a.tsv", 'text\tsummary\n"Go," he said.\tHe spoke.\n"Open quote.\tAgain.\n')
    )
    assert texts(corpus) == ['"Go," he said.', '"Open quote.']


def test_ids_are_kept_as_typed_and_a_repeat_is_reported(load, write):
    line = '{{"id": {}, "text": "Rain fell on day {}.", "summary": "Rain."}}\n'
    corpus = load(
        write("a.jsonl", "".join(map(line.format, ['"007"', "1e3", "1.10", '"007"'], range(4))))
    )
    assert corpus.sql("from clusters")["cluster_id"].to_list() == ["007", "1e3", "1.10", "007#4"]
    assert issues(corpus) == {"repeated-id": 1}


def test_a_blank_line_is_reported_and_later_lines_stay_paired(load, write):
    corpus = load(
        write("a.txt", "Rain fell.\n\nBanks shut.\n"), write("b.txt", "Rain.\nSnow.\nBanks.")
    )
    assert texts(corpus) == ["Rain fell.", "Banks shut."]
    assert texts(corpus, "summary_sentences") == ["Rain.", "Banks."]
    assert rows(corpus, "select line, kind from load_issues") == [(2, "empty-source")]
    corpus.add_summaries(write("system.txt", "One.\nTwo.\nThree.\n"))
    added = "select cluster_id, text from summaries join summary_sentences using (summary_id)"
    assert rows(corpus, f"{added} where summary_set = 'system' order by 1") == [
        ("1", "One."),
        ("3", "Three."),
    ]


def test_unequal_files_are_refused_with_both_counts(load, write):
    with pytest.raises(InputError, match=r"test\.source has 3 lines but test\.target has 2"):
        load(write("test.target", "A.\nB.\n"), write("test.source", "A.\nB.\nC.\n"))


@pytest.mark.parametrize(
    "text",
    [
        "Rain fell. ||||| Roads closed.",
        "Rain fell. ||||| Roads closed. |||||",
        "Passage 1:\nRain fell.\nPassage 2:\nRoads closed.\n",
        ["Rain fell.", "Roads closed."],
        [["Rain fell."], ["Roads closed."]],
        [{"text": "Rain fell."}, {"text": "Roads closed."}],
    ],
)
def test_multi_document_records(text, load):
    corpus = load([{"id": "x", "documents": text, "summary": "<t> Rain fell. </t> <t> Snow </t>"}])
    query = "select document_id, position, text from sentences order by 1"
    assert rows(corpus, query) == [("D1_x", 1, "Rain fell."), ("D2_x", 1, "Roads closed.")]
    assert texts(corpus, "summary_sentences") == ["Rain fell.", "Snow"]
    assert one(corpus, "select count(*) from _store.vocabulary where word = 't'") == 0


def test_rows_are_grouped_into_clusters_and_keep_their_own_fields(load, write):
    head = "cluster_id,id,text,summary,outlet\n"
    lines = ["c1,a,Rain fell.,Rain.,x\n", "c1,b,It rained.,Rain.,y\n", "c2,c,Snow fell.,Snow.,x\n"]
    corpus = load(write("a.csv", head + "".join(lines)))
    query = "select document_id, cluster_id, outlet from documents order by 1"
    assert rows(corpus, query) == [("a", "c1", "x"), ("b", "c1", "y"), ("c", "c2", "x")]
    assert one(corpus, "select count(*) from summaries") == 2
    separate = load(write("c.csv", head + lines[0] + lines[1].replace("Rain.", "Wet.")))
    assert rows(separate, "select document_id from summaries order by 1") == [("a",), ("b",)]
    assert rows(load(write("b.csv", head + lines[0] + lines[2] + lines[1])), query) == rows(
        corpus, query
    )


def test_lists_are_sentences_or_summaries_and_a_doubtful_one_is_refused(load, write):
    corpus = load([{"source": ["Dr. Lee came", "it rained"], "target": ["One.", "Two."]}])
    assert texts(corpus) == ["Dr. Lee came", "it rained"]
    assert one(corpus, "select count(*) from summaries") == 2
    doubtful = [{"article": ["Rain fell. It hurt.", "Banks shut. It hurt."], "summary": "Rain."}]
    with pytest.raises(InputError, match="--text-list"):
        load(doubtful)
    assert one(load(doubtful, text_list="paragraphs"), "select max(paragraph) from sentences") == 2
    exported = write("a.csv", "sentences,summary\n\"['Rain fell', 'Banks shut']\",Rain.\n")
    assert texts(load(exported)) == ["Rain fell", "Banks shut"]


def test_several_summary_fields_become_sets(load):
    record = {"body": "Rain fell.", "summary": "Rain.", "GPT 4": "Wet.", "title": "Storm"}
    corpus = load([record], summary_field=["summary", "GPT 4"])
    assert rows(corpus, "select summary_set from summary_sets") == [("reference",), ("gpt_4",)]
    assert one(corpus, "select title from documents") == "Storm"


def test_other_fields_get_the_type_that_fits_all_their_values(load, write):
    corpus = load(
        write(
            "a.csv",
            "text;summary;year;score;date;day;code;position\n"
            "Rain fell.;Rain.;2019;1,5;15/03/2024;01/02/2024;007;x\n"
            "Snow fell.;Snow.;n/a;1.234,25;02/01/2024;03/04/2024;8;y\n",
        )
    )
    query = "select year, score, published_at, day, code, field_position from documents order by 5"
    assert rows(corpus, query) == [
        (2019, 1.5, datetime(2024, 3, 15), "01/02/2024", "007", "x"),
        (None, 1234.25, datetime(2024, 1, 2), "03/04/2024", "8", "y"),
    ]
    assert issues(corpus) == {"ambiguous-value": 1}
    assert corpus.run("words", where="score > 2")["n"].to_list() == [1]


@pytest.mark.parametrize(
    "layout",
    [
        ["sources/a.txt", "summaries/a.txt"],
        ["News Articles/sport/a.txt", "Summaries/sport/a.txt"],
        ["a.txt", "a.summary.txt"],
        ["a/doc1.txt", "a/summary.txt"],
        ["docs/a/1.txt", "references/a.txt"],
    ],
)
def test_folders_of_text_files(layout, load, write, tmp_path):
    for name in ("a", "b"):
        source, summary = (
            path.replace("a.", f"{name}.").replace("a/", f"{name}/") for path in layout
        )
        write(f"corpus/{source}", f"Rain fell on {name}.")
        write(f"corpus/{summary}", f"About {name}.")
    query = """
        select sentences.text, summary_sentences.text as summary
        from sentences join documents using (document_id) join summaries using (cluster_id)
        join summary_sentences using (summary_id) order by 1"""
    assert rows(load(tmp_path / "corpus"), query) == [
        ("Rain fell on a.", "About a."),
        ("Rain fell on b.", "About b."),
    ]


def test_story_and_conllu(load, write):
    story = load(
        write(
            "a.story",
            "Rain fell.\r\n\r\nIt "
            "hurt.\r\n\r\n@highlight\r\n\r\nRain\r\n\r\n@highlight\r\n\r\nhurt",
        )
    )
    assert (texts(story), texts(story, "summary_sentences")) == (
        ["Rain fell.", "It hurt."],
        ["Rain", "hurt"],
    )
    conllu = load(
        write(
            "a.conllu",
            "# newdoc id = d\n# meta::title = Big storm\n# meta::summary1 = (human1) Rain.\n"
            "# meta::summary2 = (gpt4o) Wet.\n# text = Big storm\n1\tBig\n\n# newpar\n"
            "1-2\tIt's\t_\n1\tIt\t_\n2\t's\t_\n3\twet\tSpaceAfter=No\n4\t.\t_\n",
        )
    )
    assert texts(conllu) == ["It's wet."]
    assert rows(conllu, "select summary_set, label from summaries order by summary_id") == [
        ("reference", "human1"),
        ("gpt4o", "gpt4o"),
    ]


def test_the_language_is_detected_and_never_assumed(load):
    language = "select value from metadata where key = 'language'"
    corpus = load([{"text": PORTUGUESE, "summary": "As estradas foram fechadas."}])
    assert one(corpus, language) == "pt"
    assert corpus.run("words")["mean"][0] == 2  # estradas, fechadas
    assert issues(load([{"text": PORTUGUESE, "summary": "Rio."}], language="en")) == {
        "other-language": 1
    }
    with pytest.raises(InputError, match="several languages"):
        load([{"text": text, "summary": "x"} for text in (PORTUGUESE, ENGLISH)])


def test_a_users_stop_list_replaces_ours_and_shows_in_the_signature(load, write):
    records = [{"text": "The rain fell.", "summary": "The rain fell."}]
    ours, theirs = (
        load(records).run("words"),
        load(records, stop_words=write("stop.txt", "Rain\nFELL # verb")).run("words"),
    )
    assert (ours["mean"][0], theirs["mean"][0]) == (2, 1)
    assert ours.signature["stop_list"] != theirs.signature["stop_list"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            "prose,gist\nRain.,Wet.\n",
            "Its fields are: prose, gist. Name one with --text-field",
        ),
        ("a.csv", "text,summary\nRain, then snow.,Wet.\n", "line 2: 3 fields under a header of 2"),
        ("a.csv", 'text,summary\n"Rain.,Wet.\nSnow.,Cold.\n', "line 2: unexpected end of data"),
        ("a.csv", "text,article,summary\na,b,c\n", "both article and text"),
        (
            "a.jsonl",
            '{"text": "a", "summary": "b"}\n{"text": oops}\n' + " " * 20,
            "line 2: the record is not valid JSON",
        ),
        ("a.json", '[{"text": "a", "summary": "b"}', "not valid JSON"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "a", "summary": "b"}', mtime=0)[:-12], "damaged"),
        ("a.parquet", b"PAR1 and no more", "not a readable Parquet file"),
    ],
)
def test_bad_files_name_the_cause(name, content, message, load, write, tmp_path):
    with pytest.raises(InputError, match=message):
        load(write(name, content))
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (batch, "LONGEST_TEXT"),
        (batch, "LONGEST_SENTENCE"),
        (batch, "MOST_PAIRS"),
        (files, "LONGEST_RECORD"),
        (files, "LARGEST_ARCHIVE"),
    ],
)
def test_limits(module, limit, load, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", table())
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match="past the limit"):
        load(tmp_path / "a.zip")


def test_half_a_character_is_repaired_and_reported(load, write):
    corpus = load(
        write("a.jsonl", '{"text": "Rain \\ud83d fell \\ud83d\\ude00.", "summary": "Rain."}')
    )
    assert (texts(corpus), issues(corpus)) == (["Rain ? fell 😀."], {"broken-character": 1})


@pytest.mark.parametrize(
    ("name", "clusters", "documents", "summaries"),
    [
        ("cnndm.csv", 1000, 1000, 1000),
        ("cnndm-stories", 20, 20, 20),
        ("multinews.jsonl", 200, 570, 200),
        ("xsum-lines", 100, 100, 1100),
        ("scitldr.jsonl", 618, 618, 1967),
        ("gum-news", 24, 24, 120),
        ("spark", 49, 141, 49),
    ],
)
def test_real_corpora_load_without_flags(name, clusters, documents, summaries, data, load):
    corpus = load(data / name).align()
    counts = [
        one(corpus, f"select count(*) from {t}") for t in ("clusters", "documents", "summaries")
    ]
    assert counts == [clusters, documents, summaries]
    assert (
        one(
            corpus,
            "select count(*) from sentences where regexp_matches(text, "
            "'NEWLINE_CHAR|^Passage \\d|@highlight')",
        )
        == 0
    )
    assert "error" not in corpus.check()["status"]
    if name == "gum-news":
        # 24 headlines, 24 dates, a dateline, and 14 sentences of leading captions
        assert one(corpus, "select count(*) from sentences") == 765 - 24 - 24 - 1 - 14


@pytest.mark.parametrize(
    "cell", ["['Rain, then snow' 'Banks shut']", "[['Rain, then snow'], ['Banks shut']]"]
)
def test_a_list_that_numpy_or_python_printed(cell, load, write):
    corpus = load(write("a.csv", f'sentences,summary\n"{cell}",Rain.\n'))
    assert texts(corpus) == ["Rain, then snow", "Banks shut"]


def test_a_number_that_a_double_would_change_stays_text(load):
    given = [
        {"text": f"Rain fell {x}.", "summary": "Rain.", "x": x} for x in ("9007199254740993", "0.5")
    ]
    assert load(given, language="en").sql("select x from documents order by 1")["x"].to_list() == [
        "0.5",
        "9007199254740993",
    ]


def test_fields_whose_names_become_one_are_both_named(load):
    with pytest.raises(InputError, match="named a_b \\('a b' and 'A-B'\\)"):
        load([{"text": "Rain fell.", "summary": "Rain.", "a b": 1, "A-B": 2}], language="en")
