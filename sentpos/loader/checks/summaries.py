"""Do the summaries belong to the sources that the plan gave them?

Only stretches spread over the corpus are read, so the cost does not grow with it.
"""

from collections import Counter, defaultdict
from itertools import groupby
from statistics import median
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader.records import Issues
from sentpos.progress import log

STRETCHES, LONGEST_STRETCH, MOST_SENTENCES = 10, 20, 30_000
MOST_SETS_EACH = 2  # summaries of one cluster that are read from each set
# Another source stands out if it holds this much more of a summary's words than any other does.
MARGIN_SHARE, MARGIN_WORDS = 0.15, 2
SHORTEST_SLIP = 5  # summaries in a row
NEAR = 3  # clusters; two summaries so near that both fit the next source are a slip too
STRAY = 3  # times as many of their words as their own source holds
INSIST = "If this is right, pass --insist."

CONTENT = "semi join (from _store.vocabulary where not is_stop_word) using (word_key)"
WITHIN = "cluster_key between $first and $last and cluster_key in (select unnest($keys))"
SOURCES = f"""
with chosen as (select cluster_key, word_count, words from _store.sentences where {WITHIN})
select cluster_key, coalesce(content, []), length, sentences
from (select cluster_key, sum(word_count) as length, count(*) as sentences from chosen group by all)
left join (
    select cluster_key, list(word_key) as content
    from (select distinct cluster_key, unnest(words) as word_key from chosen) {CONTENT} group by all
) using (cluster_key)
"""
SUMMARIES = f"""
with chosen as (
    from _store.summaries where summary_id > $after and {WITHIN}
    qualify row_number() over (partition by cluster_key, summary_set order by summary_id) <= $most
)
select summary_set, cluster_key, list(word_key), word_count
from (
    select distinct summary_id, unnest(words) as word_key from _store.summary_sentences
    semi join chosen using (summary_id)
) {CONTENT} inner join chosen using (summary_id)
group by summary_id, summary_set, cluster_key, word_count order by cluster_key, summary_id
"""
BEST_SOURCES = """
select cluster_key
from (select cluster_key, unnest(words) as word_key from _store.sentences)
inner join (select n, unnest(words) as word_key from unnest($words) with ordinality as t (words, n))
    using (word_key)
group by n, cluster_key
qualify row_number() over (partition by n order by count(distinct word_key) desc, cluster_key) <= 3
"""
# A word with a full stop on it is a short sentence, and not a token.
SINGLE_TOKENS = r"""
select count(*) >= 8 and max(position) >= 4
    and avg((len(words) <= 1 and not regexp_matches(text, '\pL{{2}}[.!?。]$'))::integer) > 0.8
from ({rows} limit 2000)
"""
COPIES = """
with texts as (
    select summary_id, sum(hash(position, words)) as content
    from _store.summary_sentences group by all
),
sets as (
    select summary_set, cluster_key, sum(content) as content, min(min(summary_id)) over (
        partition by summary_set
    ) as first
    from _store.summaries inner join texts using (summary_id) group by summary_set, cluster_key
)
select distinct on (later.summary_set) later.summary_set, earlier.summary_set, count(*) as same
from sets as later inner join sets as earlier using (cluster_key, content)
where later.first > greatest(earlier.first, $after)
group by later.summary_set, earlier.summary_set
having same >= greatest(2, 0.95 * (select count(*) from sets where summary_set = later.summary_set))
order by later.summary_set, min(earlier.first)
"""


class Text(NamedTuple):
    """A source or a summary, by its content words."""

    cluster: int
    words: frozenset[int]
    length: int
    sentences: int = 0


def check(
    connection: Connection, issues: Issues, *, insist: bool, after: int | None = None
) -> None:
    """Refuse a plan that the text speaks against. `after` is the last summary from before it."""
    if not insist:
        _refuse_tokens(connection, after)
        sources, sets, is_whole = _sample(connection, after or 0)
        for name, summaries in sets.items():
            _refuse_sources(name, summaries, sources)
            if not is_whole and _fit_nothing(summaries, sources):
                summaries = summaries[:: len(summaries) // 20]
                best = connection.execute(BEST_SOURCES, {"words": [[*s.words] for s in summaries]})
                sources |= _sources(connection, sorted({key for (key,) in best.fetchall()}))
            _refuse_misplaced(connection, name, summaries, sources)
    if len(connection.execute("select distinct summary_set from _store.summaries").fetchall()) > 1:
        for name, other, count in connection.execute(COPIES, {"after": after or 0}).fetchall():
            detail = f"the set {name} is a copy of {other} in {count:,} clusters"
            issues.add(None, None, "copied-set", detail)
            log.warning("The set %s copies %s. Is it from the right file and field?", name, other)


def _refuse_tokens(connection: Connection, after: int | None) -> None:
    sides = {"summary": f"from _store.summary_sentences where summary_id > {after or 0}"}
    for side, rows in (
        sides | {"text": "from _store.sentences"} if after is None else sides
    ).items():
        if connection.execute(SINGLE_TOKENS.format(rows=rows)).fetchall()[0][0]:
            raise InputError(
                f'the {side}\'s "sentences" are single tokens. If its lists hold tokens, pass '
                f"--{side}-list tokens. {INSIST}"
            )


def _sample(
    connection: Connection, after: int
) -> tuple[dict[int, Text], dict[str, list[Text]], bool]:
    """Some clusters' new summaries by set, the sources around them, and whether that is all."""
    query = "select list(distinct cluster_key) from _store.summaries where summary_id > ?"
    keys = sorted(connection.execute(query, [after]).fetchall()[0][0] or ())
    query = "select count(distinct cluster_key), sum(document_sentences) from _store.documents"
    clusters, sentences = connection.execute(query).fetchall()[0]
    size = max(min(STRETCHES * LONGEST_STRETCH, MOST_SENTENCES * clusters // sentences), 6)
    count, length = (
        (1, size)
        if len(keys) <= size
        else (max(size // LONGEST_STRETCH, 1), min(size, LONGEST_STRETCH))
    )
    sources: dict[int, Text] = {}
    sets = defaultdict(list)
    for number in range(count if keys else 0):
        start = max(len(keys) - length, 0) * (count - 1 - number or count == 1) // max(count - 1, 1)
        stretch = keys[start : start + length]
        around = (
            range(1, clusters + 1)
            if clusters <= size
            else {k + n for k in stretch for n in range(-2, 3)}
        )
        sources |= _sources(connection, sorted(around))
        values = _within(stretch) | {"after": after, "most": MOST_SETS_EACH}
        for name, key, words, words_in_all in connection.execute(SUMMARIES, values).fetchall():
            sets[name].append(Text(key, frozenset(words), words_in_all))
    return sources, sets, len(sources) == clusters


def _within(keys: list[int]) -> dict[str, object]:
    return {"first": keys[0], "last": keys[-1], "keys": keys}


def _sources(connection: Connection, keys: list[int]) -> dict[int, Text]:
    rows = connection.execute(SOURCES, _within(keys)).fetchall() if keys else []
    return {key: Text(key, frozenset(words), *sizes) for key, words, *sizes in rows}


def _refuse_sources(name: str, summaries: list[Text], sources: dict[int, Text]) -> None:
    pairs = [(summary, sources[summary.cluster]) for summary in summaries]
    copies = sum(
        source.sentences > 1
        and summary.length >= 0.9 * source.length >= 15
        and len(summary.words & source.words) >= 0.95 * len(source.words)
        for summary, source in pairs
    )
    longer = sum(summary.length >= max(3 * source.length, 30) for summary, source in pairs)
    if 2 * copies > len(pairs):
        raise InputError(
            f"the {name} summaries are their sources, or hold them whole. Name the right field "
            f"with --summary-field, or cut the prompt from the outputs. {INSIST}"
        )
    if longer > max(0.6 * len(pairs), 1):
        raise InputError(
            f"the {name} summaries are several times as long as their sources. The two files or "
            f"fields may be swapped: see --text-field and --summary-field. {INSIST}"
        )


def _fit_nothing(summaries: list[Text], sources: dict[int, Text]) -> bool:
    """Whether summaries share no more with their own sources than with any, as if shuffled."""
    if len(summaries) < 20:
        return False
    some = list(sources.values())[:15]
    gains = (
        (len(s.words & sources[s.cluster].words) - median(len(s.words & o.words) for o in some))
        / len(s.words)
        for s in summaries
    )
    return median(gains) < MARGIN_SHARE / 2


def _better_source(summary: Text, sources: dict[int, Text]) -> int:
    """How many clusters away the source is that stands out for a summary; 0 if it is its own."""
    own = len(summary.words & sources[summary.cluster].words)
    margin = max(MARGIN_WORDS, MARGIN_SHARE * len(summary.words))
    if len(sources) < 2 or own + margin > len(summary.words):
        return 0
    *_, (second, _), (most, key) = sorted(
        (len(summary.words & s.words), k) for k, s in sources.items()
    )
    return key - summary.cluster if most - second >= margin else 0


def _short_slips(wrong: list[tuple[Text, int]], sources: dict[int, Text]) -> list[tuple[Text, int]]:
    """Two summaries are little evidence, so they must barely fit their own sources. Neighbours on
    one topic often fit each other's a little better."""
    strays = [
        (one, shift)
        for one, shift in wrong
        if STRAY * len(one.words & sources[one.cluster].words)
        < len(one.words & sources[one.cluster + shift].words)
    ]
    moved = {summary.cluster: shift for summary, shift in strays}
    return [
        (summary, shift)
        for summary, shift in strays
        if moved.get(summary.cluster + shift) == -shift  # the two changed places
        or (abs(shift) == 1 and shift in (moved.get(summary.cluster + n + 1) for n in range(NEAR)))
    ]


def _refuse_misplaced(
    connection: Connection, name: str, summaries: list[Text], sources: dict[int, Text]
) -> None:
    shifts = [_better_source(summary, sources) for summary in summaries]
    wrong = [(summary, shift) for summary, shift in zip(summaries, shifts, strict=True) if shift]
    runs = (
        list(run)
        for shift, run in groupby(zip(summaries, shifts, strict=True), lambda p: p[1])
        if shift
    )
    slipped = next((run for run in runs if len({s.cluster for s, _ in run}) >= SHORTEST_SLIP), [])
    slipped = slipped or _short_slips(wrong, sources)
    if not slipped and (len(wrong) < 2 or 2 * len(wrong) < len(summaries)):
        return
    summary, shift = (slipped or wrong)[0]
    query = "select cluster_id from _store.clusters where cluster_key = ?"
    own, other = (
        connection.execute(query, [summary.cluster + n]).fetchall()[0][0] for n in (0, shift)
    )
    usual, count = Counter(shift for _, shift in wrong).most_common(1)[0]
    cause = "The summaries are in another order than the sources, so they need ids."
    if 2 * count > len(wrong) and abs(usual) <= 2:
        cause = "A line may be missing or extra, or the ids count from 0 (--zero-based) or from 1."
    raise InputError(
        f"{len(wrong)} of {len(summaries)} {name} summaries checked fit another source better than "
        f"their own: that of {own} fits {other}. {cause} {INSIST}"
    )
