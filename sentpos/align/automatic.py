"""Run an aligner query over the summaries that it has not yet examined."""

from duckdb import DuckDBPyConnection as Connection

from sentpos import progress
from sentpos.align.languages import refuse_translations
from sentpos.digests import digest
from sentpos.errors import DatabaseError, QueryError
from sentpos.progress import log
from sentpos.queries.engine import planning, sets
from sentpos.queries.engine.catalog import Catalog, automatic_methods
from sentpos.schema import writer
from sentpos.schema.ddl import literal
from sentpos.schema.metadata import record_change

PAIRS_PER_BATCH = 2_000_000

# Summaries are aligned apart from each other, so the cuts cannot change the links.
BATCHES = """
with sized as (
    select summary_id, count(shared_stems.position) + 1 as pairs
    from ({pending}) left join _store.shared_stems using (summary_id)
    group by summary_id
)
select min(summary_id), max(summary_id), count(*)
from (select *, sum(pairs) over (order by summary_id) // $size as batch from sized)
group by batch order by batch
"""


def is_needed(connection: Connection) -> bool:
    """Whether there is no method that has examined every set."""
    known = list(sets.listed(connection).values())
    return bool(known) and not sets.common_methods(known)


def align(
    connection: Connection,
    method: str | None = None,
    *,
    replace: bool = False,
    insist: bool = False,
) -> None:
    """Store the links of one method, all of them by one version of its query."""
    methods = automatic_methods()
    name, _, version = (method or methods[0]).partition("@")
    if name not in methods:
        raise QueryError(f"unknown method '{method}'. The methods are: {', '.join(methods)}.")
    query = "select aligner, aligner_hash from _store.link_methods where method = ?"
    earlier, earlier_hash = connection.execute(query, [name]).fetchone() or (None, None)
    wanted = method if version else name if replace else earlier
    plan = planning.plan(connection, Catalog(), planning.Request(wanted or name))
    label, sql_hash = plan.query.label, digest(plan.statement.bound())
    if earlier not in {None, label} and not replace:
        raise DatabaseError(
            f"the {name} links here are by {earlier}. Pass --replace to make them all with {label}."
        )
    done = f"select method, summary_id from examined where method = {literal(name)}"
    if replace or earlier_hash not in {None, sql_hash}:
        if not replace:
            log.warning(
                "%s has changed since it made the links here, so all are made again.", label
            )
        writer.forget_links(connection, done)
    connection.execute(
        "update _store.link_methods set aligner = ?, aligner_hash = ? where method = ?",
        [label, sql_hash, name],
    )
    pending = (
        f"select {literal(name)} as method, summary_id from _store.summaries "
        f"anti join ({done}) using (summary_id)"
    )
    batches = connection.execute(
        BATCHES.format(pending=pending), {"size": PAIRS_PER_BATCH}
    ).fetchall()
    summaries, links = sum(size for _, _, size in batches), 0
    if not summaries:
        log.info("Every summary already has %s links. --replace makes them again.", name)
        return
    if not insist:
        refuse_translations(connection, pending)
    with progress.bar("Aligning", summaries, "summaries") as bar:
        for first, last, size in batches:
            plan.values |= {"first": first, "last": last}
            found = f"from ({pending}) inner join ({plan.bind(connection)}) using (summary_id)"
            links += writer.insert_links(connection, found)
            bar.update(size)
    writer.mark_examined(connection, pending, label, sql_hash)
    record_change(connection, "align", label)
    log.info(f"Made {links:,} {name} links for {summaries:,} summaries.")
