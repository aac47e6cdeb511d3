"""Run an aligner query over the summaries that it has not yet examined."""

from duckdb import DuckDBPyConnection as Connection

from sentpos import progress
from sentpos.errors import QueryError
from sentpos.queries import runner
from sentpos.queries.catalog import Catalog
from sentpos.schema.database import record_change

METHODS = ("auto", "best-match")
PAIRS_PER_BATCH = 2_000_000

# Summaries are aligned apart from each other, so the cuts cannot change the links.
BATCHES = """
with pending as (
    select summary_id, count(shared_stems.position) + 1 as pairs
    from _store.summaries
    anti join (select summary_id from examined where method = $method) using (summary_id)
    left join _store.shared_stems using (summary_id)
    group by summary_id
)
select min(summary_id), max(summary_id), count(*)
from (select *, sum(pairs) over (order by summary_id) // $size as batch from pending)
group by batch order by batch
"""
NEW = "summary_id not in (select summary_id from examined where method = $method)"


def align(connection: Connection, method: str, *, replace: bool) -> None:
    """Store the links of one method."""
    name = method.partition("@")[0]
    if name not in METHODS:
        raise QueryError(f"unknown method '{method}'. The methods are: {', '.join(METHODS)}.")
    if replace:
        for table in ("examined", "_store.links"):
            connection.execute(f"delete from {table} where method = ?", [name])
    batches = connection.execute(BATCHES, {"method": name, "size": PAIRS_PER_BATCH}).fetchall()
    summaries, links = sum(size for _, _, size in batches), 0
    plan = runner.plan(connection, Catalog(), runner.Request(method))
    with progress.bar("Aligning", summaries, "summaries") as bar:
        for first, last, size in batches:
            plan.values |= {"first": first, "last": last}
            links += connection.execute(
                f"insert into _store.links select $method, * from ({plan.bind(connection)}) "
                f"where {NEW} order by all",
                {"method": name},
            ).fetchall()[0][0]
            bar.update(size)
    connection.execute(
        f"insert into examined select $method, summary_id from _store.summaries where {NEW}",
        {"method": name},
    )
    if summaries:
        record_change(connection, "align", plan.statement.sql)
        progress.log.info(
            "Made %s %s links for %s summaries.", f"{links:,}", name, f"{summaries:,}"
        )
    else:
        progress.log.info("Every summary already has %s links. --replace makes them again.", name)
