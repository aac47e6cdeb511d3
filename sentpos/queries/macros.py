"""Store each built-in policy as a table macro, so that any DuckDB client can call it."""

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries import catalog
from sentpos.queries.compose import compose, shared_steps
from sentpos.queries.runner import AXES, DEFAULTS
from sentpos.schema.ddl import literal

# The names differ from every column's, since a macro's parameter hides a column of its name.
SUMMARIES = """[coalesce(
    (select any_value(summary_set) from summary_sets where summary_set = summaries),
    (select first(summary_set) from summary_sets where summaries is null),
    error('no such summary set')
)]"""
LINKS = """(
    select coalesce(
        any_value(list_filter(methods, lambda m: m = links or links is null)[1]),
        error('the summary set has no such links: run sentpos align')
    )
    from summary_sets where list_contains({summaries}, summary_set)
)"""
KNOWN_AXIS = f"if(axis in {AXES}, true, error('unknown axis'))"


def install(connection: Connection) -> None:
    """Create `name_vN(...)` for each version of a policy, and `name(...)` for the newest."""
    for policy in catalog.Catalog().all():
        if policy.kind == "policy" and "query_table" not in policy.text:
            _install(connection, policy)


def _install(connection: Connection, policy: catalog.Query) -> None:
    statement = compose(shared_steps()["policy_result"], {"policy_scores": policy.text})
    values = {
        "summaries": "(select sets from macro_sets)",
        "links": "(select method from macro_links)",
        "axis": "axis",
        "bins": "bins",
        "maximum": policy.header.get("maximum", "null"),
    }
    links = (
        LINKS.format(summaries=values["summaries"]) if "alignments" in statement.steps else "null"
    )
    body = statement.bound(values.__getitem__).removeprefix("with ")
    defaults = {"axis": "absolute", "summaries": None, "links": None, "bins": DEFAULTS["bins"]}
    parameters = ", ".join(f"{key} := {literal(value)}" for key, value in defaults.items())
    name = policy.name.replace("-", "_")
    versioned = f"{name}_v{policy.version}"
    connection.execute(
        f"create or replace macro {versioned}({parameters}) as table "
        f"with macro_sets as (select {SUMMARIES} as sets where {KNOWN_AXIS}), macro_links as "
        f"(select {links} as method), {body};"
        f"create or replace macro {name}({parameters}) as table "
        f"from {versioned}({', '.join(f'{key} := {key}' for key in defaults)});"
        f"comment on macro table {versioned} is {literal(policy.purpose)};"
        f"comment on macro table {name} is {literal(policy.purpose)}"
    )
