"""Files are read as their authors meant them, or refused with the flag to use."""

import json
import random
import shlex
from itertools import pairwise
from pathlib import Path

import polars as pl
import pytest
from helpers import issues, nonsense, one, rows, texts

from sentpos import Corpus, InputError

SETS = "select summary_set, size from summary_sets"
FLOOD = "The river flooded the town of Tarnwick on Monday."
OPENINGS = [
    FLOOD,
    "A strike stopped the Skerrin ferry on Tuesday.",
    "The museum bought a rare painting at auction.",
]
BASE = pl.read_csv(Path(__file__).with_name("cases") / "base.csv").select(
    "id", "article", "summary"
)
ARTICLES, REFERENCES = BASE["article"].to_list(), BASE["summary"].to_list()


def added(corpus, name):
    query = f"select text from summaries join summary_sentences using (summary_id) where summary_set = '{name}' order by cluster_id, summary_id, position"
    return corpus.sql(query)["text"].to_list()


@pytest.mark.parametrize(
    ("files", "documents", "sentences", "sets"),
    [
        ("long.csv", 3, 12, {"human": 3, "gpt": 3}),
        ("long-cluster.csv", 3, 12, {"reference": 6}),
        (
            "lines/source.txt lines/reference.txt lines/gpt_summaries.txt",
            3,
            12,
            {"reference": 3, "gpt": 3},
        ),
        ("lines", 3, 12, {"reference": 3, "gpt": 3}),
        ("folders", 3, 12, {"reference": 3, "gpt": 3}),
        ("nan.csv", 3, 12, {"reference": 1}),
        ("dict-as-text.csv", 3, 12, {"gpt": 3, "bart": 3}),
        ("names", 3, 12, {"reference": 3}),
        ("empty-list-field.jsonl", 3, 12, {"reference": 3}),
        ("token-lists.json", 1, 2, {"reference": 1}),
        ("struct-of-lists.parquet", 2, 6, {"reference": 1}),
        ("configs/1.0.0", 2, 6, {"reference": 2}),
        ("json-lines.txt", 1, 3, {"reference": 1}),
        ("dot-names.zip", 1, 3, {"reference": 1}),
        ("1000-fields.jsonl", 1, 1, {"reference": 1}),
    ],
)
def test_cases_that_load(files, documents, sentences, sets, cases):
    cases.load(*files.split())
    assert [one(cases, f"select count(*) from {t}") for t in ("documents", "sentences")] == [
        documents,
        sentences,
    ]
    assert dict(rows(cases, SETS)) == sets
    assert issues(cases) == ({"empty-summary": 2} if files == "nan.csv" else {})


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("configs", r"1\.0\.0 and 2\.0\.0 hold versions.*Name the one"),
        ("one-bad-row.csv", "line 3: a byte is not utf-8.*--encoding"),
        ("deep.jsonl", "line 1: .*--summary-field"),
    ],
)
def test_cases_that_are_refused(name, message, cases):
    with pytest.raises(InputError, match=message):
        cases.load(name)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Река затопила город в понедельник. Пожарные спасли шестьдесят человек.", "cp1251"),
        ("今天下了大雨，河水淹没了城镇。道路已经关闭。", "gbk"),
        ("Rzeka zalała miasto w poniedziałek. Strażacy uratowali sześćdziesiąt osób.", "cp1250"),
        ("Voilà, São João’s crêpe.", "cp1252"),
        ("Rain fell. Banks shut.", "utf-16-le"),
    ],
)
def test_encodings(text, encoding, load, write):
    corpus = load(write("a.csv", f'text,summary\n"{text}",Rain.\n'.encode(encoding)))
    assert "".join(texts(corpus)).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("stray_first", [True, False])
def test_a_stray_byte_far_from_the_accents_garbles_nothing(stray_first, load, write, monkeypatch):
    monkeypatch.setattr("sentpos.loader.files.ENCODING_WINDOW", 500)
    lines = [b"caf\xe9 open,x\n", b"plain text,x\n" * 100, "A população saiu às ruas.,x\n".encode()]
    with pytest.raises(InputError, match=f"line {2 if stray_first else 103}: a byte is not utf-8"):
        load(write("a.csv", b"text,summary\n" + b"".join(lines if stray_first else lines[::-1])))


def test_cp1251(cases):
    assert texts(cases.load("cp1251.csv"))[0] == "Река затопила город в понедельник."


@pytest.mark.parametrize(
    ("source", "sets"),
    [
        ("runs", ["bart", "gpt"]),
        ("outputs-text.csv", ["outputs-text"]),
        ("outputs-pred.csv", ["outputs-pred"]),
    ],
)
def test_added_outputs_are_the_systems(source, sets, cases):
    cases.load("base.csv").add_summaries(source)
    assert [name for name, _ in rows(cases, SETS)] == ["reference", *sets]
    assert added(cases, sets[-1]) == OPENINGS


@pytest.mark.parametrize(
    "flags",
    [{}, {"id_field": "custom_id", "summary_field": "response.body.choices[0].message.content"}],
)
def test_batch_output(flags, cases):
    cases.load("base.csv").add_summaries("batch-output.jsonl", **flags)
    assert [text.split()[-1] for text in added(cases, "batch-output")] == [
        "people.",
        "ferry.",
        "painting.",
    ]


def test_ids_from_zero(cases):
    with pytest.raises(InputError, match="--zero-based"):
        cases.load("no-ids.csv").add_summaries("ids-from-zero.csv")
    cases.add_summaries("ids-from-zero.csv", zero_based=True)
    assert (
        added(cases, "ids-from-zero") == OPENINGS
        and one(cases, "select min(cluster_id) from summaries") == "1"
    )


def test_ids_of_documents_are_not_taken_for_clusters(cases):
    def documents(name):
        return (
            cases.sql(f"select document_id from summaries where summary_set = '{name}' order by 1")
            .to_series()
            .to_list()
        )

    cases.load("numeric-ids.csv").add_summaries("per-document.csv")
    assert documents("per-document") == ["1", "2", "3"]
    unsaid = pl.read_csv("per-document.csv").rename({"document_id": "id"})
    assert (
        documents("all") == []
        and cases.add_summaries(unsaid, name="all")
        and documents("all") == ["1", "2", "3"]
    )
    with pytest.raises(InputError, match="--id-kind cluster or --id-kind document"):
        cases.add_summaries(unsaid[:2], name="two")
    assert cases.add_summaries(unsaid[:2], name="two", id_kind="document") and documents("two") == [
        "1",
        "2",
    ]


def test_links_go_to_the_summary_that_they_name(cases):
    linked = "select distinct summary_set from alignments join summaries using (summary_id) where method = '{}'"
    cases.load("base.csv").add_summaries("mine.csv").add_links("mine-links.csv")
    by_id = cases.sql(
        "select summary_id, 1 as position, 1 as summary_position from summaries where summary_set = 'mine'"
    )
    cases.add_links(by_id, method="by-id")
    assert (
        rows(cases, linked.format("manual")) == rows(cases, linked.format("by-id")) == [("mine",)]
    )
    with pytest.raises(InputError, match="--summaries is reference"):
        cases.add_links("mine-links.csv", summaries="reference", method="x")
    with pytest.raises(InputError, match="rename that field"):
        cases.add_links(pl.read_csv("other-links.csv").with_columns(summary_id=1), method="x")


def test_leading_spaces_count_in_offsets(cases):
    cases.load("leading-spaces.csv").add_links("leading-spaces-spans.csv")
    assert rows(cases, "select position from alignments") == [(2,)]


def long_rows(seed=0, articles=6):
    rng = random.Random(seed)
    stories = [[nonsense(rng) for _ in range(5)] for _ in range(articles)]
    return [
        {
            "row": f"r{n}{system}",
            "story": f"s{n}",
            "article": " ".join(story),
            "reference": story[0],
            "model": system,
            "summary": story[k],
            "topic": f"t{n % 2}",
            "rating": n + k,
            "label": f"l{k}",
            "prompt": "Summarize this text for me.",
        }
        for n, story in enumerate(stories)
        for k, system in enumerate(["a", "b", "c"], 1)
    ]


@pytest.mark.parametrize(
    "options",
    [{}, {"id_field": "row"}, {"id_field": "story"}, {"cluster_field": "story", "id_field": "row"}],
)
@pytest.mark.parametrize("seed", range(2))
def test_a_row_for_each_summary_in_any_order(options, seed, load):
    records = long_rows()
    random.Random(seed).shuffle(records)
    corpus = load(records, language="en", **options).align()
    assert dict(rows(corpus, SETS)) == dict.fromkeys(["reference", *"abc"], 6)
    assert corpus.compare("reference", *"abc").select("n", "mean_position").rows() == [
        (6, 0.1),
        (6, 0.3),
        (6, 0.5),
        (6, 0.7),
    ]
    query = "select summary_set, text, rating, label, prompt from summaries join summary_sentences using (summary_id) where summary_set != 'reference'"
    assert sorted(rows(corpus, query)) == sorted(
        (r["model"], r["summary"], r["rating"], r["label"], r["prompt"]) for r in records
    )
    columns = set(corpus.tables("documents")["column"])
    assert "topic" in columns and not {"rating", "label"} & columns
    assert issues(corpus) == {} and "error" not in corpus.check()["status"]


def test_rows_of_documents_by_systems(load):
    records = [
        {
            "cluster_id": cluster,
            "text": text,
            "system": system,
            "summary": f"{system} on {cluster}.",
            "rating": rating,
            "outlet": text[:4],
        }
        for rating, system in enumerate(["a", "b"])
        for cluster, pair in (("x", ARTICLES[:2]), ("y", ARTICLES[1:]))
        for text in pair
    ]
    corpus = load(records)
    assert rows(corpus, "select document_id, outlet from documents order by 1") == [
        ("D1_x", "The"),
        ("D1_y", "A st"),
        ("D2_x", "A st"),
        ("D2_y", "The"),
    ]
    query = "select cluster_id, document_id, summary_set, rating from summaries order by all"
    assert rows(corpus, query) == [
        ("x", None, "a", 0),
        ("x", None, "b", 1),
        ("y", None, "a", 0),
        ("y", None, "b", 1),
    ]


def test_pairwise_ratings_count_each_source_and_summary_once(load):
    records = [
        {
            "article_id": n,
            "article_text": article,
            "writer_summary": REFERENCES[n],
            "text-davinci-002_summary": OPENINGS[n],
            "judge_id": f"j{judge}",
            "writer_better": judge == n,
        }
        for judge in range(4)
        for n, article in enumerate(ARTICLES)
    ]
    corpus = load(records).align()
    assert dict(rows(corpus, SETS)) == {"writer_summary": 3, "text_davinci_002_summary": 3}
    assert corpus.compare()["n"].to_list() == [3, 3]
    assert one(
        corpus, "select writer_better from summaries where cluster_id = '1' limit 1"
    ).to_list() == [False, True, False, False]


def test_an_arenas_sides_are_named_by_their_models(load):
    records = [
        {
            "article": article,
            "model_a": a,
            "summary_a": f"{a} {OPENINGS[n]}",
            "model_b": b,
            "summary_b": f"{b} {OPENINGS[n]}",
        }
        for n, article in enumerate(ARTICLES)
        for a, b in (("x", "y"), ("z", "x"))
    ]
    assert dict(rows(load(records), SETS)) == {"x": 3, "y": 3, "z": 3}


def test_repeats_answer_to_each_of_their_ids(load):
    records = [
        {"id": f"{kind}{n}", "article": a, "summary": s[n]}
        for kind, s in (("h", REFERENCES), ("m", OPENINGS))
        for n, a in enumerate(ARTICLES)
    ]
    corpus = load(records).add_links(
        [{"id": name, "position": p, "summary_position": 1} for name, p in (("h0", 2), ("m0", 1))]
    )
    query = "select text, link.position from alignments as link join summary_sentences using (summary_id) order by 2"
    assert rows(corpus, query) == [(FLOOD, 1), (REFERENCES[0], 2)]
    corpus.add_summaries([{"id": "m2", "summary": "A bank paid."}], name="x")
    corpus.add_summaries(OPENINGS, name="by-source").add_summaries(
        [*REFERENCES, *OPENINGS], name="by-record"
    )
    assert dict(rows(corpus, SETS)) == {"reference": 6, "x": 1, "by-source": 3, "by-record": 6}
    assert corpus.run("words")["n"][0] == 3


def follow(error, load, source):
    """Load with each reading's flags in a message."""
    words = shlex.split(str(error.value).split("Pass ")[1].replace(",", "").rstrip("."))
    flags = [
        (flag[2:].replace("-", "_"), value)
        for flag, value in pairwise(words)
        if flag.startswith("--")
    ]
    return [load(*source, language="en", **{flag: value}) for flag, value in flags]


def test_a_field_that_may_name_systems_is_asked_about(load):
    records = [
        {"article": r["article"], "engine": r["model"], "summary": r["summary"]}
        for r in long_rows()
    ]
    records.sort(key=lambda record: record["engine"])
    with pytest.raises(InputError, match="differ in engine") as error:
        load(records, language="en")
    assert [dict(rows(c, SETS)) for c in follow(error, load, [records])] == [
        dict.fromkeys("abc", 6),
        {"reference": 18},
    ]


def test_files_of_the_same_sources_are_asked_about(load, write):
    files = [
        write(
            f"{name}/out.jsonl",
            [
                {"article": r["article"], "summary": r["summary"]}
                for r in long_rows()
                if r["model"] == name
            ],
        )
        for name in "ab"
    ]
    with pytest.raises(InputError, match="other summaries of the same sources") as error:
        load(*files, language="en")
    assert [dict(rows(c, SETS)) for c in follow(error, load, files)] == [
        {"a": 6, "b": 6},
        {"reference": 12},
    ]


@pytest.mark.parametrize(
    "extra",
    [
        {"reference": "Sixty were saved."},
        {"body": "x " + ARTICLES[1] * 3},
        {"system": "a", "model": "b"},
    ],
)
def test_two_readings_are_refused_with_the_flags_for_each(extra, load):
    records = [{"text": ARTICLES[0], "summary": FLOOD} | extra]
    with pytest.raises(InputError, match="has both") as error:
        load(records)
    assert len(follow(error, load, [records])) == 2


def test_a_model_that_is_the_subject_and_a_system_prompt_stay_fields(load):
    rng = random.Random(0)
    records = [
        {
            "text": f"{(s := nonsense(rng))} More.",
            "summary": s,
            "model": f"phone {n}",
            "system": "You are a helpful assistant that writes summaries.",
        }
        for n in range(30)
    ]
    corpus = load(records, language="en")
    assert (
        rows(corpus, SETS) == [("reference", 30)]
        and one(corpus, "select count(distinct model) from documents") == 30
    )


NESTED = [
    {
        "meta": {"Passage-ID": f"p{n}"},
        "turns": [
            {"speaker": "A", "content": sentence + "."} for sentence in article[:-1].split(". ")
        ],
        "questions": [
            {
                "responses": [
                    {"by": by, "response_text": text}
                    for by, text in (("u", OPENINGS[n]), ("v", REFERENCES[n]))
                ]
            }
        ]
        * 2,
    }
    for n, article in enumerate(ARTICLES)
]


@pytest.mark.parametrize("form", ["jsonl", "parquet", "csv"])
def test_paths_into_nested_records(form, load, write, tmp_path):
    source = write("a.jsonl", NESTED)
    if form == "parquet":
        pl.DataFrame(NESTED).write_parquet(source := tmp_path / "a.parquet")
    elif form == "csv":
        pl.DataFrame([{k: repr(v) for k, v in r.items()} for r in NESTED]).write_csv(
            source := tmp_path / "a.csv"
        )
    with pytest.raises(InputError, match=r"These hold text: .*'turns\[\]\.content' \(\d+ words\)"):
        load(source)
    paths = {
        "text_field": "turns[].content",
        "id_field": "meta.passage_id",
        "summary_field": "questions[0].responses[].response_text",
    }
    corpus = load(source, **paths)
    assert rows(
        corpus,
        "select document_id, max(position), max(paragraph) from sentences group by 1 order by 1",
    ) == [(f"p{n}", 4, 4) for n in range(3)]
    assert rows(corpus, SETS) == [("reference", 6)]
    assert added(load(source, system_field="questions[0].responses[].by", **paths), "u") == OPENINGS
    with pytest.raises(InputError, match=r"has no field questions\[7\]"):
        load(source, **paths | {"summary_field": "questions[7].responses"})


def test_harness_samples(load, write, cases):
    samples = [
        {
            "doc_id": n,
            "doc": {"article": ARTICLES[n]},
            "target": REFERENCES[n],
            "arguments": {"x": "prompt"},
            "resps": [[OPENINGS[n]]],
            "filtered_resps": [OPENINGS[n]],
            "rouge": n / 2,
        }
        for n in (2, 0, 1)
    ]
    file = write("samples_news.jsonl", samples)
    corpus = load(file)
    assert (added(corpus, "reference")[0], added(corpus, "samples_news")) == (
        REFERENCES[0],
        OPENINGS,
    )
    for target in (corpus, load("no-ids.csv"), load("base.csv")):
        assert added(target.add_summaries(file, name="lm"), "lm") == OPENINGS
        assert rows(
            target, "select rouge from summaries where summary_set = 'lm' order by cluster_id"
        ) == [(0,), (0.5,), (1,)]


def test_added_summaries_keep_their_columns(cases):
    cases.load("base.csv")
    for name, ratings in (("x", [1, 2, 3]), ("y", ["good", "bad", "good"])):
        cases.add_summaries(
            BASE.with_columns(
                summary=pl.Series(OPENINGS),
                rating=pl.Series(ratings),
                summary_id=7,
                method=pl.lit(name),
            )
        )
        found = rows(
            cases,
            f"select rating, field_summary_id from summaries where summary_set = '{name}' order by cluster_id",
        )
        assert found == [(rating, "7") for rating in ratings]
    assert "article" not in cases.tables("summaries")["column"]


@pytest.mark.parametrize(
    "columns", [["summary", "pred"], ["highlights", "my_model"], ["text", "answer"]]
)
def test_outputs_that_could_be_either_field_are_refused(columns, cases):
    others = [f"It is said that {text}" for text in REFERENCES]
    frame = pl.DataFrame({"id": BASE["id"], columns[0]: others, columns[1]: OPENINGS})
    with pytest.raises(
        InputError, match=f"--summary-field {columns[0]} or --summary-field {columns[1]}"
    ):
        cases.load("base.csv").add_summaries(frame, name="x")


def test_files_beside_the_sources_are_no_systems_if_those_have_a_folder(cases, write, caplog):
    for name, lines in {
        "documents": ARTICLES,
        "references": REFERENCES,
        "SCUs": OPENINGS,
        "summaries/bart": OPENINGS,
    }.items():
        write(f"real/{name}.txt", "\n".join(lines))
    assert dict(rows(cases.load("real"), SETS)) == {"reference": 3, "bart": 3}
    assert "ignored    SCUs.txt" in caplog.text


@pytest.mark.parametrize(
    "paths",
    [
        ("sources/{}.txt", "summaries/{}.txt", "gpt4/{}.txt"),
        ("docs/{}.txt", "references/{}.txt", "gpt4_summaries/{}.txt"),
        ("{}/source.txt", "{}/summary.txt", "{}/gpt4o.txt"),
    ],
)
def test_a_systems_files_are_neither_documents_nor_references(paths, cases, write):
    for path, column in zip(paths, (ARTICLES, REFERENCES, OPENINGS), strict=True):
        for name, text in zip("abc", column, strict=True):
            write(f"x/{path.format(name)}", text)
    cases.load("x")
    assert one(cases, "select count(*) from documents") == 3
    assert [(name[:4], size) for name, size in rows(cases, SETS)] == [("refe", 3), ("gpt4", 3)]


@pytest.mark.parametrize("shape", ["list", "split", "wrapped"])
def test_json_of_columns_and_of_splits(shape, load, write):
    value = {
        "list": BASE.to_dict(as_series=False),
        "split": {"columns": BASE.columns, "index": [0, 1, 2], "data": BASE.rows()},
        "wrapped": {"train": BASE[:2].to_dicts(), "test": BASE[2:].to_dicts()},
    }
    corpus = load(write("a.json", json.dumps(value[shape])))
    assert corpus.sql("from clusters")["cluster_id"].to_list() == ["a1", "a2", "a3"]


def in_memory(kind, frame):
    import datasets

    return {
        "polars": lambda: frame,
        "lazy": frame.lazy,
        "pandas": frame.to_pandas,
        "indexed": lambda: frame.to_pandas().set_index(frame.columns[0]),
        "arrow": frame.to_arrow,
        "dataset": lambda: datasets.Dataset.from_list(frame.to_dicts()).with_format("numpy"),
        "splits": lambda: datasets.DatasetDict(test=datasets.Dataset.from_list(frame.to_dicts())),
        "dicts": frame.to_dicts,
        "generator": lambda: iter(frame.to_dicts()),
        "columns": lambda: frame.to_dict(as_series=False),
    }[kind]()


@pytest.mark.parametrize(
    "kind", "polars lazy pandas indexed arrow dataset splits dicts generator columns".split()
)
def test_data_in_memory_equals_its_file(kind, cases):
    def build(corpus, given):
        corpus.load(given("base.csv")).add_summaries(given("mine.csv")).add_links(
            given("mine-links.csv")
        )
        corpus.add_layer("q", given("quote-layer.csv"))
        return [
            rows(corpus, f"select columns(lambda c: c != 'split') from {t} order by all")
            for t in ("sentence_features", "summaries", "alignments", "q")
        ]

    assert build(Corpus("b.duckdb"), lambda name: in_memory(kind, pl.read_csv(name))) == build(
        cases, str
    )


def test_frames_with_gaps_lists_and_other_contents(cases):
    frame = pl.DataFrame(
        {
            "id": [1, None, 3],
            "sentences": [a.split(". ") for a in ARTICLES],
            "summary": [FLOOD, None, "A bank."],
        }
    )
    cases.load(frame.to_pandas())
    assert rows(cases, "select document_id, document_sentences from documents order by 1") == [
        ("1", 4),
        ("2", 4),
        ("3", 4),
    ]
    assert (
        repr(cases)
        == "<Corpus sentpos.duckdb: 3 clusters, 3 documents, 12 sentences, 2 summaries. Language: en. Sets: reference (2).>"
    )
    other = Corpus("b.duckdb")
    assert "nothing is loaded" in repr(other)
    assert other.load(frame[:1]).run("words").signature != cases.run("words").signature
    with pytest.raises(InputError, match="Pass name="):
        cases.add_summaries(OPENINGS)
    with pytest.raises(InputError, match="cannot read a value of type int"):
        cases.add_summaries(7)


def test_a_saved_hugging_face_folder(cases):
    import datasets

    parts = {
        name: datasets.Dataset.from_list(part.to_dicts())
        for name, part in (("train", BASE[:2]), ("test", BASE[2:]))
    }
    datasets.DatasetDict(parts).save_to_disk("saved")
    assert rows(cases.load("saved"), "select cluster_id, split from clusters order by 1") == [
        ("a1", "train"),
        ("a2", "train"),
        ("a3", "test"),
    ]
    assert issues(cases) == {}


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (
            "load long.csv --db new.duckdb",
            ["source     article", "a set for each system", f"4 sentences: {FLOOD} |"],
        ),
        (
            "study text-field.csv --db new.duckdb",
            ["gpt_summary (--summary-field would", "Headline a1"],
        ),
        (
            "add summaries outputs-pred.csv",
            ["pred (the set outputs-pred)", "ignored    article, highlights", FLOOD],
        ),
        ("add links mine-links.csv", ["system as summary_set", "count from 1"]),
        ("add layer q quote-layer.csv", ["kept       quote", "The mayor opened"]),
    ],
)
def test_a_dry_run_prints_the_plan_and_writes_nothing(command, said, cases, cli, tmp_path):
    cases.load("base.csv")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    printed = cli(*command.split(), "--dry-run", check=True).stdout
    assert [part for part in said if part not in printed] == []
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def by_system(make):
    """A record for each article and each of the systems x and y."""
    return [
        {"id": f"a{n}", "article": article} | make(system, f"{OPENINGS[n]} So says {system}.", n)
        for system in "xy"
        for n, article in enumerate(ARTICLES)
    ]


@pytest.mark.parametrize("name", ["model_summary", "model_output", "SystemSummary", "predict"])
def test_a_summary_is_never_its_own_sets_name(name, load):
    records = by_system(lambda system, text, _: {name: text, "System": system})
    assert dict(rows(load(records), SETS)) == {"x": 3, "y": 3}
    alone = [{"doc": r["article"], name: r[name]} for r in records[:3]]
    assert rows(load(alone), SETS) == [("reference", 3)]


@pytest.mark.parametrize("wrap", [lambda one: [one, {"paragraphs": ["Five is last."]}], None])
def test_nested_sections_are_one_document(wrap, load, caplog):
    deep = {"section_title": "C", "paragraphs": ["Four is deep."], "subsections": []}
    inner = {"section_title": "B", "paragraphs": [], "subsections": [deep]}
    top = {"section_title": "A", "paragraphs": ["One is first. Two is next.", "Three is here."]}
    top["subsections"] = [inner]
    corpus = load([{"report": wrap(top) if wrap else top, "summary": "One."}], language="en")
    expected = [("One", 1), ("Two", 1), ("Three", 2), ("Four", 3), ("Five", 4)]
    query = "select split_part(text, ' ', 1), paragraph from sentences order by position"
    assert rows(corpus, query) == expected[: 5 if wrap else 4]
    assert "report.section_title" in caplog.text


@pytest.mark.parametrize("key", ["policy", "model", "engine"])
@pytest.mark.parametrize("as_list", [False, True])
def test_a_summarys_own_object_names_its_set(key, as_list, load, caplog):
    records = by_system(lambda system, text, _: {"summary": {"text": text, key: system}})
    if as_list:
        records = [
            {"article": a["article"], "summaries": [a["summary"], b["summary"]]}
            for a, b in zip(records[:3], records[3:], strict=True)
        ]
    if key == "engine":
        with pytest.raises(InputError, match="--system-field engine"):
            load(records)
    corpus = load(records, system_field=[key] * (key == "engine"))
    assert dict(rows(corpus, SETS)) == {"x": 3, "y": 3}
    assert f"a set for each {'summaries[]' if as_list else 'summary'}.{key}" in caplog.text
    assert rows(load(records, system_field="none"), SETS) == [("reference", 6)]


def test_a_record_without_its_list_of_summaries_is_reported(load):
    records = [{"text": text, "summaries": [{"text": FLOOD, "model": "x"}]} for text in ARTICLES]
    assert issues(load([*records[:1], records[1] | {"summaries": []}])) == {"empty-summary": 1}
    with pytest.raises(InputError, match=r"line 2: .* does not name one set"):
        load([*records[:1], records[1] | {"summaries": {"text": FLOOD, "model": "x"}}])


def test_systems_are_asked_about_even_if_two_wrote_the_same(load):
    records = [
        {k: r[k] for k in ("article", "summary")} | {"engine": r["model"]} for r in long_rows()
    ]
    records[1]["summary"] = records[0]["summary"]
    with pytest.raises(InputError, match="differ in engine"):
        load(records, language="en")


def test_a_system_field_that_starts_after_the_sample(load, monkeypatch):
    monkeypatch.setattr("sentpos.loader.plan.table.SAMPLE", 3)
    records = BASE.to_dicts() + by_system(lambda name, text, _: {"summary": text, "model": name})
    with pytest.raises(InputError, match="line 4: model is first given here") as error:
        load(records)
    assert [dict(rows(c, SETS)) for c in follow(error, load, [records])] == [
        {"reference": 3, "x": 3, "y": 3},
        {"reference": 9},
    ]
    late = [*BASE.to_dicts(), {"article": "Rain fell.", "summary": "Rain.", "prediction": "Wet."}]
    assert issues(load(late)) == {"late-field": 1}


def test_lists_under_plural_names_are_several_summaries(load):
    records = [
        {"text": a, "machine_summaries": [OPENINGS[n], "It was so."], "human_summaries": [r, "So."]}
        for n, (a, r) in enumerate(zip(ARTICLES, REFERENCES, strict=True))
    ]
    assert dict(rows(load(records), SETS)) == {"reference": 6, "machine_summaries": 6}


@pytest.mark.parametrize("name", ["summary", "human_summary", "gold_summary"])
def test_a_reference_beside_a_row_for_each_system(name, load):
    records = by_system(lambda s, text, n: {name: REFERENCES[n], "model": s, "prediction": text})
    for flags in ({}, {"summary_field": [name, "prediction"]}):
        corpus = load(records, **flags)
        assert dict(rows(corpus, SETS)) == {"reference": 3, "x": 3, "y": 3}
        assert added(corpus, "reference")[0] == REFERENCES[0]


def test_a_summary_that_differs_by_system_is_no_reference(load):
    records = by_system(lambda s, text, _: {"summary": text, "model": s, "prediction": text[4:]})
    with pytest.raises(InputError, match="has both"):
        load(records)
    with pytest.raises(InputError, match="a --system-field for each of summary, prediction"):
        load(records, summary_field=["summary", "prediction"])


def test_stray_quotes_in_a_tsv_swallow_no_rows(load, write):
    lines = ['a\t"Rain fell on day one.\tRain.', "b\tSnow fell.\tSnow.", 'c\tHail fell.\tIt was 2"']
    corpus = load(write("a.tsv", "\n".join(["id\ttext\tsummary", *lines])), language="en")
    assert texts(corpus, "summary_sentences") == ["Rain.", "Snow.", 'It was 2"']
    quoted = write("b.tsv", 'text\tsummary\n"Rain\tfell.\n\nSnow fell."\tWet.\n')
    assert one(load(quoted, language="en"), "select count(*) from sentences") == 2


def sentence_rows(*picks):
    return [
        {"article": article, "model": "x", "sent_idx": number, "summ_sent": f"{sentence}."}
        for article in ARTICLES
        for pick in picks
        for number, sentence in enumerate(article.split(". ")[pick], 1)
    ]


def test_a_row_for_each_sentence(load):
    lengths = "select count(*) from summary_sentences group by summary_id order by summary_id"
    records, flags = sentence_rows(slice(3)), {"summary_field": "summ_sent"}
    corpus = load(records[::-1], **flags)
    assert rows(corpus, lengths) == [(3,)] * 3 and added(corpus, "x")[::3] == OPENINGS[::-1]
    assert rows(load(records, summary_list="summaries", **flags), lengths) == [(1,)] * 9
    unnumbered = [{"article": r["article"], "summary": r["summ_sent"]} for r in records]
    assert rows(load(unnumbered, summary_list="sentences"), lengths) == [(3,)] * 3
    assert rows(load(BASE).add_summaries(records, name="x", **flags), SETS)[1] == ("x", 3)
    several = sentence_rows(slice(2), slice(1, 3))
    assert rows(load(several, **flags), lengths) == [(2,)] * 6
    with pytest.raises(InputError, match="does not tell which summary"):
        load(sorted(several, key=lambda record: record["sent_idx"]), **flags)
    whole = [record | {"summary": "It was so. It was not."} for record in records]
    assert rows(load(whole), lengths) == [(2,)] * 3


def test_double_encoded_text_is_mended(load):
    sound = ["A aviação parou às três.", "O avião não saiu.", "É já amanhã."]
    garbled = [text.encode().decode("latin-1") for text in sound]
    corpus = load([{"text": text, "summary": text} for text in garbled], language="pt")
    assert texts(corpus) == sound and issues(corpus) == {"double-encoded": 1}
    assert added(corpus.add_summaries(garbled, name="x"), "x") == sound
    with pytest.raises(InputError, match="offsets count in the mended text"):
        corpus.add_layer("x", [{"id": 1, "start": 0, "end": 9, "tag": "a"}])
    assert issues(load([{"text": t, "summary": t} for t in [*sound, "Ã é."]], language="pt")) == {}


def test_a_frames_columns_of_one_name_are_refused(load):
    import pandas as pd

    frame = pd.concat([BASE.to_pandas(), pd.DataFrame({"summary": OPENINGS})], axis=1)
    with pytest.raises(InputError, match="are named summary"):
        load(frame)


def test_objects_keyed_by_system_or_citation(load):
    records = [
        {
            "cited": {f"@{n}": {"abstract": article}, "@9": {"abstract": "Rain fell."}},
            "systems": {s: {"system_summary": f"{OPENINGS[n]} So {s}.", "score": 1} for s in "xy"},
        }
        for n, article in enumerate(ARTICLES)
    ]
    for path in ("systems[].system_summary", "systems"):
        corpus = load(
            records, text_field="cited[].abstract", text_list="documents", summary_field=path
        )
        assert dict(rows(corpus, SETS)) == {"x": 3, "y": 3}
        assert one(corpus, "select count(*) from documents") == 6


def test_a_rows_own_source_checks_or_gives_its_key(cases):
    frame = BASE.select("id", "article", prediction=pl.Series(OPENINGS))
    swapped = frame.with_columns(id=pl.Series(["a2", "a1", "a3"]))
    cases.load("base.csv")
    for wrong in (swapped, frame.drop("id").reverse()):
        with pytest.raises(
            InputError, match=r"line 1: .* its article is that of.*--id-field article"
        ):
            cases.add_summaries(wrong, name="x")
    assert added(cases.add_summaries(swapped, name="x", id_field="article"), "x") == OPENINGS
    some = frame.drop("id")[1:].with_columns(article="Summarize: " + pl.col("article"))
    query = "select cluster_id from summaries where summary_set = 'y' order by 1"
    assert rows(cases.add_summaries(some, name="y"), query) == [("a2",), ("a3",)]
    other = frame.with_columns(article=pl.lit("Nothing like this was ever loaded."))
    assert issues(cases.add_summaries(other, name="z"))["other-source"] == 1


@pytest.mark.parametrize(("copy", "output"), [("summary", "prediction"), ("reference", "bart")])
def test_a_copy_of_the_reference_is_known_by_its_text(copy, output, cases):
    frame = pl.DataFrame({"id": BASE["id"], copy: REFERENCES, output: OPENINGS})
    assert added(cases.load("base.csv").add_summaries(frame, name="x"), "x") == OPENINGS


@pytest.mark.parametrize("form", ["{}", "request-{}"])
def test_batch_output_numbered_from_zero(form, cases):
    records = [
        {
            "id": f"batch_req_{n}",
            "custom_id": form.format(n),
            "response": {
                "body": {"model": "x", "choices": [{"message": {"content": OPENINGS[n]}}]}
            },
        }
        for n in (2, 0, 1)
    ]
    assert added(cases.load("base.csv").add_summaries(records, zero_based=True), "x") == OPENINGS


def test_summaries_by_id_and_runs_with_other_files(cases, write):
    by_id = dict(zip(["a3", "a2", "a1"], OPENINGS[::-1], strict=True))
    cases.load("base.csv").add_summaries(by_id, name="dict")
    cases.add_summaries(write("map.json", json.dumps(by_id)))
    for name in "xy":
        write(f"out/{name}/predictions.jsonl", [{"summary_text": text} for text in OPENINGS])
        write(f"out/{name}/results.json", '{"rouge": 1}')
        write(f"out/{name}/merges.txt", "a b\n" * 9)
    cases.add_summaries("out")
    assert [added(cases, name) for name in ("dict", "map", "x", "y")] == [OPENINGS] * 4


def test_faithbench_and_squality(data, load, tmp_path):
    corpus = Corpus(tmp_path / "f.duckdb")
    assert corpus.study(data / "layouts/faithbench.csv", output=tmp_path).exists()
    assert one(corpus, "select count(*) from documents") == 40
    given = (
        pl.read_csv(data / "layouts/faithbench.csv")
        .group_by("LLM", "worst-label", "best-label")
        .len()
    )
    assert sorted(
        rows(
            corpus,
            "select summary_set, worst_label, best_label, count(*) from summaries group by all",
        )
    ) == sorted(given.rows())
    assert corpus.compare().height == 10
    stories = load(
        data / "layouts/squality.jsonl",
        id_field="metadata.passage_id",
        summary_field="questions[0].responses[].response_text",
    )
    assert (one(stories, "select count(*) from documents"), rows(stories, SETS)) == (
        10,
        [("reference", 40)],
    )
