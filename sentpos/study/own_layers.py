"""What the user's own layers, and the summaries' own labels, have to do with the links."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.queries.engine import sets
from sentpos.queries.engine.planning import Request
from sentpos.queries.engine.selection import SOURCES, SUMMARIES
from sentpos.report.content import Table
from sentpos.schema import ddl
from sentpos.study import tables, wording
from sentpos.study.asking import Asker
from sentpos.study.labels import are_labels

MOST_TABLES, MOST_NAMED = 6, 10  # each table takes a query
MOST_VALUES, LONGEST_VALUE = 12, 60
LAYERS = """
select name, starts_with(kind, 'summary'), feature_table from layers
where kind != 'corpus' order by name
"""
VALUES = f"""
select count(value), count(*), max(length(value::varchar))
from (select distinct value from {{values}} limit {MOST_VALUES + 2})
"""
# A field that has one value in most sets would repeat their comparison.
VARIES = f"""
select 1
from (select min({{column}}) != max({{column}}) as varies from {SUMMARIES} group by summary_set)
having avg(varies::integer) >= 0.5
"""


class Grouping(NamedTuple):
    """What --by takes for one table."""

    view: str
    column: str
    covered: str  # a column that is null where nothing was annotated
    is_count: bool = False

    @property
    def name(self) -> str:
        """Its name in the page."""
        return self.column + " > 0" * self.is_count

    @property
    def by(self) -> str:
        """Its expression."""
        is_plain = self.column.isascii() and self.column.isidentifier()
        return self.name if is_plain else ddl.quote(self.column)


def analyse(asker: Asker, default: str, *, with_text: bool) -> tuple[list[Table], list[str]]:
    """A table for each of the first few columns that have few values, and notes on the others.

    Layers on the sources are measured against the `default` set.
    """
    connection, found, notes = asker.connection, list[Table](), []
    left_out: dict[str, list[str]] = {}
    # The layers take turns, so that a wide one does not crowd out the others.
    for grouping in filter(None, chain(*zip_longest(*_groupings(connection)))):
        reason = f"the page holds {MOST_TABLES} tables of them"
        if len(found) < MOST_TABLES:
            reason = _fault(connection, grouping, with_text=with_text)
        if reason:
            left_out.setdefault(reason, []).append(grouping.name)
            continue
        try:
            found.append(_table(asker, grouping, default))
        except QueryError as error:
            notes.append(f"{grouping.name} is not measured: {error}")
    for reason, names in left_out.items():
        more = f" and {len(names) - MOST_NAMED:,} more" * (len(names) > MOST_NAMED)
        notes.append(f"Left out, as {reason}: {', '.join(names[:MOST_NAMED])}{more}.")
    if left_out:
        notes.append(
            "For another column, use `sentpos run share-aligned --by COLUMN` on the sources, or "
            "`sentpos compare --pool --by COLUMN` on the summaries."
        )
    return found, notes


def _groupings(connection: Connection) -> Iterator[list[Grouping]]:
    """Each layer's columns, and then the summaries' fields that could be labels."""
    in_layers = set()
    for name, on_summaries, table in connection.execute(LAYERS).fetchall():
        view, count = SUMMARIES if on_summaries else SOURCES, f"{name}_rows"
        columns = list(ddl.column_types(connection, f"_store.{ddl.quote(table)}"))
        own = columns[columns.index(count) + 1 :]
        in_layers.update(own)
        marked = Grouping(view, count, count, is_count=True)
        yield [*(Grouping(view, column, count) for column in own), marked]
    types = ddl.column_types(connection, SUMMARIES)
    fields = [
        Grouping(SUMMARIES, name, name)
        for name in list(types)[list(types).index("label") :]
        if name not in in_layers and types[name] in {"VARCHAR", "BOOLEAN", "BIGINT", "DOUBLE"}
    ]
    # Nobody added these as labels, so most are ids and notes, whose absence needs no word.
    yield [
        field
        for field in fields
        if connection.execute(VARIES.format(column=ddl.quote(field.column))).fetchall()
        and not _fault(connection, field, with_text=True)
    ]


def _fault(connection: Connection, grouping: Grouping, *, with_text: bool) -> str:
    """Why a column gets no table, or nothing if it does."""
    value = ddl.quote(grouping.column) + " > 0" * grouping.is_count
    if ddl.column_types(connection, grouping.view)[grouping.column].endswith("]"):
        value = f"unnest(if(len({value}) > 0, {value}, [null]))"
    covered = ddl.quote(grouping.covered)
    values = f"(select {value} as value from {grouping.view} where {covered} is not null)"
    distinct, groups, longest = connection.execute(VALUES.format(values=values)).fetchall()[0]
    if groups < 2:
        return "all sentences have the same value"
    if distinct > MOST_VALUES or longest > LONGEST_VALUE:
        return f"they have over {MOST_VALUES} values, or long ones"
    if not with_text and not are_labels(connection, values, "value"):
        return "their values may quote the corpus"
    return ""


def _table(asker: Asker, grouping: Grouping, default: str) -> Table:
    covered = f"{ddl.quote(grouping.covered)} is not null"
    if grouping.view == SOURCES:
        shares = asker.run(Request("share-aligned", None, [grouping.by], covered, [default]))
        title = f"Source sentences by {grouping.name}: {default}, by {wording.links(shares)}"
        return tables.of_source_groups(shares, title)
    query = f"select distinct summary_set from {SUMMARIES} where {covered}"
    annotated = {name for (name,) in asker.connection.execute(query).fetchall()}
    names = [name for name in sets.of_order(asker.connection, shuffled=False) if name in annotated]
    if not names:
        raise QueryError("it is on summaries of shuffled copies alone.")
    request = Request("compare", None, [grouping.by], covered, names, parameters={"pool": True})
    compared = asker.run(request)
    whom = names[0] if len(names) == 1 else f"{len(names)} sets as one"
    return tables.of_summary_groups(
        compared,
        f"Summary sentences by {grouping.name}: {whom} against an even spread, by "
        f"{wording.links(compared)}",
    )
