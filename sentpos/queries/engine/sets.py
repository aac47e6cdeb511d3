"""Choose the summary sets and the one link method that a result rests on.

The view `summary_sets` decides the defaults, by listing them first.
"""

from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.progress import log
from sentpos.queries.engine.catalog import automatic_methods
from sentpos.schema.ddl import Expression


class SummarySet(NamedTuple):
    """A row of the view `summary_sets`."""

    name: str
    size: int
    methods: list[str]
    examined: list[int]


def listed(connection: Connection) -> dict[str, SummarySet]:
    """The database's sets, the default first."""
    return {row[0]: SummarySet(*row) for row in connection.execute("from summary_sets").fetchall()}


def named(connection: Connection, *names: str | None) -> list[SummarySet]:
    """The sets of these names, or without any the default one."""
    known = listed(connection)
    if not known:
        raise QueryError("this database has no summaries. Add some with `sentpos add summaries`.")
    for name in filter(None, names):
        if name not in known:
            raise QueryError(f"no summary set '{name}'. The sets are: {', '.join(known)}.")
    return [known[name] for name in names if name] or list(known.values())[:1]


def common_methods(chosen: Sequence[SummarySet]) -> list[str]:
    """The methods that have examined all of these sets, the default first."""
    return [method for method in chosen[0].methods if all(method in s.methods for s in chosen)]


def aligners(connection: Connection) -> dict[str | None, str]:
    """The query that made each automatic method's links."""
    query = "select method, aligner from _store.link_methods where aligner is not null"
    return dict(connection.execute(query).fetchall())


def choose(
    connection: Connection, names: Sequence[str], links: str | None, *, with_links: bool
) -> tuple[Sequence[str], str | None]:
    """The sets' names, and if wanted a method that has examined all of them."""
    chosen = named(connection, *names)
    return [one.name for one in chosen], _method(chosen, links) if with_links else None


def defer(
    _: Connection, names: Sequence[str], links: str | None, *, with_links: bool
) -> tuple[Sequence[str], str | None]:
    """Like `choose`, but with SQL that finds the defaults when it is run."""
    method = links or Expression("_store.chosen_method(getvariable('summaries'), null)")
    return list(names) or Expression("_store.chosen_sets(null)"), method if with_links else None


def _method(chosen: Sequence[SummarySet], links: str | None) -> str:
    common, automatic = common_methods(chosen), automatic_methods()
    method = links or [*common, *automatic][0]
    for one in chosen:
        if method not in one.methods:
            remedy = f"Run `sentpos align{f' --method {method}' * (method in automatic[1:])}`"
            others = f", or use --links {' or '.join(common)}" if common else ""
            raise QueryError(f"the set {one.name} has no {method} links. {remedy}{others}.")
        if (examined := one.examined[one.methods.index(method)]) < one.size:
            log.warning(
                f"{method} links cover {examined} of the {one.size} {one.name} summaries; the "
                "others are left out."
            )
    return method
