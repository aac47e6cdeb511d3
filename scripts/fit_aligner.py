"""Refit the aligner's weights, and score it on corpora and clusters that they have not seen.

    python scripts/fit_aligner.py $SENTPOS_DATA

The weights of a pair's own features are fitted to CSTNews and SPARK, whole and cut into lone
documents. That of `doubt` is fitted to all corpora, as they are and with their summaries swapped.
"""

import re
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from sentpos import Corpus, logistic
from sentpos.queries.engine.catalog import Catalog

BASE = ["cstnews.zip", "spark"]
OTHERS = ["gold/sourcesum", "gold/verifiability", "gold/wice"]
FOLDS = 10
THRESHOLD = 0.3
RIDGE = 0.1
LONE_WEIGHT = 0.3  # the lone copies repeat the same links, so they count for less
KEYS = ["summary_id", "summary_position", "document_key", "position"]
SCORES = ["precision", "recall", "f1", "low", "high", "shift", "curve_error"]
GOLD = f"select {', '.join(KEYS)}, 1.0::double as is_gold from _store.links where method = 'manual'"
CHOSEN = "select summary_id, cluster_key from _store.summaries where summary_set = 'reference'"
SUMMARIES = f"""
select cluster_key, list(text order by position) as highlights
from ({CHOSEN}) inner join summary_sentences using (summary_id)
group by cluster_key, summary_id order by summary_id
"""
DOCUMENTS = """
select documents.cluster_key, document_id as id, list(text order by position) as sentences
from _store.documents inner join _store.sentences using (document_key)
group by documents.cluster_key, document_key, document_id order by document_key
"""
Weights = dict[str, float]


@dataclass
class Sample:
    """A corpus, and its candidate links with their features."""

    source: str
    name: str
    corpus: Corpus
    rows: pl.DataFrame


def read(source: str, corpus: Corpus, parents: dict[str, int] | None = None) -> Sample:
    """Label each candidate, and give it the fold of its cluster or of that cluster's parent."""
    key = pl.col("cluster_id").replace_strict(parents) if parents else pl.col("cluster_key")
    summaries = corpus.sql(f"from ({CHOSEN}) inner join _store.clusters using (cluster_key)")
    folds = summaries.select("summary_id", fold=key.cast(pl.Int32) % FOLDS)
    rows = corpus.sql(corpus.query_sql("link-features")).join(folds, "summary_id")
    rows = rows.join(corpus.sql(GOLD), KEYS, "left").fill_null(0).sort(KEYS)
    rows = rows.with_columns(weight=LONE_WEIGHT if parents else 1.0)
    return Sample(source, Path(source).stem + (", lone" if parents else ""), corpus, rows)


def copy(corpus: Corpus, name: str, records: pl.DataFrame) -> Corpus:
    """Other records in the same language, in a database beside this one."""
    language = corpus.sql("select value from metadata where key = 'language'").item()
    new = Corpus(corpus.database.path.with_suffix(f".{name}.duckdb"))
    return new.load(records.drop("cluster_key"), language=language, insist=True)


def lone(sample: Sample) -> Sample:
    """Each document as a cluster of its own, with the whole summary and its own links."""
    documents, summaries = map(sample.corpus.sql, (DOCUMENTS, SUMMARIES))
    records = documents.join(summaries, "cluster_key", maintain_order="left")
    links = "select document_id, position, summary_position from alignments where method = 'manual'"
    corpus = copy(sample.corpus, "lone", records).add_links(sample.corpus.sql(links), complete=True)
    return read(sample.source, corpus, dict(records.select("id", "cluster_key").iter_rows()))


def swapped(sample: Sample) -> Sample:
    """Each cluster with the summaries of the one half the corpus away, so that no link is right."""
    documents, summaries = map(sample.corpus.sql, (DOCUMENTS, SUMMARIES))
    clusters = documents.group_by("cluster_key").agg(documents="sentences")
    key = (pl.col("cluster_key") - 1 + clusters.height // 2) % clusters.height
    records = summaries.join(clusters.with_columns(key + 1), "cluster_key", maintain_order="left")
    return read(sample.source, copy(sample.corpus, "swapped", records))


def shipped(aligner: str) -> Weights:
    """The weights in an aligner's file."""
    terms = re.findall(r"([-+]) ?(\d+\.\d{4})(?: \* (\w+))?", Catalog().find(aligner).text)
    return {name or "intercept": float(sign + value) for sign, value, name in terms}


def odds(rows: pl.DataFrame, weights: Weights) -> logistic.Floats:
    """Each candidate's log-odds."""
    features = rows.with_columns(intercept=1.0).select(*weights).to_numpy()
    return np.asarray(features @ np.array(list(weights.values())))


def fit_pairs(samples: Sequence[Sample], without_fold: int | None = None) -> Weights:
    """The weights of auto@1."""
    rows = pl.concat(s.rows for s in samples).filter(pl.col("fold").ne_missing(without_fold))
    names = list(shipped("auto@1"))
    features, labels = rows.select(names[1:]).to_numpy(), rows["is_gold"].to_numpy()
    fitted = logistic.fit(features, labels, rows["weight"].to_numpy(), ridge=RIDGE)
    return dict(zip(names, fitted.tolist(), strict=True))


def fit_doubt(samples: Sequence[Sample], pairs: Weights) -> Weights:
    """The weights of auto@2: those given, and the best whole number for `doubt`."""
    rows = pl.concat(s.rows for s in samples)

    def loss(weights: Weights) -> float:
        found = odds(rows, weights)
        misfit = np.logaddexp(0, found) - rows["is_gold"].to_numpy() * found
        return float(misfit.sum() + RIDGE / 2 * weights["doubt"] ** 2)

    return min((pairs | {"doubt": -float(weight)} for weight in range(100)), key=loss)


def links(rows: pl.DataFrame, weights: Weights) -> pl.DataFrame:
    """The candidates that these weights link."""
    return rows.filter(logistic.chance(odds(rows, weights)) >= THRESHOLD).select(KEYS)


def score(sample: Sample, by_fold: Sequence[Weights]) -> pl.DataFrame:
    """Store the links of both versions, and score them with the product's own analysis."""
    ids = sample.corpus.sql("select document_key, document_id from _store.documents")
    for method, change in {"version 1": {"doubt": 0.0}, "version 2": {}}.items():
        found = pl.concat(
            links(sample.rows.filter(fold=fold), weights | change)
            for fold, weights in enumerate(by_fold)
        )
        sample.corpus.add_links(
            found.join(ids, "document_key"), method=method, complete=True, replace=True
        )
    scores = sample.corpus.align("best-match").run("link-quality", links="manual")
    return scores.select(pl.lit(sample.name).alias("corpus"), "method", *SCORES)


def wrong_stories(data: Path, folder: Path) -> dict[str, float]:
    """The share of sentences that get a link when long stories get each other's summaries."""
    stories = Corpus(folder / "stories.duckdb").load(
        data / "layouts/squality.jsonl",
        text_field="document",
        summary_field="questions[].responses[].response_text",
    )
    corpus = swapped(read("stories", stories)).corpus
    share = """select count(distinct (summary_id, summary_position))
        / (select count(*) from summary_sentences) from alignments where method = '{}'"""
    return {
        method: corpus.align(method, replace=True, insist=True)
        .sql(share.format(method.partition("@")[0]))
        .item()
        for method in ("best-match", "auto@1", "auto@2")
    }


def cross_validate(data: Path, folder: Path) -> tuple[pl.DataFrame, pl.DataFrame, Weights]:
    """The scores on a corpus left out and on clusters left out, and the weights from everything."""
    golds = [
        read(source, Corpus(folder / f"{number}.duckdb").load(data / source, layers=False))
        for number, source in enumerate(BASE + OTHERS)
    ]
    base = [one for gold in golds if gold.source in BASE for one in (gold, lone(gold))]
    everything, released = [*golds, *map(swapped, golds)], shipped("auto@1")
    by_fold = [fit_pairs(base, fold) for fold in range(FOLDS)]
    corpora, clusters = [], []
    for gold in golds:
        rest = [one for one in base if one.source != gold.source]
        pairs = fit_pairs(rest) if gold.source in BASE else released
        weights = fit_doubt([one for one in everything if one.source != gold.source], pairs)
        corpora.append(score(gold, [weights] * FOLDS))
        folded = [weights | fold for fold in by_fold]
        clusters += [score(one, folded) for one in base if one.source == gold.source]
    weights = fit_doubt(everything, released) | fit_pairs(base)
    return pl.concat(corpora), pl.concat(clusters), weights


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        by_corpus, by_cluster, fitted = cross_validate(Path(sys.argv[1]), Path(scratch))
        wrong = wrong_stories(Path(sys.argv[1]), Path(scratch))
    means = by_corpus.group_by("method", maintain_order=True).agg(mean_f1=pl.mean("f1"))
    with pl.Config(tbl_cols=-1, tbl_rows=-1, tbl_width_chars=120, float_precision=3):
        print("Each corpus left out:", by_corpus, means, "Clusters left out:", by_cluster, sep="\n")
    for aligner, linked in wrong.items():
        print(f"{aligner} links {linked:.1%} of the sentences to a wrong story")
    print("Weights, for a new version in sentpos/queries/aligners/:")
    for feature, value in fitted.items():
        print(f"{value:+.4f} * {feature}")
