"""Turn a file's rows into links between sentences, and store them."""

from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import DatabaseError, InputError
from sentpos.loader.add import keys
from sentpos.progress import log
from sentpos.queries.engine.audit import AUDITED
from sentpos.queries.engine.catalog import automatic_methods
from sentpos.schema import writer

STAGED = {"line": pl.Int32, "method": pl.String, "score": pl.Float64}
STAGED |= {"is_link": pl.Boolean} | dict.fromkeys(
    ["summary_id", "document_key", "summary_from", "summary_to", "source_from", "source_to"],
    pl.Int32,
)
RESOLVE = """
create or replace temp table resolved as
select staged.row, staged.method, staged.summary_id, summary.position as summary_position,
    staged.document_key, source.position, staged.score
from staged
inner join _store.summary_sentences as summary using (summary_id)
inner join _store.sentences as source using (document_key)
where staged.is_link and {summary_side} and {source_side}
"""
DRAWN = "select summary_id from _store.summaries semi join _store.audit_sample using (cluster_key)"
NAMED = f"""
select count_if(summary_id in ({DRAWN})), count(*), (
    select count(*) from _store.summaries
    semi join (from _store.summaries semi join staged using (summary_id)) using (summary_set)
)
from (select distinct summary_id from staged)
"""
COMPLETE = """
create or replace temp table covered as
select method, summaries.summary_id
from (select distinct method, summary_set from covered join _store.summaries using (summary_id))
inner join _store.summaries using (summary_set)
where {scope}
"""
GIVEN = "select * exclude (row, score), max(score) as score from temp.resolved group by all"
# Each summary that its method has examined before, and whether the file changes its links.
AGAIN = f"""
with given as ({GIVEN}),
stored as (from _store.links semi join covered using (method, summary_id)),
changed as ((from given except from stored) union all (from stored except from given))
select method, (method, summary_id) in (select (method, summary_id) from changed) as is_changed
from covered semi join examined using (method, summary_id)
order by is_changed desc, method
"""


def resolve(connection: Connection, rows: list[list[Any]], spans: dict[str, bool]) -> pl.DataFrame:
    """Make the tables `staged` (the rows), `resolved` (their links) and `covered` (summaries)."""
    frame = pl.DataFrame(rows, schema=STAGED, orient="row")
    methods = {name.partition("@")[0] for name in frame["method"].unique()}
    if taken := methods & {*automatic_methods()}:
        raise InputError(f"the method {min(taken)} is `align`'s own. Choose another --method.")
    if any(name.partition(":")[0] == AUDITED for name in methods):
        raise InputError(f"--links {AUDITED} means a corrected result. Choose another --method.")
    writer.stage(connection, "staged", frame.with_row_index("row"))
    connection.execute(
        RESOLVE.format(
            summary_side=_on("summary", spans["summary_"]), source_side=_on("source", spans[""])
        )
    )
    connection.execute(
        "create or replace temp table covered as select method, summary_id from resolved "
        "union select method, summary_id from staged where not is_link"
    )
    return frame


def complete(connection: Connection, *, insist: bool) -> None:
    """Cover the whole of each set, or only its drawn clusters if the file keeps to those."""
    drawn, named, size = connection.execute(NAMED).fetchall()[0]
    is_audit = drawn == named
    if not (is_audit or insist) and named < 2 * drawn and 2 * named < size:
        raise InputError(
            f"the file names {drawn:,} summaries of the audit and {named - drawn:,} others, so "
            f"--complete would say that the remaining {size - named:,} have no links. Leave out "
            "the clusters that were not drawn, or pass --insist."
        )
    connection.execute(COMPLETE.format(scope=f"summary_id in ({DRAWN})" if is_audit else "true"))
    if is_audit:
        (size,) = connection.execute("select count(*) from _store.audit_sample").fetchall()[0]
        log.warning(
            f"The file names only clusters of the audit, so --complete applies to its {size:,} "
            "drawn clusters alone."
        )


def store(connection: Connection, *, replace: bool, may_repeat: bool) -> int:
    """A file may bring stored links again beside new ones, or with `may_repeat` nothing else."""
    again = [] if replace else connection.execute(AGAIN).fetchall()
    (covered,) = connection.execute("select count(*) from covered").fetchall()[0]
    changed = sum(is_changed for _, is_changed in again)
    if changed or (len(again) == covered and not may_repeat):
        raise DatabaseError(
            f"these summaries already have {again[0][0]} links"
            f"{f', and the file changes those of {changed:,}' * bool(changed)}. Choose another "
            "--method, or pass --replace."
        )
    if replace:
        writer.forget_links(connection, "from temp.covered")
    new = "anti join examined using (method, summary_id)"
    count = writer.insert_links(connection, f"from ({GIVEN}) {new}")
    writer.mark_examined(connection, f"from temp.covered {new}")
    return count


def _on(side: str, is_span: bool) -> str:
    if not is_span:
        return f"{side}.position = staged.{side}_from"
    return keys.SPAN_ON_SENTENCE.format(
        sentence=side, start=f"staged.{side}_from", end=f"staged.{side}_to"
    )
