"""Choose the summary sets and the one link method that a result rests on."""

from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.progress import log


class SummarySet(NamedTuple):
    """A row of the view `summary_sets`."""

    name: str
    size: int
    methods: list[str]
    examined: list[int]


def listed(connection: Connection) -> dict[str, SummarySet]:
    """The database's sets, the default first."""
    return {row[0]: SummarySet(*row) for row in connection.execute("from summary_sets").fetchall()}


def choose(
    connection: Connection | None, names: Sequence[str], links: str | None, needs: str | None
) -> tuple[list[str], str | None]:
    """The sets, and if `needs` is "links" a method that has examined all of them."""
    if connection is None or needs is None:
        return list(names) or ["reference"], (links or "manual") if needs == "links" else None
    known = listed(connection)
    if not known:
        raise QueryError("this database has no summaries. Add some with `sentpos add summaries`.")
    for name in names:
        if name not in known:
            raise QueryError(f"no summary set '{name}'. The sets are: {', '.join(known)}.")
    chosen = [known[name] for name in names or list(known)[:1]]
    if needs != "links":
        return [one.name for one in chosen], None
    common = [m for m in chosen[0].methods if all(m in one.methods for one in chosen)]
    method = links or next(iter(common), "auto")
    for one in chosen:
        if method not in one.methods:
            remedy = f"Run `sentpos align{' --method best-match' * (method == 'best-match')}`"
            others = f", or use --links {' or '.join(common)}" if common else ""
            raise QueryError(f"the set {one.name} has no {method} links. {remedy}{others}.")
        if (examined := one.examined[one.methods.index(method)]) < one.size:
            log.warning(
                "%s links cover %s of the %s %s summaries; the others are left out.",
                method,
                examined,
                one.size,
                one.name,
            )
    return [one.name for one in chosen], method
