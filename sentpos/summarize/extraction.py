"""Run summarizers over a database's clusters, batch by batch."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos import progress
from sentpos.errors import QueryError
from sentpos.logistic import Floats
from sentpos.queries.engine import sets
from sentpos.queries.engine.catalog import Catalog
from sentpos.queries.engine.planning import DEFAULT_POLICY
from sentpos.queries.engine.result import Result
from sentpos.queries.engine.signature import sign
from sentpos.schema.metadata import metadata
from sentpos.summarize import clusters, features, learning, model, systems
from sentpos.summarize.clusters import Clusters, Integers, Lexicon
from sentpos.summarize.model import Applied, Model
from sentpos.summarize.ngrams import Grams
from sentpos.summarize.settings import Length, Settings
from sentpos.summarize.systems import SYSTEMS, Budget
from sentpos.text.words import first_words

COLUMNS = ("cluster_id", "summary_position", "document_id", "position", "text")
WORKERS = 2  # more would mostly wait for the interpreter lock
# A batch is read and written at once. Its arrays are worked on in parts that fit the CPU's cache.
BATCH_WORDS, PART_WORDS = 1_000_000, 100_000
MOST_WORDS = 3_000_000  # in one cluster


@dataclass
class Batch:
    """Some clusters, their references, and what each system took."""

    ids: pl.DataFrame
    sources: Clusters
    references: pl.DataFrame
    budget: Budget
    extracts: dict[str, pl.DataFrame]


class Extractor:
    """Holds the models, each for the fold that it has not seen."""

    def __init__(
        self,
        connection: Connection,
        catalog: Catalog,
        settings: Settings,
        names: Sequence[str],
        *,
        scoring: bool = False,
        given: Model | None = None,
    ) -> None:
        if unknown := set(names) - set(SYSTEMS):
            raise QueryError(
                f"unknown system '{min(unknown)}'. The systems are: {', '.join(SYSTEMS)}."
            )
        self.connection, self.settings, self.names = connection, settings, names
        self.lexicon = Lexicon.read(connection)
        self.sizes = clusters.sizes(connection).with_columns(fold=0)
        if self.sizes["source_words"].gt(MOST_WORDS).any():
            raise QueryError(f"a cluster is past the summarizer's limit of {MOST_WORDS:,} words.")
        self.signature: dict[str, object] = {
            "length": settings.length.label,
            "cut": settings.cut or None,
        }
        self.reference_set = None
        if scoring or "oracle" in names or settings.length == Length():
            name = settings.against or settings.summaries or sets.defaults(connection)[0]
            self.reference_set = sets.named(connection, name)[0].name
        self.signature |= {
            "references": self.reference_set,
            "seed": settings.seed if "random" in names else None,
        }
        if (
            scoring
            and settings.folds is None
            and (split := learning.own_split(self.sizes)) is not None
        ):
            self.sizes, self.signature["protocol"] = split, "train-test"
        self.models: dict[int, Applied] = {}
        if {"policy", "coverage"} & {*names}:
            language = metadata(connection)["language"]
            learnt = {0: given} if given else self._models(catalog, scoring=scoring)
            self.signature.setdefault("policy", learnt[0].label)
            self.models = {
                fold: Applied(one, self.lexicon, language) for fold, one in learnt.items()
            }

    def _models(self, catalog: Catalog, *, scoring: bool) -> dict[int, Model]:
        settings, facts = self.settings, metadata(self.connection)
        policy = settings.policy
        # The shipped policy was learned on CSTNews, so there it is learned again without each
        # cluster.
        if policy is None:
            policy = DEFAULT_POLICY if scoring or facts["corpus"] == "CSTNews" else model.SHIPPED
        if str(policy).lower().endswith(".json"):
            saved = Model.read(Path(policy))
            is_same = (
                saved.source == facts["source"] or saved.corpus == facts["corpus"] == "CSTNews"
            )
            if scoring and is_same:
                raise QueryError(
                    f"{policy} was learned on {saved.corpus}, so it cannot be scored there. "
                    "Name its query instead."
                )
            return {0: saved}
        if "protocol" not in self.signature:
            self.sizes, self.signature["protocol"] = learning.with_folds(self.sizes, settings.folds)
        models, signature = learning.learn(
            self.connection, catalog, settings.request(policy), self.sizes, self.lexicon
        )
        self.signature |= {"policy": signature["query"]}
        self.signature |= {
            key: signature.get(key)
            for key in ("hash", "surroundings", "summaries", "links", "aligner")
        }
        return models

    def batches(self) -> Iterator[Batch]:
        """Summarize every held-out cluster that has what its budget and the systems need."""
        chosen = self.sizes.filter(pl.col("fold") >= 0)
        if self.reference_set:
            query = (
                "select cluster_key from _store.summaries where summary_set = $1 and "
                "document_key is null"
            )
            has_reference = pl.DataFrame(self.connection.sql(query, params=[self.reference_set]))
            wanted, chosen = (
                len(chosen),
                chosen.join(has_reference, "cluster_key", "semi", maintain_order="left"),
            )
            if chosen.is_empty():
                raise QueryError(
                    f"the set {self.reference_set} has no summaries of whole clusters."
                )
            if len(chosen) < wanted:
                progress.log.warning(
                    "%s clusters have no %s summary and are left out.",
                    wanted - len(chosen),
                    self.reference_set,
                )
        pending: deque[Future[Batch]] = deque()
        with ThreadPoolExecutor(WORKERS) as pool, progress.bar("Summarizing", len(chosen)) as bar:
            for ids in clusters.batches(chosen, BATCH_WORDS):
                keys, name = ids["cluster_key"].to_list(), self.reference_set
                references = (
                    clusters.summaries(self.connection, keys, name) if name else pl.DataFrame()
                )
                pending.append(
                    pool.submit(self._batch, ids, clusters.read(self.connection, keys), references)
                )
                if len(pending) > WORKERS:
                    yield pending.popleft().result()
                bar.update(len(ids))
            yield from (future.result() for future in pending)

    def _batch(self, ids: pl.DataFrame, sources: Clusters, references: pl.DataFrame) -> Batch:
        budget = self.settings.length.budget(sources, references, cut=self.settings.cut)
        parts = []
        for part in clusters.batches(ids.with_columns(size=budget.sizes), PART_WORDS):
            own = Clusters(_among(sources.rows, part))
            allowed = replace(budget, sizes=part["size"].to_numpy())
            parts.append(
                self._steps(own, _among(references, part), part["fold"].to_numpy(), allowed)
            )
        wanted = ids.select("cluster_key", summary_id="cluster_key", size=budget.sizes)
        extracts = {
            name: _extract(sources, np.concatenate(steps), wanted, budget)
            for name, *steps in zip(self.names, *parts, strict=True)
        }
        return Batch(ids, sources, references, budget, extracts)

    def _steps(
        self, sources: Clusters, references: pl.DataFrame, folds: Integers, budget: Budget
    ) -> list[Integers]:
        """For each system, the step at which it takes each sentence."""
        grams = cache(lambda: Grams(sources, self.lexicon))

        def scores() -> Floats:
            result, by_sentence = np.zeros(len(sources.cluster)), folds[sources.cluster]
            for fold in np.unique(folds):
                own, positions = by_sentence == fold, self.models[fold].model.positions
                result[own] = model.scores_at(positions, sources.column("position")[own])
            return result

        def chances() -> Floats:
            per_unit = sources.words / np.bincount(sources.cluster) if budget.in_sentences else 1.0
            found = features.of(grams(), scores(), np.asarray(budget.sizes * per_unit, np.float64))
            return model.chances([*self.models.values()], found, folds)

        scorers: dict[str, Callable[[], systems.Scorer]] = {
            "random": lambda: systems.random(sources, self.settings.seed),
            "lead": lambda: systems.lead(sources),
            "policy": lambda: systems.policy(grams(), scores()),
            "coverage": lambda: systems.coverage(grams(), chances()),
            "oracle": lambda: systems.coverage(grams(), grams().labels(references), exponent=1),
        }
        return [systems.select(sources, scorers[name](), budget) for name in self.names]


def _among(rows: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    """The rows of a run of clusters, from a frame that is in their order."""
    if rows.is_empty():
        return rows
    ends = ids["cluster_key"][0], ids["cluster_key"][-1] + 1
    return rows[slice(*map(int, np.searchsorted(rows["cluster_key"].to_numpy(), ends)))]


def summarize(
    connection: Connection,
    catalog: Catalog,
    settings: Settings,
    system: str,
    model: Model | None = None,
) -> Result:
    """Each cluster's summary, a row for each sentence. The rows are made as they are read."""
    extractor = Extractor(connection, catalog, settings, [system], given=model)

    def rows() -> Iterator[tuple[object, ...]]:
        for batch in extractor.batches():
            named = batch.extracts[system].join(batch.ids, "cluster_key", maintain_order="left")
            order = pl.int_range(1, pl.len() + 1).over("cluster_key")
            yield from named.with_columns(summary_position=order).select(COLUMNS).iter_rows()

    return Result(COLUMNS, rows(), sign(connection, system=system, **extractor.signature))


def lead_at(batch: Batch, wanted: pl.DataFrame) -> pl.DataFrame:
    """Lead again for each `summary_id`, cut to its `size` in words."""
    sources, longest = batch.sources, np.zeros_like(batch.budget.sizes)
    cluster = np.searchsorted(sources.keys, wanted["cluster_key"].to_numpy())
    np.maximum.at(longest, cluster, wanted["size"].to_numpy())
    budget = Budget(longest, in_sentences=False, cut=True)
    return _extract(sources, systems.select(sources, systems.lead(sources), budget), wanted, budget)


def _extract(
    sources: Clusters, steps: Integers, wanted: pl.DataFrame, budget: Budget
) -> pl.DataFrame:
    """The sentences of each `wanted` summary, each document's together and in order."""
    taken = (
        sources.rows.with_columns(step=steps)
        .filter(pl.col("step") > 0)
        .join(wanted, "cluster_key")
        .sort("summary_id", "step")
    )
    opening = pl.min("position").over("summary_id", "document_key")
    return cut(taken, budget).sort("summary_id", opening, "document_order", "position")


def cut(sentences: pl.DataFrame, budget: Budget) -> pl.DataFrame:
    """Keep each summary's sentences, in their given order, as far as its `size` allows."""
    if not budget.cut:
        return sentences
    cost = pl.repeat(1, pl.len()) if budget.in_sentences else pl.col("word_count").cast(pl.Int64)
    room = pl.col("size") - (cost.cum_sum() - cost).over("summary_id")
    kept = sentences.with_columns(room=room).filter(pl.col("room") > 0)
    if budget.in_sentences:
        return kept
    return kept.with_columns(
        text=first_words(kept["text"], kept["room"]),
        word_count=pl.min_horizontal("word_count", "room"),
    )
