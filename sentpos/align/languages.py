"""The aligner matches stems, so across languages it would link only names and numbers."""

from collections import Counter

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.text import language

SAMPLE = 40  # summaries of each set
SHORTEST = 12  # characters
TERSENESS = 0.9
PAIRS = """
with chosen as (
    select summary_id, summary_set, cluster_key
    from _store.summaries semi join ({pending}) using (summary_id)
    inner join _store.clusters using (cluster_key)
    qualify row_number() over (
        partition by summary_set order by summary_number, hash(cluster_id), summary_id
    ) <= $most
)
select summary_set, any_value(cluster_key), string_agg(text, ' ' order by position),
    sum(content_words), sum(len(words))
from chosen inner join _store.summary_sentences using (summary_id)
group by summary_set, summary_id order by summary_id
"""
SOURCE_STOP_SHARE = """
select 1 - sum(content_words) / sum(word_count) from (from _store.sentences limit 2000)
"""
OPENINGS = """
select cluster_key, string_agg(text, ' ' order by document_key, position) from _store.sentences
where position <= 8 and cluster_key in (select unnest(?)) group by cluster_key
"""


def refuse_translations(connection: Connection, pending: str) -> None:
    """Refuse if a set of the `pending` summaries is mostly in another language than its sources."""
    rows = connection.execute(PAIRS.format(pending=pending), {"most": SAMPLE}).fetchall()
    (source_share,) = connection.execute(SOURCE_STOP_SHARE).fetchall()[0]
    for name in dict.fromkeys(row[0] for row in rows):
        _, keys, texts, content, words = zip(*(row for row in rows if row[0] == name), strict=True)
        # Summaries are terser than their sources, and have fewer stop words.
        share = (1 - sum(content) / max(sum(words), 1)) / TERSENESS
        if min(share, source_share or 0) >= language.NATIVE_STOP_SHARE:
            continue
        sources = dict(connection.execute(OPENINGS, [list(keys)]).fetchall())
        pairs = Counter(
            (language.detect(text), language.detect(sources[key]))
            for key, text in zip(keys, texts, strict=True)
            if min(len(text), len(sources[key])) >= SHORTEST
        )
        others = Counter(
            {p: n for p, n in pairs.items() if p[0] != p[1] and language.UNDETERMINED not in p}
        )
        if 2 * others.total() > len(keys):
            (theirs, ours), _ = others.most_common(1)[0]
            raise InputError(
                f"the {name} summaries are in another language ({theirs}) than their sources "
                f"({ours}), so only names and numbers would be linked. Bring links from a "
                "multilingual model with `sentpos add links`. To align anyway, pass --insist."
            )
