"""Learn a policy from a database, leaving out the clusters that it will be applied to."""

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection as Connection
from threadpoolctl import threadpool_limits

from sentpos import progress
from sentpos.errors import QueryError
from sentpos.queries.engine import planning, runner
from sentpos.queries.engine.catalog import Catalog
from sentpos.queries.engine.signature import Signature
from sentpos.schema import writer
from sentpos.schema.metadata import metadata
from sentpos.summarize import clusters, features, model
from sentpos.summarize.clusters import Lexicon
from sentpos.summarize.model import Model
from sentpos.summarize.ngrams import Grams
from sentpos.summarize.settings import Settings

TRAINING_ONLY, UNUSED = -1, -2  # folds that are never summarized
LEAVE_ONE_OUT_UP_TO = 60  # clusters
TRAINING_WORDS = 250_000  # the position scores use every training cluster; the model, a sample
LAST_POSITION = 200

POSITION_SUMS = f"""
select folds.fold, least(position, {LAST_POSITION}) as place, count(*), round(sum(policy_score), 6)
from scored_sentences
inner join temp.folds using (cluster_key)
group by all order by all
"""


def own_split(sizes: pl.DataFrame) -> pl.DataFrame | None:
    """The test clusters as the one fold, if the corpus has train and test parts."""
    split = pl.col("split").str.to_lowercase()
    if not {"train", "test"} <= set(sizes.select(split.unique()).to_series()):
        return None
    return sizes.with_columns(
        fold=split.replace_strict({"test": 0, "train": TRAINING_ONLY}, default=UNUSED)
    )


def with_folds(sizes: pl.DataFrame, folds: int | None) -> tuple[pl.DataFrame, str]:
    """Give each cluster a fold. Returns the protocol's name too."""
    if len(sizes) < 2 or (folds is not None and not 2 <= folds <= 100):
        raise QueryError("learning on held-out clusters needs two clusters, and 2 to 100 --folds.")
    count = min(folds or (len(sizes) if len(sizes) <= LEAVE_ONE_OUT_UP_TO else 10), len(sizes))
    protocol = "leave-one-out" if count == len(sizes) else f"{count}-fold"
    return sizes.with_columns(fold=pl.col("draw") % count), protocol


def learn_from_all(connection: Connection, catalog: Catalog, settings: Settings) -> Model:
    """One model from all of the database, to apply to other corpora."""
    sizes = clusters.sizes(connection).with_columns(fold=TRAINING_ONLY)
    request = settings.request(settings.policy or planning.DEFAULT_POLICY)
    models, _ = learn(connection, catalog, request, sizes, Lexicon.read(connection))
    return models[0]


def learn(
    connection: Connection,
    catalog: Catalog,
    request: planning.Request,
    sizes: pl.DataFrame,
    lexicon: Lexicon,
) -> tuple[dict[int, Model], Signature]:
    """For each fold from 0, a model that has seen nothing of it.

    With no such fold, one model of all.
    """
    writer.stage(connection, "folds", sizes.select("cluster_key", "fold"))
    if catalog.find(request.name).kind != "policy":
        raise QueryError(f"{request.name} is not a policy.")
    result = runner.run(connection, catalog, request, POSITION_SUMS)
    sums = np.array(list(result.rows), float).reshape(-1, 4)
    usable = sizes.filter(pl.col("fold") != UNUSED)
    pool = (
        usable.filter(pl.col("fold") == TRAINING_ONLY)
        if TRAINING_ONLY in usable["fold"]
        else usable
    )
    sample = pool.sort("draw").filter(
        (pl.col("source_words").cum_sum() <= TRAINING_WORDS) | (pl.int_range(pl.len()) < 4)
    )
    sample = sample.sort("cluster_key")
    keys = sample["cluster_key"].to_list()
    grams = Grams(clusters.read(connection, keys), lexicon)
    references = clusters.summaries(connection, keys, result.signature["summaries"][0])
    labels, budgets = (
        grams.labels(references),
        clusters.mean_lengths(references, grams.clusters.keys),
    )
    cluster = grams.word_cluster[grams.left[grams.slot_gram]]
    facts, models = metadata(connection), {}
    targets = sorted(fold for fold in set(sizes["fold"]) if fold >= 0) or [0]
    # On matrices this narrow, BLAS threads gain nothing, and on a busy machine lose tenfold.
    with threadpool_limits(1, "blas"), progress.bar("Learning", len(targets), "folds") as bar:
        for fold in targets:
            others = sums[(sums[:, 0] != fold) & (sums[:, 0] != UNUSED)]
            places = others[:, 1].astype(int) - 1
            positions = model.position_scores(
                *(np.bincount(places, others[:, n]).astype(float) for n in (2, 3))
            )
            rows = ((sample["fold"].to_numpy() != fold) & (budgets > 0))[cluster]
            if not rows.any():
                raise QueryError(
                    "too few clusters have a summary of the whole cluster to learn from."
                )
            scores = model.scores_at(positions, grams.clusters.column("position"))
            learnt = model.fit(features.of(grams, scores, budgets), labels, rows)
            models[fold] = Model(
                result.signature["query"],
                facts["corpus"],
                facts["source"],
                facts["language"],
                positions,
                *learnt,
            )
            bar.update()
    return models, result.signature
