import random

import numpy as np
import pytest
from helpers import nonsense, one
from scipy import stats

from sentpos import QueryError


@pytest.mark.parametrize("df", [1, 2, 3, 4, 5, 9, 49, 5000])
def test_students_t_equals_scipy(df, sample):
    assert one(sample, f"select t_critical({df})::double") == pytest.approx(
        stats.t.ppf(0.975, df), abs=2e-4
    )
    for t in (0.1, -2, 6):
        assert one(sample, f"select t_p_value({t}, {df})") == pytest.approx(
            2 * stats.t.sf(abs(t), df), rel=1e-3
        )


def test_a_signed_interval_is_the_t_interval_of_cluster_means(sample):
    values = np.random.default_rng(0).normal(size=(12, 3))
    listed = ", ".join(
        f"({cluster}, {value}::double)" for cluster, row in enumerate(values) for value in row
    )
    row = sample.sql(f"with x(cluster, value) as (values {listed}) from estimate('x')").row(
        0, named=True
    )
    expected = stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval()
    assert (row["n"], row["clusters"]) == (36, 12)
    assert (row["low"], row["high"]) == pytest.approx(tuple(expected), abs=1e-5)


@pytest.mark.parametrize("clusters", [15, 50])
@pytest.mark.parametrize(("mean", "maximum"), [(0.3, 1), (0.9, 1), (0.6, "null"), (5, "null")])
def test_intervals_cover_95_percent_with_correlated_documents(
    clusters, mean, maximum, sample, tmp_path
):
    import polars as pl

    rng, shape = np.random.default_rng(1), (2000, clusters, 1)
    if maximum == 1:
        values = rng.random((*shape[:2], 3)) < rng.beta(2 * mean, 2 * (1 - mean), shape)
    else:
        values = rng.poisson(rng.gamma(3, mean / 3, shape), (*shape[:2], 3))
    trial, cluster, _ = np.indices(values.shape).reshape(3, -1)
    pl.DataFrame({"trial": trial, "cluster": cluster, "value": values.ravel() * 1}).write_parquet(
        tmp_path / "x.parquet"
    )
    query = (
        f"with x as (from '{tmp_path / 'x.parquet'}') select avg(({mean} between low and "
        "high)::integer)"
    )
    assert 0.93 <= one(sample, f"{query} from estimate('x', maximum := {maximum})") <= 0.98


def draws(load, write, sets, clusters=40):
    """A corpus whose sets link to the positions that their functions draw, in that order."""
    rng, records, links = random.Random(2), [], []
    for cluster in range(clusters):
        length, summaries = rng.randint(12, 30), {}
        for name, draw in sets.items():
            positions = draw(rng, length)
            summaries[name] = ["Five words are in here."] * len(positions)
            links += [
                {"id": cluster, "summary_set": name, "summary_position": n, "position": position}
                for n, position in enumerate(positions, 1)
            ]
        records.append(
            {
                "id": cluster,
                "sentences": [nonsense(rng) for _ in range(length)],
                "highlights": summaries,
            }
        )
    return load(records, language="en").add_links(write("links.jsonl", links))


def early(count):
    return lambda rng, length: sorted(1 + int(length * rng.random() ** 2) for _ in range(count))


def test_compare_raises_about_5_percent_false_alarms(load, write):
    corpus = draws(load, write, {f"s{n}": early(3) for n in range(400)}, clusters=30)
    alarms = [corpus.compare(f"s{n}", f"s{n + 1}")["p"][1] < 0.05 for n in range(0, 400, 2)]
    assert 0.025 <= np.mean(alarms) <= 0.08


def test_length_does_not_pass_for_bias_but_bias_shows(load, write):
    sets = {
        "short": early(2),
        "long": early(8),
        "opening": lambda rng, length: early(8)(rng, length)[:2],
        "late": lambda rng, length: [length + 1 - position for position in early(5)(rng, length)],
    }
    corpus = draws(load, write, sets, clusters=150)
    assert corpus.compare("short", "long")["p"][1] > 0.05
    opening = corpus.compare("long", "opening").row(1, named=True)
    assert opening["high"] < 0 < opening["p"] - 0.05  # earlier, but only as any short one would be
    assert corpus.compare("short", "late")["p"][1] < 1e-6


def test_compare_equals_scipy(load, write):
    corpus = draws(
        load,
        write,
        {"a": early(3), "b": lambda rng, length: rng.sample(range(1, length), 3), "c": early(3)},
    )
    links = corpus.sql("""
        select summary_set, cluster_id, position, document_sentences as length
        from alignments join summaries using (summary_id) join (select document_id, document_sentences from documents) as d
            on alignments.document_id = d.document_id order by all""")
    a, b = (links.filter(summary_set=name) for name in "ab")
    centres = [
        ((s["position"] - 0.5) / s["length"]).to_numpy().reshape(-1, 3).mean(axis=1) for s in (a, b)
    ]
    spread = [
        np.concatenate(
            [
                (p - 1 + np.linspace(0.005, 0.995, 100)) / n
                for p, n in s.select("position", "length").rows()
            ]
        )
        for s in (a, b)
    ]
    table, test = corpus.compare("a", "b", "c"), stats.ttest_rel(centres[1], centres[0])
    row = table.row(1, named=True)
    assert row["lead_share"] == pytest.approx((b["position"] <= 3).mean())
    assert (row["low"], row["high"]) == pytest.approx(tuple(test.confidence_interval()), abs=1e-6)
    assert (row["p"], row["p_holm"]) == pytest.approx((test.pvalue, 2 * test.pvalue), rel=1e-3)
    assert row["wasserstein"] == pytest.approx(stats.wasserstein_distance(*spread), abs=1e-3)
    assert corpus.compare("a", "b", curves=True)["mean"].sum() == pytest.approx(2)


def test_compare_never_mixes_link_methods(own, write):
    own.add_summaries(write("x.jsonl", [{"id": "C1", "summary": "The river flooded homes."}]))
    with pytest.raises(QueryError, match="sentpos align"):
        own.compare("reference", "x")
    assert own.align().compare("reference", "x").signature["links"] == "auto"
