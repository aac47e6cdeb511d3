"""Store a source once, however many records bring it, with the summaries of them all."""

import shlex
from collections import Counter, defaultdict

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader import columns, names
from sentpos.loader.batch import Repeat, Splitter
from sentpos.loader.records import Row, Summary
from sentpos.loader.store import Writer
from sentpos.progress import log
from sentpos.schema import ddl, features, writer

FIRSTS = """
select cluster_key, cluster_id, record, category, split,
    list({key: document_key, id: document_id, place: document_order, title: title, source: source}
        order by document_order)
from _store.clusters inner join _store.documents using (cluster_key)
where cluster_key in (select unnest($keys)) group by all
"""
FIELDS_OF_SUMMARIES = """
insert into temp.new_summary_fields by name
select summary_id, {columns}
from _store.summaries
inner join (select cluster_key, min(document_key) as first from _store.documents group by all)
    using (cluster_key)
inner join _store.fields as given on coalesce(summaries.document_key, first) = given.document_key
"""
# A field names systems if it has a few values, and each source's summaries take one each.
TELLS_APART = """
with several as (
    select count(*) as size, count(distinct {column}) as kinds
    from summaries group by cluster_id, document_id, summary_set having size > 1
)
select count(*) > 1 and avg((kinds = size)::integer) >= 0.9
    and (select count(distinct {column}) from summaries) <= 1.5 * max(size)
from several
"""


def store(target: Writer, splitter: Splitter) -> None:
    """Add the summaries of the records that repeat a source, and remember those records' ids."""
    connection, repeats = target.connection, splitter.repeats
    if not repeats:
        return
    keys = sorted({repeat.cluster_key for repeat in repeats})
    firsts = {row[0]: row[1:] for row in connection.execute(FIRSTS, {"keys": keys}).fetchall()}
    varying = _move_varying_fields(connection, repeats, {k: v[-1] for k, v in firsts.items()})
    query = "select cluster_key, list(summary_id order by summary_id) from _store.summaries where "
    query += "cluster_key in (select unnest($keys)) group by all"
    earlier = dict(connection.execute(query, {"keys": keys}).fetchall())
    grouped: dict[int, list[Summary]] = defaultdict(list)
    for key, _, _, cluster in repeats:
        _, _, category, split, stored = firsts[key]
        ids = {cluster.documents[one["place"] - 1].id: one["id"] for one in stored}
        own = cluster.documents[stored[0]["place"] - 1]
        described = {"category": (cluster.category, category), "split": (cluster.split, split)}
        described |= {name: (getattr(own, name), stored[0][name]) for name in ("title", "source")}
        for name, (value, kept) in described.items():
            if value not in {None, kept}:
                detail = f"its source came before with the {name} '{kept}'; '{value}' is not kept"
                splitter.issues.add(cluster.file, cluster.line, "repeated-source", detail)
        for summary in cluster.summaries:
            summary.origin = summary.origin or (cluster.file, cluster.line)
            summary.document_id = summary.document_id and ids.get(summary.document_id, "?")
            summary.fields = {n: own.fields.get(n) for n in varying} | summary.fields
            grouped[key].append(summary)
    target.add_summaries(grouped, splitter)
    rows: list[Row] = []
    for key, (name, record, _, _, stored) in firsts.items():
        rows += [_row(record, name, one["id"], one, earlier.get(key, [])) for one in stored]
    for key, record, _, cluster in repeats:
        name, ids_given = cluster.id or str(record), [s.id for s in cluster.summaries if s.id]
        for one in firsts[key][-1]:
            default = name if len(cluster.documents) == 1 else f"D{one['place']}_{name}"
            rows.append(
                _row(
                    record, name, cluster.documents[one["place"] - 1].id or default, one, ids_given
                )
            )
    writer.insert(connection, "_store.records", pl.DataFrame(rows, infer_schema_length=None))
    log.warning(
        f"{len(repeats):,} of the {splitter.records:,} records repeat an earlier one's source. "
        "Each source is stored once, with all its summaries."
    )


def _row(record: int, cluster: str, document: str, stored: Row, summaries: list[int]) -> Row:
    names = {"record": record, "cluster_id": cluster, "document_id": document}
    return names | {"document_key": stored["key"], "summary_ids": summaries or None}


def _move_varying_fields(
    connection: Connection, repeats: list[Repeat], documents: dict[int, list[Row]]
) -> list[str]:
    """A field that differs between one source's records describes their summaries instead."""
    found = connection.execute(
        "from _store.fields where document_key in (select unnest(?))",
        [[stored[0]["key"] for stored in documents.values()]],
    )
    stored_names = [column[0] for column in found.description or ()]
    firsts = {row[0]: dict(zip(stored_names[1:], row[1:], strict=True)) for row in found.fetchall()}
    varying: dict[str, None] = {}
    for key, _, _, cluster in repeats:
        stored = documents[key][0]
        first, own = firsts.get(stored["key"], {}), cluster.documents[stored["place"] - 1].fields
        for name in (*first, *own):
            if name not in varying and first.get(name) != columns.as_text(own.get(name)):
                varying[name] = None
    if moving := [name for name in varying if name in stored_names]:
        # With a system field, each summary has brought its row's fields already.
        if not any(s.fields for repeat in repeats for s in repeat.cluster.summaries):
            renamed = columns.free_names(moving, features.RESERVED_IN_SUMMARIES)
            columns.widen(connection, "temp.new_summary_fields", list(renamed.values()))
            selected = (f"given.{ddl.quote(n)} as {ddl.quote(new)}" for n, new in renamed.items())
            connection.execute(FIELDS_OF_SUMMARIES.format(columns=", ".join(selected)))
        for name in moving:
            connection.execute(f"alter table _store.fields drop column {ddl.quote(name)}")
    has_own = any(summary.fields for repeat in repeats for summary in repeat.cluster.summaries)
    return [] if has_own else list(varying)


def refuse_unnamed_systems(connection: Connection, splitter: Splitter) -> None:
    """Several summaries of a source in one set are averaged, which is wrong for systems."""
    if not splitter.repeats and len(ddl.column_types(connection, "_store.summary_fields")) < 2:
        return
    one_set = "--system-field none if they are several references"
    query = "select count(*) from (select 1 from _store.summaries group by cluster_key, "
    query += "document_key, summary_set having count(*) > 1)"
    (crowded,) = connection.execute(query).fetchall()[0]
    files = Counter((r.first_file, r.cluster.file) for r in splitter.repeats)
    for (first, other), count in files.most_common(1):
        if first != other and 2 * min(count, crowded) > len(splitter.cluster_ids):
            raise InputError(
                f"{first} and {other} hold other summaries of the same sources. Pass "
                f"--system-field file for a set of each file, or {one_set}."
            )
    for name, kind in list(ddl.column_types(connection, "_store.summary_fields").items())[:200]:
        if crowded and kind in {"VARCHAR", "VARCHAR[]"} and not names.NOT_SYSTEMS.search(name):
            # It is a list as soon as two systems have written the same summary.
            column = ddl.quote(name) + "[1]" * (kind != "VARCHAR")
            (tells,) = connection.execute(TELLS_APART.format(column=column)).fetchall()[0]
            if tells:
                raise InputError(
                    f"the summaries of each source differ in {name}. Pass --system-field "
                    f"{shlex.quote(name)} for a set of each value, or {one_set}. If another field "
                    f"names the sets, pass that one, and {name} stays a field of the summaries."
                )
