"""Refit the aligner's weights, and score it on clusters that the weights have not seen.

    python scripts/fit_aligner.py cstnews.zip spark/

Each corpus must load with manual links. Each is also cut into lone documents, so that the weights
hold where there is no second document. Scores come from 10-fold cross-validation by cluster.
"""

import json
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from sentpos import Corpus, logistic

FOLDS = 10
THRESHOLD = 0.3
LONE_WEIGHT = 0.3  # the lone copies repeat the same links, so they count for less
KEYS = ["summary_id", "summary_position", "document_key", "position"]
GOLD = f"select {', '.join(KEYS)} from _store.links where method = 'manual'"
PAIRS = """
select summary_id, document_key, documents.document_id, cluster_id, text
from _store.documents inner join _store.clusters using (cluster_key)
inner join (select summary_id, cluster_key from _store.summaries) using (cluster_key)
inner join (
    select summary_id, list(text order by position) as text from summary_sentences group by all
) using (summary_id)
where summary_id in (select summary_id from examined where method = 'manual')
order by document_key
"""


@dataclass
class Gold:
    """A corpus with manual links, and its candidate links with their features."""

    name: str
    corpus: Corpus
    weight: float
    candidates: pl.DataFrame


def read(name: str, corpus: Corpus, folds: dict[str, int], weight: float) -> Gold:
    """Label each candidate, and give it its cluster's fold."""
    summaries = corpus.sql(
        "select summary_id, cluster_id from summaries "
        "where summary_id in (select summary_id from examined where method = 'manual')"
    ).select("summary_id", fold=pl.col("cluster_id").replace_strict(folds))
    gold = corpus.sql(GOLD).with_columns(is_gold=1.0)
    features = corpus.sql(corpus.query_sql("link-features")).join(summaries, "summary_id")
    return Gold(name, corpus, weight, features.join(gold, KEYS, "left").fill_null(0).sort(KEYS))


def lone_copy(corpus: Corpus, folder: Path) -> tuple[Corpus, dict[str, str]]:
    """Each document as a cluster of its own, with the whole summary and its own links."""
    texts = corpus.sql("select document_id, list(text order by position) from sentences group by 1")
    sentences, pairs = dict(texts.iter_rows()), corpus.sql(PAIRS)
    folder.mkdir()
    with (folder / "lone.jsonl").open("w", encoding="utf-8") as file:
        for name, summary in pairs.select("document_id", "text").iter_rows():
            print(
                json.dumps({"id": name, "sentences": sentences[name], "highlights": summary}),
                file=file,
            )
    links = corpus.sql(
        "select document_id, position, summary_position from alignments where method = 'manual'"
    )
    links.write_csv(folder / "gold.csv")
    language = corpus.sql("select value from metadata where key = 'language'").item()
    lone = Corpus(folder / "lone.duckdb").load(folder / "lone.jsonl", language=language)
    lone.add_links(folder / "gold.csv", complete=True)
    return lone, dict(pairs.select("document_id", "cluster_id").iter_rows())


def fit(golds: Sequence[Gold], without: int | None = None) -> logistic.Floats:
    """Weights from every fold but one."""
    rows = pl.concat(g.candidates.with_columns(weight=g.weight) for g in golds)
    rows = rows.filter(pl.col("fold").ne_missing(without))
    return logistic.fit(
        features_of(rows).to_numpy(),
        rows["is_gold"].to_numpy(),
        rows["weight"].to_numpy(),
        ridge=0.1,
    )


def features_of(rows: pl.DataFrame) -> pl.DataFrame:
    """The feature columns."""
    return rows.drop(*KEYS, "fold", "is_gold", "weight", strict=False)


def score(gold: Gold, by_fold: Sequence[logistic.Floats]) -> pl.DataFrame:
    """Store the held-out links as a method, and score them with the product's own analysis."""
    weights = np.array(by_fold)[gold.candidates["fold"].to_numpy()]
    odds = (features_of(gold.candidates).to_numpy() * weights[:, 1:]).sum(axis=1) + weights[:, 0]
    file = gold.corpus.database.path.with_suffix(".parquet")
    links = gold.candidates.filter(logistic.chance(odds) >= THRESHOLD)
    ids = gold.corpus.sql("select document_key, document_id from _store.documents")
    links.join(ids, "document_key").select(*KEYS, "document_id").write_parquet(file)
    gold.corpus.add_links(file, method="held-out", complete=True)
    return (
        gold.corpus.align("best-match")
        .run("link-quality")
        .select(pl.lit(gold.name).alias("corpus"), pl.all())
    )


def cross_validate(
    sources: Sequence[str | Path], folder: Path
) -> tuple[pl.DataFrame, dict[str, float]]:
    """The held-out scores, and the weights fitted to everything."""
    golds = []
    for number, source in enumerate(sources):
        corpus = Corpus(folder / f"gold{number}.duckdb").load(source, layers=False)
        ids = corpus.sql("select cluster_id from _store.clusters order by cluster_key").to_series()
        folds = {name: index % FOLDS for index, name in enumerate(ids)}
        lone, clusters = lone_copy(corpus, folder / str(number))
        name = Path(source).stem
        golds.append(read(name, corpus, folds, 1.0))
        golds.append(
            read(f"{name}, lone", lone, {d: folds[c] for d, c in clusters.items()}, LONE_WEIGHT)
        )
    by_fold = [fit(golds, fold) for fold in range(FOLDS)]
    names = ["intercept", *features_of(golds[0].candidates).columns]
    return pl.concat(score(gold, by_fold) for gold in golds), dict(
        zip(names, fit(golds).tolist(), strict=True)
    )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with (
        tempfile.TemporaryDirectory() as scratch,
        pl.Config(tbl_cols=-1, tbl_rows=-1, float_precision=3),
    ):
        scores, fitted = cross_validate(sys.argv[1:], Path(scratch))
        print(
            scores, "Weights, for a new version of sentpos/queries/aligners/auto.v1.sql:", sep="\n"
        )
    for feature, value in fitted.items():
        print(f"{value:+.4f} * {feature}")
