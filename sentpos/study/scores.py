"""Score several series into a temporary table, from which each axis then takes one query.

The curves come through the same steps as those of `sentpos run`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries.engine import compose, planning
from sentpos.queries.engine.catalog import Catalog, axes
from sentpos.queries.engine.planning import Request
from sentpos.schema import ddl

MOST_POSITIONS = 300  # of one curve
COLUMNS = "position n mean sd low high rank chance".split()  # those of `sentpos run`
BASE = 32  # a sentence's groups are the digits of one number, which is quick to group by

SCORE = """
select grp, grp as _groups, set_number + $offset as set_number, cluster_key, document_key,
    document_order, document_sentences, cluster_documents, position, word_count, paragraph,
    paragraph_sentence, policy_score, _chance, _cluster_chance
from scored_sentences
"""
# A series plays the part of a summary set.
GROUPED = """
select *, {grp} as grp, false as _is_audited from temp.scores where set_number in {numbers}
"""
CURVES = f"""
select set_number, grp // {BASE}, grp % {BASE}, place, {", ".join(COLUMNS)}
from position_curve
qualify row_number() over (partition by set_number, grp order by place) <= {MOST_POSITIONS}
order by set_number, grp, place
"""


class Series(NamedTuple):
    """A policy's scores for a summary set, under the set's default link method."""

    policy: str
    method: str | None
    set: str


@dataclass
class Scores:
    """The table `temp.scores`, whose `set_number` counts these series from 1."""

    connection: Connection
    catalog: Catalog
    series: Sequence[Series]
    groupings: Mapping[str, Sequence[str | None]]  # each column's values

    def fill(self) -> None:
        """Run the policies."""
        digits = (
            f"{BASE**place} * (list_position({ddl.literal(values)}, {ddl.quote(name)}::varchar) - "
            "1)"
            for place, (name, values) in enumerate(self.groupings.items())
        )
        by, offset = [" + ".join(digits)] if self.groupings else [], 0
        self.connection.execute("drop table if exists temp.scores")
        for (policy, method), same in groupby(self.series, lambda one: one[:2]):
            names = [one.set for one in same]
            request = Request(policy, None, by, None, names, method, None, {"offset": offset})
            plan = planning.plan(self.connection, self.catalog, request, SCORE)
            into = "insert into temp.scores" if offset else "create temp table scores as"
            self.connection.execute(f"{into} {plan.bind(self.connection)}")
            offset += len(names)

    def curves(
        self, axis: str, wanted: Sequence[Sequence[int]]
    ) -> Iterator[tuple[Series, str, str | None, list[Any]]]:
        """Each point's series, grouping, group and values.

        `wanted` has each series's groupings by number, with 0 for none.
        """
        groupings = [("", [None]), *self.groupings.items()]
        parts = []
        for grouping in sorted({number for numbers in wanted for number in numbers}):
            numbers = [number for number, own in enumerate(wanted, 1) if grouping in own]
            grp = (
                f"{grouping * BASE} + _groups // {BASE ** (grouping - 1)} % {BASE}"
                if grouping
                else 0
            )
            parts.append(GROUPED.format(grp=grp, numbers=numbers))
        if not parts:
            return
        steps = compose.axis_steps([axes()[axis]]) | {"scored_sentences": "union all".join(parts)}
        maxima = [self.catalog.find(one.policy).header.get("maximum") for one in self.series]
        values = {name: str(value) for name, value in compose.defaults().items()} | {
            "axis": ddl.literal(axis),
            "maximum": f"({ddl.literal(maxima)}::double[])[set_number]",
        }
        query = compose.compose(self.connection, CURVES, steps).bound(values.__getitem__)
        for number, grouping, group, *point in self.connection.execute(query).fetchall():
            name, groups = groupings[grouping]
            yield self.series[number - 1], name, groups[group], point
