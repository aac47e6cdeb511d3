"""Choose the summary sets and the one link method that a result rests on.

The view `summary_sets` decides the defaults, by listing them first.
"""

from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.queries.engine import audit
from sentpos.queries.engine.audit import AUDITED, MANUAL
from sentpos.queries.engine.catalog import automatic_methods
from sentpos.schema.ddl import Expression

# SQL that finds the defaults when it is run, for a query that may meet another database.
DEFAULT_SETS = Expression("_store.chosen_sets(null)")
DEFAULT_METHOD = Expression("_store.chosen_method(getvariable('summaries'), null)")


class SummarySet(NamedTuple):
    """A row of the view `summary_sets`."""

    name: str
    size: int
    methods: list[str]
    examined: list[int]

    @property
    def has_audit(self) -> bool:
        """Whether its manual links are an audit's, which the view lists after the others."""
        return MANUAL in self.methods[1:]

    def is_covered(self, method: str) -> bool:
        """Whether a method has examined every summary."""
        return (method, self.size) in zip(self.methods, self.examined, strict=True)


class Links(NamedTuple):
    """The links that a result rests on."""

    method: str
    audit_draws: int = 0  # the last draw of the audit that corrects them, if one does
    warnings: tuple[str, ...] = ()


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
    """The sets that summarize shuffled copies, or those of the original order."""
    query = "select distinct summary_set from _store.summaries where order_key is not null"
    copies = {name for (name,) in connection.execute(query).fetchall()}
    return [name for name in listed(connection) if (name in copies) == shuffled]


def defaults(connection: Connection, *, shuffled: bool = False) -> list[str]:
    """Like `of_order`, but there must be one: neither kind stands in for the other."""
    if names := of_order(connection, shuffled=shuffled):
        return names
    first = named(connection)[0].name
    if shuffled:
        raise QueryError("no set holds summaries of shuffled copies. See `sentpos shuffle`.")
    raise QueryError(f"every set is of shuffled copies. To use one, name it: {first}, say.")


def common_methods(chosen: Sequence[SummarySet]) -> list[str]:
    """The methods that have examined all of these sets, the default first."""
    return [method for method in chosen[0].methods if all(method in s.methods for s in chosen)]


def aligners(connection: Connection) -> dict[str | None, str]:
    """The query that made each automatic method's links."""
    query = "select method, aligner from _store.link_methods where aligner is not null"
    return dict(connection.execute(query).fetchall())


def choose(
    connection: Connection,
    names: Sequence[str],
    links: str | None,
    *,
    can_correct: bool,
    are_paired: bool,
) -> Links:
    """The links of a method that has examined all of these sets."""
    chosen = named(connection, *names)
    name, _, corrected = (links or "").partition(":")
    is_asked = name == AUDITED and links not in common_methods(chosen)
    if is_asked and not can_correct:
        raise QueryError("an audit cannot correct this query. Choose other --links.")
    if not is_asked and (links or not can_correct or not any(s.has_audit for s in chosen)):
        return _plain(chosen, links)
    state = audit.progress(connection, names, are_paired=are_paired)
    lacking = ", ".join(one.name for one in chosen if MANUAL not in one.methods)
    fault = (
        f"no cluster of {lacking} has been audited. See `sentpos audit`" if lacking else state.fault
    )
    if is_asked and fault:
        raise QueryError(f"{fault}.")
    if is_asked or (state.is_complete and not fault):
        return Links(_corrected(chosen, corrected), state.last_draw)
    fault = fault or f"the audit has only {state.done} of its {state.size} clusters done"
    method, _, warnings = _plain(chosen, None)
    return Links(method, 0, (*warnings, f"This uses {method} links uncorrected, as {fault}."))


def is_audited(connection: Connection, name: str) -> bool:
    """Whether a set's own results are corrected by default."""
    return named(connection, name)[0].has_audit and audit.progress(connection, [name]).is_complete


def _corrected(chosen: Sequence[SummarySet], links: str) -> str:
    if links == MANUAL:
        raise QueryError("an audit corrects other links than the manual ones.")
    others = [m for m in common_methods(chosen) if all(one.is_covered(m) for one in chosen)]
    method = _plain(chosen, links or next((m for m in others if m != MANUAL), "auto")).method
    if method not in others:
        raise QueryError(
            f"an audit needs {method} links for every summary. Run `sentpos align`, or add them "
            "with --complete."
        )
    return method


def _plain(chosen: Sequence[SummarySet], links: str | None) -> Links:
    common, automatic = common_methods(chosen), automatic_methods()
    method = links or [*common, *automatic][0]
    for one in chosen:
        if method not in one.methods:
            remedy = f"Run `sentpos align{f' --method {method}' * (method in automatic[1:])}`"
            others = f", or use --links {' or '.join(common)}" if common else ""
            raise QueryError(f"the set {one.name} has no {method} links. {remedy}{others}.")
    warnings = (
        f"{method} links cover {one.examined[one.methods.index(method)]} of the {one.size} "
        f"{one.name} summaries; the others are left out."
        for one in chosen
        if not one.is_covered(method)
    )
    return Links(method, 0, tuple(warnings))
