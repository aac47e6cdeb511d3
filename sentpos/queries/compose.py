"""Chain a query and the shared steps that it names into one statement."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from sentpos.queries import catalog
from sentpos.schema.database import digest
from sentpos.schema.ddl import quote

INERT = r"'[^']*'|--[^\n]*|/\*.*?\*/"
PARAMETER = re.compile(rf"""{INERT}|"[^"]*"|\$([a-zA-Z_]\w*)""", re.S)
NAME = re.compile(rf"'(position_cells)'|{INERT}|(?<![.\w$])(\w+)", re.S)
# Steps that several others read are computed once, unless that would keep every column.
INLINED = {"selected_sentences", "scored_sentences", "policy_scores"}


class Group(NamedTuple):
    """An expression of --by. A sentence counts once under each item of a list."""

    name: str
    expression: str
    is_list: bool = False


class Statement(NamedTuple):
    """SQL with `$name` parameters, and the steps that went into it."""

    sql: str
    steps: frozenset[str]
    is_grouped: bool

    @property
    def hash(self) -> str:
        """A hash of the SQL, steps included."""
        return digest(self.sql)

    @property
    def parameters(self) -> set[str]:
        """The parameters' names."""
        return {name for name in PARAMETER.findall(self.sql) if name}

    def bound(
        self, expression: Callable[[str], str] = lambda name: f"getvariable('{name}')"
    ) -> str:
        """The SQL with each parameter replaced, by default with the variable of that name."""
        return PARAMETER.sub(lambda found: expression(found[1]) if found[1] else found[0], self.sql)


@cache
def shared_steps() -> dict[str, str]:
    """The files of steps/, and each aligner query as `name_vN`."""
    files = sorted((catalog.FOLDER / "steps").glob("*.sql"))
    steps = {path.stem: path.read_text(encoding="utf-8").strip() for path in files}
    aligners = [query for query in catalog.built_in() if query.kind == "aligner"]
    return steps | {f"{q.name.replace('-', '_')}_v{q.version}": q.text for q in aligners}


def compose(
    text: str, own: Mapping[str, str], groups: Sequence[Group] = (), where: str | None = None
) -> Statement:
    """`text` with the steps that it needs. `own` adds steps, such as `policy_scores`."""
    steps = shared_steps() | {"selected_sentences": _selection(groups, where)}
    steps |= {name: _body(sql) for name, sql in own.items()}
    needed = list(dict.fromkeys(_needs(text, steps, ())))
    chain = [f"{n} as {'not materialized ' * (n in INLINED)}(\n{steps[n]}\n)" for n in needed]
    chain.append(f"result as (\n{_body(text)}\n)")
    # A query supports --by if it passes the column grp on, which then takes the groups' names.
    is_grouped = "grp" in _names(re.sub(r"grp as \w+", "", text))
    columns = "*"
    if is_grouped:
        parts = ["grp"] if len(groups) == 1 else [f"grp.g{n}" for n in range(len(groups))]
        named = [f"{part} as {quote(g.name)}" for part, g in zip(parts, groups, strict=True)]
        columns = ", ".join([*named, "* exclude (grp)"])
    sql = "with " + ",\n\n".join(chain) + f"\n\nselect {columns} from result"
    return Statement(sql, frozenset(needed), is_grouped)


def _body(text: str) -> str:
    # Possessive, or a rule of dashes after a semicolon takes exponential time to reject.
    return re.sub(r";\s*(?:--[^\n]*+\s*)*+$", "", text)


@cache
def _names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys((a or b).lower() for a, b in NAME.findall(text)))


def _needs(text: str, steps: dict[str, str], within: tuple[str, ...]) -> Iterator[str]:
    """The steps that a text names, each after those that it names in turn."""
    for name in _names(text):
        if name in steps and name not in within:
            yield from _needs(steps[name], steps, (*within, name))
            yield name


def _selection(groups: Sequence[Group], where: str | None) -> str:
    """The one step that holds the user's own expressions, from --by and --where."""
    rows = "sentence_features" + (f"\nwhere (\n{where}\n)" if where else "")
    values = []
    for number, group in enumerate(groups):
        values.append(f"_item{number}" if group.is_list else f"({group.expression})")
        if group.is_list:
            items = f"list_distinct({group.expression})"
            rows = (
                f"(select *, unnest(if(len({items}) > 0, {items}, [null])) as _item{number} from "
                f"{rows})"
            )
    fields = ", ".join(f"'g{number}': {value}" for number, value in enumerate(values))
    grp = f"{{{fields}}}" if len(values) > 1 else "".join(values) or "0"
    return f"select *, {grp} as grp\nfrom {rows}"
