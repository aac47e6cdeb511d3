"""Gather what the audit page shows. It names no summary set, and holds no link."""

import hashlib
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.loader.add.links.audit_file import summary_hashes
from sentpos.output import files
from sentpos.progress import each, log
from sentpos.queries.engine import sets
from sentpos.queries.engine.audit import MANUAL
from sentpos.report import page
from sentpos.schema.metadata import metadata
from sentpos.text.words import UNSPACED_RUN

SENTENCES = "list((text, words) order by position) as sentences"
DOCUMENTS = f"""
select cluster_key, cluster_id, document_id, title, {SENTENCES}
from _store.documents
inner join _store.clusters using (cluster_key)
inner join _store.sentences using (cluster_key, document_key)
where cluster_key in (select unnest(?))
group by cluster_key, cluster_id, document_order, document_id, title order by document_order
"""
SUMMARIES = f"""
select summaries.cluster_key, summary_id, document_id, {SENTENCES}
from _store.summaries
inner join _store.summary_sentences using (summary_id)
left join _store.documents using (document_key)
where summaries.cluster_key in (select unnest(?)) and summary_set in ?
group by all
"""
VOCABULARY = """
select word_key, word, if(is_stop_word, null, stem_key) from _store.vocabulary
where word_key in (
    select unnest(words) from _store.sentences where cluster_key in (select unnest($keys))
    union all
    select unnest(words) from _store.summary_sentences
    inner join _store.summaries using (summary_id)
    where cluster_key in (select unnest($keys))
)
"""


class Word(NamedTuple):
    """A word of the vocabulary, as it is looked for in a sentence."""

    folded: str
    stem: int | None  # None for a stop word
    stride: int  # from its start to where the next word may start


def write(connection: Connection, names: Sequence[str], keys: Sequence[int], path: Path) -> None:
    """Write the page for linking these sets' summaries of these clusters, in this order."""
    (seed,) = connection.execute("select min(seed) from _store.audit_sample").fetchall()[0]
    hashes = {found[0]: code for code, found in summary_hashes(connection, keys).items()}
    clusters: dict[int, dict[str, Any]] = {key: {"documents": [], "summaries": []} for key in keys}
    for key, cluster, name, title, texts in connection.execute(DOCUMENTS, [keys]).fetchall():
        clusters[key]["id"] = cluster
        clusters[key]["documents"].append({"id": name, "title": title, "sentences": texts})
    summaries = connection.execute(SUMMARIES, [keys, names]).fetchall()
    summaries.sort(key=lambda row: hashlib.sha256(f"{seed}:{hashes[row[1]]}".encode()).digest())
    for key, summary, name, texts in summaries:
        clusters[key]["summaries"].append({"hash": hashes[summary], "of": name, "sentences": texts})
    vocabulary = _vocabulary(connection, keys)
    for cluster in each(list(clusters.values()), "Highlighting", "clusters"):
        _highlight(cluster["documents"], cluster["summaries"], vocabulary)
    language = metadata(connection)["language"]
    files.write(path, page.render_audit(list(clusters.values()), language, seed))
    log.info(
        f"Drew {len(keys):,} clusters with seed {seed}. Their {len(summaries):,} summaries have "
        f"{sum(len(texts) for *_, texts in summaries):,} sentences. Link them in {path}, in order, "
        "save the file, and run `sentpos add links audit-links.json`."
    )
    for one in sets.named(connection, *names):
        if one.is_covered(MANUAL):
            log.warning(f"All of {one.name} has manual links. Add yours with --method NAME.")


def _vocabulary(connection: Connection, keys: Sequence[int]) -> dict[int, Word]:
    rows = connection.execute(VOCABULARY, {"keys": keys}).fetchall()
    are_pairs = pl.Series([word for _, word, _ in rows], dtype=pl.String).str.contains(UNSPACED_RUN)
    vocabulary = {}
    for (key, word, stem), is_pair in zip(rows, are_pairs, strict=True):
        folded = "".join(map(_fold, word))
        vocabulary[key] = Word(folded, stem, len(_fold(word[0]) if is_pair else folded))
    return vocabulary


def _highlight(
    documents: list[dict[str, Any]], summaries: list[dict[str, Any]], vocabulary: dict[int, Word]
) -> None:
    """Give each sentence the places of the stems that occur on both sides of its cluster."""
    in_documents, in_summaries = (
        {vocabulary[key].stem for text in side for _, words in text["sentences"] for key in words}
        for side in (documents, summaries)
    )
    shared = in_documents & in_summaries - {None}
    for one in (*documents, *summaries):
        one["sentences"] = [
            {"text": text, "words": _places(text, [vocabulary[key] for key in words], shared)}
            for text, words in one["sentences"]
        ]


def _places(text: str, words: list[Word], stems: set[int | None]) -> list[list[int | None]]:
    """The start, end and stem of the words with these stems. Offsets count as JavaScript does.

    Following the stored words through the text spares the page a second tokenizer.
    """
    pieces = list(map(_fold, text))
    starts = [0, *accumulate(1 + (character > "\uffff") for character in text)]
    origin = [index for index, piece in enumerate(pieces) for _ in piece]
    folded, places, cursor = "".join(pieces), [], 0
    for word in words:
        if word.folded and (at := folded.find(word.folded, cursor)) >= 0:
            cursor = at + word.stride
            if word.stem in stems:
                last = origin[at + len(word.folded) - 1]
                places.append([starts[origin[at]], starts[last + 1], word.stem])
    return places


@cache
def _fold(character: str) -> str:
    """A form that a character shares with whatever the tokenizer made of it."""
    if unicodedata.category(character) == "Cf":
        return ""
    return "i" if character in "İı" else unicodedata.normalize("NFKD", character).casefold()
