"""Decide whether a layer is about the sources or the summaries."""

import math
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from sentpos.errors import InputError
from sentpos.loader import names
from sentpos.loader.add import Addition, keys
from sentpos.loader.add.keys import KeyedTable, Keys, UnmatchedError
from sentpos.loader.add.layers import texts
from sentpos.loader.add.layers.on_summaries import IDS, MOST_MISFITS, NAMING, PLACES
from sentpos.loader.add.layers.rows import SOURCES, SUMMARIES
from sentpos.loader.add.layers.texts import Text
from sentpos.loader.columns import as_text
from sentpos.loader.options import LayerOptions
from sentpos.loader.records import Issues
from sentpos.queries.engine import sets

MOST_TEXTS, MOST_ROWS = 200, 200  # that are looked at; the rows are those of each text
NEARLY_ALL = 0.9
FEWEST = 5  # spans or texts, from whose lengths alone anything follows
MUCH_LONGER = 1.5
CHANCE = 0.001


class Mark(NamedTuple):
    """A row, with the texts that it could be about."""

    place: list[int]
    quote: str
    document: keys.DocumentRow
    source: Text  # empty if the row names a cluster of several documents
    summaries: list[Text]

    @property
    def fits(self) -> bool:
        """Whether one of the summaries reaches as far as its place."""
        return any(summary.holds(self.place) for summary in self.summaries)


def is_summaries(addition: Addition, index: Keys, options: LayerOptions) -> bool:
    """The side that the options or the file show. Where both are possible, refuse."""
    if options.on == "sources" and options.summaries:
        raise InputError("--summaries names the set of a layer on summaries. Leave it or --on out.")
    if options.on or options.summaries:
        return options.on != "sources"
    table = KeyedTable(addition.file, [*IDS, *NAMING, *PLACES, "target_position"])
    given = table.keys
    own, naming = ([given[key] for key in some if key in given] for some in (PLACES[:3], NAMING))
    field = given.get("position") or ("end" in given and given.get("start"))
    if not (field and given.keys() & {"document_id", "cluster_id"}):
        return bool(own or naming)
    if own:
        raise _doubt(table, f"it has both {field} and {own[0]}")
    known = keys.Index((name, name) for name in sets.listed(addition.connection))
    if names.IN_SOURCE.match(field) or "target_position" in given or not known.exact:
        return False
    marks = _marks(addition, index, table, options)
    if (verdict := _by_quotes(table, [mark for mark in marks if mark.quote])) is not None:
        return verdict
    by_places = _by_counts if "position" in given else _by_lengths
    if reason := _by_names(table, known, marks) or by_places(marks) or _by_records(table, index):
        raise _doubt(table, reason)
    return False


def _doubt(table: KeyedTable, reason: str) -> InputError:
    return InputError(
        f"{table.table.file.name} could be about the summaries, as {reason}. Pass --on summaries "
        "or --on sources."
    )


def _marks(addition: Addition, index: Keys, table: KeyedTable, options: LayerOptions) -> list[Mark]:
    """The rows of some documents from all over the file."""
    found: dict[keys.DocumentRow, list[tuple[list[int], str]]] = defaultdict(list)
    for _, where, row in table.rows(Issues()):
        with suppress(UnmatchedError, InputError):  # reading the layer reports these
            place = (
                [keys.position(row, "position", where, zero_based=options.zero_based)]
                if "position" in table.keys
                else [*keys.span(row, "", where)]
            )
            if len(rows := found[index.document_or_cluster(row, where)]) < MOST_ROWS:
                rows.append((place, texts.quote(row)))
    chosen, connection = list(found)[:: len(found) // MOST_TEXTS + 1], addition.connection
    ids = dict(
        connection.execute(
            "select cluster_key, list(summary_id) from _store.summaries "
            "where cluster_key in (select unnest(?)) group by cluster_key",
            [[0, *(document.cluster_key for document in chosen)]],
        ).fetchall()
    )
    sources = texts.read(connection, SOURCES, (document.key for document in chosen))
    summaries = texts.read(connection, SUMMARIES, (n for some in ids.values() for n in some))
    return [
        Mark(
            *row,
            document,
            sources.get(document.key, texts.EMPTY),
            [summaries[n] for n in ids.get(document.cluster_key, ())],
        )
        for document in chosen
        for row in found[document]
    ]


def _by_quotes(table: KeyedTable, marks: list[Mark]) -> bool | None:
    """Whether the quoted text is that of the summaries, where it tells."""
    at_source = sum(m.quote in m.source.at(m.place) for m in marks)
    at_summary = sum(any(m.quote in one.at(m.place) for one in m.summaries) for m in marks)
    if at_source > max(at_summary, len(marks) / 2):
        return False
    # What an extract quotes is in the source too, where a miscounted row could have found it.
    if at_summary >= NEARLY_ALL * len(marks) and at_summary > sum(
        m.quote in m.source.at([]) for m in marks
    ):
        return True
    if marks and all(len(m.place) == 1 and m.quote in m.source.at([m.place[0] + 1]) for m in marks):
        return False  # counted from 0, which the check of the text will say
    in_summary = sum(any(m.quote in one.at([]) for one in m.summaries) for m in marks)
    if at_summary > max(at_source, len(marks) / 2) or in_summary - at_source > len(marks) / 2:
        raise _doubt(table, "its text is in them, and not where its rows say in the sources")
    return None


def _by_names(table: KeyedTable, known: keys.Index[str], marks: list[Mark]) -> str | None:
    """Why the rows seem to name summaries."""
    if 2 * sum(mark.source is texts.EMPTY for mark in marks) > len(marks):
        return "it names clusters of several documents, and none of their documents"
    spans_fit = "position" not in table.keys and 2 * sum(m.fits for m in marks) > len(marks)
    copies = (field for field in names.SUMMARY_COPY if field in table.table.names)
    for field in (*filter(None, map(table.keys.get, NAMING)), *copies):
        # A model that is no set may be the tagger of the sources.
        is_set = any(known.get(as_text(row.get(field))) for row in table.table.sample)
        if field in NAMING or is_set or spans_fit:
            return f"it has the field {field}"
    return None


def _by_records(table: KeyedTable, index: Keys) -> str | None:
    """Why the ids seem to be those of summaries, in a corpus that came with a row for each."""
    ids: dict[int, set[str | None]] = defaultdict(set)
    for _, where, row in table.rows(Issues()) if index.records else ():
        with suppress(UnmatchedError, InputError):
            name = as_text(row.get("document_id") or row.get("cluster_id"))
            ids[index.document(row, where).key].add(name)
    if any(len(given) > 1 for given in ids.values()):
        return (
            "it names one source by the ids of several records, each of which has its own summary"
        )
    return None


def _by_counts(marks: list[Mark]) -> str | None:
    """Why the sentence numbers seem to be those of the summaries."""
    positions: dict[keys.DocumentRow, set[int]] = defaultdict(set)
    for mark in marks:
        positions[mark.document].update(mark.place)
    counts = {
        m.document: len(own)
        for m in marks
        if len(own := positions[m.document]) == max(own) < m.source.sentences
        and any(one.sentences == len(own) for one in m.summaries)
    }
    # Equal counts would be the opening of every source.
    if len(counts) >= max(FEWEST, NEARLY_ALL * len(positions)) and len({*counts.values()}) > 1:
        return "it numbers just as many sentences as they have"
    return None


def _by_lengths(marks: list[Mark]) -> str | None:
    """Why the spans seem to be counted in the summaries."""
    beyond = sum(m.fits and not m.source.holds(m.place) for m in marks if m.source.length)
    if beyond > MOST_MISFITS * len(marks):
        return "some of its spans fit inside them, and not inside the sources"
    shares = {
        (m.document, *m.place): (share, m.fits)
        for m in marks
        if m.summaries
        and m.source.length
        and (share := max(one.length for one in m.summaries) / m.source.length) < 1 / MUCH_LONGER
    }
    fitting = [share for share, fits in shares.values() if fits]
    whole = sum(m.source.ends_at(m.place[1]) for m in marks)  # the sources' own first sentences
    if (
        len(fitting) >= max(FEWEST, NEARLY_ALL * len(shares))
        and math.prod(fitting) < CHANCE
        and whole < len(marks) / 2
    ):
        return "its spans fit inside them, although the sources are much longer"
    return None
