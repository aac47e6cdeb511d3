"""Results corrected by an audit. Gold links stand in for the annotator."""

import random
import re
import shutil

import duckdb
import numpy as np
import polars as pl
import pytest
from helpers import nonsense
from scipy import stats

from sentpos import Corpus, DatabaseError, InputError, QueryError
from sentpos.queries.engine import planning
from sentpos.schema import writer

SIZE = 150


@pytest.fixture(scope="module")
def biased(tmp_path_factory):
    """Two sets with the same true positions. The aligner cannot see the late links of `vague`."""
    rng, records, gold = random.Random(0), [], []
    for cluster in range(SIZE):
        text, summaries = [nonsense(rng) for _ in range(10)], {}
        for name in ("reference", "vague"):
            picks = rng.sample(range(1, 11), 4)
            is_hidden = [name == "vague" and pick > 5 and rng.random() < 0.7 for pick in picks]
            summaries[name] = [
                nonsense(rng) if hidden else text[pick - 1]
                for pick, hidden in zip(picks, is_hidden, strict=True)
            ]
            gold += [(str(cluster), name, n, pick) for n, pick in enumerate(picks, 1)]
        records.append({"id": cluster, "sentences": text, "highlights": summaries})
    corpus = Corpus(tmp_path_factory.mktemp("audit") / "db.duckdb").load(records, language="en")
    return corpus.align(), pl.DataFrame(
        gold, ["cluster_id", "summary_set", "summary_position", "position"], orient="row"
    )


@pytest.fixture
def audited(biased, tmp_path):
    """A copy with 30 clusters drawn, and a way to link those at some places of the draw."""
    corpus = Corpus(shutil.copy(biased[0].database.path, tmp_path / "db.duckdb"))
    corpus.audit("reference", "vague", seed=1, output=tmp_path / "audit.html")

    def link(places=range(30)):
        drawn = corpus.sql("select cluster_id from audit_sample order by draw")["cluster_id"]
        corpus.add_links(
            biased[1].join(drawn.gather(list(places)).to_frame(), "cluster_id"), insist=True
        )
        return corpus

    return corpus, link


def test_the_estimate_is_prediction_powered(audited):
    corpus = audited[1]()
    scores = {
        links: corpus.run("sentence-scores", summaries="vague", links=links).filter(position=8)
        for links in ("auto", "manual")
    }
    sample = scores["auto"].join(scores["manual"], "document_id")
    x, y, everywhere = (
        sample["score"].to_numpy(),
        sample["score_right"].to_numpy(),
        scores["auto"]["score"].to_numpy(),
    )
    weight = np.clip(np.cov(x, y)[0, 1] / x.var(ddof=1), 0, 1)
    mean = y.mean() - weight * (x.mean() - everywhere.mean())
    error = (
        (y - weight * x).var(ddof=2)
        + y.var(ddof=1) / 30
        + max(everywhere.var(ddof=1) - x.var(ddof=1), 0) / 2
    )
    variance = y.var(ddof=1) / SIZE + (1 / 30 - 1 / SIZE) * error
    found = corpus.run("aligned-once", summaries="vague").row(7, named=True)
    assert (found["n"], found["audited"], found["mean"]) == (SIZE, 30, pytest.approx(mean))
    for end in (found["low"], found["high"]):  # the ends of a score interval
        distance = abs(end - mean) / np.sqrt(variance * end * (1 - end) / mean / (1 - mean))
        assert distance == pytest.approx(stats.t.ppf(0.975, 28), rel=1e-4)
    assert found["chance"] == pytest.approx(0.4, abs=0.04)


def test_an_audit_undoes_a_bias_that_the_aligner_made(audited):
    corpus, link = audited
    before = corpus.compare()
    assert before["verdict"][1].startswith("earlier") and "aligner's error" in before.notes[0]
    after = link().compare()
    assert after["low"][1] < 0 < after["high"][1] and after["verdict"][1].startswith("no clear")
    assert (after.signature["links"], after.signature["corrected"]) == ("audited", "auto")
    assert "corrected by 30 audited clusters" in after.notes[0]
    assert corpus.compare(links="auto").rows() == before.rows()
    assert corpus.compare(curves=True)["audited"].to_list() == [30] * 20
    assert corpus.run("plateau").signature["links"] == "auto"
    with pytest.raises(QueryError, match="cannot correct"):
        corpus.run("plateau", links="audited")
    with pytest.raises(QueryError, match="macro cannot apply an audit"):
        corpus.sql("from aligned_once()")
    with duckdb.connect(corpus.database.path, read_only=True) as connection:
        for name in ("aligned-all", "share-aligned"):
            assert connection.execute(corpus.query_sql(name)).fetchall() == corpus.run(name).rows()


def test_only_an_unbroken_run_of_drawn_clusters_counts(audited, biased):
    corpus, link = audited
    with pytest.raises(QueryError, match="no cluster of reference has been audited"):
        corpus.run("aligned-once", links="audited")
    link([*range(10), 12])
    with pytest.raises(QueryError, match="skips 2 of its clusters"):
        corpus.run("aligned-once", links="audited")
    assert corpus.run("aligned-once").signature["links"] == "auto"
    link([10, 11])
    assert corpus.run("aligned-once").signature["links"] == "auto"
    assert set(corpus.run("aligned-once", links="audited")["audited"]) == {13}
    drawn = link(range(13, 30)).run("aligned-once", summaries="vague")
    corpus.add_links(biased[1], insist=True)
    assert corpus.run("aligned-once", summaries="vague", links="audited").rows() == drawn.rows()
    assert corpus.run("aligned-once").signature["links"] == "manual"  # now that it has them all


def test_an_audit_of_everything_is_the_manual_result(audited, biased, tmp_path):
    corpus = audited[0].add_links(biased[1], insist=True)
    corpus.audit("reference", "vague", size=SIZE, output=tmp_path / "audit.html")
    whole, manual = (
        corpus.run("aligned-once", summaries="vague", by="summary_position", links=links)
        for links in ("audited", "manual")
    )
    assert whole.drop("audited", "to_halve").rows() == manual.rows()


def test_positions_that_few_audited_documents_reach_get_no_estimate(audited):
    corpus = audited[1]()
    few = "cluster_id in (select cluster_id from audit_sample where draw <= 3)"
    rest = "cluster_id not in (select cluster_id from audit_sample)"
    result = corpus.run("aligned-once", where=f"position < 10 or {few} or {rest}")
    assert result.select("n", "audited", "mean", "low", "high").row(9) == (123, 3, None, None, None)
    assert "too few audited clusters for an estimate: 1" in result.notes[-1]


def test_the_promised_clusters_about_halve_the_interval(audited, biased, tmp_path):
    corpus = audited[0].add_links(biased[1], insist=True)
    first = corpus.run("aligned-once", summaries="vague", links="audited").drop_nulls("to_halve")
    assert first.height > 0
    ratios = []
    for row in first.to_dicts():
        corpus.audit(
            "vague", size=30 + row["to_halve"], replace=True, seed=1, output=tmp_path / "a.html"
        )
        later = corpus.run("aligned-once", summaries="vague", links="audited").row(
            row["position"] - 1, named=True
        )
        ratios.append((later["high"] - later["low"]) / (row["high"] - row["low"]))
    assert 0.4 <= np.median(ratios) <= 0.6


def repeated(corpus, cells, audits, maximum):
    """Audit a table of cluster, place, value and is_manual again and again, by the product's SQL.

    Returns each place's coverage of the manual value, and its width over the sample's own.
    """
    rng, keys = np.random.default_rng(0), cells["cluster"].unique().sort().to_numpy()
    # Each audit renumbers the clusters, so that the drawn ones are the first 30.
    orders = pl.concat(
        pl.DataFrame({"audit": n, "cluster": rng.permutation(keys), "key": range(1, len(keys) + 1)})
        for n in range(audits)
    )
    rows = cells.join(orders, "cluster").filter(~pl.col("is_manual") | (pl.col("key") <= 30))
    rows = rows.select(
        "audit", "place", "value", cluster=pl.col("key") * (1 - 2 * pl.col("is_manual"))
    )
    with corpus.database.change() as connection:
        writer.stage(connection, "observed", rows)
        connection.execute(
            "delete from _store.audit_sample; insert into _store.audit_sample select range, range, 0 from range(1, 31)"
        )
        both = pl.DataFrame(
            connection.sql(f"""
            with alone as (from observed where cluster < 0)
            select place, a.low, a.high, a.high - a.low as width, b.high - b.low as own_width
            from audited_estimate(30, 'observed', maximum := {maximum}) as a
            join estimate('alone', maximum := {maximum}) as b using (audit, place)""")
        )
    truth = cells.filter("is_manual").group_by("place").agg(truth=pl.mean("value"))
    return (
        both.join(truth, "place")
        .group_by("place")
        .agg(
            covered=pl.col("truth").is_between("low", "high").mean(),
            width=pl.mean("width") / pl.mean("own_width"),
        )
    )


def gold_cells(corpus):
    """Each document's ten bins of aligned-once, and each cluster's mean position less 0.5."""
    return corpus.sql("""
        with scores as (
            select cluster_key as cluster, document_key, position, document_sentences as size, method,
                count(distinct links.summary_id) / any_value(summaries) as once, count(links.summary_id) as links
            from sentence_features
            join (select cluster_key, count(*) as summaries from _store.summaries group by 1) using (cluster_key)
            cross join (values ('auto'), ('manual')) as methods(method)
            left join _store.links using (method, document_key, position)
            group by cluster_key, document_key, position, size, method
        )
        select cluster, range::integer + 1 as place, method = 'manual' as is_manual,
            least(sum(once * greatest(least(position / size, range / 10 + 0.1) - greatest((position - 1) / size, range / 10), 0)) * 10, 1) as value
        from scores, range(10) group by cluster, document_key, place, method
        union all
        select cluster, 0, method = 'manual', weighted_avg((position - 0.5) / size, links) - 0.5
        from scores where links > 0 group by all""")


@pytest.mark.parametrize("name", ["sourcesum", "verifiability", "wice"])
def test_repeated_audits_cover_the_manual_value_and_beat_the_sample_alone(name, data, load):
    folder = data / "gold" / name
    corpus = load(folder / "clusters.jsonl").add_links(folder / "links.csv", complete=True).align()
    cells = gold_cells(corpus)
    curve = (
        cells.filter(pl.col("is_manual"), pl.col("place") > 0)
        .group_by("place")
        .agg(pl.mean("value"))
        .sort("place")
    )
    assert curve["value"].to_list() == pytest.approx(
        corpus.run("aligned-once", axis="normalized")["mean"].to_list(), abs=1e-8
    )
    bins = repeated(corpus, cells.filter(pl.col("place") > 0), 400, 1)
    centre = repeated(corpus, cells.filter(place=0), 400, "null")
    assert min(bins["covered"].min(), centre["covered"].item()) >= 0.92
    assert max(bins["width"].mean(), centre["width"].item()) < 1


def test_paired_differences_hold(own):
    """1,000 clusters, in which the aligner shifts one set by 0.05 and now and then goes astray."""
    rng = np.random.default_rng(1)
    true = rng.normal(0.02, 0.15, 1000)
    seen = (
        true
        + 0.05
        + rng.normal(0, 0.04, 1000)
        + rng.normal(0, 0.25, 1000) * (rng.random(1000) < 0.1)
    )
    cells = pl.DataFrame(
        {
            "cluster": [*range(1000)] * 2,
            "place": 0,
            "value": [*true, *seen],
            "is_manual": [True] * 1000 + [False] * 1000,
        }
    )
    _, covered, width = repeated(own, cells, 600, "null").row(0)
    assert covered >= 0.92 and width < 0.8


def test_a_sample_drawn_for_pairs_does_not_correct_a_whole_set(biased, tmp_path):
    corpus = Corpus(shutil.copy(biased[0].database.path, tmp_path / "db.duckdb"))
    third = "select cluster_id, text as summary from sentence_features where position = 1 and cluster_key % 3 = 0"
    corpus.add_summaries(corpus.sql(third), name="part").align()
    corpus.audit("vague", "part", size=20, seed=1, output=tmp_path / "audit.html")
    drawn = corpus.sql("select cluster_id from audit_sample")
    part = drawn.with_columns(summary_set=pl.lit("part"), summary_position=1, position=1)
    corpus.add_links(
        biased[1].filter(summary_set="vague").join(drawn, "cluster_id"), insist=True
    ).add_links(part)
    assert corpus.compare("vague", "part").signature["links"] == "audited"
    for switch in ({"even": True}, {"pool": True}):
        assert corpus.compare("vague", "part", **switch).signature["links"] == "auto"


def test_an_unaudited_set_does_not_undo_the_reports_correction(audited, caplog, tmp_path):
    corpus = audited[1]()
    late = "select cluster_id, text as summary from sentence_features where position = 10"
    corpus.add_summaries(corpus.sql(late), name="late").align()
    assert corpus.compare().signature["links"] == "auto" and "no cluster of late has" in caplog.text
    page = " ".join(corpus.report(tmp_path / "r.html").read_text().split())
    findings = re.sub(
        "<[^>]*>", " ", page[page.index('id="findings"') : page.index('id="explorer"')]
    )
    for said in (
        "vague against reference By auto links corrected by an audit;.*?reference\\? Not shown to differ vague",
        "late against reference By auto links;.*?reference\\? Later late",
        "This uses auto links uncorrected, as no cluster of late has",
    ):
        assert re.search(said, " ".join(findings.split()))


def test_extending_a_finished_audit_keeps_the_correction(audited, tmp_path):
    corpus, link = audited
    corpus.audit("reference", "vague", size=8, seed=1, replace=True, output=tmp_path / "a.html")
    link(range(8)).audit("reference", "vague", size=50, output=tmp_path / "a.html")
    assert set(corpus.run("aligned-once")["audited"]) == {8}
    link([*range(8, 32), 40])
    assert set(corpus.run("aligned-once")["audited"]) == {32}


def test_each_sets_baseline_is_the_first_sets_corrected_curve(audited):
    corpus = audited[1]()
    curves = corpus.compare(curves=True)
    assert curves["baseline"].to_list()[10:] == pytest.approx(
        curves["mean"].to_list()[:10], abs=0.005
    )


def test_what_an_audit_cannot_stand_for_is_refused(audited, biased, write):
    corpus, link = audited
    drawn = corpus.sql(
        "select cluster_id from clusters where cluster_id in (select cluster_id from audit_sample) or cluster_id < '10'"
    )
    with pytest.raises(InputError, match="not drawn"):
        corpus.add_links(biased[1].join(drawn, "cluster_id"), complete=True)
    with pytest.raises(InputError, match="means a corrected result"):
        corpus.add_links(biased[1], method="audited")
    policy = write("p.sql", "select summary_id, document_id, position, score from alignments")
    assert link().run(policy).signature["links"] == "auto"
    with pytest.raises(DatabaseError, match="120 were added by hand"):
        corpus.add_summaries([{"id": 1, "summary": "Rain."}], name="vague")


@pytest.mark.parametrize(
    "options",
    [{}, {"by": ["summary_position"], "parameters": {"pool": 1}}, {"by": ["document_class"]}],
)
def test_no_step_pairs_one_cluster_with_the_others(options, audited):
    """A join on `_part` alone would give the same result, in quadratic time."""
    corpus = audited[1]()
    with corpus.database.read() as connection:
        plan = planning.plan(connection, corpus.catalog, planning.Request("compare", **options))
        profile = connection.execute(f"explain (analyze, format json) {plan.bind(connection)}")
        sizes = re.findall(
            r'"(?:operator_cardinality|intermediate_rows)": (\d+)', profile.fetchall()[0][1]
        )
    assert 10 * SIZE <= max(map(int, sizes)) < 200 * SIZE
