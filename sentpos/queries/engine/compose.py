"""Chain a query and the shared steps that it names into one statement."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.digests import digest
from sentpos.queries.engine import catalog
from sentpos.queries.engine.catalog import Query
from sentpos.queries.engine.parsing import Sql, parse
from sentpos.schema import ddl

# Steps that several others read are computed once, unless that would keep every column.
INLINED = {f"{name}_sentences" for name in ("selected", "scored", "placed", "binned", "offset")}
INLINED |= {"policy_scores", "part_scores"}
# Inlined, its tables could be joined to a query's others by `_part` alone.
MATERIALIZED = {"part_links"}
ESTIMATORS = re.compile(r"\b(estimate|moments)\(")


class Statement(NamedTuple):
    """Steps in order, ending in the one named `result`, and the columns to take from that."""

    steps: dict[str, Sql]
    columns: str = "*"

    @property
    def hash(self) -> str:
        """A hash of all the SQL that it runs, the statistics included."""
        return digest(self.bound(), *map(ddl.read, (*ddl.STATISTICS, "views.sql")))

    @property
    def parameters(self) -> set[str]:
        """The parameters' names."""
        return {name for step in self.steps.values() for name in step.parameters}

    def bound(self, value: Callable[[str], str] = lambda name: f"getvariable('{name}')") -> str:
        """The SQL with each parameter replaced, by default with the variable of that name."""
        chain = (
            f"{name} as {'not ' * (name in INLINED)}"
            f"{'materialized ' * (name in INLINED | MATERIALIZED)}(\n{step.bound(value)}\n)"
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


def compose(
    connection: Connection, text: str, own: Mapping[str, str], *, is_audited: bool = False
) -> Statement:
    """`text` after the steps that it needs. `own` adds steps, such as `policy_scores`.

    Under an audit, each estimate is made by its corrected counterpart.
    """
    known = {name: step.text for name, step in shared_steps().items()} | dict(own)
    steps: dict[str, Sql] = {}

    def add(name: str, text: str, within: set[str]) -> None:
        if is_audited and name not in {"policy_scores", "part_scores"}:
            text = ESTIMATORS.sub(r"audited_\1($audit_draws, ", text)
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
        "from intervals('position_fits', $maximum)",
    }
