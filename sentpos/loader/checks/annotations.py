"""Do links and layers lie on the sentences that they were made for?"""

import re
from collections import Counter, defaultdict

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader.checks.summaries import INSIST
from sentpos.loader.formats import garbled
from sentpos.loader.records import Issues
from sentpos.progress import log
from sentpos.queries.engine import check, planning, runner
from sentpos.queries.engine.catalog import Catalog
from sentpos.schema import ddl

FEWEST_LINKS = 10  # on which a whole file can be judged
LEAST_SLIPPED = 0.05  # share of the links; in any large file a few look slipped by chance
MOST_LOST = 0.2  # share of the rows that may name sentences which are not there
SHORTEST_QUOTE = 12  # letters and digits; a shorter text turns up in other sentences by chance
SHIFTS = """
with given as (
    select distinct summary_id, summary_position, document_key, position from temp.resolved
),
moved as (
    select stored.summary_position - given.summary_position as summary_shift,
        stored.position - given.position as source_shift,
        len(stems) / sqrt(summary_words * source_words::double) as cosine
    from given inner join _store.shared_stems as stored using (summary_id, document_key)
    where abs(summary_shift) <= 1 and abs(source_shift) <= 3
)
select summary_shift, source_shift, sum(cosine) / links, count(*) / links
from moved, (select count(*) as links from given)
group by summary_shift, source_shift, links order by 3 desc, 1, 2
"""
SWAPPED = """
select coalesce(sum(len(stems) / sqrt(summary_words * source_words::double)), 0)
from (
    select distinct summary_id, position as summary_position, document_key,
        summary_position as position
    from temp.resolved
) inner join _store.shared_stems using (summary_id, summary_position, document_key, position)
"""


def spans(connection: Connection, name: str, *, insist: bool) -> None:
    """Mending shortens a text, so offsets that were counted in the file land too late."""
    query = "select 1 from load_issues where kind = ?"
    if not insist and connection.execute(query, [garbled.KIND]).fetchone():
        raise InputError(
            f"{name} has character offsets, but double-encoded texts were mended as they were "
            "loaded. Give sentence numbers, or pass --insist if the offsets count in the mended "
            "text."
        )


def links(connection: Connection, name: str, issues: Issues, *, lost: int, insist: bool) -> None:
    """Refuse the links in `resolved` if all their numbers are off, and name lesser slips."""
    (total,) = connection.execute("select count(*) from temp.resolved").fetchall()[0]
    fits = {(a, b): (fit, share) for a, b, fit, share in connection.execute(SHIFTS).fetchall()}
    given, _ = fits.get((0, 0), (0, 0))
    for (summary_shift, source_shift), (fit, share) in list(fits.items())[:1]:
        if not insist and total >= FEWEST_LINKS and fit > 1.5 * given + 0.05 and share > 0.5:
            raise InputError(
                f"the links of {name} share far more words ({fit:.2f} against {given:.2f}) if "
                f"source numbers move by {source_shift:+} and summary numbers by "
                f"{summary_shift:+}. See --zero-based, and whether the file splits sentences as "
                f"the database does. {INSIST}"
            )
    swapped = connection.execute(SWAPPED).fetchall()[0][0] / max(total, 1)
    fault = None
    if total >= FEWEST_LINKS and swapped > 1.5 * given + 0.05:
        fault = f"share far more words ({swapped:.2f} against {given:.2f}) the other way round"
    elif lost >= max(FEWEST_LINKS, MOST_LOST * (lost + total)):
        fault = f"name sentences that are not there in {lost:,} rows"
    if fault and not insist:
        raise InputError(
            f"the links of {name} {fault}. The source's and the summary's numbers may be swapped, "
            f"or be of other summaries or sentences. {INSIST}"
        )
    covered = {
        *connection.execute(
            "select distinct method, summary_set, cluster_id from temp.covered inner join "
            "(select summary_id, summary_set, cluster_id from summaries) using (summary_id)"
        ).fetchall()
    }
    found = runner.run(connection, Catalog(), planning.Request("slipped-links")).records()
    slips = [
        row for row in found if (row["method"], row["summary_set"], row["cluster_id"]) in covered
    ]
    if slips and sum(row["n"] for row in slips) >= LEAST_SLIPPED * total:
        for row in slips:
            issues.add(name, None, "slipped-links", check.describe("slipped-links", row))
        log.warning(
            "The sentence numbers of %s seem to have slipped in %s places.", name, len(slips)
        )


def layer(
    connection: Connection,
    name: str,
    column: str,
    issues: Issues,
    stored: tuple[str, str],
    *,
    insist: bool,
) -> None:
    """Compare a column of the rows in `placed` with their sentences, `stored` by table and key."""
    table, owner = stored
    sentences: dict[int, list[str]] = defaultdict(list)
    for key, text in connection.execute(
        f"select {owner}, text from {table} "
        f"where {owner} in (select _key::integer from temp.placed) order by {owner}, position"
    ).fetchall():
        sentences[key].append(letters(text))
    rows = connection.execute(
        f"select min(_line::integer) as line, min(_key::integer), min({ddl.quote(column)}) as "
        "quote, min(position::integer), max(position::integer) from temp.placed group by _row "
        "having quote is not null order by line"
    ).fetchall()
    moved, strange = [], []
    for line, key, text, first, last in rows:
        quote = letters(text)
        if not _matches(quote, "".join(sentences[key][first - 1 : last])):
            places = (
                n
                for n, s in enumerate(sentences[key], 1)
                if len(s) >= SHORTEST_QUOTE and _matches(quote, s)
            )
            if len(quote) >= SHORTEST_QUOTE and (place := next(places, None)):
                moved.append((line, first, place))
            strange.append(line)
    if moved and not insist:
        line, first, place = moved[0]
        shifts = Counter(place - first for _, first, place in moved)
        cause = "Its numbers may count from 0 (--zero-based), or from 1"
        if len(shifts) > 1 or abs(place - first) > 1:
            cause = "It may have been made on sentences that were split otherwise"
        raise InputError(
            f"{name}, line {line}: its {column} is sentence {place}, not {first}, and "
            f"{len(moved):,} of {len(rows):,} rows are off like that. {cause}. {INSIST}"
        )
    if 2 * len(strange) > len(rows) and not insist:
        raise InputError(
            f"{name}, line {strange[0]}: its {column} is not in the sentence that it names, nor is "
            f"that of most rows. The ids or offsets may be of another corpus or text. {INSIST}"
        )
    for line in strange:
        issues.add(name, line, "other-text", f"the {column} is not that of its sentence; kept")


def letters(text: str) -> str:
    """A text's letters and digits, which stay the same however it was split or spaced."""
    return re.sub(r"[\W_]+", "", text.casefold())


def _matches(quote: str, sentence: str) -> bool:
    return quote in sentence or (sentence in quote and 2 * len(sentence) > len(quote))
