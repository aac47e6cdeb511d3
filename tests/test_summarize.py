import json
import random
import re
import shutil
import unicodedata
from collections import Counter

import polars as pl
import pytest
from helpers import nonsense, one, rows
from rouge_score.rouge_scorer import RougeScorer
from scipy.stats import ttest_rel

from sentpos import Corpus, InputError, QueryError
from sentpos.loader.options import SAMPLE
from sentpos.summarize import learning, model
from sentpos.summarize.systems import SYSTEMS


@pytest.fixture
def rouge(load):
    def rouge(pairs, **options):
        records = [
            {"text": "Filler text.", "summaries": {"reference": r, "x": s}} for s, r in pairs
        ]
        result = load(records, language="en").evaluate("x", cut=False, **options)
        return {
            row["metric"]: row for row in result.filter(system="x").to_dicts()
        }, result.signature

    return rouge


@pytest.mark.parametrize(
    ("summary", "reference", "metric", "expected"),
    [
        ("Река вышла из берегов.", "Река вышла из берегов.", "ROUGE-1", 1),
        ("avó", "avô", "ROUGE-1", 0),
        ("irmã", unicodedata.normalize("NFD", "irmã"), "ROUGE-1", 1),
        ("Rain fell. Roads closed.", "Roads closed. Rain fell.", "ROUGE-L", 0.5),
        ("Rain fell. Roads closed.", "Roads closed. Rain fell.", "ROUGE-Lsum", 1),
    ],
)
def test_rouge_cases(summary, reference, metric, expected, rouge):
    assert rouge([(summary, reference)])[0][metric]["f"] == expected


def test_a_mean_does_not_move(rouge):
    pairs = [("rain", "rain"), ("rain", "snow"), ("rain", "hail")]
    first, second = rouge(pairs), rouge(pairs)
    assert first == second
    assert first[0]["ROUGE-1"]["recall"] == pytest.approx(1 / 3, abs=1e-9)


@pytest.mark.parametrize(("rule", "expected"), [("mean", 0.5), ("best", 1)])
def test_several_references(rule, expected, rouge):
    scores, signature = rouge([("rain fell", ["rain fell", "roads closed today"])], references=rule)
    assert (scores["ROUGE-1"]["f"], signature["several_references"]) == (expected, rule)


@pytest.mark.parametrize("mode", ["google", "google-stemmed"])
def test_compatibility_mode_equals_rouge_score(mode, sample, tmp_path):
    result = sample.evaluate("random", rouge=mode, save_summaries=tmp_path / "out.jsonl").filter(
        system="random"
    )
    references = dict(
        rows(
            sample,
            "select cluster_id, string_agg(text, chr(10) order by position) from summaries "
            "join summary_sentences using (summary_id) group by 1",
        )
    )
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], use_stemmer=mode != "google")
    saved = pl.read_ndjson(tmp_path / "out.jsonl").filter(system="random")
    scores = [scorer.score(references[cluster], text) for _, cluster, text in saved.rows()]
    for metric, *ours in result.select("metric", "precision", "recall", "f").rows():
        theirs = [score[metric.replace("ROUGE-", "rouge")] for score in scores]
        assert ours == pytest.approx(
            [sum(column) / 12 for column in zip(*theirs, strict=True)], abs=1e-9
        )


def test_the_oracle_is_not_capped(load):
    rng = random.Random(0)
    sentences = [nonsense(rng) for _ in range(5)]
    corpus = load([{"sentences": sentences, "highlights": sentences[1:]}], language="en")
    assert corpus.summarize(system="oracle", reference_length=True)["position"].to_list() == [
        2,
        3,
        4,
        5,
    ]


@pytest.mark.parametrize("system", SYSTEMS)
def test_budgets_and_sources(system, sample):
    sentences = sample.sql(
        "select cluster_id, document_id, position, text, word_count from sentence_features"
    )
    total = sentences.group_by("cluster_id").agg(total=pl.sum("word_count"))
    for budget, allowed in (({"words": 30}, 30), ({"rate": 0.4}, pl.col("total") * 0.4 + 0.5)):
        summary = sample.summarize(system=system, **budget)
        found = summary.join(sentences, ["cluster_id", "document_id", "position", "text"])
        used = found.group_by("cluster_id").agg(pl.sum("word_count")).join(total, "cluster_id")
        assert len(found) == len(summary) and len(used) == 12
        assert used.select((pl.col("word_count") <= allowed).all()).item()
        assert summary.select((pl.col("position").diff().over("document_id") > 0).all()).item()
    assert sample.summarize(system=system, sentences=2).height == 24


def test_lead_goes_round_the_documents_and_policy_skips_repeats(load):
    documents = [
        "Rain flooded the town. Banks shut early.",
        "Rain flooded the town. Dogs barked loudly.",
    ]
    corpus = load([{"documents": documents, "summary": "Rain."}])
    assert corpus.summarize(system="lead", sentences=2)["position"].to_list() == [1, 1]
    assert corpus.summarize(system="policy", sentences=2)["position"].to_list() == [1, 2]


def test_text_files_with_the_shipped_a_saved_and_a_learned_policy(sample, write, tmp_path):
    files = [
        write("a.txt", "The river flooded the old town on Monday. A cat slept."),
        write("b.txt", "Shops were quiet. The river flooded the old town.".encode("utf-16")),
    ]
    saved = sample.save_policy(tmp_path / "policy.json")
    for corpus, policy in (
        (Corpus(tmp_path / "none.duckdb"), None),
        (sample, saved),
        (sample, "words"),
    ):
        assert (
            "river flooded" in corpus.summarize(*files, sentences=1, policy=policy)["text"].item()
        )
    assert not (tmp_path / "none.duckdb").exists()
    with pytest.raises(QueryError, match="cannot be scored there"):
        sample.evaluate(policy=saved)
    with pytest.raises(InputError, match="not a policy"):
        sample.summarize(policy=write("bad.json", '{"format": 1}'))


def test_a_held_out_clusters_reference_and_links_cannot_change_its_summary(tmp_path):
    def held_out(folder):
        corpus = Corpus(folder.with_suffix(".duckdb")).load(folder)
        corpus.evaluate("policy", "coverage", "oracle", words=40, save_summaries=folder / "out")
        return {row[:2]: row[2] for row in pl.read_ndjson(folder / "out").rows()}

    first, second = (shutil.copytree(SAMPLE, tmp_path / name) for name in "ab")
    records = [json.loads(line) for line in (second / "news.jsonl").read_text().splitlines()]
    records[0]["summary"] = (
        "Forecasters expect a dry weekend. The council will discuss a flood wall. " * 9
    )
    (second / "news.jsonl").write_text("\n".join(map(json.dumps, records)))
    links = (second / "links.csv").read_text()
    (second / "links.csv").write_text(re.sub(r"(D\d_C1),\d+", r"\1,6", links))
    before, after = held_out(first), held_out(second)
    for system in ("lead", "policy", "coverage"):
        assert before[system, "C1"] == after[system, "C1"]
    assert before["oracle", "C1"] != after["oracle", "C1"]
    assert any(
        before[key] != after[key] for key in before if key[0] == "coverage"
    )  # it does train the others


def test_the_corpus_own_split_is_used(load):
    records = [json.loads(line) for line in (SAMPLE / "news.jsonl").read_text().splitlines()]
    corpus = load(
        [
            r | {"split": ("train", "train", "test", "validation")[n % 4]}
            for n, r in enumerate(records)
        ]
    )
    result = corpus.evaluate(policy="words")
    assert (set(result["n"]), result.signature["protocol"]) == ({3}, "train-test")
    assert set(corpus.evaluate("lead", "random")["n"]) == {3}
    assert set(corpus.evaluate(policy="words", folds=3)["n"]) == {12}


def test_results_follow_ids_and_not_the_load_order(load, monkeypatch, tmp_path):
    monkeypatch.setattr(learning, "TRAINING_WORDS", 750)  # so that the sample is not everything
    records = [json.loads(line) for line in (SAMPLE / "news.jsonl").read_text().splitlines()]

    def results(records):
        corpus, saved = load(records), tmp_path / "out.jsonl"
        assert one(corpus, "select sum(word_count) from sentences") > 2 * 750
        scores = corpus.evaluate(policy="words", folds=3, save_summaries=saved)
        picks = corpus.summarize(system="random", sentences=2, seed=3)
        curve = corpus.run("cumulative", policy="words")
        return (
            scores.rows(),
            sorted(pl.read_ndjson(saved).rows()),
            sorted(picks.rows()),
            curve.rows(),
        )

    assert results(records) == results(random.Random(1).sample(records, len(records)))


def test_random_picks_differ_between_seeds_and_between_clusters(load):
    rng = random.Random(0)
    records = [{"sentences": [nonsense(rng) for _ in range(30)]} for _ in range(20)]
    corpus = load(records, language="en", summaries=False)
    first, second = (
        corpus.summarize(system="random", sentences=1, seed=seed)["position"].to_list()
        for seed in (0, 1)
    )
    assert first != second and len(set(first)) > 8


@pytest.mark.parametrize(
    ("options", "lead", "words", "recall", "lead_recall"),
    [
        # The reference's 8 words are a1 a2, b1 b2, a5 a6, c1 c2. Lead goes a1-4, b1-4, a5-8.
        ({}, 8, (2 + 8) / 2, (2 + 3) / 16, (2 + 4) / 16),
        ({"rate": 0.5}, 6, (2 + 6) / 2, (2 + 2) / 16, (2 + 4) / 16),
        ({"sentences": 1}, 4, (2 + 6) / 2, (2 + 2) / 16, (2 + 4) / 16),
        ({"cut": False}, 8, (2 + 10) / 2, (2 + 4) / 16, (2 + 6) / 16),
    ],
)
def test_each_summary_meets_lead_at_its_own_length(options, lead, words, recall, lead_recall, load):
    record = {
        "documents": ["A1 a2 a3 a4. A5 a6 a7 a8.", "B1 b2 b3 b4."],
        "summaries": {
            "reference": "A1 a2 b1 b2 a5 a6 c1 c2.",
            "x": ["A5 a6.", "A1 a2 d1 d2 d3 d4. B1 d5 b2 d6."],
        },
    }
    corpus = load([record], language="en", summary_list="summaries")
    first, ours = corpus.evaluate("x", **options).filter(metric="ROUGE-1").to_dicts()
    assert (first["words"], first["lead_words"], first["gain"]) == (lead, lead, None)
    assert (ours["words"], ours["lead_words"]) == (words, words)
    assert (ours["recall"], ours["lead_score"]) == (recall, lead_recall)
    assert ours["gain"] == recall - lead_recall


def test_a_short_system_that_beats_lead_is_not_called_worse(cstnews, data, tmp_path):
    def words(text):
        return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())

    corpus, name = Corpus(shutil.copy(cstnews.database.path, tmp_path)), "ilp_comb_mult_2_2"
    corpus.add_summaries(data / "cstnews-system-summaries.zip")
    summary = (
        "select cluster_id, string_agg(text, ' ' order by position) from summaries join "
        "summary_sentences using (summary_id) where summary_set = '{}' group by 1 order by 1"
    )
    opening = (
        "select cluster_id, string_agg(text, ' ' order by position, document_order) "
        "from sentence_features group by 1 order by 1"
    )
    texts = (
        [words(text) for _, text in rows(corpus, query)]
        for query in (summary.format("reference"), summary.format(name), opening)
    )
    ours, leads = [], []
    for reference, system, lead in zip(*texts, strict=True):
        length = min(len(reference), len(system))
        for scores, taken in ((ours, system), (leads, lead)):
            scores.append((Counter(taken[:length]) & Counter(reference)).total() / len(reference))
    test = ttest_rel(ours, leads)
    lead, row = corpus.evaluate(name).filter(metric="ROUGE-1").to_dicts()
    assert (lead["words"], row["words"], row["lead_words"]) == (139, 111, 111)
    assert row["recall"] < lead["recall"] and row["gain_low"] > 0
    assert (row["gain_low"], row["gain_high"], row["p"]) == pytest.approx(
        (*test.confidence_interval(), test.pvalue), abs=1e-5
    )


def test_cstnews_scores(cstnews):
    result = cstnews.evaluate("coverage", "cstsumm")
    recall = {row[:2]: row[2] for row in result.select("system", "metric", "recall").rows()}
    # Lead and CSTSumm were measured independently, by a NumPy prototype.
    assert [
        round(recall[s, m], 3) for s in ("lead", "cstsumm") for m in ("ROUGE-1", "ROUGE-2")
    ] == pytest.approx([0.511, 0.301, 0.526, 0.296], abs=0.0011)
    assert recall["coverage", "ROUGE-1"] > 0.56 and recall["coverage", "ROUGE-2"] > 0.325
    assert result.filter(system="coverage", metric="ROUGE-1")["gain_low"].item() > 0


def test_the_shipped_policy_is_what_cstnews_teaches(cstnews, tmp_path):
    learnt, shipped = map(
        model.Model.read, (cstnews.save_policy(tmp_path / "p.json"), model.SHIPPED)
    )
    assert learnt.positions == shipped.positions
    assert list(learnt.weights) == list(shipped.weights)
    for name, ours in learnt.weights.items():
        assert ours == pytest.approx(shipped.weights[name], abs=2e-4), name
