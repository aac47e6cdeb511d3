import json

import polars as pl
import pytest
from helpers import issues, one, rows

from sentpos import DatabaseError, InputError

ADDED = (
    "select summary_set, cluster_id, text from summaries join summary_sentences using "
    "(summary_id) where summary_set != 'reference' order by all"
)
LAYER = [
    {"document_id": "D1_C1", "position": 1, "label": "a", "weight": 2},
    {"document_id": "D1_C1", "position": 1, "label": "b", "weight": 2},
    {"document_id": "D1_C1", "position": 1, "label": "b", "weight": 2},
    {"document_id": "d2_c1", "position": 2, "label": "a", "weight": 3},
    {"document_id": "D1_C1", "position": 99, "label": "a", "weight": 1},
    {"document_id": "nowhere", "position": 1, "label": "a", "weight": 1},
]


@pytest.mark.parametrize(
    "files",
    [
        {"x/gpt/C1.txt": "Floods came.", "x/gpt/C99.txt": "Lost."},
        {"x/c1/gpt.txt": "Floods came.", "x/c99/gpt.txt": "Lost."},
        {"x/out.csv": "cluster_id,system,text\nC1,gpt,Floods came.\nC99,gpt,Lost.\n"},
        {
            "x/gpt.jsonl": [
                {"id": "C1", "summary": "Floods came."},
                {"id": "C99", "summary": "Lost."},
            ]
        },
    ],
)
def test_summaries_from_each_layout(files, own, write, tmp_path):
    for name, content in files.items():
        write(name, content)
    own.add_summaries(tmp_path / "x")
    assert rows(own, ADDED) == [("gpt", "C1", "Floods came.")]
    assert issues(own) == {"unmatched-summary": 1}


def test_added_summaries_score_like_loaded_ones(load, write):
    text, summary = (
        "Rain fell on the quiet town. Banks shut early.",
        "Novel banks shut in the town.",
    )
    loaded = load([{"id": "a", "text": text, "summary": summary}]).align()
    added = load([{"id": "a", "text": text}], summaries=False)
    added.add_summaries(write("x.txt", summary), name="reference").align()
    for query in ("from word_overlaps order by all", "from alignments order by all"):
        assert rows(added, query) == rows(loaded, query) != []


def test_a_summary_of_one_document_is_scored_against_that_one(own, write):
    own.add_summaries(
        write("single.csv", "document_id,summary\nD2_C1,Sixty people were rescued by boat.\n")
    ).align()
    assert own.run("aligned-once", summaries="single").select("n", "mean").row(0) == (1, 1)


def test_nothing_is_overwritten_without_replace(own, write):
    summaries = write("x.csv", "id,summary\nC1,The river flooded homes.\n")
    links = write("l.csv", "document_id,position,summary_position\nD1_C1,1,1\n")
    layer = write("m.jsonl", LAYER)
    calls = [
        lambda **o: own.add_summaries(summaries, **o),
        lambda **o: own.add_links(links, **o),
        lambda **o: own.add_layer("mine", layer, **o),
    ]
    for call in calls:
        call()
        before = str(own.run("corpus-statistics").signature), own.run("corpus-statistics").rows()
        with pytest.raises(DatabaseError, match="--replace"):
            call()
        assert (
            str(own.run("corpus-statistics").signature),
            own.run("corpus-statistics").rows(),
        ) == before
        call(replace=True)
    assert (
        len(rows(own, ADDED))
        == one(own, "select count(*) from alignments where method = 'manual'")
        == 1
    )
    assert "error" not in own.check()["status"]
    with pytest.raises(DatabaseError, match="is taken"):
        own.add_layer("sentences", layer, replace=True)


def test_span_links_use_offsets_into_the_raw_text(load, write):
    text = "  Título NEWLINE_CHAR NEWLINE_CHAR Rain fell.\r\nBanks shut. Dogs barked."
    corpus = load([{"id": "a", "text": text, "summary": "Wet day. Closed day."}])
    start = text.index("Banks")
    spans = [(start - 3, start + 5, 0, 9), (start + 6, start + 16, 9, 15), (500, 600, 0, 3)]
    lines = "".join(f"a,{a},{b},{c},{d}\n" for a, b, c, d in spans)
    corpus.add_links(
        write("l.csv", f"id,document_start,document_end,summary_start,summary_end\n{lines}")
    )
    assert rows(corpus, "select summary_position, position from alignments order by all") == [
        (1, 3),
        (2, 3),
        (2, 4),
    ]
    assert rows(corpus, "select line, kind from load_issues") == [(4, "dangling-link")]


def test_links_counted_from_zero_are_refused_until_said(own, write):
    links = write("l.csv", "document_id,position,summary_position\nD1_C1,1,1\nD1_C1,0,0\n")
    with pytest.raises(InputError, match=r"line 3.*--zero-based"):
        own.add_links(links)
    own.add_links(links, zero_based=True)
    assert rows(own, "select position from alignments where method = 'manual' order by 1") == [
        (1,),
        (2,),
    ]


@pytest.mark.parametrize("method", ["write_csv", "write_excel", "write_ndjson", "write_parquet"])
def test_a_layer_with_several_rows_per_sentence_never_inflates_n(method, own, tmp_path):
    path = tmp_path / {"write_excel": "a.xlsx", "write_ndjson": "a.jsonl"}.get(
        method, f"a.{method[6:]}"
    )
    getattr(pl.DataFrame(LAYER), method)(path)
    before = own.run("words").rows()
    own.add_layer("mine", path)
    assert issues(own) == {"unmatched-key": 2}
    assert own.run("words").rows() == before
    by_label = own.run("share-aligned", by="mine_label")
    assert by_label.select("mine_label", "n").rows() == [("a", 2), ("b", 1), (None, 177)]
    assert own.run("share-aligned", where="mine_weight > 2")["n"].item() == 1
    assert own.run("share-aligned", by="mine_rows").select("mine_rows", "n").rows() == [
        (0, 11),
        (1, 1),
        (3, 1),
        (None, 166),
    ]


def test_span_and_pair_layers(own, write):
    start = one(own, "select start from sentences where document_id = 'D1_C1' and position = 2")
    own.add_layer(
        "spans", write("s.csv", f"document_id,start,end,select\nD1_C1,{start - 9},{start + 5},x\n")
    )
    assert rows(own, 'select position, "select" from spans') == [(1, "x"), (2, "x")]
    own.add_layer(
        "pairs",
        write(
            "p.csv",
            "document_id,position,target_document_id,target_position,kind\nD1_C1,3,D2_C1,4,same\n",
        ),
    )
    marked = (
        "select document_id, position from sentence_features where pairs_kind = 'same' order by 1"
    )
    assert rows(own, marked) == [("D1_C1", 3), ("D2_C1", 4)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x; drop", "document_id,position\nD1_C1,1\n", "cannot name a table"),
        ("x", "a,b\n1,2\n", "A layer needs document_id"),
        ("x", "document_id,position\nD1_C1,first\n", "line 2: position must be a whole number"),
        ("x", "document_id,position\nother,1\n", "no row of a.csv fits"),
    ],
)
def test_bad_layers_leave_the_database_as_it_was(name, content, message, own, write):
    before = own.tables().rows()
    with pytest.raises(InputError, match=message):
        own.add_layer(name, write("a.csv", content))
    assert own.tables().rows() == before


def test_check_sees_a_broken_rule(own):
    import duckdb

    with duckdb.connect(own.database.path) as connection:
        connection.execute("update _store.links set position = 99 where rowid = 0")
    assert own.check().filter(status="error")["detail"].to_list() == [
        "every link has its source sentence"
    ]


def test_export_writes_every_table(own, tmp_path):
    written = own.export(tmp_path / "out")
    assert written["table"].to_list() == own.tables()["table"].to_list()
    assert sorted(pl.read_parquet(tmp_path / "out/sentences.parquet").rows()) == sorted(
        rows(own, "from sentences")
    )


def test_a_dangling_link_is_reported_when_it_shares_its_line(own, write):
    links = [{"document_id": "D1_C1", "position": n, "summary_position": 1} for n in (1, 99)]
    assert issues(own.add_links(write("a.json", json.dumps(links)))) == {"dangling-link": 1}


def test_the_method_flag_renames_a_files_method_and_never_merges_two(own):
    before = rows(own, "from alignments order by all")
    links = own.sql("select method, document_id, position, summary_position from alignments")
    own.add_links(links.head(3), method="trial", replace=True)
    assert rows(own, "from alignments where method != 'trial' order by all") == before
    assert one(own, "select count(*) from alignments where method = 'trial'") == 3
    both = own.sql("select method, document_id, position, summary_position from alignments")
    with pytest.raises(InputError, match="would merge"):
        own.add_links(both, method="all")


def test_a_list_of_paths_is_not_taken_for_texts(own, write):
    with pytest.raises(InputError, match="list of paths"):
        own.add_summaries([str(write(f"{n}.txt", "Rain fell.")) for n in range(12)], name="mine")
