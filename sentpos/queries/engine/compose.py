"""Chain a query and the shared steps that it names into one statement."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.digests import digest
from sentpos.queries.engine import catalog
from sentpos.queries.engine.catalog import Query
from sentpos.queries.engine.parsing import Sql, parse
from sentpos.schema import ddl

# Steps that several others read are computed once, unless that would keep every column.
INLINED = {f"{name}_sentences" for name in ("selected", "scored", "placed", "binned")} | {
    "policy_scores"
}
# Our queries see no column of a user's, so that a field's name can never change their meaning.
CORE = """document_id, position, paragraph, paragraph_sentence, word_count, document_order,
    document_sentences, cluster_documents, cluster_key, document_key"""


class Group(NamedTuple):
    """An expression of --by. A sentence counts once under each item of a list."""

    name: str
    expression: str
    is_list: bool = False


class Statement(NamedTuple):
    """Steps in order, ending in the one named `result`, and the columns to take from that."""

    steps: dict[str, Sql]
    columns: str = "*"

    @property
    def hash(self) -> str:
        """A hash of all the SQL that it runs, the statistics included."""
        return digest(self.bound(), ddl.read("statistics.sql"), ddl.read("views.sql"))

    @property
    def parameters(self) -> set[str]:
        """The parameters' names."""
        return {name for step in self.steps.values() for name in step.parameters}

    def bound(self, value: Callable[[str], str] = lambda name: f"getvariable('{name}')") -> str:
        """The SQL with each parameter replaced, by default with the variable of that name."""
        chain = (
            f"{name} as {'not materialized ' * (name in INLINED)}(\n{step.bound(value)}\n)"
            for name, step in self.steps.items()
        )
        return "with " + ",\n\n".join(chain) + f"\n\nselect {self.columns} from result"


def shared_steps() -> dict[str, Query]:
    """The files of steps/, and each aligner query as `name_vN`."""
    aligners = {f"{q.name.replace('-', '_')}_v{q.version}": q for q in catalog.shipped("aligners")}
    return {step.name: step for step in catalog.shipped("steps")} | aligners


def defaults() -> dict[str, object]:
    """The parameters that shared steps declare."""
    return {k: v for step in shared_steps().values() for k, v in step.parameters.items()}


def compose(connection: Connection, text: str, own: Mapping[str, str]) -> Statement:
    """`text` after the steps that it needs. `own` adds steps, such as `policy_scores`."""
    known = {name: step.text for name, step in shared_steps().items()} | dict(own)
    steps: dict[str, Sql] = {}

    def add(name: str, text: str, within: set[str]) -> None:
        sql = parse(connection, text)
        for table in sql.tables:
            if table in known and table not in within and table not in steps:
                add(table, known[table], within | {table})
        steps[name] = sql

    add("result", text, set())
    return Statement(steps)


def axis_steps(axes: Iterable[Query]) -> dict[str, str]:
    """The steps for whichever of these axes `$axis` names."""
    cells, labels = [], []
    for axis in axes:
        cells.append(f"select * from (\n{axis.text}\n)\nwhere $axis = '{axis.name}'")
        labels.append(f'{axis.header.get("label", "place")} as "_{axis.name}"')
    return {
        "position_cells": "\nunion all\n".join(cells),
        "position_means": f"select *, {', '.join(labels)}\n"
        "from estimate('position_cells', maximum := $maximum)",
    }


def selection(
    groups: Sequence[Group] = (), where: str | None = None, columns: str = CORE
) -> dict[str, str]:
    """The one step that holds the user's own expressions, from --by and --where."""
    rows = "sentence_features" + (f"\nwhere (\n{where}\n)" if where else "")
    values = []
    for number, group in enumerate(groups):
        values.append(f"_item{number}" if group.is_list else f"({group.expression})")
        if group.is_list:
            items = f"list_distinct({group.expression})"
            each = f"unnest(if(len({items}) > 0, {items}, [null]))"
            rows = f"(select *, {each} as _item{number} from {rows})"
    fields = ", ".join(f"'g{number}': {value}" for number, value in enumerate(values))
    grp = f"{{{fields}}}" if len(values) > 1 else "".join(values) or "0"
    return {"selected_sentences": f"select {columns}, {grp} as grp\nfrom {rows}"}


def with_group_names(statement: Statement, groups: Sequence[Group]) -> Statement:
    """The statement with its column `grp` turned into one for each group."""
    parts = ["grp"] if len(groups) == 1 else [f"grp.g{n}" for n in range(len(groups))]
    named = [f"{part} as {ddl.quote(g.name)}" for part, g in zip(parts, groups, strict=True)]
    return statement._replace(columns=", ".join([*named, "* exclude (grp)"]))
