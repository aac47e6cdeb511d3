"""A curve's chance line, and the plateau that must beat it."""

import numpy as np
import planted
import polars as pl
import pytest
from planted import anywhere


def test_chance_follows_a_curve_that_falls_with_no_preference(load):
    corpus = planted.corpus(load, {"reference": anywhere(3)}, 1500, lambda rng: rng.randint(5, 40))
    curve = corpus.run("aligned-once")
    lengths = corpus.sql("select document_sentences from documents").to_series().to_numpy()
    expected = [np.mean(3 / lengths[lengths >= position]) for position in range(1, 41)]
    assert curve["chance"].to_list() == pytest.approx(expected) and expected[0] > 2 * expected[-1]
    assert curve.select(pl.col("chance").is_between("low", "high").mean()).item() >= 0.85
    assert corpus.run("aligned-once", where="position < 4")["chance"].equals(curve["chance"][:3])
    assert corpus.run("aligned-once", axis="normalized")["chance"].to_list() == pytest.approx(
        expected[:1] * 10
    )
    assert corpus.run("plateau")["plateau_start"].item() is None
    assert '"field": "chance"' in corpus.chart(curve).to_json()


def test_chance_leaves_out_sentences_that_are_not_measured(load, write):
    corpus = load([{"sentences": ["One.", "Two.", "Three."], "summary": "One."}], language="en")
    policy = write(
        "p.sql",
        "select summary_id, document_id, position, [3, null, 0][position] as score from summary_documents join sentences using (document_id)",
    )
    assert corpus.run(policy).select("position", "chance").rows() == [(1, 1.5), (3, 1.5)]


@pytest.mark.parametrize("length", [lambda rng: 12, lambda rng: rng.randint(5, 20)])
def test_no_preference_seldom_gets_a_plateau(length, load):
    corpus = planted.corpus(
        load, {"reference": anywhere(3)}, 80 * 30, length, trial=lambda n: n % 80
    )
    assert corpus.run("plateau", by="trial")["plateau_start"].count() <= 0.075 * 80


def test_a_planted_plateau_lies_in_its_interval(load):
    def falling(rng, length):
        return [p for p in range(1, length + 1) if rng.random() < 0.15 + 0.1 * max(7 - p, 0)] or [0]

    corpus = planted.corpus(
        load,
        {"reference": falling},
        40 * 100,
        lambda rng: rng.randint(5, 24),
        trial=lambda n: n % 40,
    )
    found = corpus.run("plateau", by="trial")
    assert found["plateau_start"].null_count() == 0 and found["plateau_start"].median() == 7
    assert ((found["low"] <= 7) & (found["high"] >= 7)).mean() >= 0.93
    assert (found["high"] - found["low"]).median() <= 3


def test_the_plateau_is_where_the_fall_stops(load):
    words = ["alpha", "beta", "gamma", "delta", "omega"]
    falling = [" ".join([*words[: max(5 - n, 1)], "filler"]) for n in range(12)]

    def plateau(sentences, clusters):
        records = [
            {"sentences": [f"{text} x{n}" for text in sentences], "summary": " ".join(words)}
            for n in range(clusters)
        ]
        return load(records, language="en").run("plateau", policy="words").row(0)

    assert plateau(falling, 10)[:7] == (5, 120, 1, 1, 1, 5, 5)
    assert plateau(falling[::-1], 10)[0] is plateau(falling, 1)[0] is None


def test_chance_across_documents_is_the_clusters(load):
    documents = [["Rain fell.", "Dogs barked."], ["Cats slept.", "Owls woke.", "Bees flew."]]
    corpus = load([{"documents": documents, "summary": "Rain fell."}], language="en").align()
    assert corpus.run("aligned-once", axis="document-order").select("mean", "chance").rows() == [
        (0.5, 0.2),
        (0, 0.2),
    ]
