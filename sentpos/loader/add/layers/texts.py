"""Stored sources and summaries, as much as it takes to tell whether a row was made for them."""

from collections.abc import Iterable
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.loader import names
from sentpos.loader.add.layers.rows import Side
from sentpos.loader.checks.annotations import letters
from sentpos.loader.columns import as_text
from sentpos.loader.records import Row

SLACK = 5  # characters of space or markup that may follow a text's last stored piece
PIECES = """
select {key}, list((start, stop, position, text) order by start, position),
    count(position), max(stop)
from (
    select {key}, start, start + coalesce(extent, length(text)) as stop, position, text
    from {sentences}
    union all
    select {key}, start, stop, null, text from _store.set_aside where {key} is not null
)
where $keys is null or {key} in (select unnest($keys)) group by {key}
"""


class Text(NamedTuple):
    """A document or a summary. A place in it is [position], [start, end], or [] for all of it."""

    pieces: list[tuple[int, int, int | None, str]]  # what was set aside has no position
    sentences: int
    length: int  # in characters

    def holds(self, place: list[int]) -> bool:
        """Whether the text reaches that far."""
        if len(place) == 2:
            return place[0] < self.length and place[1] <= self.length + SLACK
        return all(1 <= position <= self.sentences for position in place)

    def at(self, place: list[int]) -> str:
        """The letters of the pieces that a place touches."""
        if len(place) == 2:
            found = (
                text for start, end, _, text in self.pieces if start < place[1] and place[0] < end
            )
        else:
            found = (text for *_, position, text in self.pieces if place in ([], [position]))
        return letters("".join(found))

    def ends_at(self, offset: int) -> bool:
        """Whether a piece ends there."""
        return any(end == offset for _, end, *_ in self.pieces)


EMPTY = Text([], 0, 0)


def read(connection: Connection, side: Side, keys: Iterable[int] | None = None) -> dict[int, Text]:
    """The texts with these keys, or all of them."""
    query = PIECES.format(sentences=side.sentences, key=side.key)
    rows = connection.execute(query, {"keys": keys if keys is None else [0, *keys]}).fetchall()
    return {key: Text(*text) for key, *text in rows}


def quote(row: Row) -> str:
    """The letters of the text that a row quotes, if any."""
    return letters(next(filter(None, (as_text(row.get(field)) for field in names.QUOTE)), ""))
