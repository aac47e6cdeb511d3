import numpy as np
import polars as pl
import pytest
from helpers import one
from scipy import stats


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


@pytest.mark.parametrize("df", [1.3, 2.5, 3.7, 4.5])
def test_fractional_degrees_of_freedom_err_on_the_safe_side(df, sample):
    ratio = one(sample, f"select t_critical({df})::double") / stats.t.ppf(0.975, df)
    assert 0.9999 <= ratio <= 1.03


def test_unequal_clusters_get_the_jackknife(sample):
    rng = np.random.default_rng(0)
    clusters = [rng.normal(size=size) for size in [1, 1, 1, 2, 2, 3, 3, 3, 4, 5] * 3]
    listed = ", ".join(f"({n}, {v}::double)" for n, values in enumerate(clusters) for v in values)
    found = sample.sql(f"with x(cluster, value) as (values {listed}) from estimate('x')")
    mean = np.concatenate(clusters).mean()
    without = [np.concatenate(clusters[:n] + clusters[n + 1 :]).mean() for n in range(30)]
    error = np.sqrt(29 / 30 * np.sum((np.array(without) - mean) ** 2))
    shares = np.array([len(values) for values in clusters]) / 75
    t = stats.t.ppf(0.975, np.sum(shares**2) / np.sum(shares**3) - 1)
    assert found.select("low", "high").row(0) == pytest.approx(
        (mean - t * error, mean + t * error), abs=1e-5
    )


@pytest.mark.parametrize("sizes", [[2] * 27 + [20] * 3, [2] * 29 + [100], [1, 1, 2, 3, 5, 12] * 5])
@pytest.mark.parametrize(("mean", "maximum"), [(0.3, 1), (0.9, 1), (0.6, "null")])
def test_intervals_cover_93_percent_with_unequal_clusters(sizes, mean, maximum, sample, tmp_path):
    rng, shape = np.random.default_rng(1), (2000, len(sizes))
    cluster = np.repeat(range(len(sizes)), sizes)
    if maximum == 1:
        values = rng.binomial(1, rng.beta(2 * mean, 2 * (1 - mean), shape)[:, cluster])
    else:
        values = rng.poisson(rng.gamma(3, mean / 3, shape)[:, cluster])
    trial, row = np.indices(values.shape).reshape(2, -1)
    file = tmp_path / "x.parquet"
    pl.DataFrame({"trial": trial, "cluster": cluster[row], "value": values.ravel()}).write_parquet(
        file
    )
    covered = f"avg(({mean} between low and high)::integer)"
    assert (
        one(
            sample,
            f"with x as (from '{file}') select {covered} from estimate('x', maximum := {maximum})",
        )
        >= 0.93
    )
