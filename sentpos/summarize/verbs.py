"""`summarize`, `evaluate` and learning a policy to save."""

from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.queries import sets
from sentpos.queries.catalog import Catalog
from sentpos.queries.compose import shared_steps
from sentpos.queries.result import Result, fetch, sign
from sentpos.schema import ddl
from sentpos.summarize import clusters, extraction, learning
from sentpos.summarize.extraction import Extractor
from sentpos.summarize.model import Model
from sentpos.summarize.settings import Settings
from sentpos.summarize.systems import SYSTEMS

COLUMNS = ("cluster_id", "summary_position", "document_id", "position", "text")
SCORES = """
create or replace temp table rouge_scores (
    system varchar, metric varchar, cluster_key integer, words integer,
    recall double, precision double, f double
)
"""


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


def learn(connection: Connection, catalog: Catalog, settings: Settings) -> Model:
    """One model from all of the database, to apply to other corpora."""
    sizes = clusters.sizes(connection).with_columns(fold=learning.TRAINING_ONLY)
    request = settings.request(settings.policy or "aligned-once")
    return learning.learn(connection, catalog, request, sizes, clusters.Lexicon.read(connection))[
        0
    ][0]


def evaluate(
    connection: Connection,
    catalog: Catalog,
    settings: Settings,
    names: Sequence[str],
    *,
    rouge: str,
    references: str,
    measure: str,
    file: IO[bytes] | None,
) -> Result:
    """Score our systems on held-out clusters, and stored sets on the same clusters."""
    from sentpos.summarize.rouge import MEASURES, Rouge

    if measure not in MEASURES:
        raise QueryError(f"--measure is one of {', '.join(MEASURES)}.")
    names = list(
        dict.fromkeys(names if "lead" in names else ["lead", *names] if names else SYSTEMS)
    )
    # A set that has a system's name is written set:lead.
    stored = {name: name.removeprefix("set:") for name in names if name not in SYSTEMS}
    if unknown := set(stored.values()) - set(known := sets.listed(connection)):
        raise QueryError(
            f"no system or summary set '{min(unknown)}'. There are: "
            f"{', '.join([*SYSTEMS, *known])}."
        )
    scorer = Rouge(rouge, references)
    extractor = Extractor(
        connection, catalog, settings, [n for n in names if n in SYSTEMS], scoring=True
    )
    connection.execute(SCORES)
    for batch in extractor.batches():
        keys, targets = batch.ids["cluster_key"], scorer.prepare(batch.references)
        for name in names:
            if name in stored:
                sentences = clusters.summaries(connection, keys.to_list(), stored[name])
                sizes = batch.budget.sizes[
                    np.searchsorted(keys.to_numpy(), sentences["cluster_key"].to_numpy())
                ]
                sentences = extraction.cut(sentences.with_columns(size=sizes), batch.budget)
            else:
                sentences = batch.extracts[name]
            scores = scorer.score(scorer.prepare(sentences), targets)
            ddl.insert(
                connection,
                "temp.rouge_scores",
                scores.drop("summary_id").with_columns(system=pl.lit(name)),
            )
            if file:
                texts = sentences.group_by("cluster_key", "summary_id", maintain_order=True).agg(
                    pl.col("text").str.join("\n")
                )
                named = texts.join(batch.ids, "cluster_key", maintain_order="left")
                named.select(pl.lit(name).alias("system"), "cluster_id", "text").write_ndjson(file)
    result = fetch(
        connection, shared_steps()["rouge_table"], {"measure": measure, "systems": names}
    )
    if unscored := set(names) - {row[0] for row in result.rows}:
        raise QueryError(f"the set {min(unscored)} has no summary of a whole held-out cluster.")
    result.signature = sign(
        connection,
        systems=names,
        rouge=rouge,
        several_references=references,
        measure=measure,
        **extractor.signature,
    )
    result.about = {
        "purpose": f"ROUGE {measure} on held-out clusters",
        "chart": "system, metric",
        "value": measure,
    }
    return result
