"""The steps that hold the user's own expressions, from --by and --where.

An expression is about source sentences or about summaries, by the columns that it names.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.queries.engine.parsing import conjuncts, parse
from sentpos.schema import ddl

SOURCES, SUMMARIES = "sentence_features", "summary_features"
BAD_SQL = (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException)
# Our queries see no column of a user's, so that a field's name can never change their meaning.
CORE = """document_id, position, paragraph, paragraph_sentence, word_count, document_order,
    document_sentences, cluster_documents, cluster_key, document_key"""
CHOSEN = f"(select * from {SUMMARIES} semi join chosen_summaries using (summary_id))"
ONE_PART = "select *, 1 as _part, 0 as _group, false as _is_audited from chosen_summaries"
# Unnesting keeps this one relation. As a join, DuckDB could match its parts by `_part` alone.
IN_PARTS = """(
select * exclude (_parts), unnest(_parts, max_depth := 2)
from {sources} inner join (
    select abs(cluster_key) as cluster_key,
        list(distinct {{'_part': _part, '_group': _group}}) as _parts
    from summary_parts group by all
) using (cluster_key)
)"""
WHOLE_FIRST = f"""
with selected as ({{selected}})
from selected
union all
select summary_id, summary_position, _group
from {CHOSEN} cross join (select distinct _group from selected)
where summary_set = $summaries[1]
"""
# A policy on links is run once for each part, and sees only that part's.
EACH_PART = """
select summary_id, document_id, position, score, parts._part
from (select distinct _part from summary_parts) as parts, lateral (
with alignments as (
    select method, summary_id, summary_position, document_id, position, score
    from part_links inner join _store.documents using (document_key)
    where part_links._part = parts._part
)
select summary_id, document_id, position, score from (
{policy}
))
"""
ALL_PARTS = (
    "select summary_id, document_id, position, score, null::bigint as _part from policy_scores"
)


class Term(NamedTuple):
    """An expression over one view. In --by, a row counts once under each item of a list."""

    name: str
    expression: str
    view: str = SOURCES
    is_list: bool = False


@dataclass(frozen=True)
class Selection:
    """The groups and the conditions of a request."""

    groups: Sequence[Term] = ()
    conditions: Sequence[Term] = ()

    @property
    def on_summaries(self) -> list[Term]:
        """The groups and conditions that are about summaries."""
        return [term for term in (*self.groups, *self.conditions) if term.view == SUMMARIES]

    def steps(
        self, columns: str = CORE, *, in_parts: bool = False, is_first_whole: bool = False
    ) -> dict[str, str]:
        """The steps. With `is_first_whole`, all of the first set is in every group of summaries."""
        sources, values = self._rows(SOURCES, SOURCES)
        summaries, own = self._rows(SUMMARIES, CHOSEN)
        selected = f"select summary_id, summary_position, {_struct(own)} as _group from {summaries}"
        if is_first_whole:
            others = f"select * from ({selected}) where summary_id not in "
            others += "(select summary_id from chosen_summaries where set_number = 1)"
            selected = WHOLE_FIRST.format(selected=others)
        values |= {key: f"_group.{key}" for key in own}
        grp = (
            _struct(dict(sorted(values.items()))) if len(values) != 1 else "".join(values.values())
        )
        steps = {"selected_summary_sentences": selected}
        if self.on_summaries or in_parts:
            rows = IN_PARTS.format(sources=sources)
        else:
            rows, steps["summary_parts"] = f"(select *, 1 as _part from {sources})", ONE_PART
        visible = columns if columns == "*" else f"{columns}, _part"
        return steps | {"selected_sentences": f"select {visible}, {grp} as grp\nfrom {rows}"}

    def _rows(self, view: str, rows: str) -> tuple[str, dict[str, str]]:
        """A view's rows that meet its conditions, and the values of its groups."""
        if kept := [f"(\n{term.expression}\n)" for term in self.conditions if term.view == view]:
            rows = f"(select * from {rows}\nwhere {' and '.join(kept)})"
        values = {}
        for number, group in enumerate(self.groups):
            if group.view == view:
                value = f"({group.expression}\n)"
                if group.is_list:
                    value = (
                        f"unnest(if(len(list_distinct{value}) > 0, list_distinct{value}, [null]))"
                    )
                rows = f"(select *, {value} as _g{number} from {rows})"
                values[f"g{number}"] = f"_g{number}"
        return rows, values

    def group_columns(self) -> list[str]:
        """What turns a result's column `grp` into one for each group."""
        parts = ["grp"] if len(self.groups) == 1 else [f"grp.g{n}" for n in range(len(self.groups))]
        return [f"{p} as {ddl.quote(g.name)}" for p, g in zip(parts, self.groups, strict=True)]

    def is_unknown_of(self, connection: Connection, summary_set: str) -> bool:
        """Whether a set has no value for any of the summary columns that are named."""
        named = {c for t in self.on_summaries for c in parse(connection, _select(t)).columns}
        tests = [
            f"list_count({ddl.quote(name)}) > 0"
            if kind[-1] == "]"
            else f"{ddl.quote(name)} notnull"
            for name, kind in ddl.column_types(connection, SUMMARIES).items()
            if name.lower() in named
        ]
        known = " or ".join(tests) or "true"
        query = f"select 1 from {SUMMARIES} where summary_set = ? and ({known}) limit 1"
        return not connection.execute(query, [summary_set]).fetchall()

    def dividing(self, connection: Connection) -> Term | None:
        """A term that tells one summary's sentences apart, if any does."""
        for term in self.on_summaries:
            query = f"select distinct summary_id, (\n{term.expression}\n) from {SUMMARIES}"
            several = f"select 1 from ({query}) group by summary_id having count(*) > 1 limit 1"
            if connection.execute(several).fetchall():
                return term
        return None


def settle(
    connection: Connection, by: Sequence[str], where: str | None, *, strict: bool
) -> Selection:
    """Find what each expression is about. Unless `strict`, an unknown one is about sources."""
    groups = [
        _term(connection, name, expression, "--by", strict=strict)
        for text in by
        for name, expression in _expressions(connection, text)
    ]
    parts = [where] if where else []
    if where and not any(
        _type(connection, where, view, "--where") for view in (SOURCES, SUMMARIES)
    ):
        parts = conjuncts(connection, where)
    return Selection(groups, [_term(connection, p, p, "--where", strict=strict) for p in parts])


def scoring(connection: Connection, policy: str, *, by_part: bool = False) -> dict[str, str]:
    """The steps that run a policy."""
    whole = parse(connection, policy).bound(lambda name: f"${name}")  # without its semicolon
    return {
        "policy_scores": policy,
        "part_scores": EACH_PART.format(policy=whole) if by_part else ALL_PARTS,
    }


def _struct(values: dict[str, str]) -> str:
    fields = ", ".join(f"'{key}': {value}" for key, value in values.items())
    return f"{{{fields}}}" if values else "0"


def _select(term: Term) -> str:
    return f"select (\n{term.expression}\n) from {term.view}"


def _expressions(connection: Connection, text: str) -> list[tuple[str, str]]:
    """`category,source` is two columns; anything more involved is one expression."""
    known = {*ddl.column_types(connection, SOURCES), *ddl.column_types(connection, SUMMARIES)}
    names = [part.strip() for part in text.split(",")]
    if all(name.lower() in known for name in names):
        return [(name, ddl.quote(name)) for name in names]
    return [(name, name) for name in (names if all(map(str.isidentifier, names)) else [text])]


def _type(connection: Connection, expression: str, view: str, option: str) -> str | None:
    try:
        return _describe(connection, Term("", expression, view), option)
    except BAD_SQL:
        return None


def _describe(connection: Connection, term: Term, option: str) -> str:
    if len(connection.extract_statements(_select(term))) != 1:
        raise QueryError(f"{option} takes one SQL expression.")
    return str(connection.execute(f"describe {_select(term)}").fetchall()[0][1])


def _term(connection: Connection, name: str, expression: str, option: str, *, strict: bool) -> Term:
    reasons = []
    for view in (SOURCES, SUMMARIES):
        term = Term(name, expression, view)
        try:
            return term._replace(is_list=_describe(connection, term, option).endswith("]"))
        except BAD_SQL as error:
            reasons.append(str(error).splitlines()[0])
    if not strict:
        return Term(name, expression)
    if _type(connection, expression, f"{SOURCES}, {SUMMARIES}", option):
        raise QueryError(
            f"{option} {expression} is about both sources and summaries. Give each its own "
            + ("--by." if option == "--by" else "condition, joined by `and`.")
        )
    sources, summaries = (
        ", ".join([name for name in ddl.column_types(connection, view) if name[-4:] != "_key"][:80])
        for view in (SOURCES, SUMMARIES)
    )
    reason = next((one for one in reasons if "not found in FROM" not in one), reasons[0])
    raise QueryError(
        f"{option} {expression}: {reason}\nThe columns are: {sources}. Of summaries: {summaries}."
    )
