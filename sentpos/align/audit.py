"""Draw the clusters that are to be linked by hand."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import DatabaseError, InputError
from sentpos.schema.metadata import record_change, set_metadata

MOST_CLUSTERS = 2000


def draw(
    connection: Connection, names: Sequence[str], size: int, seed: int | None, *, replace: bool
) -> list[int]:
    """Record the first clusters of a seeded order that these sets summarize. Returns their keys."""
    if not 1 <= size <= MOST_CLUSTERS:
        raise InputError(f"--size is a number of clusters from 1 to {MOST_CLUSTERS:,}.")
    if seed is not None and not 0 <= seed < 2**63:
        raise InputError("--seed is a whole number of up to 18 digits.")
    (earlier,) = connection.execute("select min(seed) from _store.audit_sample").fetchall()[0]
    seed = (earlier or 0) if seed is None else seed
    if replace:
        connection.execute("delete from _store.audit_sample")
    elif earlier not in {None, seed}:
        raise DatabaseError(
            f"an audit was drawn here with seed {earlier}. Leave --seed out to extend it, or pass "
            "--replace to draw another."
        )
    connection.execute(
        "create or replace temp table drawn as from _store.audit_order(?, ?, true) order by draw "
        "limit ?",
        [seed, list(names), size],
    )
    drawn = connection.execute("select cluster_key from temp.drawn order by draw").fetchall()
    keys = [key for (key,) in drawn]
    if not keys:
        raise InputError("no cluster has summaries of two of these sets. Audit one at a time.")
    (added,) = connection.execute(
        "insert into _store.audit_sample "
        "select draw, cluster_key, ? from temp.drawn anti join _store.audit_sample using (draw)",
        [seed],
    ).fetchall()[0]
    if replace or earlier is None:
        set_metadata(connection, first_audit=size)
    if added:
        record_change(connection, "audit", seed, keys)
    return keys
