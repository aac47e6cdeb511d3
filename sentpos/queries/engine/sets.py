"""Choose the summary sets and the one link method that a result rests on.

The view `summary_sets` decides the defaults, by listing them first.
"""

from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.progress import log
from sentpos.queries.engine import audit
from sentpos.queries.engine.audit import AUDITED, MANUAL
from sentpos.queries.engine.catalog import automatic_methods
from sentpos.schema.ddl import Expression


class SummarySet(NamedTuple):
    """A row of the view `summary_sets`."""

    name: str
    size: int
    methods: list[str]
    examined: list[int]

    def is_covered(self, method: str) -> bool:
        """Whether a method has examined every summary."""
        return (method, self.size) in zip(self.methods, self.examined, strict=True)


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


def of_order(connection: Connection, *, shuffled: bool) -> list[str]:
    """The sets that summarize shuffled copies, or those of the original order if there are any."""
    query = "select distinct summary_set from _store.summaries where order_key is not null"
    known, copies = list(listed(connection)), {n for (n,) in connection.execute(query).fetchall()}
    if shuffled and not copies:
        raise QueryError("no set holds summaries of shuffled copies. See `sentpos shuffle`.")
    return [name for name in known if (name in copies) == shuffled] or known


def common_methods(chosen: Sequence[SummarySet]) -> list[str]:
    """The methods that have examined all of these sets, the default first."""
    return [method for method in chosen[0].methods if all(method in s.methods for s in chosen)]


def aligners(connection: Connection) -> dict[str | None, str]:
    """The query that made each automatic method's links."""
    query = "select method, aligner from _store.link_methods where aligner is not null"
    return dict(connection.execute(query).fetchall())


def choose(
    connection: Connection, names: Sequence[str], links: str | None, *, can_correct: bool
) -> tuple[str, int]:
    """A method that has examined all of these sets, and the last draw of the audit that corrects
    it, or 0."""
    chosen = named(connection, *names)
    common = common_methods(chosen)
    name, _, corrected = (links or "").partition(":")
    if name == AUDITED and links not in common:
        if not can_correct:
            raise QueryError("an audit cannot correct this query. Choose other --links.")
        state = audit.progress(connection, names)
        state.insist(names)
        return _corrected(chosen, corrected), state.last_draw
    method = _method(chosen, links)
    if links or method == MANUAL or MANUAL not in common:
        return method, 0
    state = audit.progress(connection, names)
    if state.is_complete and can_correct:
        return _corrected(chosen, method), state.last_draw
    if can_correct:
        log.warning(
            f"The audit has only {state.done} clusters done in order ({state.size} are drawn), so "
            f"this uses {method} links alone."
        )
    return method, 0


def deferred(names: Sequence[str], links: str | None) -> tuple[Sequence[str], str]:
    """The sets and the method, with SQL that finds the defaults when it is run."""
    method = links or Expression("_store.chosen_method(getvariable('summaries'), null)")
    return list(names) or Expression("_store.chosen_sets(null)"), method


def _corrected(chosen: Sequence[SummarySet], links: str) -> str:
    if links == MANUAL:
        raise QueryError("an audit corrects other links than the manual ones.")
    others = [m for m in common_methods(chosen) if all(one.is_covered(m) for one in chosen)]
    method = _method(chosen, links or next((m for m in others if m != MANUAL), "auto"))
    if method not in others:
        raise QueryError(
            f"an audit needs {method} links for every summary. Run `sentpos align`, or add them "
            "with --complete."
        )
    return method


def _method(chosen: Sequence[SummarySet], links: str | None) -> str:
    common, automatic = common_methods(chosen), automatic_methods()
    method = links or [*common, *automatic][0]
    for one in chosen:
        if method not in one.methods:
            remedy = f"Run `sentpos align{f' --method {method}' * (method in automatic[1:])}`"
            others = f", or use --links {' or '.join(common)}" if common else ""
            raise QueryError(f"the set {one.name} has no {method} links. {remedy}{others}.")
        if not one.is_covered(method):
            log.warning(
                f"{method} links cover {one.examined[one.methods.index(method)]} of the {one.size} "
                f"{one.name} summaries; the others are left out."
            )
    return method
