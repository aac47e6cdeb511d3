"""Tie summaries of shuffled copies to their orders, in sets of their own."""

import re
from collections import Counter, defaultdict

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader.add.keys import Found, Index, Keys
from sentpos.loader.records import place
from sentpos.progress import log

COPY = re.compile(r".+~[0-9]{1,3}-[0-9a-f]{8}", re.I | re.S)
ORDERS = "select order_id, order_key, cluster_key from _store.orders"
ORIGINAL_SETS = "select distinct summary_set from _store.summaries where order_key is null"


def is_copy(name: str | None) -> bool:
    """Whether an id has the form that `sentpos shuffle` gives."""
    return bool(name and len(name) < 2000 and COPY.fullmatch(name))


def tie(connection: Connection, found: list[Found], keys: Keys, *, insist: bool) -> list[Found]:
    """Give each summary of a copy its order and its cluster."""
    rows = connection.execute(ORDERS).fetchall()
    orders, tied = Index((row[0], row[1:]) for row in rows), []
    for summary, name, kind in found:
        if order := orders.get(name):
            summary.order_key, name, kind = order[0], str(order[1]), "place"
        elif is_copy(name) and not any(keys.named(name, None)):
            raise InputError(
                f"{place(*summary.origin or ('', None))}: this database has no shuffled copy "
                f"{name}. Use the database that it came from, or run the same `sentpos shuffle` "
                "on this one."
            )
        tied.append(Found(summary, name, kind))
    if not insist:
        _refuse_lost_ids(tied, keys, rows)
    _keep_apart(connection, tied)
    return tied


def _refuse_lost_ids(found: list[Found], keys: Keys, orders: list[tuple[str, int, int]]) -> None:
    """As many summaries of each cluster as it has copies are those of the copies."""
    copies = Counter((cluster, name[-8:]) for name, _, cluster in orders)
    possible = {(cluster, n + extra) for (cluster, _), n in copies.items() for extra in (0, 1)}
    sets: dict[str, Counter[int | None]] = defaultdict(Counter)
    for summary, name, kind in found if orders else ():
        if not summary.order_key:
            sets[summary.set][keys.named(name, kind)[0]] += 1
    for name, counts in sets.items():
        if 2 * sum(n > 1 and (key, n) in possible for key, n in counts.items()) > len(counts):
            raise InputError(
                f"{name} has a summary for each shuffled copy, but not the copies' ids. Keep the "
                "`id` that `sentpos shuffle` gave each. If these are of the original order, pass "
                "--insist."
            )


def _keep_apart(connection: Connection, found: list[Found]) -> None:
    originals = {name for (name,) in connection.execute(ORIGINAL_SETS).fetchall()}
    originals |= {one.summary.set for one in found if not one.summary.order_key}
    renamed = {}
    for summary in (one.summary for one in found if one.summary.order_key):
        given = summary.set
        while summary.set in originals:
            renamed[given] = summary.set = f"{summary.set}-shuffled"
    for given, name in renamed.items():
        log.warning(
            f"{given} holds summaries of the original order, so the shuffled ones are {name}."
        )
