"""Settle a named query's summary set, links, groups and parameters; then run and sign it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.queries import sets
from sentpos.queries.catalog import Catalog, Query, parse_value
from sentpos.queries.compose import Group, Statement, compose, shared_steps
from sentpos.queries.result import Result, fetch, sign
from sentpos.schema import ddl

AXES = (
    "absolute",
    "normalized",
    "from-end",
    "paragraph",
    "paragraph-sentence",
    "document-order",
    "head-tail",
)
DEFAULTS: dict[str, Any] = {"bins": 10, "first": 1, "last": 2_000_000_000}
MOST_BINS = 1000
SETTLED = ("summaries", "links", "axis", "maximum")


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
    values: dict[str, object]
    groups: list[Group]
    where: str | None

    def settings(self) -> dict[str, object]:
        """This plan's part of the signature."""
        is_binned = self.values.get("axis", "normalized") == "normalized"
        shown = {
            n: v for n, v in self.values.items() if n != "maximum" and (n != "bins" or is_binned)
        }
        return {
            "query": self.query.label,
            "policy": self.policy.label if self.policy and self.policy is not self.query else None,
            "hash": self.statement.hash,
            "by": [group.expression for group in self.groups],
            "where": self.where,
        } | shown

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
    connection: Connection | None,
    catalog: Catalog,
    request: Request,
    body: str | None = None,
    *,
    strict: bool = True,
) -> Plan:
    """Settle a request.

    `body` stands in for the query's last step; without a database, defaults do.
    """
    query = catalog.find(request.name)
    is_policy = query.kind == "policy"
    policy = (
        query
        if is_policy
        else catalog.find(request.policy or query.header.get("policy", "aligned-once"))
    )
    if policy.kind != "policy":
        raise QueryError(f"{policy.name} is not a policy.")
    by = [
        part
        for item in request.by or ([] if body else query.header.get("by", "").split())
        for part in _split(item)
    ]
    groups = [_group(connection, expression) for expression in by]
    if request.where and connection:
        _column_type(connection, request.where, "--where")
    text = body or (shared_steps()["policy_result"] if is_policy else query.text)
    statement = compose(text, {"policy_scores": policy.text}, groups, request.where)
    uses_policy = "policy_scores" in statement.steps
    declared = DEFAULTS | (policy.parameters if uses_policy else {}) | query.parameters
    wanted = statement.parameters
    unused = {
        "--by": groups and not statement.is_grouped,
        "--where": request.where and "selected_sentences" not in statement.steps,
        "--axis": request.axis and "axis" not in wanted,
        "--policy": request.policy and (is_policy or not uses_policy),
        "--summaries": request.summaries and "summaries" not in wanted,
    } | {f"parameter {name}": name not in wanted or name in SETTLED for name in request.parameters}
    if refused := [option for option, is_unused in unused.items() if is_unused]:
        raise QueryError(f"{query.name} takes no {refused[0]}.")
    given = {k: parse_value(v) if isinstance(v, str) else v for k, v in request.parameters.items()}
    needs = _needs(statement, query, policy)
    try:
        names, method = sets.choose(connection, request.summaries, request.links, needs)
    except QueryError:
        if strict:
            raise
        names, method = sets.choose(None, request.summaries, request.links or "auto", needs)
    values = (
        declared
        | given
        | {
            "summaries": names,
            "links": method,
            "axis": request.axis or query.header.get("axis", "absolute"),
            "maximum": parse_value(policy.header["maximum"])
            if "maximum" in policy.header
            else None,
        }
    )
    _check(values, wanted, query)
    used = {name: value for name, value in values.items() if name in wanted}
    return Plan(query, policy if uses_policy else None, statement, used, groups, request.where)


def run(
    connection: Connection, catalog: Catalog, request: Request, body: str | None = None
) -> Result:
    """Run a request."""
    settled = plan(connection, catalog, request, body)
    query, policy, values = settled.query, settled.policy, settled.values
    if len(request.summaries) > 1 and not body and "set_number" not in query.text:
        raise QueryError(f"{query.name} takes one summary set. Use `sentpos compare` for several.")
    needs = [q.header["needs"] for q in (query, policy) if q and "needs" in q.header]
    try:
        result = fetch(connection, settled.bind(connection))
    except (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException) as error:
        raise _explain(error, query, policy, needs) from error
    if not result.rows:
        _why_empty(settled, request, needs)
    result.signature = sign(connection, **settled.settings())
    result.sql = settled.script()
    result.about = {
        "purpose": query.purpose,
        "measure": policy.purpose if policy and policy is not query else None,
        "axis": values.get("axis"),
        "chart": query.header.get("chart"),
        "unit": query.header.get("unit"),
        "groups": [group.name for group in settled.groups],
    }
    return result


def _needs(statement: Statement, query: Query, policy: Query) -> str | None:
    """Whether the statement needs links, only summaries, or neither."""
    own = query.text + (policy.text if "policy_scores" in statement.steps else "")
    if "alignments" in statement.steps or "$links" in own:
        return "links"
    return "summaries" if "summaries" in statement.parameters else None


def _check(values: dict[str, Any], wanted: set[str], query: Query) -> None:
    if missing := wanted - set(values):
        raise QueryError(f"{query.name} needs a value: pass --param {min(missing)}=VALUE.")
    if values["axis"] not in AXES:
        raise QueryError(f"unknown axis '{values['axis']}'. The axes are: {', '.join(AXES)}.")
    if not isinstance(values["bins"], int) or not 1 <= values["bins"] <= MOST_BINS:
        raise QueryError(f"bins must be a whole number from 1 to {MOST_BINS}.")


def _split(text: str) -> list[str]:
    """`category,source` is two groups; anything more involved is one expression."""
    parts = [part.strip() for part in text.split(",")]
    return parts if all(part.isidentifier() for part in parts) else [text]


def _group(connection: Connection | None, expression: str) -> Group:
    is_list = bool(connection and _column_type(connection, expression, "--by").endswith("]"))
    taken = expression.lower() in {"position", "n", "mean", "sd", "low", "high", "rank"}
    return Group(f"by_{expression}" if taken else expression, expression, is_list)


def _column_type(connection: Connection, expression: str, option: str) -> str:
    sql = f"select (\n{expression}\n) from sentence_features"
    try:
        if len(connection.extract_statements(sql)) != 1:
            raise QueryError(f"{option} takes one SQL expression.")
        return str(connection.execute(f"describe {sql}").fetchall()[0][1])
    except (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException) as error:
        names = [
            n for n in ddl.column_types(connection, "sentence_features") if not n.endswith("_key")
        ]
        reason = str(error).splitlines()[0]
        raise QueryError(
            f"{option} {expression}: {reason}\nThe columns are: {', '.join(names[:80])}."
        ) from error


def _explain(error: Exception, query: Query, policy: Query | None, needs: list[str]) -> QueryError:
    reason = "\n".join(str(error).split("\n\nLINE")[0].splitlines()[:2])
    if needs:
        return QueryError(f"{query.name} needs {needs[0]}.\n{reason}")
    hint = (
        "\nA policy is one select of summary_id, document_id, position and score." if policy else ""
    )
    return QueryError(f"{query.label} does not run: {reason}{hint}")


def _why_empty(settled: Plan, request: Request, needs: list[str]) -> None:
    name = settled.query.name
    if request.where:
        raise QueryError(f"no scored sentence matches --where {request.where}.")
    if str(settled.values.get("axis")).startswith("paragraph"):
        raise QueryError("this corpus came already split into sentences, so it has no paragraphs.")
    if needs:
        raise QueryError(f"{name} has nothing to measure here. It needs {needs[0]}.")
