"""The explorer's curves: every policy, axis, set and grouping that fits in a small page.

Scores are computed once into a temporary table. Each axis then takes a query, through the same
steps as `sentpos run`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos import progress
from sentpos.queries.engine import compose, planning, sets
from sentpos.queries.engine.catalog import Catalog, axes
from sentpos.queries.engine.planning import Plan, Request
from sentpos.queries.engine.selection import Selection, Term
from sentpos.queries.engine.signature import sign
from sentpos.schema import ddl
from sentpos.study.labels import are_labels

MOST_POSITIONS = 300  # of one curve
MOST_BYTES = 1_650_000
MOST_WORK = 80_000_000  # sentences scored, beyond the views that every report has
SENTENCES_PER_QUERY = 5_000_000
MOST_GROUPINGS, MOST_GROUPS = 3, 8
BYTES_PER_ROW, BYTES_PER_VIEW = 54, 450
FIRST_AXES = ("absolute", "normalized")
# Views share most of their SQL's steps and variables, and most of their signatures' entries.
SEAMS = re.compile(r"(?<=,\n\n)|(?<=;\n)|(?=\|(?:corpus|summaries):)")

SCORES = """
create or replace temp table scores (
    series integer, document_key integer, position integer, policy_score double,
    _chance double, _cluster_chance double
)
"""
SCORE = """
select set_number + $offset, document_key, position, policy_score, _chance, _cluster_chance
from scored_sentences
"""
# A series plays the part of a summary set. `wanted` lists each series's groupings.
SCORED = """
select selected_sentences.*, scores.series as set_number, scores.policy_score,
    _chance, _cluster_chance, false as _is_audited
from temp.scores
inner join selected_sentences using (document_key, position)
where scores.series > {first} and scores.series <= {last}
    and list_contains($wanted[scores.series], {grouping})
"""
CURVES = f"""
select set_number, grp, place, position, n,
    round(mean, 6), round(sd, 6), round(low, 6), round(high, 6), rank, round(chance, 6)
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
class Curves:
    """Chooses the views, computes them, and keeps what each needs to cite itself."""

    connection: Connection
    catalog: Catalog
    policies: list[str]
    with_text: bool
    steps: dict[str, int] = field(default_factory=dict)  # what the views cite, each piece once

    def __post_init__(self) -> None:
        self.sets = sets.listed(self.connection)
        self.groupings = _groupings(self.connection, with_text=self.with_text)
        self.size, self.axes = _axes(self.connection)
        self._corpus = sign(self.connection), sets.aligners(self.connection)
        self._plans: dict[tuple[str, str, str, str | None], Plan] = {}
        self.wanted = self._choose()
        self.series = sorted(self.wanted, key=lambda one: (one.policy, one.method or ""))

    def _plan(self, name: str, policy: str, grouping: str = "", axis: str | None = None) -> Plan:
        key = name, policy, grouping, axis
        if key not in self._plans:
            by, basis = [grouping] if grouping else [], None if name == policy else policy
            request = Request(name, axis, by, policy=basis)
            self._plans[key] = planning.plan(self.connection, self.catalog, request, strict=False)
        return self._plans[key]

    def cite(
        self, name: str, series: Series, grouping: str = "", axis: str | None = None
    ) -> dict[str, Any]:
        """The SQL and signature that `sentpos run` gives for one view."""
        plan = self._plan(name, series.policy, grouping, axis)
        plan = replace(
            plan, values=plan.values | {"summaries": [series.set], "links": series.method}
        )
        cited = {"sql": plan.script(), "signature": str(plan.signature(*self._corpus))}
        return {
            key: [self.steps.setdefault(step, len(self.steps)) for step in SEAMS.split(text)]
            for key, text in cited.items()
        }

    def _choose(self) -> dict[Series, dict[str, list[int]]]:
        """Each series's groupings by axis, from the plainest view on, while the budgets last."""
        names, sizes = list(self.sets), [1, *self.groupings.values()]
        candidates = []
        for policy in self.policies:
            needs_links = self._plan(policy, policy).values["links"] is not None
            for one in self.sets.values():
                if one.methods or not needs_links:
                    series = Series(policy, one.methods[0] if needs_links else None, one.name)
                    candidates += [(series, a, g) for a in self.axes for g in range(len(sizes))]

        def oddity(view: tuple[Series, str, int]) -> tuple[int, ...]:
            series, axis, grouping = view
            departures = (series.set != names[0], axis not in FIRST_AXES, grouping > 0)
            return sum(departures), *reversed(departures), names.index(series.set)

        wanted: dict[Series, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        spent_bytes = spent_work = 0.0
        for view in sorted(candidates, key=oddity):
            series, axis, grouping = view
            # A group seldom reaches the corpus's last position.
            rows = sizes[grouping] * min(self.axes[axis], MOST_POSITIONS) * (0.7 if grouping else 1)
            size = rows * BYTES_PER_ROW + BYTES_PER_VIEW
            work = self.size if oddity(view)[0] else 0
            if not work or (spent_bytes + size <= MOST_BYTES and spent_work + work <= MOST_WORK):
                spent_bytes, spent_work = spent_bytes + size, spent_work + work
                wanted[series][axis].append(grouping)
        return wanted

    def score(self) -> None:
        """Fill the temporary table of scores."""
        self.connection.execute(SCORES)
        offset = 0
        batches = [
            (key, [one.set for one in same]) for key, same in groupby(self.series, lambda s: s[:2])
        ]
        for (policy, method), names in progress.each(batches, "Scoring", "policies"):
            request = Request(policy, summaries=names, links=method, parameters={"offset": offset})
            plan = planning.plan(self.connection, self.catalog, request, SCORE)
            self.connection.execute(f"insert into temp.scores {plan.bind(self.connection)}")
            offset += len(names)

    def views(self) -> list[dict[str, Any]]:
        """The views that have rows."""
        views = []
        groupings = ["", *self.groupings]
        for axis in progress.each(list(self.axes), "Curves", "axes"):
            curves: dict[tuple[int, int], Any] = defaultdict(lambda: defaultdict(list))
            for number, kind, *values in self._rows(axis):
                grouping, group = kind or (0, None)
                curves[number, grouping][group].append(values)
            for (number, grouping), groups in curves.items():
                series, name = self.series[number - 1], groupings[grouping]
                is_cut = any(len(curve) == MOST_POSITIONS for curve in groups.values())
                view: dict[str, Any] = {
                    "policy": series.policy,
                    "axis": axis,
                    "set": series.set,
                    "by": name,
                }
                view |= self.cite(series.policy, series, name, axis) | {"links": series.method}
                views.append(view | {"groups": [*groups.items()], "cut": MOST_POSITIONS * is_cut})
        return views

    def _rows(self, axis: str) -> Iterator[tuple[Any, ...]]:
        """One query serves as many series as keep it to a size that memory holds."""
        step = max(SENTENCES_PER_QUERY // self.size, 1)
        for first in range(0, len(self.series), step):
            yield from self._run(axis, first, first + step)

    def _run(self, axis: str, first: int, last: int) -> list[tuple[Any, ...]]:
        wanted = [self.wanted[series].get(axis, []) for series in self.series]
        columns = ["null", *map(ddl.quote, self.groupings)]
        used = sorted({grouping for groupings in wanted[first:last] for grouping in groupings})
        if not used:
            return []
        items = ", ".join(f"({number}, {columns[number]}::varchar)" for number in used)
        groups = [Term("", f"[{items}]", is_list=True)] if used != [0] else []
        scored = SCORED.format(first=first, last=last, grouping="grp[1]" if groups else "0")
        steps = Selection(groups).steps() | compose.axis_steps([axes()[axis]])
        statement = compose.compose(self.connection, CURVES, steps | {"scored_sentences": scored})
        headers = [self.catalog.find(one.policy).header for one in self.series]
        maxima = ddl.literal([header.get("maximum") for header in headers])
        values = {name: str(value) for name, value in compose.defaults().items()} | {
            "axis": ddl.literal(axis),
            "wanted": f"({ddl.literal(wanted)}::integer[][])",
            "maximum": f"({maxima}::double[])[set_number]",
        }
        return self.connection.execute(statement.bound(values.__getitem__)).fetchall()


def _axes(connection: Connection) -> tuple[int, dict[str, int]]:
    """The number of sentences, and the axes that vary here with how many places each has."""
    counted = {name: a.header["places"] for name, a in axes().items() if "places" in a.header}
    size, *places = connection.execute(
        f"select count(*), {', '.join(counted.values())} "
        "from _store.sentences inner join _store.documents using (document_key)"
    ).fetchall()[0]
    found = dict.fromkeys(FIRST_AXES, 0) | dict(zip(counted, places, strict=True))
    return size, {name: n for name, n in found.items() if name in FIRST_AXES or (n or 0) > 1}


def _groupings(connection: Connection, *, with_text: bool) -> dict[str, int]:
    """Columns with few enough values to chart, and how many each has."""
    types = ddl.column_types(connection, "sentence_features")
    own = list(types)[list(types).index("cluster_documents") + 1 :]
    names = ["category", "source", "split", *[n for n in own if types[n] in {"VARCHAR", "BOOLEAN"}]]
    names = names[:20]
    counts = ", ".join(f"approx_count_distinct({ddl.quote(name)})" for name in names)
    sizes = connection.execute(f"select {counts} from sentence_features").fetchall()[0]
    usable = [
        (name, size)
        for name, size in zip(names, sizes, strict=True)
        if 2 <= size <= MOST_GROUPS
        and (with_text or are_labels(connection, "sentence_features", name))
    ]
    return dict(usable[:MOST_GROUPINGS])
