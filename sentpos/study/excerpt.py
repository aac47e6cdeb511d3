"""The clusters whose sentences the explorer can show: all that fit, else a seeded sample."""

from collections import defaultdict
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries.engine import compose
from sentpos.queries.engine.catalog import axes
from sentpos.queries.engine.selection import CORE
from sentpos.schema import ddl
from sentpos.study.curves import Curves
from sentpos.study.labels import are_labels
from sentpos.study.scores import Scores

SEED = 1
MOST_BYTES = 1_680_000
CANDIDATES = 1000  # clusters, in seeded order, that are tried for a place

# Besides its text, a sentence costs its scores, places and links.
CHOOSE = """
create or replace temp table sampled as
with candidates as (
    select cluster_key, md5($seed || ':' || cluster_id) as draw
    from _store.clusters order by draw limit $most
),
offered as materialized (
    select {columns}, cluster_id, title, text
    from sentence_features semi join candidates using (cluster_key)
),
costs as (
    select cluster_key, strlen(text) + $per_sentence as cost from offered
    union all
    select cluster_key, 150 + coalesce(strlen(title), 0)
    from _store.documents semi join candidates using (cluster_key)
    union all
    select cluster_key, strlen(text) + 35
    from _store.summaries semi join candidates using (cluster_key)
    inner join _store.summary_sentences using (summary_id)
),
chosen as (
    select cluster_key
    from (select cluster_key, sum(cost) as cost from costs group by all)
    inner join candidates using (cluster_key)
    where cost <= $budget
    qualify sum(cost) over (order by draw) <= $budget
)
select *, row_number() over (order by document_key, position) - 1 as _number
from offered semi join chosen using (cluster_key)
"""
SCORES = """
select set_number, _number, round(policy_score, 4)
from temp.scores inner join temp.sampled using (document_key, position)
"""
EACH_SENTENCE = """
select *, 1 as set_number, _number as grp, 0 as policy_score, 0 as _chance,
    0 as _cluster_chance, false as _is_audited
from temp.sampled
"""
PLACES = """
select place, list(sentence order by sentence)
from (select place, grp as sentence from position_cells where place is not null)
group by place order by place
"""
SUMMARIES = """
with methods as (
    select summary_id, methods[1] as method
    from _store.summaries inner join summary_sets using (summary_set)
),
linked as (
    select summary_id,
        list((summary_position - 1, _number, types) order by _number, summary_position) as links
    from _store.links
    inner join temp.sampled using (document_key, position)
    semi join methods using (summary_id, method)
    left join ({types}) using (method, summary_id, summary_position, document_id, position)
    group by summary_id
),
texts as (
    select summary_id, list(text order by position) as texts
    from _store.summaries
    semi join temp.sampled using (cluster_key)
    inner join _store.summary_sentences using (summary_id)
    group by summary_id
)
select cluster_key, document_key, summary_set, label, coalesce(links, []), texts,
    summary_id in (select summary_id from examined semi join methods using (summary_id, method))
from _store.summaries
inner join texts using (summary_id)
left join linked using (summary_id)
order by summary_id
"""
# Only CSTNews types its links.
HAS_TYPES = "from duckdb_columns() where table_name = 'link_types' and column_name = 'judge'"
NO_TYPES = "select *, '' as document_id, [] as types from _store.links limit 0"
TYPES = """
select 'manual' as method, *, list_filter([form] || content, lambda type: type != '') as types
from link_types
"""


class Excerpt:
    """The clusters, with their sentences' scores, groups and places by number in the sample."""

    def __init__(self, connection: Connection, curves: Curves) -> None:
        self.connection, self.curves = connection, curves
        per_sentence = 45 + 4 * len(curves.series)
        values = {"seed": str(SEED), "most": CANDIDATES, "budget": MOST_BYTES}
        groups = ", ".join(f"{ddl.quote(name)}::varchar" for name in curves.groupings)
        chosen = CHOOSE.format(columns=f"{CORE}, [{groups}]::varchar[] as _groups")
        connection.execute(chosen, values | {"per_sentence": per_sentence})
        self.rows = connection.execute(
            "select position, cluster_key, cluster_id, document_key, document_id, title, text, "
            "_groups from temp.sampled order by _number"
        ).fetchall()
        self.scores: dict[str, Any] = defaultdict(dict)

    def take(self, table: Scores) -> None:
        """Keep the sample's part of these scores."""
        for series in table.series:
            self.scores[series.policy][series.set] = [None] * len(self.rows)
        for index, number, score in self.connection.execute(SCORES).fetchall():
            policy, _, name = table.series[index - 1]
            self.scores[policy][name][number] = int(score) if score.is_integer() else score

    def data(self) -> dict[str, Any]:
        """What the page gets."""
        connection, curves, rows = self.connection, self.curves, self.rows
        clusters = _clusters(connection, rows, with_text=curves.with_text)
        provenance: dict[str, Any] = defaultdict(dict)
        for series in curves.series:
            provenance[series.policy][series.set] = curves.cite("sentence-scores", series)
        return {
            "seed": SEED,
            "size": len(clusters),
            "of": connection.execute("select count(*) from clusters").fetchall()[0][0],
            "clusters": clusters,
            "groups": {
                name: [row[-1][n] for row in rows] for n, name in enumerate(curves.groupings)
            },
            "places": {axis: _places(connection, axis) for axis in curves.axes},
            "scores": self.scores,
            "provenance": provenance,
        }


def _clusters(
    connection: Connection, rows: list[tuple[Any, ...]], *, with_text: bool
) -> list[dict[str, Any]]:
    def shown(text: str | None) -> str | None:
        return text if with_text else None

    has_ids, has_labels = (
        with_text or all(are_labels(connection, table, column) for column in columns)
        for table, *columns in (("documents", "cluster_id", "document_id"), ("summaries", "label"))
    )
    clusters: dict[int, dict[str, Any]] = {}
    names: dict[int, str] = {}
    for position, key, cluster_id, document_key, document_id, title, text, *_ in rows:
        if not has_ids:
            cluster_id, document_id = f"cluster {key}", f"document {document_key}"
        cluster = clusters.setdefault(key, {"id": cluster_id, "documents": [], "summaries": []})
        if position == 1:
            names[document_key] = document_id
            cluster["documents"].append({"id": document_id, "title": shown(title), "sentences": []})
        cluster["documents"][-1]["sentences"].append(shown(text))
    types = TYPES if connection.execute(HAS_TYPES).fetchall() else NO_TYPES
    summaries = connection.execute(SUMMARIES.format(types=types)).fetchall()
    for key, document_key, name, label, links, texts, is_examined in summaries:
        rare = {  # left out where empty, since a page may hold thousands of summaries
            "label": has_labels and label,
            "document": names.get(document_key),
            "isUnexamined": not is_examined,
        }
        summary = {"set": name, "sentences": list(map(shown, texts))}
        summary["links"] = [link if link[-1] else link[:-1] for link in links]
        clusters[key]["summaries"].append(summary | {k: v for k, v in rare.items() if v})
    return list(clusters.values())


def _places(connection: Connection, axis: str) -> dict[int, list[int]]:
    """Which sentences lie at each place, from the same step that the curves use."""
    steps = compose.axis_steps([axes()[axis]]) | {"scored_sentences": EACH_SENTENCE}
    statement = compose.compose(connection, PLACES, steps)
    values = compose.defaults() | {"axis": axis}
    return dict(connection.execute(statement.bound(lambda n: ddl.literal(values[n]))).fetchall())
