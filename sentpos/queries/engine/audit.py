"""How far an audit has come, and whether a result is corrected by it."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.schema.metadata import metadata

AUDITED, MANUAL = "audited", "manual"
FEWEST = 5  # clusters that give an estimate
ENOUGH = 30  # clusters in order, after which a gap or a longer draw undoes nothing

# A draw for other sets leaves gaps in these sets' order, and only what comes before one is random.
DRAWN = """
with ordered as (
    from _store.audit_order((select min(seed) from _store.audit_sample), $sets, $are_paired)
    left join _store.audit_sample using (draw, cluster_key)
    qualify bool_and(seed is not null) over (order by draw)
)
select draw, cluster_id, bool_and(examined.summary_id is not null) as is_done
from ordered
inner join _store.clusters using (cluster_key)
inner join _store.summaries using (cluster_key)
left join examined on summaries.summary_id = examined.summary_id and method = 'manual'
where list_contains($sets, summary_set)
group by all order by draw
"""


class Audit(NamedTuple):
    """The drawn clusters of some summary sets."""

    size: int = 0
    done: int = 0  # from the first on, without a gap
    last_draw: int = 0  # of those
    skipped: Sequence[str] = ()
    first_size: int = ENOUGH  # before the draw was extended

    @property
    def is_complete(self) -> bool:
        """Whether it may be the default."""
        return not self.skipped and self.done >= max(
            min(self.size, self.first_size, ENOUGH), FEWEST
        )

    @property
    def fault(self) -> str | None:
        """Why the sample corrects nothing."""
        if self.skipped:
            some = ", ".join(self.skipped[:5]) + ", ..." * (len(self.skipped) > 5)
            return (
                f"the audit skips {len(self.skipped)} of its clusters ({some}), and a chosen "
                "sample corrects nothing. Link those too, and add the file again"
            )
        if self.done < min(self.size, FEWEST) or not self.done:
            return (
                f"the audit has {self.done} clusters of these sets done in order. Draw with "
                "`sentpos audit`, naming the sets, link the clusters, and add the file with "
                "`sentpos add links`"
            )
        return None


def progress(connection: Connection, names: Sequence[str], *, are_paired: bool = False) -> Audit:
    """The state of these sets' audit."""
    if not connection.execute("from _store.audit_sample limit 1").fetchall():
        return Audit()
    drawn = connection.execute(DRAWN, {"sets": list(names), "are_paired": are_paired}).fetchall()
    done = list(takewhile(lambda row: row[2], drawn))
    last = max((draw for draw, _, is_done in drawn if is_done), default=0)
    skipped = [name for draw, name, is_done in drawn if draw < last and not is_done]
    first_size = int(metadata(connection).get("first_audit", ENOUGH))
    return Audit(
        len(drawn),
        len(done),
        done[-1][0] if done else 0,
        skipped * (len(done) < ENOUGH),
        first_size,
    )
