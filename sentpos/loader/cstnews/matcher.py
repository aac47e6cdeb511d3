"""Place pieces of one copy of a text on the sentences of another, slightly different copy."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel

SHORTEST_RUN = 4  # characters; shorter matches are chance
LEAST_SHARE = 0.2  # of a sentence that must match for it to be there at all
LONGEST_TEXT = 300_000  # characters; the comparison is quadratic
NOT_KEY = re.compile(r"[\W_]+")


class Placement(NamedTuple):
    """The first and last sentence, from 1, of each piece, and the share of sentence text
    matched."""

    spans: list[tuple[int, int] | tuple[None, None]]
    coverage: float


@lru_cache(maxsize=1024)  # each layer asks for the same sentences
def key(text: str) -> str:
    """A text's lower-cased letters and digits."""
    return NOT_KEY.sub("", unicodedata.normalize("NFC", text).lower())


def place(sentences: Sequence[str], pieces: Sequence[str]) -> Placement:
    """Align the pieces, which are the other copy in order. One under half matched gets no place."""
    sentence_keys, piece_keys = list(map(key, sentences)), list(map(key, pieces))
    theirs = "".join(piece_keys)
    owners = _owners(sentence_keys, theirs)
    # A sentence that the other copy lacks can steal a neighbour's similar words. Try without it.
    counts = Counter(owners)
    kept = [
        text * (counts[n] >= LEAST_SHARE * len(text)) for n, text in enumerate(sentence_keys, 1)
    ]
    if any(counts[n] and not text for n, text in enumerate(kept, 1)):
        owners = min(_owners(kept, theirs), owners, key=lambda found: found.count(0))
    spans, start = [], 0
    for text in piece_keys:
        spans.append(_span(owners[start : start + len(text)]))
        start += len(text)
    return Placement(spans, (len(owners) - owners.count(0)) / max(sum(map(len, sentence_keys)), 1))


def _owners(sentence_keys: list[str], theirs: str) -> list[int]:
    """For each character of their copy, the number of the sentence that it matches, or 0."""
    ours, owners = "".join(sentence_keys), [0] * len(theirs)
    sentence_at: list[int] = []
    for number, text in enumerate(sentence_keys, 1):
        sentence_at += [number] * len(text)
    if max(len(ours), len(theirs)) <= LONGEST_TEXT:
        for block in Indel.opcodes(theirs, ours).as_matching_blocks():
            if block.size >= min(SHORTEST_RUN, len(theirs)):
                owners[block.a : block.a + block.size] = sentence_at[block.b : block.b + block.size]
    return owners


def _span(owners: list[int]) -> tuple[int, int] | tuple[None, None]:
    if owners.count(0) * 2 >= len(owners):
        return None, None
    if owners[0] == owners[-1] != 0:
        return owners[0], owners[0]
    counts = Counter(owner for owner in owners if owner)
    held = [
        owner for owner, count in counts.items() if count >= min(SHORTEST_RUN, max(counts.values()))
    ]
    return min(held), max(held)
