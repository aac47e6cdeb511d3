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
SENTENCES = """
with sentences as (
    select {key}, list(start order by position) as starts,
        list(start + coalesce(extent, length(text)) order by position) as ends,
        list(text order by position) as texts
    from {sentences} where $keys is null or {key} in (select unnest($keys)) group by {key}
),
aside as (select {key}, max(stop) as stop from _store.set_aside group by {key})
select {key}, starts, ends, texts, greatest(ends[-1], stop)
from sentences left join aside using ({key})
"""


class Text(NamedTuple):
    """A document or a summary. A place in it is [position], [start, end], or [] for all of it."""

    starts: list[int]
    ends: list[int]
    sentences: list[str]
    length: int  # in characters, with what was set aside

    def holds(self, place: list[int]) -> bool:
        """Whether the text reaches that far."""
        if len(place) == 2:
            return place[0] < self.length and place[1] <= self.length + SLACK
        return all(1 <= position <= len(self.sentences) for position in place)

    def at(self, place: list[int]) -> str:
        """The letters of the sentences that a place touches."""
        pieces = enumerate(zip(self.starts, self.ends, self.sentences, strict=True), 1)
        return "".join(
            letters(sentence)
            for position, (start, end, sentence) in pieces
            if place in ([], [position])
            or (len(place) == 2 and start < place[1] and place[0] < end)
        )


EMPTY = Text([], [], [], 0)


def read(connection: Connection, side: Side, keys: Iterable[int] | None = None) -> dict[int, Text]:
    """The texts with these keys, or all of them."""
    query = SENTENCES.format(sentences=side.sentences, key=side.key)
    rows = connection.execute(query, {"keys": keys if keys is None else [0, *keys]}).fetchall()
    return {key: Text(*text) for key, *text in rows}


def quote(row: Row) -> str:
    """The letters of the text that a row quotes, if any."""
    return letters(next(filter(None, (as_text(row.get(field)) for field in names.QUOTE)), ""))
