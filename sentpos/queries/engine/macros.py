"""Store each built-in policy as a table macro, so that any DuckDB client can call it."""

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries.engine import catalog, compose, selection
from sentpos.queries.engine.planning import DEFAULT_AXIS
from sentpos.schema.ddl import literal


def install(connection: Connection) -> None:
    """Create `name_vN(...)` for each version of a policy, and `name(...)` for the newest."""
    for policy in catalog.Catalog().all():
        if policy.kind == "policy" and not policy.parameters:
            _install(connection, policy)


def _install(connection: Connection, policy: catalog.Query) -> None:
    plain = [axis for axis in catalog.axes().values() if "shuffled" not in axis.header]
    steps = selection.Selection().steps() | compose.axis_steps(plain)
    statement = compose.compose(
        connection,
        compose.shared_steps()["policy_result"].text,
        steps | selection.scoring(connection, policy.text),
    )
    statement = statement._replace(columns="* exclude (grp)")
    values = {
        "summaries": "(select sets from macro_sets)",
        "links": "(select method from macro_links)",
        "axis": "axis",
        "bins": "bins",
        "width": "width",
        "maximum": policy.header.get("maximum", "null"),
    }
    links = "_store.chosen_method(sets, links)" if "alignments" in statement.steps else "null"
    # The names differ from every column's, since a macro's parameter hides a column of its name.
    defaults = {"axis": DEFAULT_AXIS, "summaries": None, "links": None}
    parameters = defaults | {name: compose.defaults()[name] for name in ("bins", "width")}
    declared = ", ".join(f"{key} := {literal(value)}" for key, value in parameters.items())
    name = policy.name.replace("-", "_")
    versioned = f"{name}_v{policy.version}"
    connection.execute(
        f"create or replace macro {versioned}({declared}) as table "
        "with macro_sets as (select _store.chosen_sets(summaries) as sets), "
        f"macro_links as (select {links} as method from macro_sets), "
        f"{statement.bound(values.__getitem__).removeprefix('with ')};"
        f"create or replace macro {name}({declared}) as table "
        f"from {versioned}({', '.join(f'{key} := {key}' for key in parameters)});"
        f"comment on macro table {versioned} is {literal(policy.purpose)};"
        f"comment on macro table {name} is {literal(policy.purpose)}"
    )
