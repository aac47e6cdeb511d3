import random
import re

import polars as pl
import pytest
from helpers import issues, nonsense, one, rows

from sentpos import Corpus, DatabaseError, InputError

PREAMBLE = " Here is a summary of the passage:\n\n"
SIZE = 12


def invent():
    """Sources of 12 sentences. Each summary copies some, and ends on one that is made up."""
    rng, records = random.Random(0), []
    for n in range(SIZE):
        source = [nonsense(rng) for _ in range(12)]
        made = {"a": [source[0]] * (n % 2) + [source[5], nonsense(rng)], "b": [source[9]]}
        summaries = {"a": PREAMBLE + " ".join(made["a"]), "b": made["b"][0]}
        records.append({"id": f"n{n}", "text": " ".join(source), "summaries": summaries})
    return records


RECORDS = invent()
LAST = [(r["id"], 2 + n % 2) for n, r in enumerate(RECORDS)]  # each made-up sentence of the set a


def spans(prefix="", text=False, **fields):
    """The last word of each summary of the set a."""
    found = ((r["id"], re.search(r"\w+(?=\.$)", r["summaries"]["a"])) for r in RECORDS)
    return [
        {"id": name, f"{prefix}start": word.start(), f"{prefix}end": word.end(), "label": "bad"}
        | ({"text": word[0]} if text else {})
        | fields
        for name, word in found
    ]


def marked(corpus, name="x"):
    return rows(
        corpus,
        "select cluster_id, summary_position from summary_features join summaries using "
        f"(summary_id) where {name}_rows > 0 order by summary_id, summary_position",
    )


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    return Corpus(tmp_path_factory.mktemp("layers") / "db.duckdb").load(RECORDS, language="en")


@pytest.fixture
def corpus(loaded, tmp_path):
    path = tmp_path / "sentpos.duckdb"
    path.write_bytes(loaded.database.path.read_bytes())
    return Corpus(path)


@pytest.mark.parametrize(
    ("layer", "options"),
    [
        (spans("summary_", model="a"), {}),
        (spans("summary_"), {}),
        (spans(text=True), {}),
        (spans(), {"on": "summaries"}),
        (spans(), {"summaries": "a"}),
        (spans("summary_", start=500, end=510), {"on": "summaries"}),
        ([{"id": name, "summary_position": n} for name, n in LAST], {}),
        (
            [{"id": name, "position": n - 1} for name, n in LAST],
            {"on": "summaries", "zero_based": 1},
        ),
    ],
)
def test_a_layer_lands_on_the_summaries(layer, options, corpus):
    before = corpus.sql("from sentence_features").columns
    assert marked(corpus.add_layer("x", layer, **options)) == LAST
    assert corpus.sql("from sentence_features").columns == before
    assert issues(corpus) == {}


def test_the_table_its_features_and_what_is_never_named(corpus, caplog):
    text = RECORDS[1]["summaries"]["a"]
    layer = [
        {"id": "n1", "system": "a", "summary_start": start, "summary_end": end, "label": label}
        for start, end, label in (
            (len(text) - 70, len(text), "wide"),  # a sentence has 54 characters
            (len(text) - 9, len(text), "narrow"),
            (1, 8, "preamble"),
        )
    ]
    corpus.add_layer("x", layer)
    assert "names 1 of the 12 summaries of a" in caplog.text
    assert issues(corpus) == {"unmatched-key": 1}
    table = corpus.sql("from x")
    assert table.columns == ["summary_id", "summary_position", "start", "end", "label"]
    assert table.select("summary_position", "label").rows() == [
        (2, "wide"),
        (3, "wide"),
        (3, "narrow"),
    ]
    assert rows(
        corpus,
        "select summary_set, x_rows, x_label, count(*) from summary_features group by all "
        "order by all",
    ) == [
        ("a", 0, [], 28),
        ("a", 1, ["wide"], 1),
        ("a", 2, ["narrow", "wide"], 1),
        ("b", None, None, 12),
    ]
    for name in ("x", "summary_features"):
        assert all(description for *_, description in corpus.tables(name).rows())


def test_a_row_without_a_span_still_names_its_set(corpus):
    clean = {"id": "n0", "model": "b", "summary_start": None, "summary_end": None}
    corpus.add_layer("x", [*spans("summary_", model="a"), clean])
    assert one(corpus, "select count(*) from summary_features where x_rows is null") == 0


def test_whole_summaries(corpus):
    corpus.add_layer("x", [{"id": "n1", "model": "a", "sentiment": 4}])
    assert marked(corpus) == [("n1", 1), ("n1", 2), ("n1", 3)]
    assert one(corpus, "select sum(x_sentiment) from summary_features") == 12
    for place in ("sent_idx", "summary_start", "start_offset"):
        with pytest.raises(InputError, match=f"{place} seems to name a part"):
            corpus.add_layer("y", [{"id": "n1", "model": "a", place: 1}])
    with pytest.raises(InputError, match="source_start seems to name a part"):
        corpus.add_layer("y", spans("source_"), on="summaries")


@pytest.mark.parametrize(
    ("layer", "reason"),
    [
        (spans(), "the sources are much longer"),
        (spans(model="a")[:1], "the field model"),
        (spans(llm="not loaded")[:1], "the field llm"),
        (spans(summary_id=1)[:1], "the field summary_id"),
        (spans("summary_", source_start=0, source_end=9), "both source_start and summary_start"),
        ([{"id": "n0", "position": 1, "system": "b"}], "the field system"),
        ([row | {"start": 0, "end": 9} for row in spans(text=True)], "its text is in them"),
        (
            [{"id": name, "position": n + 1} for name, last in LAST for n in range(last)],
            "just as many sentences",
        ),
    ],
)
def test_two_readings_are_refused(layer, reason, corpus):
    with pytest.raises(InputError, match=f"{reason}.*--on summaries or --on sources"):
        corpus.add_layer("x", layer)
    corpus.add_layer("x", layer, on="sources", insist=True)
    assert "x_rows" in corpus.sql("from sentence_features").columns


@pytest.mark.parametrize(
    "layer",
    [
        spans()[:2],
        [{"id": r["id"], "start": 50 * n, "end": 50 * n + 9} for n, r in enumerate(RECORDS)],
        [{"id": r["id"], "start": 0, "end": 54} for r in RECORDS],  # the first sentence
        [{"id": r["id"], "start": 0, "end": 8, "text": r["text"][:8]} for r in RECORDS],
        [{"id": r["id"], "start": 400, "end": 409, "model": "tagger"} for r in RECORDS],
        [{"id": r["id"], "position": n, "model": "tagger"} for r in RECORDS for n in (1, 2)],
        spans("source_", model="a"),
    ],
)
def test_layers_on_the_sources_stay_there(layer, corpus):
    corpus.add_layer("x", layer)
    assert one(corpus, "select count(*) from sentence_features where x_rows > 0") >= len(layer)


def test_spans_past_the_end_of_the_sources_are_not_put_on_them(load):
    text = RECORDS[0]["text"]
    corpus = load([{"text": text[:109], "summary": "In short: " + text[:109]}], language="en")
    with pytest.raises(InputError, match="not inside the sources"):
        corpus.add_layer("x", [{"id": 1, "start": n, "end": n + 8} for n in (10, 110)])


def test_a_quote_may_reach_into_a_preamble(corpus):
    text = RECORDS[0]["summaries"]["a"][20:45]
    layer = [{"id": "n0", "summary_start": 20, "summary_end": 45, "text": text}]
    assert marked(corpus.add_layer("x", layer + spans("summary_", text=True)[1:])) == [
        ("n0", 1),
        *LAST[1:],
    ]


def test_a_guessed_set_is_shown_and_checked(corpus, caplog):
    of_b = [{"id": "n0", "summary_position": 1}]
    for field in ("text", "summary"):
        layer = [of_b[0] | {field: RECORDS[0]["summaries"]["b"]}]
        with pytest.raises(InputError, match=r"the a summary of n0.*--summaries: a, b"):
            corpus.add_layer("x", layer)
    assert "a (a guess; see --summaries)" in caplog.text
    corpus.add_layer("x", layer, summaries="b")
    assert rows(corpus, "select summary_set from summary_features where x_rows > 0") == [("b",)]
    with pytest.raises(InputError, match=r"has 54 characters.*12 of 12 rows do not fit"):
        corpus.add_layer("y", spans(), summaries="b")
    with pytest.raises(InputError, match=r"its text is sentence 2, not 1.*--zero-based"):
        last = RECORDS[0]["summaries"]["a"][-54:]
        corpus.add_layer("y", [of_b[0] | {"text": last}])
    with pytest.raises(InputError, match="Leave it or --on out"):
        corpus.add_layer("y", of_b, on="sources", summaries="a")


def test_clusters_of_several_documents_and_summary_ids(own):
    with pytest.raises(InputError, match="--on summaries"):
        own.add_layer("x", [{"id": "C2", "position": 2}])
    own.add_layer("x", [{"id": "C2", "position": 2}], on="summaries")
    own.add_layer("back", own.sql("from x"))
    assert marked(own) == marked(own, "back") == [("C2", 2)]


def test_the_id_of_a_repeated_source_means_its_own_summary(load):
    corpus = load(
        [
            {"article": r["text"], "model": name, "summary": text}
            for r in RECORDS[:3]
            for name, text in r["summaries"].items()
        ],
        language="en",
    )
    corpus.add_layer("x", [{"id": n, "summary_position": 1} for n in (4, 5)])
    assert rows(
        corpus, "select cluster_id, summary_set from x join summaries using (summary_id) order by 1"
    ) == [("3", "b"), ("5", "a")]


def test_replacing_a_set_neither_moves_nor_destroys_a_layer(corpus, caplog):
    layer = [{"id": "n11", "model": name, "summary_position": 1, "label": name} for name in "ab"]
    before = rows(corpus.add_layer("x", layer), "from x")
    for _ in range(2):
        corpus.add_summaries([r["text"][:109] for r in RECORDS], name="b", replace=True)
    assert rows(corpus, "from x") == before
    assert rows(
        corpus, "select summary_set, max(x_rows) from summary_features group by all order by 1"
    ) == [("a", 1), ("b", None)]
    assert one(corpus, "select count(*) from x join summaries using (summary_id)") == 1
    assert issues(corpus)["stale-layer"] == 1 and "The layer x" in caplog.text


def test_features_never_share_a_name(corpus):
    on_source, on_summary = {"id": "n0", "position": 1}, {"id": "n0", "summary_position": 1}
    corpus.add_layer("x", [on_summary | {"y_label": 1}])
    corpus.add_layer("s", [on_source | {"y_label": 1}])
    for name, row, view in (
        ("x_y", on_source | {"label": 1}, "summary_features"),
        ("s_y", on_summary | {"label": 1}, "sentence_features"),
        ("summary", on_source | {"words": 1}, "summary_features"),
    ):
        with pytest.raises(InputError, match=f"{view} already has"):
            corpus.add_layer(name, [row])
    corpus.add_summaries([{"id": "n0", "summary": RECORDS[0]["text"][:54], "x_rows": 7}], name="c")
    assert rows(
        corpus, "select x_rows, summary_x_rows from summary_features where summary_set = 'c'"
    ) == [(None, 7)]


def test_the_commands(corpus, cli, tmp_path):
    pl.DataFrame(spans()).write_csv(tmp_path / "x.csv")
    add = ["add", "layer", "x", "x.csv", "--on"]
    assert "the summary span layer x" in cli(*add, "summaries", "--dry-run").stdout
    cli(*add, "summaries", check=True)
    with pytest.raises(DatabaseError, match="--replace"):
        corpus.add_layer("x", spans(), on="sources")
    cli("export", "tables", check=True)
    assert pl.read_parquet(tmp_path / "tables" / "x.parquet").height == SIZE
    cli("check", check=True)
    cli(*add, "sources", "--replace", check=True)
    assert "x_rows" not in corpus.sql("from summary_features").columns


@pytest.mark.parametrize(
    "own",
    [
        {"labels": [{"start": 0, "end": 5}]},
        {"faithful": [1, 0]},
        {"faithful": "[1, 0]"},
        {"claim_id": 1},
    ],
)
def test_labels_of_parts_are_not_spread_over_whole_summaries(own, corpus):
    with pytest.raises(InputError, match="would label whole summaries"):
        corpus.add_layer("x", [{"id": "n1", "model": "a", **own}], on="summaries")


def test_the_ids_of_a_row_for_each_summary_are_not_taken_for_sources(load):
    source = RECORDS[0]["text"]
    corpus = load(
        [{"source": source, "model": m, "summary": source[:n]} for m, n in (("a", 50), ("b", 99))],
        language="en",
    )
    with pytest.raises(InputError, match="ids of several records"):
        corpus.add_layer("x", [{"id": n, "position": 1, "label": "bad"} for n in (1, 2)])
    with pytest.raises(InputError, match="record 2 brought a summary of b"):
        corpus.add_links([{"id": 2, "position": 1, "summary_position": 1}])
