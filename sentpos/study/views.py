"""The explorer's curves: every policy, axis, set and grouping that fits in a small page."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos import progress
from sentpos.queries import runner, sets
from sentpos.queries.catalog import Catalog
from sentpos.queries.result import Signature, given, sign
from sentpos.queries.runner import Plan, Request
from sentpos.schema import ddl

MOST_POSITIONS = 300  # of one curve
MOST_BYTES = 1_700_000
MOST_WORK = 100_000_000  # sentences scored, past the views that every report has
MOST_GROUPINGS, MOST_GROUPS = 4, 8
BYTES_PER_ROW, BYTES_PER_VIEW = 48, 450
FIRST_AXES = ("absolute", "normalized")

CURVES = f"""
select set_number, grp as kind, place, position, n, round(mean, 6), round(sd, 6), round(low, 6), round(high, 6), rank
from position_curve
qualify row_number() over (partition by set_number, kind order by place) <= {MOST_POSITIONS}
order by set_number, kind, place
"""


class Job(NamedTuple):
    """One query, which gives the curves of several sets and groupings at once."""

    policy: str
    axis: str
    sets: list[str]
    method: str | None
    groupings: list[str]  # "" is no grouping


@dataclass
class Views:
    """Plans the jobs, runs them, and keeps what each view needs to cite itself."""

    connection: Connection
    catalog: Catalog
    policies: dict[str, bool]  # whether each needs links
    statements: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.sets = sets.listed(self.connection)
        self.groupings = _groupings(self.connection)
        self._corpus = sign(self.connection)
        self._plans: dict[tuple[str, str, str], tuple[Plan, int]] = {}
        query = "select count(*), max(position), max(paragraph), max(paragraph_sentence) from _store.sentences"
        self._size, longest, paragraphs, within = self.connection.execute(query).fetchall()[0]
        (orders,) = self.connection.execute(
            "select max(document_order) from _store.documents"
        ).fetchall()[0]
        places = {"absolute": longest, "normalized": 10, "from-end": longest}
        if (paragraphs or 0) > 1:
            places |= {
                "paragraph": paragraphs,
                "paragraph-sentence": min(paragraphs * within, 2 * longest),
            }
        self.axes = places | ({"document-order": orders} if orders > 1 else {})

    def by_method(self, policy: str, names: list[str]) -> dict[str | None, list[str]]:
        """The sets that a policy can score, under the link method that each uses by default."""
        grouped: dict[str | None, list[str]] = defaultdict(list)
        for name in names:
            if not self.policies[policy] or self.sets[name].methods:
                grouped[self.sets[name].methods[0] if self.policies[policy] else None].append(name)
        return grouped

    def cite(self, name: str, policy: str, grouping: str, **values: object) -> dict[str, object]:
        """The SQL and signature that `sentpos run` gives for one view."""
        key = name, policy, grouping
        if key not in self._plans:
            request = Request(
                name, by=[grouping] if grouping else [], policy=None if name == policy else policy
            )
            plan = runner.plan(None, self.catalog, request)
            self._plans[key] = plan, len(self.statements)
            self.statements.append(plan.statement.bound())
        plan, number = self._plans[key]
        plan = replace(plan, values=plan.values | values)
        signature = Signature(given(plan.settings()) | self._corpus)
        return {"statement": number, "variables": plan.assignments(), "signature": str(signature)}

    def curves(self) -> dict[str, Any]:
        """Views by policy, axis, set and grouping."""
        views: dict[str, Any] = {
            policy: defaultdict(lambda: defaultdict(dict)) for policy in self.policies
        }
        jobs = list(self._jobs())
        # Small queries spend their time being planned, which one core does.
        pool = ThreadPoolExecutor(2) if self._size < 100_000 else None
        with progress.bar("Curves", len(jobs), "queries") as bar:
            for job, rows in zip(jobs, (pool.map if pool else map)(self._run, jobs), strict=True):
                self._collect(views[job.policy][job.axis], job, rows)
                bar.update()
        if pool:
            pool.shutdown()
        return views

    def _jobs(self) -> Iterator[Job]:
        names, groupings = list(self.sets), ["", *self.groupings]
        tiers = [(names, groupings)]
        every = [
            Job(policy, axis, names, None, groupings)
            for policy in self.policies
            for axis in self.axes
        ]
        if any(
            sum(self._cost(job)[n] for job in every) > most
            for n, most in enumerate((MOST_BYTES, MOST_WORK))
        ):
            tiers = [
                (names[:1], [""]),
                (names[1:], [""]),
                *((names[:1], [g]) for g in self.groupings),
            ]
        jobs = [
            Job(policy, axis, members, method, tier_groupings)
            for tier_names, tier_groupings in tiers
            for axis in self.axes
            for policy in self.policies
            for method, members in self.by_method(policy, tier_names).items()
        ]
        spent_bytes = spent_work = 0
        for job in sorted(jobs, key=lambda job: job.axis not in FIRST_AXES):
            size, work = self._cost(job)
            is_basic = job.axis in FIRST_AXES and names[0] in job.sets and "" in job.groupings
            if is_basic or (spent_bytes + size <= MOST_BYTES and spent_work + work <= MOST_WORK):
                spent_bytes, spent_work = spent_bytes + size, spent_work + work
                yield job

    def _cost(self, job: Job) -> tuple[int, int]:
        """Roughly, the bytes that a job adds to the page and the sentences that it scores."""
        # A group seldom reaches the corpus's last position.
        curves = sum(0.6 * self.groupings[name] if name else 1 for name in job.groupings)
        rows = curves * min(self.axes[job.axis], MOST_POSITIONS)
        size = int(rows * BYTES_PER_ROW) + BYTES_PER_VIEW * len(job.groupings)
        return size * len(job.sets), self._size * len(job.sets) * len(job.groupings)

    def _run(self, job: Job) -> list[tuple[Any, ...]]:
        items = [
            f"({number}, {ddl.quote(name) if name else 'null'}::varchar)"
            for number, name in enumerate(job.groupings)
        ]
        by = [] if job.groupings == [""] else [f"[{', '.join(items)}]"]
        request = Request(job.policy, job.axis, by, None, job.sets, job.method)
        with self.connection.cursor() as cursor:
            plan = runner.plan(None, self.catalog, request, CURVES)
            return cursor.execute(plan.bind(cursor)).fetchall()

    def _collect(self, views: dict[str, Any], job: Job, rows: list[tuple[Any, ...]]) -> None:
        curves: dict[tuple[int, int], dict[str | None, list[Any]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for set_number, kind, *values in rows:
            number, group = kind or (0, None)
            curves[set_number, number][group].append(values)
        for (set_number, number), groups in curves.items():
            name, grouping = job.sets[set_number - 1], job.groupings[number]
            views[name][grouping] = self.cite(
                job.policy, job.policy, grouping, axis=job.axis, summaries=[name], links=job.method
            ) | {
                "links": job.method,
                "groups": list(groups.items()),
                "cut": MOST_POSITIONS
                * any(len(curve) == MOST_POSITIONS for curve in groups.values()),
            }


def _groupings(connection: Connection) -> dict[str, int]:
    """Columns with few enough values to chart, and how many each has."""
    types = ddl.column_types(connection, "sentence_features")
    built_in = list(types)[: list(types).index("cluster_documents") + 1]
    own = [
        name
        for name, kind in types.items()
        if name not in built_in and kind in {"VARCHAR", "BOOLEAN"}
    ]
    names = ["category", "source", "split", *own[:20]]
    counts = ", ".join(f"approx_count_distinct({ddl.quote(name)})" for name in names)
    sizes = connection.execute(f"select {counts} from sentence_features").fetchall()[0]
    usable = {
        name: size for name, size in zip(names, sizes, strict=True) if 2 <= size <= MOST_GROUPS
    }
    return dict(list(usable.items())[:MOST_GROUPINGS])
