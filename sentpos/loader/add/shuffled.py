"""Tie summaries of shuffled copies to their orders, in sets of their own."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader.add.keys import Found, Keys
from sentpos.loader.checks.annotations import letters
from sentpos.loader.checks.summaries import INSIST
from sentpos.loader.records import place
from sentpos.progress import log

CODE = re.compile(r"~[0-9]{1,3}-[0-9a-f]{8}$", re.I)
OPENING = 400  # letters and digits by which an order is known
ORDERS = "select order_id, order_key, cluster_key, unit from _store.orders"
OPENINGS = """
select cluster_key, order_id, string_agg(text, '' order by slot)
from (
    select order_id, unnest(shown[:8], recursive := true), generate_subscripts(shown[:8], 1) as slot
    from _store.orders
    union all
    select null, document_key, position,
        row_number() over (partition by cluster_key order by document_key, position) as slot
    from _store.sentences semi join _store.orders using (cluster_key) qualify slot <= 8
)
inner join _store.sentences using (document_key, position)
group by cluster_key, order_id
"""
SETS = "select summary_set, count(order_key) > 0 from _store.summaries group by summary_set"
KEEP_IDS = "Keep the `id` that `sentpos shuffle` gave each copy."


class Order(NamedTuple):
    """A shuffled copy."""

    id: str
    key: int
    cluster_key: int
    unit: str


def is_copy(name: str | None) -> bool:
    """Whether an id has the form that `sentpos shuffle` gives."""
    return bool(name and CODE.search(name[-13:]))


class Orders:
    """The database's shuffled copies."""

    def __init__(self, connection: Connection, keys: Keys) -> None:
        self.connection, self.keys = connection, keys
        self.all = [Order(*row) for row in connection.execute(ORDERS).fetchall()]
        self._by_ending: dict[str, list[Order]] = defaultdict(list)
        for order in self.all:
            self._by_ending[order.id[-11:]].append(order)

    def find(self, name: str | None) -> Order | None:
        """The copy of this id, which a batch request may have given a prefix."""
        name = (name or "").lower()
        return next(
            (o for o in self._by_ending.get(name[-11:], ()) if name.endswith(o.id.lower())), None
        )

    @cached_property
    def _openings(self) -> dict[int, dict[str | None, str]]:
        found: dict[int, dict[str | None, str]] = defaultdict(dict)
        for cluster, name, text in self.connection.execute(OPENINGS).fetchall() if self.all else ():
            found[cluster][name] = letters(text)[:OPENING]
        return found

    def check_text(self, name: str | None, kind: str | None, text: str, where: str) -> None:
        """Refuse a row whose text opens as another copy than the one that it names."""
        order = self.find(name)
        cluster = order.cluster_key if order else self.keys.named(name, kind)[0]
        if openings := self._openings.get(cluster or 0):
            given, own = letters(text[: 10 * OPENING]), order.id if order else None
            starts = {one: given.find(opening) for one, opening in openings.items()}
            found = [one for one in starts if starts[one] >= 0]
            first = min(found, key=lambda one: (starts[one], one != own), default=None)
            if first not in {own, None}:
                raise InputError(
                    f"{where}: the row names {name}, but its text is that of the shuffled copy "
                    f"{first}. {KEEP_IDS} {INSIST}"
                )

    def tie(self, found: list[Found], *, insist: bool) -> list[Found]:
        """Give each summary of a copy its order and its cluster."""
        tied, orders = [], {}
        for summary, name, kind in found:
            if order := self.find(name):
                summary.order_key, name, kind = order.key, str(order.cluster_key), "place"
                orders[order.key] = order
            elif is_copy(name) and not any(self.keys.named(name, None)):
                raise InputError(
                    f"{place(*summary.origin or ('', None))}: this database has no shuffled copy "
                    f"{name}. Use the database that it came from, or run the same `sentpos "
                    "shuffle` on this one."
                )
            tied.append(Found(summary, name, kind))
        if self.all:
            self._keep_apart(tied, orders)
            self._check_counts(tied, insist=insist)
        return tied

    def _keep_apart(self, found: list[Found], orders: dict[int, Order]) -> None:
        """A set holds the original order, or the copies of one kind of unit."""
        stored = dict(self.connection.execute(SETS).fetchall())
        units: dict[str, set[str | None]] = defaultdict(set)
        for summary, *_ in found:
            units[summary.set].add(orders[summary.order_key].unit if summary.order_key else None)
        names = {}
        for name, own in units.items():
            if None in own and stored.get(name):
                self._rename(name, _free(f"{name}-shuffled", {*stored, *units}))
            for unit in filter(None, own):
                new = f"{name}-{unit}" if len(own - {None}) > 1 else name
                while None in units.get(new, ()) or stored.get(new) is False:
                    new += "-shuffled"
                names[name, unit] = new
                if new != name:
                    log.warning(f"{name}'s summaries of shuffled {unit}s are the set {new}.")
        for summary in (one.summary for one in found):
            if summary.order_key:
                summary.set = names[summary.set, orders[summary.order_key].unit]

    def _rename(self, name: str, new: str) -> None:
        for table in ("summaries", "link_methods"):
            query = f"update _store.{table} set summary_set = ? where summary_set = ?"
            self.connection.execute(query, [new, name])
        log.warning(f"The set {name} of shuffled copies is now {new}.")

    def _check_counts(self, found: list[Found], *, insist: bool) -> None:
        """Count each set's summaries of each cluster against its copies."""
        copies = Counter((order.cluster_key, order.id[-8:]) for order in self.all)
        possible = {(key, n + extra) for (key, _), n in copies.items() for extra in (0, 1)}
        shuffles = {order.key: (order.cluster_key, order.id[-8:]) for order in self.all}
        plain: dict[str, Counter[int | None]] = defaultdict(Counter)
        tied: dict[str, set[int]] = defaultdict(set)
        for summary, name, kind in found:
            if summary.order_key:
                tied[summary.set].add(summary.order_key)
            else:
                plain[summary.set][self.keys.named(name, kind)[0]] += 1
        for name, counts in plain.items():
            several = sum(n > 1 and (key, n) in possible for key, n in counts.items())
            if 2 * several > len(counts) and not insist:
                raise InputError(
                    f"{name} has a summary for each shuffled copy, but not their ids. {KEEP_IDS} "
                    "If these are of the original order, pass --insist."
                )
            if not tied and 1 in copies.values():
                log.warning(f"{name} has no copy's id, so it counts as of the original order.")
        for name, keys in tied.items():
            if missing := sum(copies[one] for one in {shuffles[key] for key in keys}) - len(keys):
                log.warning(f"{name} has no summary of {missing:,} of its clusters' copies.")


def _free(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "-shuffled"
    return name
