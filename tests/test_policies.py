import json
import os
import random
import statistics
import subprocess
import sys
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path

import duckdb
import pytest
from conftest import need
from helpers import nonsense, rows

from sentpos import Corpus, QueryError
from sentpos.digests import digest
from sentpos.loader import batch
from sentpos.loader.options import SAMPLE
from sentpos.queries.engine import catalog

CHECKS = ("duplicate-documents", "slipped-links")
AXES = [name for name, axis in catalog.axes().items() if "shuffled" not in axis.header]


def places(axis, position, length, paragraph, within, order):
    """Where a sentence lies on an axis, and with what weight."""
    if axis == "normalized":
        start, end = Fraction(position - 1, length), Fraction(position, length)
        spans = {
            b / 10: min(end, Fraction(b, 10)) - max(start, Fraction(b - 1, 10))
            for b in range(1, 11)
        }
        return {place: weight for place, weight in spans.items() if weight > 0}
    if axis == "word-offset":  # every sentence has six words
        return Counter(word // 100 * 100 + 100 for word in range(6 * position - 6, 6 * position))
    from_end = length - position + 1
    head_tail = position if position <= 20 else -from_end if from_end <= 15 else "middle"
    named = {
        "absolute": position,
        "from-end": from_end,
        "paragraph": paragraph,
        "paragraph-sentence": f"P{paragraph}S{within}",
        "document-order": order,
        "head-tail": str(head_tail),
    }
    return {named[axis]: 1}


@pytest.fixture(scope="module")
def invented(tmp_path_factory):
    """Random clusters with one to three references each, and every sentence's true mean link
    count."""
    rng, folder = random.Random(0), tmp_path_factory.mktemp("invented")
    records, links, truth = [], [], []
    for cluster in range(25):
        references, documents = rng.randint(1, 3), []
        for order in range(1, rng.randint(2, 4)):
            sizes = [rng.randint(1, 4) for _ in range(rng.randint(1, 18))]
            documents.append("\n\n".join(" ".join(nonsense(rng) for _ in range(n)) for n in sizes))
            spots = [(p, s) for p, size in enumerate(sizes, 1) for s in range(1, size + 1)]
            for position, spot in enumerate(spots, 1):
                chosen = [
                    (r, s) for r in range(1, references + 1) for s in (1, 2) if rng.random() < 0.2
                ]
                links += [
                    {
                        "cluster_id": cluster,
                        "document_order": order,
                        "position": position,
                        "summary_number": r,
                        "summary_position": s,
                    }
                    for r, s in chosen
                ]
                scores = {
                    "aligned-all": len(chosen) / references,
                    "aligned-once": len(dict(chosen)) / references,
                }
                truth.append((cluster, scores, (position, len(spots), *spot, order)))
        records.append(
            {
                "id": cluster,
                "category": "ab"[cluster % 2],
                "documents": documents,
                "summaries": ["One thing. Another thing."] * references,
            }
        )
    for name, lines in (("a.jsonl", records), ("b.jsonl", links)):
        (folder / name).write_text("\n".join(map(json.dumps, lines)))
    corpus = Corpus(folder / "db.duckdb").load(folder / "a.jsonl", language="en")
    return corpus.add_links(folder / "b.jsonl", complete=True), truth


@pytest.mark.parametrize("axis", AXES)
@pytest.mark.parametrize("policy", ["aligned-once@1", "aligned-all@1"])
def test_each_axis_equals_plain_python(policy, axis, invented):
    corpus, truth = invented
    cells = defaultdict(lambda: defaultdict(list))
    for cluster, scores, where in truth:
        for place, weight in places(axis, *where).items() if cluster != 3 else ():
            cells["ab"[cluster % 2], place][cluster, where[-1]].append(
                (scores[policy[:-2]], weight)
            )
    result = corpus.run(policy, axis=axis, by="category", where="cluster_id != '3'")
    assert len(result) == len(cells)
    for category, place, n, mean, sd, *_ in result.rows():
        values = [
            sum(s * w for s, w in cell) / sum(w for _, w in cell)
            for cell in cells[category, place].values()
        ]
        assert (n, mean) == (len(values), pytest.approx(statistics.mean(values), abs=1e-8))
        assert sd == (pytest.approx(statistics.stdev(values), abs=1e-6) if n > 1 else None)


def test_a_short_documents_weight_lies_in_the_last_third(load):
    corpus = load(
        [{"text": "Rain fell. Roads closed. Banks shut.", "summary": "Banks shut."}]
    ).align()
    means = corpus.run("aligned-once", axis="normalized")["mean"].to_list()
    assert means == pytest.approx([0] * 6 + [1 / 3, 1, 1, 1])


def test_words_counts_distinct_words_without_stemming(load):
    corpus = load(
        [
            {
                "text": "The rain, the rain fell on roads. A road closed.",
                "summary": "The rain hit roads.",
            }
        ]
    )
    assert corpus.run("words@1")["mean"].to_list() == [2, 0]


def test_keywords_leaves_out_documents_that_have_none(load):
    text = {"text": "Rain fell on the town. The town slept.", "summary": "Rain."}
    given = [{"title": "The rain in the town"}, {"keywords": ["slept"]}, {}]
    corpus = load([text | own | {"text": text["text"] + "!" * n} for n, own in enumerate(given)])
    assert corpus.run("keywords@1").select("n", "mean").rows() == [(2, 1), (2, 1)]
    with pytest.raises(QueryError, match="needs subtopic labels"):
        load([text]).run("keywords")


def test_cumulative_precision_recall_and_coverage(load):
    record = {
        "title": "Snow",
        "text": "Rain fell hard. Snow came.",
        "summary": "Snow fell. Ice formed.",
    }
    records = [record | {"text": record["text"] + "!" * n} for n in range(10)]
    result = load(records, language="en").run("cumulative", parameters={"most": 2})
    assert result["mean"].to_list() == [
        0.5,
        0.5,
        0.25,
        0.5,
        0.4,
        0.5,
    ]  # coverage, precision, recall


def test_scu_sums_each_units_weight_once(own, write):
    with pytest.raises(QueryError, match="add layer scu"):
        own.run("scu")
    own.add_layer(
        "scu",
        write(
            "scu.csv", "document_id,position,unit,weight\nD1_C1,1,a,3\nD1_C1,1,a,3\nD1_C1,1,b,2\n"
        ),
    )
    assert own.run("scu@1").select("document_class", "position", "n", "mean").rows()[:2] == [
        ("short", "1", 2, 2.5),
        ("short", "2", 2, 0),
    ]


def test_bigrams_counts_each_occurrence_within_a_sentence(load):
    text = ["The rain fell, and the rain stopped.", "Fell roads.", "Rain."]
    corpus = load(
        [{"sentences": text, "highlights": ["The rain fell.", "Roads, the rain."]}], language="en"
    )
    assert corpus.run("bigrams@1")["mean"].to_list() == [3, 0, 0]


def test_word_offsets_count_the_words_before_a_sentence_even_if_they_are_left_out(load):
    text = ["One two three.", "Rain fell.", "Banks shut very early today."]
    corpus = load([{"sentences": text, "summary": "Rain fell."}], language="en").align()
    options = {"axis": "word-offset", "parameters": {"width": 4}}
    assert corpus.run("aligned-once", **options).select("position", "mean").rows() == [
        (4, pytest.approx(0.5 / 1.5)),
        (8, pytest.approx(0.5 / 1.1)),
        (12, 0),
    ]
    assert corpus.run("aligned-once", where="position > 1", **options)[
        "mean"
    ].to_list() == pytest.approx([1, 0.5 / 1.1, 0])


def test_a_chart_of_long_documents_gets_a_readable_axis(load, cli):
    rng = random.Random(0)
    stories = [[nonsense(rng) for _ in range(150)] for _ in range(3)]
    corpus = load([{"sentences": story, "summary": story[70]} for story in stories], language="en")
    assert "from 0 to 1" in corpus.chart("words").to_json()
    assert "from 0 to 1" not in corpus.chart("words", axis="absolute").to_json()
    done = cli("run", "words", "--chart", "c.svg", "--format", "csv", "--db", corpus.database.path)
    assert len(done.stdout.splitlines()) == 151
    assert "from 0 to 1" in corpus.database.path.with_name("c.svg").read_text()


def test_a_users_policy_gets_versions_parameters_and_only_the_chosen_links(own, write, tmp_path):
    body = "select summary_id, document_id, position, {} as score from alignments;"
    write("mine/double.v1.sql", "-- parameters: factor = 2\n" + body.format("$factor"))
    write("mine/double.v2.sql", "-- purpose: Thrice\n" + body.format(3))
    corpus = Corpus(own.align().database.path, queries=tmp_path / "mine")
    plain = corpus.run("aligned-all", axis="normalized")["mean"]
    for name, parameters, factor in (
        ("double@1", {}, 2),
        ("double", {}, 3),
        ("double@1", {"factor": "5"}, 5),
    ):
        result = corpus.run(name, axis="normalized", parameters=parameters)
        assert result["mean"].to_list() == pytest.approx((plain * factor).to_list(), abs=1e-8)
    assert corpus.run(tmp_path / "mine/double.v2.sql").signature["query"] == "double@2"
    assert corpus.summarize(policy="double", sentences=1).height == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "alined-once"}, "Did you mean aligned-once"),
        ({"name": "words@7"}, "only words@1"),
        ({"name": "words", "axis": "up"}, "unknown axis"),
        ({"name": "words", "by": "colour"}, "The columns are: document_id"),
        ({"name": "words", "where": "true); drop table layers; select (1"}, "one SQL expression"),
        ({"name": "words", "where": "category = 'none'"}, "no scored sentence matches"),
        ({"name": "words", "summaries": "x'y"}, "The sets are: reference"),
        ({"name": "words", "parameters": {"bins": 0}}, "bins must be"),
        ({"name": "aligned-once", "links": "auto"}, "Run `sentpos align`"),
        ({"name": "corpus-statistics", "by": "source"}, "takes no --by"),
    ],
)
def test_mistakes_are_named(options, message, sample):
    with pytest.raises(QueryError, match=message):
        sample.run(**options)


def test_without_links_there_are_no_zeros(load):
    corpus = load([{"text": "Rain fell.", "summary": "Rain fell."}])
    with pytest.raises(QueryError, match="sentpos align"):
        corpus.run("aligned-once")
    with pytest.raises(QueryError, match="sentpos align"):
        corpus.sql("from aligned_once()")


@pytest.mark.parametrize("axis", AXES)
def test_macros_and_printed_sql_equal_run(axis, sample):
    expected = sample.run("aligned-all", axis=axis).rows()
    script = sample.query_sql("aligned-all", axis=axis)
    with duckdb.connect(sample.database.path, read_only=True) as connection:
        assert connection.execute(f"from aligned_all(axis := '{axis}')").fetchall() == expected
        assert connection.execute(script).fetchall() == expected


def test_the_oldest_client_reads_the_file_and_runs_the_policies(cstnews, tmp_path):
    folder = need(
        os.environ.get("SENTPOS_OLD_DUCKDB"), "`make test` installs DuckDB 1.4.2 for this"
    )
    names = [
        q.name
        for q in catalog.built_in()
        if q.kind != "aligner" and q.name not in {"scu", "order-effect"}
    ]
    scripts = {name: cstnews.query_sql(name) for name in names} | {
        "words": "from words()",
        "aligned-once": "from aligned_once_v1()",
    }
    program = (
        "import duckdb, json, sys; assert duckdb.__version__.startswith('1.4.2');"
        "c = duckdb.connect(sys.argv[1], read_only=True);"
        "print(json.dumps({n: c.execute(s).fetchall() for n, s in json.load(sys.stdin).items()}))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, cstnews.database.path],
        input=json.dumps(scripts),
        env=os.environ | {"PYTHONPATH": folder},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    for name, found in json.loads(done.stdout).items():
        assert list(map(tuple, found)) == cstnews.run(name).rows(), name


def test_signatures_tell_results_apart(own):
    before = own.run("aligned-once").signature
    assert before == own.run("aligned-once").signature
    assert (before["query"], before["summaries"], before["links"]) == (
        "aligned-once@1",
        ["reference"],
        "model-labelled",
    )
    others = [
        own.run("aligned-once", **o).signature
        for o in ({"by": "source"}, {"where": "position < 9"}, {"axis": "from-end"})
    ]
    assert len({str(s) for s in [before, *others, own.align().run("aligned-once").signature]}) == 5


def test_results_do_not_depend_on_threads_or_batches(data, tmp_path, monkeypatch):
    from sentpos.align import automatic as align
    from sentpos.summarize import extraction

    def results(threads):
        corpus = (
            Corpus(tmp_path / f"{threads}.duckdb", threads=threads)
            .load(data / "multinews.jsonl")
            .align()
        )
        found = [
            corpus.sql("from alignments order by all"),
            corpus.summarize(),
            corpus.run("plateau"),
        ]
        found += [corpus.run(name, axis="normalized") for name in ("words", "aligned-all")]
        return [(frame.rows(), frame.signature) for frame in [*found, corpus.evaluate(folds=2)]]

    first = results(4)
    monkeypatch.setattr(batch, "BATCH_WEIGHT", 200_000)
    monkeypatch.setattr(align, "PAIRS_PER_BATCH", 5000)
    monkeypatch.setattr(extraction, "BATCH_WORDS", 30_000)
    monkeypatch.setattr(extraction, "PART_WORDS", 8000)
    assert results(1) == first


def test_released_queries_keep_their_meaning(tmp_path, write):
    """A changed hash means a changed result: that needs a new version of the query, not a new
    pin."""
    corpus = Corpus(tmp_path / "db.duckdb").load(SAMPLE).align().align("best-match")
    corpus.add_layer("scu", write("scu.csv", "document_id,position,unit,weight\nD1_C1,2,a,3\n"))
    corpus.add_summaries(
        write(
            "last.jsonl",
            corpus.sql(
                "select cluster_id, arg_max(text, position) as summary from "
                "sentence_features where document_order = 1 group by 1"
            ).to_dicts(),
        )
    ).add_summaries(
        [{"id": "C1", "summary": "Elephants can swim."}], name="odd", insist=True
    ).align()
    copies = corpus.sql(
        f"select id, text[:120] as summary from '{corpus.shuffle(tmp_path / 's.jsonl')}'"
    )
    corpus.add_summaries(copies, name="shown").align()
    check_pins(
        corpus, lambda q: "CSTNews" not in q.header.get("needs", "") and q.name not in CHECKS
    )


def test_released_checks_keep_their_meaning(load, write):
    """On the sample they find nothing, so here there is a copy and a slip to find."""
    rng = random.Random(0)
    story, other = ([nonsense(rng) for _ in range(6)] for _ in "ab")
    corpus = load(
        [{"id": "a", "documents": [story, other, story], "highlights": other[1:4]}], language="en"
    )
    slipped = [{"document_id": "D2_a", "position": n, "summary_position": n} for n in (1, 2, 3)]
    corpus.add_links(write("links.jsonl", slipped))
    assert corpus.run("duplicate-documents").rows() == [("D3_a", "D1_a")]
    found = corpus.run("slipped-links").filter(side="document")
    assert found.select("document_id", "shift", "overlap", "shifted_overlap").rows() == [
        ("D2_a", 1, 0, 1)
    ]
    check_pins(corpus, lambda query: query.name in CHECKS)


def test_released_layer_queries_keep_their_meaning(cstnews):
    check_pins(cstnews, lambda query: "CSTNews" in query.header.get("needs", ""))


def check_pins(corpus, wanted):
    pins = json.loads(Path(__file__).with_name("pins.json").read_text())
    found = {}
    for query in filter(wanted, catalog.built_in()):
        sets = ["reference", "last"] if query.name.startswith("compare") else None
        sets = "odd" if query.name == "unlinked" else sets
        result = corpus.run(query.label, summaries=sets).rows()
        assert result, query.label
        found[query.label] = digest(
            sorted(str([round(v, 6) if isinstance(v, float) else v for v in row]) for row in result)
        )
    assert found == {label: pins.get(label) for label in found}


def test_every_query_has_a_header():
    for query in catalog.built_in():
        assert {"kind", "purpose", "row"} <= set(query.header), query.label
        assert query.kind != "policy" or "citation" in query.header


def test_every_table_and_column_has_a_comment(cstnews, own, write, load):
    own.add_layer("mine", write("a.csv", "document_id,start,end,label\nD1_C1,0,9,x\n"))
    for corpus in (cstnews, own, load([{"text": "Rain.", "summary": "Rain.", "year": 1}])):
        assert (
            rows(
                corpus,
                """
            select table_name, column_name from duckdb_columns() where not internal and comment is null
            union all select table_name, null from duckdb_tables() where comment is null
            union all select view_name, null from duckdb_views() where not internal and comment is null""",
            )
            == []
        )


@pytest.mark.parametrize(
    ("score", "message"), [("2", "above the stated maximum"), ("1 / 0", "not finite")]
)
def test_an_impossible_score_is_an_error(score, message, sample, write):
    policy = write(
        "p.sql",
        f"-- maximum: 1\nselect summary_id, document_id, position, {score} as score from alignments",
    )
    with pytest.raises(QueryError, match=message):
        sample.run(policy)


def test_best_link_counts_each_summary_sentence_once(load):
    corpus = load(
        [
            {
                "id": "a",
                "text": "Rain fell. Banks shut. Dogs barked.",
                "summary": "Rain fell. Banks shut.",
            }
        ]
    )
    links = [(1, 1, 0.9), (1, 2, 0.4), (2, 2, 0.5), (2, 3, 0.5)]
    corpus.add_links(
        [{"id": "a", "summary_position": s, "position": p, "score": x} for s, p, x in links]
    )
    assert corpus.run("best-link@1")["mean"].to_list() == [1, 0.5, 0.5]
