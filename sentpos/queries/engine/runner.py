"""Settle a named query's summary set, links, groups and parameters; then run and sign it."""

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
from sentpos.queries.engine.result import Result, fetch
from sentpos.queries.engine.selection import BAD_SQL, CORE, Selection
from sentpos.queries.engine.signature import Signature, given, sign, surroundings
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
    used = [policy, query] if "part_scores" in statement.steps else [query]
    used = [policy, query] if "policy_scores" in statement.steps else used
    _refuse_unused(request, query, chosen, statement, has_policy=len(used) > 1)
    if len(used) > 1 and not reads_links and strict and (term := chosen.dividing(connection)):
        raise QueryError(
            f"{policy.name} scores whole summaries, but {term.name} tells their sentences apart. "
            "Use a policy on links."
        )
    maximum = policy.header.get("maximum")
    values = _values(request, used)
    values |= {"axis": axis, "by_order": int(by_order)}
    values |= {"maximum": maximum and parse_value(maximum)}
    if {"summaries", "links"} & statement.parameters:
        # Linked shares are a description, and need not hold up a policy that does without links.
        with_links = any("links" in parse(connection, one.text).parameters for one in used) or (
            reads_links
            if query.header.get("links") == "optional"
            else bool({"alignments", "part_sentences"} & {*statement.steps})
        )
        can_correct = reads_links and not body and (is_policy or "audited" in query.header)
        values |= _sets(
            connection, request, query, with_links, can_correct, by_order, strict=strict
        )
    is_first_whole = False
    if "compared_sentences" in statement.steps:
        values["pool"] = int(bool(values["pool"]))
        values["even"] = int(bool(values["even"] or values["pool"] or len(values["summaries"]) < 2))
        if chosen.on_summaries and strict and not values["even"]:
            is_first_whole = chosen.is_unknown_of(connection, values["summaries"][0])
    if values["audit_draws"] or is_first_whole:
        statement = statement_for(
            is_audited=bool(values["audit_draws"]), is_first_whole=is_first_whole
        )
    if missing := statement.parameters - set(values):
        raise QueryError(f"{query.name} needs a value: pass --param {min(missing)}=VALUE.")
    statement = _with_columns(statement, query, chosen, is_audited=bool(values["audit_draws"]))
    values = {name: value for name, value in values.items() if name in statement.parameters}
    theirs = [one.text for one in used if not one.is_ours or "layer" in one.parameters]
    theirs += filter(
        None, [request.where, *(g.name for g in chosen.groups if g.name == g.expression)]
    )
    if theirs:
        reach.refuse_mixed_links(connection, theirs)
    around = (
        surroundings(connection, [*theirs, *map(ddl.literal, values.values())]) if theirs else None
    )
    groups = [group.name for group in chosen.groups]
    return Plan(
        query, policy if policy in used else None, statement, values, groups, request.where, around
    )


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


def _values(request: Request, used: Sequence[Query]) -> dict[str, Any]:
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
    return values


def _sets(
    connection: Connection,
    request: Request,
    query: Query,
    with_links: bool,
    can_correct: bool,
    by_order: bool,
    *,
    strict: bool,
) -> dict[str, Any]:
    """The values of `$summaries`, `$links` and `$audit_draws`."""
    names, links, audit = request.summaries, request.links, 0
    if not strict:
        names, links = sets.deferred(names, links)
        return {"summaries": names, "links": links if with_links else None}
    if not names and (by_order or "sets" in query.header):
        names = sets.of_order(connection, shuffled=by_order)[
            : None if "sets" in query.header else 1
        ]
    chosen = sets.named(connection, *names)
    names = [one.name for one in chosen]
    if by_order and (plain := set(names) - set(sets.of_order(connection, shuffled=True))):
        raise QueryError(f"the set {min(plain)} holds no summaries of shuffled copies.")
    if query.header.get("links") in sets.common_methods(chosen):
        links = links or query.header["links"]
    if with_links:
        links, audit = sets.choose(connection, names, links, can_correct=can_correct)
    return {"summaries": names, "links": links if with_links else None, "audit_draws": audit}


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
    if not result.rows and request.where and "empty" not in query.header:
        raise QueryError(f"no scored sentence matches --where {request.where}.")
    if not result.rows and axis and "needs" in axes()[axis].header:
        raise QueryError(f"the axis {axis} needs {axes()[axis].header['needs']}.")
    if not result.rows and needs:
        raise QueryError(f"{query.name} has nothing to measure here. It needs {needs[0]}.")
    own = list(result.columns[len(settled.groups) :])
    groups = [f"by_{name}" if name.lower() in own else name for name in settled.groups]
    result.columns = groups + own
    result.signature, result.sql = (
        settled.signature(sign(connection), sets.aligners(connection)),
        settled.script(),
    )
    effects = query.header.get("effects") if query.is_ours else None
    result.about = {
        "purpose": query.purpose,
        "measure": policy.purpose if policy and policy is not query else None,
        "axis": axis,
        "chart": query.header.get("chart"),
        "effects": dict(pair.split(" = ") for pair in effects.split(", ")) if effects else None,
        "unit": query.header.get("unit"),
        "groups": groups,
        "baseline": _baseline(settled.values) if "baseline" in own else None,
    }
    return result


def _baseline(values: Mapping[str, Any]) -> str | None:
    if "even" not in values:
        return None
    return "an even spread" if values["even"] else f"{values['summaries'][0]}, in the same clusters"


def _visible(connection: Connection, query: Query, policy: Query) -> str:
    """The columns of `sentence_features` that a query sees."""
    for one in (query, policy):
        tables = () if one.is_ours else parse(connection, one.text).tables
        if {"selected_sentences", "scored_sentences"} & {*tables}:
            return "*"
    return ", ".join(filter(None, [CORE, query.header.get("features")]))


def _explain(error: Exception, query: Query, policy: Query | None, needs: list[str]) -> QueryError:
    reason = "\n".join(str(error).split("\n\nLINE")[0].splitlines()[:2])
    if needs:
        return QueryError(f"{query.name} needs {needs[0]}.\n{reason}")
    hint = "\nA policy is one select of summary_id, document_id, position and score."
    return QueryError(f"{query.label} does not run: {reason}{hint if policy else ''}")
