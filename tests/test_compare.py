import random

import numpy as np
import planted
import polars as pl
import pytest
from helpers import nonsense
from planted import anywhere, early, edges, within
from scipy import stats

from sentpos import QueryError


def row(table, number=1):
    return table.row(number, named=True)


def per_cluster(corpus, name, measure="(position - 0.5) / document_sentences"):
    return (
        corpus.sql(f"""
        select avg({measure}) from alignments join sentence_features using (document_id, position)
        where summary_id in (select summary_id from summaries where summary_set = '{name}')
        group by cluster_key order by cluster_key""")
        .to_series()
        .to_numpy()
    )


def test_the_first_third_is_earlier_whatever_the_cut_says(load):
    sets = {
        "ordered": anywhere(9),
        "shuffled": lambda rng, length: rng.sample(range(1, length + 1), 9),
        "system": within(3, 0, 11 / 30),
    }
    corpus = planted.corpus(load, sets, 200, lambda rng: 30)
    ordered, shuffled = (row(corpus.compare(name, "system")) for name in ("ordered", "shuffled"))
    assert ordered["difference"] == pytest.approx(-0.317, abs=0.02)
    assert max(ordered["p"], shuffled["p"], shuffled["cut_p"]) < 1e-30 and ordered["cut_p"] > 0.001
    assert (ordered["verdict"], shuffled["verdict"]) == (
        "earlier, but length may explain it",
        "earlier",
    )


def test_each_planted_bias_gets_its_verdict(load):
    sets = {
        "reference": anywhere(4),
        "same": anywhere(4),
        "front": within(4, 0, 0.3),
        "back": within(4, 0.7, 1),
        "edges": edges,
        "centre": within(4, 0.3, 0.7),
        "front-edges": lambda rng, length: [1, 2, 3, length],
        "mild": lambda rng, length: (edges if rng.random() < 0.4 else anywhere(4))(rng, length),
    }
    corpus = planted.corpus(load, sets, length=lambda rng: 20)
    expected = [
        *["no clear difference", "earlier", "later", "avoids the middle", "favours the middle"],
        *["earlier; avoids the middle", "avoids the middle"],
    ]
    assert corpus.compare()["verdict"].to_list() == [None, *expected]
    assert corpus.compare(even=True)["verdict"].to_list() == ["no clear difference", *expected]
    alone = row(corpus.compare("front-edges"), 0)
    assert [alone[f"{part}_share"] for part in ("beginning", "middle", "end")] == [0.75, 0, 0.25]
    assert (alone["difference"], alone["middle_difference"]) == pytest.approx((-0.2, -1 / 3))


def test_a_lead_system_does_not_avoid_the_middle_of_an_early_reference(load):
    corpus = planted.corpus(load, {"reference": early(3), "lead": lambda rng, length: [1, 2, 3]})
    found = row(corpus.compare())
    assert found["middle_p"] < 1e-6 and found["verdict"] == "earlier"


@pytest.mark.parametrize(("sets", "clusters"), [(1, 30), (2, 30), (2, 100), (5, 30)])
def test_false_verdicts_are_rare(sets, clusters, load):
    """Each group is a corpus with no bias. Within one, a verdict allows for the other sets."""
    trials, draw = 90, anywhere(3) if sets == 1 else early(3)
    corpus = planted.corpus(
        load,
        {f"s{n}": draw for n in range(sets)},
        clusters * trials,
        lambda rng: rng.randint(6, 14),
        trial=lambda n: n % trials,
    )
    table = corpus.compare(by="trial").drop_nulls("p")
    smallest = table.group_by("trial").agg(pl.min_horizontal("p", "middle_p").min() * pl.len())
    assert len(smallest) == trials and (smallest["p"] < 0.025).mean() <= 0.075
    assert set(table["verdict"]) == {"no clear difference"}
    assert table["groups_verdict"][0] == "no clear difference between the groups"


def test_compare_raises_about_5_percent_false_alarms(load):
    corpus = planted.corpus(load, {f"s{n}": early(3) for n in range(400)}, clusters=30)
    rows = pl.concat(corpus.compare(f"s{n}", f"s{n + 1}")[1] for n in range(0, 400, 2))
    assert 0.025 <= (rows["p"] < 0.05).mean() <= 0.08
    assert (rows["verdict"] != "no clear difference").mean() <= 0.075


def test_length_alone_is_not_called_bias(load):
    sets = {
        "short": early(2),
        "long": early(8),
        "opening": lambda rng, length: early(8)(rng, length)[:2],
        "late": lambda rng, length: [length + 1 - position for position in early(5)(rng, length)],
    }
    corpus = planted.corpus(load, sets, clusters=150)
    assert row(corpus.compare("short", "long"))["verdict"] == "no clear difference"
    assert row(corpus.compare("long", "opening"))["verdict"] == "earlier, but length may explain it"
    assert row(corpus.compare("opening", "long"))["verdict"] == "later, but length may explain it"
    assert row(corpus.compare("short", "late"))["verdict"] == "later"


def test_compare_equals_scipy(load):
    sets = {"a": early(3), "b": anywhere(3), "c": early(3)}
    corpus = planted.corpus(load, sets, 40, lambda rng: rng.choice([12, 18, 30]))
    table = corpus.compare()
    found = row(table)
    middle = (
        "(position > document_sentences / 3 and position <= document_sentences * 2 / 3)::integer"
    )
    for prefix, measure in (("", ()), ("middle_", (middle,))):
        test = stats.ttest_rel(
            per_cluster(corpus, "b", *measure), per_cluster(corpus, "a", *measure)
        )
        interval = found[f"{prefix}low"], found[f"{prefix}high"]
        assert interval == pytest.approx(tuple(test.confidence_interval()), abs=1e-6)
        assert found[f"{prefix}p"] == pytest.approx(test.pvalue, rel=1e-3)
    assert found["p_holm"] == pytest.approx(2 * found["p"]) and found["cut_p"] == found["p"]
    assert found["lead_share"] == pytest.approx(
        per_cluster(corpus, "b", "(position <= 3)::integer").mean()
    )
    links = corpus.sql("""
        select summary_set, position, document_sentences
        from alignments join summaries using (summary_id) join documents on alignments.document_id = documents.document_id""")
    spread = [
        np.concatenate(
            [
                (p - 1 + np.linspace(0.005, 0.995, 100)) / n
                for _, p, n in links.filter(summary_set=name).rows()
            ]
        )
        for name in "ab"
    ]
    assert found["wasserstein"] == pytest.approx(stats.wasserstein_distance(*spread), abs=1e-4)
    alone = stats.ttest_1samp(per_cluster(corpus, "a"), 0.5)
    assert row(corpus.compare("a"), 0)["p"] == pytest.approx(alone.pvalue, rel=1e-3)
    assert corpus.compare("a", "b", curves=True)["mean"].sum() == pytest.approx(2)
    assert corpus.compare(pool=True)["mean_position"].item() == pytest.approx(
        table["mean_position"].mean()
    )


def test_the_curves_use_the_tables_clusters(load):
    def reference(rng, length):
        return [1, 2] if rng.cluster % 2 else [length]

    sets = {
        "reference": reference,
        "copy": lambda rng, length: [1, 2] if rng.cluster % 2 else None,
        "all": reference,
    }
    corpus = planted.corpus(load, sets, 20, lambda rng: 10)
    assert corpus.compare("reference", "copy")["n"].to_list() == [10, 10]
    pair = corpus.compare("reference", "copy", curves=True).filter(position=0.1)
    assert pair.select("n", "mean", "baseline").rows() == [(10, 0.5, 0.5)] * 2
    three = corpus.compare(*sets, curves=True)
    assert three.filter(position=0.1)["baseline"].to_list() == [0.25, 0.5, 0.25]
    assert "facet" in corpus.chart(three).to_dict()  # each with its own baseline


def test_summaries_without_links_are_counted_and_said(load, cli):
    sets = {
        "reference": anywhere(2),
        "half": lambda rng, length: anywhere(2)(rng, length) if rng.cluster % 2 else [0, 0],
        "none": lambda rng, length: [1] if rng.cluster == 0 else [0],
    }
    corpus = planted.corpus(load, sets, 40)
    table = corpus.compare()
    assert table.select("n", "linked_share", "unlinked_summaries").rows()[1:] == [
        (20, 0.5, 20),
        (1, 0.025, 39),
    ]
    assert (
        table["verdict"][1] == "no clear difference; linked shares differ widely (50% against 100%)"
    )
    assert table["verdict"][2].startswith("too few clusters")
    (note,) = corpus.run("aligned-once", summaries="half").notes
    assert "50.0% of the half sentences (40 of 80); 20 of 40 summaries have no link" in note
    hint = note.split("`")[1].split()[1:]
    assert cli(*hint, "--db", corpus.database.path, "--format", "jsonl").stdout.count("\n") == 40
    listed = corpus.run("unlinked", summaries="half")
    assert listed.select("cluster_id", "summary_position").rows() == [
        (str(c), n) for c in range(0, 40, 2) for n in (1, 2)
    ]
    assert corpus.run("unlinked").is_empty() and not corpus.run("words").notes


def test_by_splits_the_comparison_and_tests_the_groups(load):
    sets = {
        "reference": anywhere(3),
        "system": lambda rng, length: (anywhere(3) if rng.cluster % 3 else early(3))(rng, length),
    }
    corpus = planted.corpus(load, sets, 150, genre=lambda n: "essay" if n % 3 else "news")
    table = corpus.compare(by="genre").filter(summary_set="system")
    assert table.select("genre", "n", "verdict").rows() == [
        ("essay", 100, "no clear difference"),
        ("news", 50, "earlier"),
    ]
    gaps, is_essay = (
        per_cluster(corpus, "system") - per_cluster(corpus, "reference"),
        np.arange(150) % 3 > 0,
    )
    welch = stats.ttest_ind(gaps[is_essay], gaps[~is_essay], equal_var=False)
    assert table["groups_p"][0] == pytest.approx(welch.pvalue, rel=1e-3)
    assert table["groups_verdict"][0].startswith("the groups differ in position")
    assert "groups_p" not in corpus.compare().columns


def test_groups_within_a_summary_are_paired(load):
    corpus = planted.corpus(load, {"reference": anywhere(2)}, 25)
    table = corpus.compare(by="summary_position")
    first, second = (
        per_cluster(
            corpus,
            "reference",
            f"if(summary_position = {n}, (position - 0.5) / document_sentences, null)",
        )
        for n in (1, 2)
    )
    assert table["mean_position"].to_list() == pytest.approx([first.mean(), second.mean()])
    assert table["groups_p"][0] == pytest.approx(stats.ttest_rel(first, second).pvalue, rel=1e-3)


def test_a_policy_without_links_needs_none(load):
    records = [
        {
            "sentences": [f"Rain fell on {n}.", "Banks shut early."],
            "highlights": {"a": "Rain fell.", "b": "Banks shut."},
        }
        for n in range(12)
    ]
    found = row(load(records, language="en").compare(policy="bigrams"))
    assert (found["verdict"], found["difference"], found["linked_share"]) == ("later", 0.5, None)


def test_misleading_versions_are_withdrawn(sample):
    for name in ("compare", "compare-curves", "plateau"):
        with pytest.raises(QueryError, match=f"Use {name}@2"):
            sample.run(f"{name}@1")


def test_compare_never_mixes_link_methods(own, write):
    own.add_summaries(write("x.jsonl", [{"id": "C1", "summary": "The river flooded homes."}]))
    with pytest.raises(QueryError, match="sentpos align"):
        own.compare("reference", "x")
    assert own.align().compare("reference", "x").signature["links"] == "auto"


def test_each_summary_counts_once_however_long(load):
    text = [f"Word{n} stands alone{n}." for n in range(10)]
    records = [
        {
            "sentences": [f"{t[:-1]} c{c}." for t in text],
            "highlights": {"long": " ".join(text[:4]), "short": text[9]},
            "summaries": [" ".join(text[:4]), text[9]],
        }
        for c in range(6)
    ]
    corpus = load(
        records, language="en", summary_field=["highlights", "summaries"], summary_list="summaries"
    ).align()
    sets = corpus.sql("select summary_set from summary_sets order by size desc")["summary_set"]
    for table in (corpus.compare(sets[0]), corpus.compare("long", "short", pool=True)):
        assert table["mean_position"].item() == pytest.approx((0.2 + 0.95) / 2)


def test_what_the_sources_repeat_does_not_pass_for_a_preference(load):
    rng, records = random.Random(0), []
    for _ in range(150):
        shared = [nonsense(rng) for _ in range(3)]
        documents = [shared + [nonsense(rng) for _ in range(7)] for _ in range(3)]
        picks = rng.sample([text for document in documents for text in document], 5)
        records.append({"documents": documents, "highlights": {"random": picks, "lead": shared}})
    table = load(records, language="en").align().compare("random", "lead", even=True)
    assert table["verdict"].to_list() == [
        "earlier, but repetition in the sources may explain it",
        "earlier",
    ]
    assert table["once_difference"][0] == pytest.approx(0, abs=0.02)


def test_shares_refuse_negative_scores(sample, write):
    policy = write(
        "p.sql", "select summary_id, document_id, position, position - 2 as score from alignments"
    )
    with pytest.raises(QueryError, match="not negative"):
        sample.compare(policy=policy)
