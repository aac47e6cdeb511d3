"""The clusters whose sentences the explorer can show: all that fit, else a seeded sample."""

from collections import defaultdict
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries import runner
from sentpos.queries.runner import Request
from sentpos.schema import ddl
from sentpos.study.views import Views

SEED = 1
MOST_BYTES = 1_700_000
CANDIDATES = 1000  # clusters, in seeded order, that are tried for a place

# Besides its text, a sentence costs its scores, places and links.
CHOOSE = """
with candidates as (
    select cluster_key, md5($seed || ':' || cluster_id) as draw from _store.clusters order by draw limit $most
),
costs as (
    select cluster_key, strlen(text) + $per_sentence as cost from _store.sentences semi join candidates using (cluster_key)
    union all
    select cluster_key, 150 + coalesce(strlen(title), 0) from _store.documents semi join candidates using (cluster_key)
    union all
    select cluster_key, strlen(text) + 40 from _store.summaries semi join candidates using (cluster_key)
    inner join _store.summary_sentences using (summary_id)
)
select cluster_key
from (select cluster_key, sum(cost) as cost from costs group by all) inner join candidates using (cluster_key)
where cost <= $budget
qualify sum(cost) over (order by draw) <= $budget
order by cluster_key
"""
SCORES = "select set_number, document_key, position, round(policy_score, 4) from scored_sentences"
PLACES = "select distinct place, grp as sentence from position_cells where place is not null order by all"
SUMMARIES = """
select cluster_key, summary_id, summary_set, label, list(text order by position)
from _store.summaries inner join _store.summary_sentences using (summary_id)
where cluster_key in (select unnest($1)) group by all order by summary_id
"""
LINKS = """
select summary_id, summary_position - 1, links.document_key, position
from _store.links inner join _store.summaries using (summary_id) inner join summary_sets using (summary_set)
where cluster_key in (select unnest($1)) and method = methods[1] order by all
"""


def sample(connection: Connection, views: Views, *, with_text: bool) -> dict[str, Any]:
    """The clusters with their scores, groups and places. Sentences are numbered through the sample."""
    per_sentence = 50 + 4 * len(views.sets) * len(views.policies)
    values = {
        "seed": str(SEED),
        "most": CANDIDATES,
        "budget": MOST_BYTES,
        "per_sentence": per_sentence,
    }
    keys = [key for (key,) in connection.execute(CHOOSE, values).fetchall()]
    where = f"cluster_key in ({', '.join(map(str, keys or [0]))})"
    groups = "".join(f", {ddl.quote(name)}::varchar" for name in views.groupings)
    rows = connection.execute(
        f"select document_key, position, cluster_key, cluster_id, document_id, title, text {groups} "
        f"from sentence_features where {where} order by document_key, position"
    ).fetchall()
    numbers = {row[:2]: number for number, row in enumerate(rows)}
    scores, provenance = _scores(connection, views, where, numbers)
    return {
        "seed": SEED,
        "size": len(keys),
        "of": connection.execute("select count(*) from clusters").fetchall()[0][0],
        "clusters": _clusters(connection, keys, rows, numbers, with_text=with_text),
        "groups": {
            name: [row[index] for row in rows] for index, name in enumerate(views.groupings, 7)
        },
        "places": {axis: _places(connection, views, axis, where, numbers) for axis in views.axes},
        "scores": scores,
        "provenance": provenance,
    }


def _clusters(
    connection: Connection,
    keys: list[int],
    rows: list[tuple[Any, ...]],
    numbers: dict[Any, int],
    *,
    with_text: bool,
) -> list[dict[str, Any]]:
    clusters: dict[int, dict[str, Any]] = {}
    for _, position, key, cluster_id, document_id, title, text, *_ in rows:
        cluster = clusters.setdefault(key, {"id": cluster_id, "documents": [], "summaries": []})
        if position == 1:
            cluster["documents"].append(
                {"id": document_id, "title": title if with_text else None, "sentences": []}
            )
        cluster["documents"][-1]["sentences"].append(text if with_text else None)
    links = defaultdict(list)
    for summary_id, index, *sentence in connection.execute(LINKS, [keys or [0]]).fetchall():
        links[summary_id].append((index, numbers[tuple(sentence)]))
    for key, summary_id, name, label, texts in connection.execute(
        SUMMARIES, [keys or [0]]
    ).fetchall():
        sentences = texts if with_text else [None] * len(texts)
        clusters[key]["summaries"].append(
            {"set": name, "label": label, "sentences": sentences, "links": links[summary_id]}
        )
    return list(clusters.values())


def _scores(
    connection: Connection, views: Views, where: str, numbers: dict[Any, int]
) -> tuple[dict[str, Any], dict[str, Any]]:
    scores: dict[str, Any] = defaultdict(dict)
    provenance: dict[str, Any] = defaultdict(dict)
    for policy in views.policies:
        for method, names in views.by_method(policy, list(views.sets)).items():
            for name in names:
                scores[policy][name] = [None] * len(numbers)
                provenance[policy][name] = views.cite(
                    "sentence-scores", policy, "", summaries=[name], links=method
                )
            plan = runner.plan(
                None, views.catalog, Request(policy, None, (), where, names, method), SCORES
            )
            for set_number, document, position, score in connection.execute(
                plan.bind(connection)
            ).fetchall():
                scores[policy][names[set_number - 1]][numbers[document, position]] = (
                    int(score) if score.is_integer() else score
                )
    return scores, provenance


def _places(
    connection: Connection, views: Views, axis: str, where: str, numbers: dict[Any, int]
) -> dict[int, list[int]]:
    """Which sentences lie at each place, from the same step that the curves use."""
    request = Request("words", axis, ["(document_key, position)"], where, list(views.sets))
    plan = runner.plan(None, views.catalog, request, PLACES)
    places = defaultdict(list)
    for place, sentence in connection.execute(plan.bind(connection)).fetchall():
        places[place].append(numbers[sentence])
    return places
