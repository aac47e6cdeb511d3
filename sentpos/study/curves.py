"""The explorer's curves: every policy, axis, set and grouping that fits in a small page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sentpos import progress
from sentpos.queries.engine import planning, sets
from sentpos.queries.engine.catalog import Catalog, axes
from sentpos.queries.engine.planning import Plan, Request
from sentpos.queries.engine.result import Result
from sentpos.queries.engine.signature import sign
from sentpos.schema import ddl
from sentpos.study.asking import Known
from sentpos.study.labels import are_labels
from sentpos.study.scores import BASE, COLUMNS, MOST_POSITIONS, Scores, Series

MOST_BYTES = 1_650_000
MOST_WORK = 80_000_000  # sentences scored, beyond the views that every report has
SENTENCES_PER_QUERY = 5_000_000
MOST_GROUPINGS, MOST_GROUPS = 3, 8
BYTES_PER_ROW, BYTES_PER_VIEW = 54, 450
FIRST_AXES = ("absolute", "normalized")
COSTLY_AXIS = "word-offset"  # eight times the work of the others, so it comes after them
# Views share most of their SQL's steps and variables, and most of their signatures' entries.
SEAMS = re.compile(r"(?<=,\n\n)|(?<=;\n)|(?=\|(?:corpus|summaries):)")


@dataclass
class Curves:
    """Chooses the views, computes them, and keeps what each needs to cite itself."""

    connection: Connection
    catalog: Catalog
    policies: list[str]
    with_text: bool
    whole: Known  # gets the curves that are neither grouped nor cut
    steps: dict[str, int] = field(default_factory=dict)  # what the views cite, each piece once

    def __post_init__(self) -> None:
        self.sets = sets.listed(self.connection)
        self.groupings = _groupings(self.connection, with_text=self.with_text)
        self.size, self.axes = _axes(self.connection)
        self._corpus = sign(self.connection), sets.aligners(self.connection)
        self._plans: dict[tuple[str, str, str, str | None], Plan] = {}
        self.wanted = self._choose()
        self.axes = {
            a: n for a, n in self.axes.items() if any(a in w for w in self.wanted.values())
        }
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
        names, sizes = (
            list(self.sets),
            [1, *(len(v) - (None in v) for v in self.groupings.values())],
        )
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
            is_costly = axis == COSTLY_AXIS
            return sum(departures), is_costly, *reversed(departures), names.index(series.set)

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

    def tables(self) -> Iterator[Scores]:
        """The scores, of as many series at a time as memory holds."""
        step = max(SENTENCES_PER_QUERY // self.size, 1)
        for first in progress.each(range(0, len(self.series), step), "Curves", "tables"):
            some = self.series[first : first + step]
            scores = Scores(self.connection, self.catalog, some, self.groupings)
            scores.fill()
            yield scores
        self.connection.execute("drop table if exists temp.scores")

    def views(self, scores: Scores) -> Iterator[dict[str, Any]]:
        """The views of these scores that have rows."""
        found: dict[Series, Any] = {series: defaultdict(dict) for series in scores.series}
        for axis in self.axes:
            wanted = [self.wanted[series].get(axis, []) for series in scores.series]
            for series, name, group, point in scores.curves(axis, wanted):
                found[series][axis, name].setdefault(group, []).append(point)
        for series, views in found.items():
            for (axis, name), groups in views.items():
                is_cut = any(len(curve) == MOST_POSITIONS for curve in groups.values())
                if not (name or is_cut):
                    rows = [tuple(point[1:]) for point in groups[None]]
                    self.whole[series.policy, series.set, axis] = Result(COLUMNS, rows)
                yield {
                    "policy": series.policy,
                    "axis": axis,
                    "set": series.set,
                    "by": name,
                    **self.cite(series.policy, series, name, axis),
                    "links": series.method,
                    "groups": [(key, list(map(_rounded, curve))) for key, curve in groups.items()],
                    "cut": MOST_POSITIONS * is_cut,
                }


def _rounded(point: list[Any]) -> list[Any]:
    return [round(value, 6) if isinstance(value, float) else value for value in point]


def _axes(connection: Connection) -> tuple[int, dict[str, int]]:
    """The number of sentences, and the axes that vary here with how many places each has."""
    counted = {name: a.header["places"] for name, a in axes().items() if "places" in a.header}
    size, *places = connection.execute(
        f"select count(*), {', '.join(counted.values())} "
        "from _store.sentences inner join _store.documents using (document_key)"
    ).fetchall()[0]
    found = dict.fromkeys(FIRST_AXES, 0) | dict(zip(counted, places, strict=True))
    return size, {name: n for name, n in found.items() if name in FIRST_AXES or (n or 0) > 1}


def _groupings(connection: Connection, *, with_text: bool) -> dict[str, list[str | None]]:
    """Columns with few enough values to chart, and those values."""
    types = ddl.column_types(connection, "sentence_features")
    own = list(types)[list(types).index("cluster_documents") + 1 :]
    names = ["category", "source", "split", *[n for n in own if types[n] in {"VARCHAR", "BOOLEAN"}]]
    names = names[:20]
    counts = ", ".join(f"approx_count_distinct({ddl.quote(name)})" for name in names)
    sizes = connection.execute(f"select {counts} from sentence_features").fetchall()[0]
    usable = [
        name
        for name, size in zip(names, sizes, strict=True)
        if 2 <= size <= MOST_GROUPS
        and (with_text or are_labels(connection, "sentence_features", name))
    ]
    query = "select distinct {}::varchar from sentence_features order by 1"
    found = {
        name: [value for (value,) in connection.execute(query.format(ddl.quote(name))).fetchall()]
        for name in usable[:MOST_GROUPINGS]
    }
    return {name: values for name, values in found.items() if len(values) <= BASE}
