"""Settle a named query's summary set, links, groups and parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.queries.engine import compose, reach, selection, sets
from sentpos.queries.engine.catalog import Catalog, Query, axes, parse_value
from sentpos.queries.engine.compose import Statement
from sentpos.queries.engine.parsing import parse
from sentpos.queries.engine.selection import CORE, Selection
from sentpos.queries.engine.signature import Signature, given, surroundings
from sentpos.schema import ddl

DEFAULT_AXIS, DEFAULT_POLICY = "absolute", "aligned-once"
LIMITS = {"bins": 1000, "width": 1_000_000}
SETTLED = ("summaries", "links", "axis", "maximum", "audit_draws", "by_order")
PAST_SCORES = "alignments chosen_summaries selected_sentences summaries summary_documents".split()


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
    groups: list[str]
    where: str | None
    surroundings: str | None  # if it holds SQL of the user's
    warnings: Sequence[str]

    def signature(self, corpus: Signature, aligners: Mapping[str | None, str]) -> Signature:
        """What its result depends on, given what `sign` and `sets.aligners` say of the database."""
        settings = {
            "query": self.query.label,
            "policy": self.policy.label if self.policy and self.policy is not self.query else None,
            "hash": self.statement.hash,
            "surroundings": self.surroundings,
            "by": self.groups,
            "where": self.where,
            "aligner": aligners.get(self.values.get("links")),
        }
        for name, value in self.values.items():  # a parameter must not hide another entry
            settings[f"${name}" if name in settings or name in corpus else name] = value
        if self.values.get("audit_draws"):
            settings |= {"links": "audited", "corrected": self.values["links"]}
        unsaid = {name: None for name in ("audit_draws", "even", "pool") if not settings.get(name)}
        return Signature(given(settings | unsaid | {"maximum": None, "by_order": None}) | corpus)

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
    query, policy, axis = _find(catalog, request)
    is_policy = query is policy
    by = request.by or ([] if body else query.header.get("by", "").split())
    chosen = selection.settle(connection, by, request.where, strict=strict)
    text = body or (compose.shared_steps()["policy_result"].text if is_policy else query.text)
    by_order = "shuffled" in axes()[axis].header or query.header.get("sets") == "shuffled"
    reads_links = "alignments" in parse(connection, policy.text).tables

    def statement_for(*, is_audited: bool = False, is_first_whole: bool = False) -> Statement:
        columns = _visible(connection, query, policy)
        steps = chosen.steps(
            columns, in_parts=is_audited or by_order, is_first_whole=is_first_whole
        )
        by_part = reads_links and "summary_parts" not in steps
        steps |= selection.scoring(connection, policy.text, by_part=by_part)
        steps |= compose.axis_steps([axes()[axis]])
        return compose.compose(connection, text, steps, is_audited=is_audited)

    statement = statement_for()
    used = [policy, query] if {"policy_scores", "part_scores"} & {*statement.steps} else [query]
    _refuse_unused(request, query, chosen, statement, has_policy=len(used) > 1)
    if len(used) > 1 and not reads_links and strict and (term := chosen.dividing(connection)):
        raise QueryError(
            f"{policy.name} scores whole summaries, but {term.name} tells their sentences apart. "
            "Use a policy on links."
        )
    values = _values(request, used, policy)
    values |= {"axis": axis, "by_order": int(by_order)}
    if {"summaries", "links"} & statement.parameters:
        values["summaries"] = _sets(connection, request, query, by_order=by_order, strict=strict)
    values["links"] = None  # after the sets, which its default is found from
    is_paired, warnings = False, tuple[str, ...]()
    if "compared_sentences" in statement.steps:
        is_paired = not (values["even"] or values["pool"]) and len(values["summaries"]) > 1
        values |= {"even": int(not is_paired), "pool": int(bool(values["pool"]))}
    if _needs_links(connection, query, used, statement, reads_links=reads_links):
        # Manual links have no score, so they cannot correct a policy that reads one.
        is_plain = reads_links and "score" not in parse(connection, policy.text).columns
        can_correct = is_plain and not body and (is_policy or "audited" in query.header)
        values["links"] = request.links or sets.DEFAULT_METHOD
        if strict:
            names = values["summaries"]
            links = request.links or _preferred(connection, query, names)
            values["links"], values["audit_draws"], warnings = sets.choose(
                connection, names, links, can_correct=can_correct, are_paired=is_paired
            )
    is_first_whole = bool(is_paired and strict and chosen.on_summaries)
    is_first_whole = is_first_whole and chosen.is_unknown_of(connection, values["summaries"][0])
    if values["audit_draws"] or is_first_whole:
        statement = statement_for(
            is_audited=bool(values["audit_draws"]), is_first_whole=is_first_whole
        )
    if missing := statement.parameters - set(values):
        raise QueryError(f"{query.name} needs a value: pass --param {min(missing)}=VALUE.")
    statement = _with_columns(statement, query, chosen, is_audited=bool(values["audit_draws"]))
    values = {name: value for name, value in values.items() if name in statement.parameters}
    around = _surroundings(connection, used, chosen, request.where, values)
    groups = [group.name for group in chosen.groups]
    return Plan(
        query,
        policy if policy in used else None,
        statement,
        values,
        groups,
        request.where,
        around,
        warnings,
    )


def _find(catalog: Catalog, request: Request) -> tuple[Query, Query, str]:
    """The query, its policy and its axis."""
    query = policy = catalog.find(request.name)
    if query.kind != "policy":
        policy = catalog.find(request.policy or query.header.get("policy", DEFAULT_POLICY))
    if policy.kind != "policy":
        raise QueryError(f"{policy.name} is not a policy.")
    axis = request.axis or query.header.get("axis", DEFAULT_AXIS)
    if axis not in axes():
        raise QueryError(f"unknown axis '{axis}'. The axes are: {', '.join(axes())}.")
    return query, policy, axis


def _surroundings(
    connection: Connection,
    used: Sequence[Query],
    chosen: Selection,
    where: str | None,
    values: Mapping[str, Any],
) -> str | None:
    """Check the user's own SQL, if there is any, and hash what it can read."""
    theirs = [one.text for one in used if not one.is_ours or "layer" in one.parameters]
    theirs += filter(None, [where, *(g.name for g in chosen.groups if g.name == g.expression)])
    if not theirs:
        return None
    reach.refuse_mixed_links(connection, theirs)
    return surroundings(connection, [*theirs, *map(ddl.literal, values.values())])


def _refuse_unused(
    request: Request, query: Query, chosen: Selection, statement: Statement, *, has_policy: bool
) -> None:
    wanted, last = statement.parameters, statement.steps["result"]
    accepted = (wanted | ({"bins"} if "axis" in wanted else set())) - {*SETTLED}
    # Only `_part` ties summaries to their groups, in whatever a query reads past the scores.
    is_past = {*last.tables} & {*PAST_SCORES} and "_part" not in last.columns
    unused = {
        "--by": chosen.groups and "grp" not in last.columns,
        "--where": request.where and "selected_sentences" not in statement.steps,
        "column of summaries in --by or --where": chosen.on_summaries and is_past,
        "--axis": request.axis and "axis" not in wanted,
        "--policy": request.policy and (query.kind == "policy" or not has_policy),
        "--summaries": request.summaries and "summaries" not in wanted,
    } | {f"parameter {name}": name not in accepted for name in request.parameters}
    if refused := [option for option, is_unused in unused.items() if is_unused]:
        raise QueryError(f"{query.name} takes no {refused[0]}.")


def _values(request: Request, used: Sequence[Query], policy: Query) -> dict[str, Any]:
    """The parameters' defaults, and what the request gives."""
    values: dict[str, Any] = compose.defaults() | {
        k: v for one in used for k, v in one.parameters.items()
    }
    values |= {
        k: parse_value(v) if isinstance(v, str) else v for k, v in request.parameters.items()
    }
    own = {name for one in used for name in one.parameters}
    for name, most in LIMITS.items():
        if name not in own and not (isinstance(size := values[name], int) and 1 <= size <= most):
            raise QueryError(f"{name} must be a whole number from 1 to {most:,}.")
    maximum = policy.header.get("maximum")
    return values | {"maximum": maximum and parse_value(maximum)}


def _sets(
    connection: Connection, request: Request, query: Query, *, by_order: bool, strict: bool
) -> Sequence[str]:
    """The sets that are named, or else those that the query takes by default."""
    if not strict:
        return list(request.summaries) or sets.DEFAULT_SETS
    if not request.summaries:
        names = sets.defaults(connection, shuffled=by_order)
        return names if "sets" in query.header else names[:1]
    names = [one.name for one in sets.named(connection, *request.summaries)]
    if by_order and (plain := set(names) - set(sets.of_order(connection, shuffled=True))):
        raise QueryError(f"the set {min(plain)} holds no summaries of shuffled copies.")
    return names


def _needs_links(
    connection: Connection,
    query: Query,
    used: Sequence[Query],
    statement: Statement,
    *,
    reads_links: bool,
) -> bool:
    if any("links" in parse(connection, one.text).parameters for one in used):
        return True
    if query.header.get("links") == "optional":  # it only describes them
        return reads_links
    return bool({"alignments", "part_sentences"} & {*statement.steps})


def _preferred(connection: Connection, query: Query, names: Sequence[str]) -> str | None:
    """The method that a query's header names, if the sets have it."""
    method = query.header.get("links")
    chosen = sets.named(connection, *names) if method else ()
    return method if all(method in one.methods for one in chosen) else None


def _with_columns(
    statement: Statement, query: Query, chosen: Selection, *, is_audited: bool
) -> Statement:
    """The statement with a column for each group, and without those that do not apply."""
    if "grp" not in statement.steps["result"].columns:
        return statement
    absent = ["grp", *([] if chosen.groups else query.header.get("grouped", "").split())]
    if not is_audited and "compared_measures" in statement.steps:
        absent += ["audited", "to_halve"]
    rest = f"* exclude ({', '.join(absent)})"
    return statement._replace(columns=", ".join([*chosen.group_columns(), rest]))


def _visible(connection: Connection, query: Query, policy: Query) -> str:
    """The columns of `sentence_features` that a query sees."""
    for one in (query, policy):
        tables = () if one.is_ours else parse(connection, one.text).tables
        if {"selected_sentences", "scored_sentences"} & {*tables}:
            return "*"
    return ", ".join(filter(None, [CORE, query.header.get("features")]))
