"""Score summarizers and stored summary sets with ROUGE."""

from collections.abc import Sequence
from functools import partial
from typing import IO

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.queries.engine import sets
from sentpos.queries.engine.catalog import Catalog
from sentpos.queries.engine.compose import shared_steps
from sentpos.queries.engine.result import Result, fetch
from sentpos.queries.engine.signature import sign
from sentpos.schema import writer
from sentpos.schema.metadata import metadata
from sentpos.summarize import clusters, extraction
from sentpos.summarize.extraction import Batch, Extractor
from sentpos.summarize.rouge import Rouge
from sentpos.summarize.settings import Settings
from sentpos.summarize.systems import SYSTEMS
from sentpos.text.words import tokenize

SCORES = """
create or replace temp table rouge_scores (
    system varchar, metric varchar, cluster_key integer, words integer,
    recall double, precision double, f double, lead_words integer, lead_score double
)
"""


def evaluate(
    connection: Connection,
    catalog: Catalog,
    settings: Settings,
    names: Sequence[str],
    scorer: Rouge,
    file: IO[bytes] | None,
) -> Result:
    """Score our systems on held-out clusters, and stored sets on the same clusters."""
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
    extractor = Extractor(
        connection, catalog, settings, [n for n in names if n in SYSTEMS], scoring=True
    )
    facts = metadata(connection)
    scorer.tokenize = partial(tokenize, language=facts["language"], version=facts["tokenizer"])
    connection.execute(SCORES)
    for batch in extractor.batches():
        keys, targets = batch.ids["cluster_key"], scorer.prepare(batch.references)
        lead = scorer.score(scorer.prepare(batch.extracts["lead"]), targets)
        for name in names:
            if name in stored:
                sentences = clusters.summaries(connection, keys.to_list(), stored[name])
                sizes = batch.budget.sizes[
                    np.searchsorted(keys.to_numpy(), sentences["cluster_key"].to_numpy())
                ]
                sentences = extraction.cut(sentences.with_columns(size=sizes), batch.budget)
            else:
                sentences = batch.extracts[name]
            scores = lead if name == "lead" else scorer.score(scorer.prepare(sentences), targets)
            baseline = _baseline(batch, sentences, scorer, targets, lead)
            scores = scores.join(baseline, ["summary_id", "metric"], maintain_order="left")
            writer.insert(
                connection,
                "temp.rouge_scores",
                scores.drop("summary_id").with_columns(system=pl.lit(name)),
            )
            if file:
                texts = sentences.group_by("cluster_key", "summary_id", maintain_order=True).agg(
                    pl.col("text").str.join("\n")
                )
                named = texts.join(batch.ids, "cluster_key", maintain_order="left")
                rows = named.select(pl.lit(name).alias("system"), "cluster_id", "text")
                file.write(rows.write_ndjson().encode())
    measure = scorer.measure
    result = fetch(
        connection, shared_steps()["rouge_table"].text, {"measure": measure, "systems": names}
    )
    if unscored := set(names) - {row[0] for row in result.rows}:
        raise QueryError(f"the set {min(unscored)} has no summary of a whole held-out cluster.")
    result.signature = sign(
        connection,
        systems=names,
        rouge=scorer.mode,
        several_references=scorer.rule,
        measure=measure,
        **extractor.signature,
    )
    result.about = {
        "purpose": f"ROUGE {measure} on held-out clusters",
        "chart": "system, metric",
        "value": measure,
        "basis": f"against {extractor.reference_set} summaries, length {settings.length.label}"
        f"{', cut' * settings.cut}, {scorer.mode} words",
    }
    return result


def _baseline(
    batch: Batch, sentences: pl.DataFrame, scorer: Rouge, targets: pl.DataFrame, lead: pl.DataFrame
) -> pl.DataFrame:
    """Lead's score at each summary's own number of words, since length alone moves ROUGE.

    A longer summary gets a longer lead too: only ever shortening lead would favour the system.
    """
    size = pl.sum("word_count").cast(pl.Int64).clip(1).alias("size")
    sizes = sentences.group_by("cluster_key", "summary_id", maintain_order=True).agg(size)
    usual = batch.extracts["lead"].group_by("cluster_key").agg(size)
    # Where the two are equally long, lead has been scored already.
    same, other = (sizes.join(usual, ["cluster_key", "size"], how) for how in ("semi", "anti"))
    scores = [same.join(lead.drop("summary_id"), "cluster_key")]
    if not other.is_empty():
        scores.append(scorer.score(scorer.prepare(extraction.lead_at(batch, other)), targets))
    return pl.concat(scores, how="diagonal_relaxed").select(
        "summary_id", "metric", lead_words="words", lead_score=scorer.measure
    )
