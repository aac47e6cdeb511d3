"""Settle a named query's summary set, links, groups and parameters; then run and sign it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.queries.engine import compose, reach, sets
from sentpos.queries.engine.catalog import Catalog, Query, axes, parse_value
from sentpos.queries.engine.compose import Group, Statement
from sentpos.queries.engine.parsing import parse
from sentpos.queries.engine.result import Result, fetch
from sentpos.queries.engine.signature import Signature, given, sign, surroundings
from sentpos.schema import ddl

DEFAULT_AXIS, DEFAULT_POLICY = "absolute", "aligned-once"
MOST_BINS = 1000
SETTLED = ("summaries", "links", "axis", "maximum")
BAD_SQL = (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException)


@dataclass(frozen=True)
class Request:
    """A query's name and the options of `sentpos run`."""

    name: str | Path
    axis: str | None = None
    by: Sequence[str] = ()
    where: str | None = None
    summaries: Sequence[str] = ()
    links: str | None = None
    policy: str | Path | None = None
    parameters: Mapping[str, object] = field(default_factory=dict)


@dataclass
class Plan:
    """A statement, and the values of its variables."""

    query: Query
    policy: Query | None
    statement: Statement
    values: dict[str, Any]
    groups: list[Group]
    where: str | None
    surroundings: str | None  # if it holds SQL of the user's

    def signature(self, corpus: Signature, aligners: Mapping[str | None, str]) -> Signature:
        """What its result depends on, given what `sign` and `sets.aligners` say of the database."""
        settings = {
            "query": self.query.label,
            "policy": self.policy.label if self.policy and self.policy is not self.query else None,
            "hash": self.statement.hash,
            "surroundings": self.surroundings,
            "by": [group.name for group in self.groups],
            "where": self.where,
            "aligner": aligners.get(self.values.get("links")),
        }
        for name, value in self.values.items():  # a parameter must not hide another entry
            settings[f"${name}" if name in settings or name in corpus else name] = value
        return Signature(given(settings | {"maximum": None}) | corpus)

    def assignments(self) -> str:
        """The statements that set the variables."""
        return "".join(
            f"set variable {ddl.quote(n)} = {ddl.literal(v)};\n" for n, v in self.values.items()
        )

    def script(self) -> str:
        """SQL that gives the result in any DuckDB client."""
        return f"{self.assignments()}\n{self.statement.bound()};\n"

    def bind(self, connection: Connection) -> str:
        """Bind the values as variables. Returns the SQL to run."""
        for name, value in self.values.items():
            connection.execute(f"set variable {ddl.quote(name)} = ?", [value])
        return self.statement.bound()


def plan(
    connection: Connection,
    catalog: Catalog,
    request: Request,
    body: str | None = None,
    *,
    strict: bool = True,
) -> Plan:
    """Settle a request. `body` stands in for the query's last step.

    Unless `strict`, a set, method or column that the database lacks is left to whoever runs it.
    """
    query = catalog.find(request.name)
    is_policy = query.kind == "policy"
    basis = request.policy or query.header.get("policy", DEFAULT_POLICY)
    policy = query if is_policy else catalog.find(basis)
    if policy.kind != "policy":
        raise QueryError(f"{policy.name} is not a policy.")
    axis = request.axis or query.header.get("axis", DEFAULT_AXIS)
    if axis not in axes():
        raise QueryError(f"unknown axis '{axis}'. The axes are: {', '.join(axes())}.")
    by = request.by or ([] if body else query.header.get("by", "").split())
    groups = [group for item in by for group in _groups(connection, item, strict=strict)]
    if request.where:
        _column_type(connection, request.where, "--where", strict=strict)
    steps = compose.selection(groups, request.where, _visible(connection, query, policy))
    steps |= compose.axis_steps([axes()[axis]]) | {"policy_scores": policy.text}
    text = body or (compose.shared_steps()["policy_result"].text if is_policy else query.text)
    statement = compose.compose(connection, text, steps)
    # A query supports --by if it passes the column grp on.
    if is_grouped := "grp" in statement.steps["result"].columns:
        statement = compose.with_group_names(statement, groups)
    used = [policy, query] if "policy_scores" in statement.steps else [query]
    wanted = statement.parameters
    accepted = (wanted | ({"bins"} if "axis" in wanted else set())) - {*SETTLED}
    unused = {
        "--by": groups and not is_grouped,
        "--where": request.where and "selected_sentences" not in statement.steps,
        "--axis": request.axis and "axis" not in wanted,
        "--policy": request.policy and (is_policy or policy not in used),
        "--summaries": request.summaries and "summaries" not in wanted,
    } | {f"parameter {name}": name not in accepted for name in request.parameters}
    if refused := [option for option, is_unused in unused.items() if is_unused]:
        raise QueryError(f"{query.name} takes no {refused[0]}.")
    values = compose.defaults() | {k: v for one in used for k, v in one.parameters.items()}
    values |= {
        k: parse_value(v) if isinstance(v, str) else v for k, v in request.parameters.items()
    }
    if "summaries" in wanted or "links" in wanted:
        with_links = "alignments" in statement.steps or any(
            "links" in parse(connection, one.text).parameters for one in used
        )
        values["summaries"], values["links"] = (sets.choose if strict else sets.defer)(
            connection, request.summaries, request.links, with_links=with_links
        )
    maximum = policy.header.get("maximum")
    values |= {"axis": axis, "maximum": maximum and parse_value(maximum)}
    if missing := wanted - set(values):
        raise QueryError(f"{query.name} needs a value: pass --param {min(missing)}=VALUE.")
    if not isinstance(values["bins"], int) or not 1 <= values["bins"] <= MOST_BINS:
        raise QueryError(f"bins must be a whole number from 1 to {MOST_BINS}.")
    values = {name: value for name, value in values.items() if name in wanted}
    theirs = [one.text for one in used if not one.is_ours or "layer" in one.parameters]
    theirs += filter(None, [request.where, *(g.name for g in groups if g.name == g.expression)])
    if theirs:
        reach.refuse_mixed_links(connection, theirs)
    around = (
        surroundings(connection, [*theirs, *map(ddl.literal, values.values())]) if theirs else None
    )
    return Plan(
        query, policy if policy in used else None, statement, values, groups, request.where, around
    )


def run(
    connection: Connection, catalog: Catalog, request: Request, body: str | None = None
) -> Result:
    """Run a request."""
    settled = plan(connection, catalog, request, body)
    query, policy, axis = settled.query, settled.policy, settled.values.get("axis")
    if len(request.summaries) > 1 and "set_number" not in parse(connection, query.text).columns:
        raise QueryError(f"{query.name} takes one summary set. Use `sentpos compare` for several.")
    needs = [q.header["needs"] for q in (query, policy) if q and "needs" in q.header]
    try:
        result = fetch(connection, settled.bind(connection))
    except BAD_SQL as error:
        raise _explain(error, query, policy, needs) from error
    if not result.rows and request.where:
        raise QueryError(f"no scored sentence matches --where {request.where}.")
    if not result.rows and axis and "needs" in axes()[axis].header:
        raise QueryError(f"the axis {axis} needs {axes()[axis].header['needs']}.")
    if not result.rows and needs:
        raise QueryError(f"{query.name} has nothing to measure here. It needs {needs[0]}.")
    own = list(result.columns[len(settled.groups) :])
    groups = [f"by_{g.name}" if g.name.lower() in own else g.name for g in settled.groups]
    result.columns = groups + own
    result.signature, result.sql = (
        settled.signature(sign(connection), sets.aligners(connection)),
        settled.script(),
    )
    result.about = {
        "purpose": query.purpose,
        "measure": policy.purpose if policy and policy is not query else None,
        "axis": axis,
        "chart": query.header.get("chart"),
        "unit": query.header.get("unit"),
        "groups": groups,
    }
    return result


def _visible(connection: Connection, query: Query, policy: Query) -> str:
    """The columns of `sentence_features` that a query sees."""
    for one in (query, policy):
        tables = () if one.is_ours else parse(connection, one.text).tables
        if {"selected_sentences", "scored_sentences"} & {*tables}:
            return "*"
    return ", ".join(filter(None, [compose.CORE, query.header.get("features")]))


def _groups(connection: Connection, text: str, *, strict: bool) -> list[Group]:
    """`category,source` is two columns; anything more involved is one expression."""
    types = ddl.column_types(connection, "sentence_features")
    names = [part.strip() for part in text.split(",")]
    if all(name.lower() in types for name in names):
        return [Group(name, ddl.quote(name), types[name.lower()].endswith("]")) for name in names]
    return [
        Group(part, part, _column_type(connection, part, "--by", strict=strict).endswith("]"))
        for part in (names if all(map(str.isidentifier, names)) else [text])
    ]


def _column_type(connection: Connection, expression: str, option: str, *, strict: bool) -> str:
    sql = f"select (\n{expression}\n) from sentence_features"
    try:
        if len(connection.extract_statements(sql)) != 1:
            raise QueryError(f"{option} takes one SQL expression.")
        return str(connection.execute(f"describe {sql}").fetchall()[0][1])
    except BAD_SQL as error:
        if not strict:
            return ""
        names = [n for n in ddl.column_types(connection, "sentence_features") if n[-4:] != "_key"]
        reason = str(error).splitlines()[0]
        raise QueryError(
            f"{option} {expression}: {reason}\nThe columns are: {', '.join(names[:80])}."
        ) from error


def _explain(error: Exception, query: Query, policy: Query | None, needs: list[str]) -> QueryError:
    reason = "\n".join(str(error).split("\n\nLINE")[0].splitlines()[:2])
    if needs:
        return QueryError(f"{query.name} needs {needs[0]}.\n{reason}")
    hint = "\nA policy is one select of summary_id, document_id, position and score."
    return QueryError(f"{query.label} does not run: {reason}{hint if policy else ''}")
