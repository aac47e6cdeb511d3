"""Recognise the copies of sources and references that a table of outputs carries."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.loader.checks.annotations import letters
from sentpos.loader.formats import garbled
from sentpos.loader.formats.paths import Field, leaves
from sentpos.loader.plan.table import Table
from sentpos.loader.records import REFERENCE

OPENING = 200  # letters and digits by which a document is known
HEAD = 20  # of them by which it is looked up
LEAD_IN = 1500  # characters, of front matter or a prompt, after which a copy's story may start
OPENINGS = """
select cluster_key, string_agg(text, '' order by position) from _store.sentences
where position <= 6 group by cluster_key, document_key
"""
REFERENCES = """
select string_agg(text, '' order by position) from _store.summary_sentences
semi join (from _store.summaries where summary_set = ?) using (summary_id) group by summary_id
"""


class Copies:
    """The database's texts, by their letters and digits. Each side is read when first needed."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def of_references(self, table: Table) -> list[str]:
        """The fields that hold the reference, where there is another text to choose."""
        prose = [name for name in table.names if table.is_prose(name)]
        found = []
        for name in prose if len(prose) > 1 else ():
            texts = list(filter(None, map(text_of, table.values(Field(name)))))
            same = sum(not self._references.isdisjoint(map(hash, _forms(t))) for t in texts)
            if same > 0.9 * len(texts):
                found.append(name)
        return found

    def is_source(self, text: str, cluster: int) -> bool:
        """Whether a text holds the opening of one of a cluster's documents."""
        return any(
            opening in given or given in opening
            for given in chain(_forms(text[: 3 * OPENING]), _forms(text))
            for opening in self._openings.get(cluster, ())
        )

    def clusters(self, text: str) -> set[int]:
        """The clusters with a document that opens as this text does."""
        return {
            cluster
            for given in _forms(text[: LEAD_IN + 2 * OPENING])
            for start in range(len(given))
            for opening, cluster in self._heads.get(given[start : start + HEAD], ())
            if given.startswith(opening, start)
        }

    def is_whole(self, text: str, cluster: int) -> bool:
        """Whether a text holds all of a cluster's documents."""
        return any(all(one in given for one in self._openings[cluster]) for given in _forms(text))

    @cached_property
    def _references(self) -> set[int]:
        rows = self.connection.execute(REFERENCES, [REFERENCE]).fetchall()
        return {hash(letters(text)) for (text,) in rows}

    @cached_property
    def _openings(self) -> dict[int, list[str]]:
        found = defaultdict(list)
        for cluster, text in self.connection.execute(OPENINGS).fetchall():
            found[cluster].append(letters(text[: 2 * OPENING])[:OPENING])
        return found

    @cached_property
    def _heads(self) -> dict[str, list[tuple[str, int]]]:
        found = defaultdict(list)
        for cluster, openings in self._openings.items():
            for opening in openings:
                found[opening[:HEAD]].append((opening, cluster))
        return found


def text_of(value: Any) -> str:
    """All the text in a cell."""
    return " ".join(text for _, text in leaves(value, "")).strip()


def _forms(text: str) -> Iterator[str]:
    """A text's letters as given, and as the database holds them if it mended them."""
    if given := letters(text):
        yield given
    if (mended := garbled.mended(text)) != text:
        yield letters(mended)
