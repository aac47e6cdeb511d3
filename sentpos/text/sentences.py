"""Split raw text into paragraphs and sentences, keeping each sentence's character offset."""

import re
from itertools import pairwise
from typing import NamedTuple

import sentencex

from sentpos.text import chatter, markup, rules
from sentpos.text.boundaries import WORD_CHARACTER, Boundaries
from sentpos.text.markup import GAP, Aside
from sentpos.text.wrapping import unwrap

BLANKS = f" \t\n\r\x0b\x0c\x1c\x1d\x1e\x1f\x85\u2028\u2029\u3000{GAP}"
# Scripts that put a space, and no mark, between sentences.
UNMARKED = re.compile("[\u0e00-\u0eff]")
FEWEST_RUN_ON_WORDS, WORDS_PER_MARK = 50, 40


class Sentences(NamedTuple):
    """Parallel lists, and what was left out. Starts and lengths are in the text as it was given."""

    texts: list[str]
    starts: list[int]
    lengths: list[int]
    paragraphs: list[int | None]
    asides: list[Aside]


def split(text: str | list[str], language: str, *, is_summary: bool = False) -> Sentences:
    """Split a text. A list is taken as already split, and counts as joined by single spaces."""
    if not isinstance(text, str):
        return _given(text)
    own = rules.of(language)
    texts, starts, _, paragraphs, asides = result = Sentences([], [], [], [], [])
    clean = unwrap(markup.blank(text, asides), own)
    if label := own.furniture.match(clean):
        asides.append(Aside("label", 0, label.end(), label[0]))
        clean = " " * label.end() + clean[label.end() :]
    if is_summary:
        clean = chatter.blank(clean, own, asides)
    boundaries, offset, paragraph = Boundaries(clean, own), 0, 0
    for line in clean.split("\n"):
        if stripped := line.strip().strip(BLANKS):
            start = offset + len(line) - len(line.lstrip().lstrip(BLANKS))
            if WORD_CHARACTER.search(stripped):
                paragraph += 1
                for cut, end in pairwise([*boundaries.starts(stripped, start), len(stripped)]):
                    texts.append(stripped[cut:end].rstrip())
                    starts.append(start + cut)
                    paragraphs.append(paragraph)
            else:
                asides.append(Aside("markup", start, start + len(stripped), markup.plain(stripped)))
        offset += len(line) + 1
    result.lengths.extend(map(len, texts))
    if GAP in clean:
        texts[:] = [markup.plain(one).strip() for one in texts]
    return result


def split_keeping_quotations(text: str, language: str) -> list[str]:
    """Split each line but never inside a quotation, which is how CSTNews numbers its summaries."""
    pieces = (piece for line in text.splitlines() for piece in sentencex.segment(language, line))
    return [piece.strip() for piece in pieces if piece.strip()]


def is_unsplit(texts: list[str]) -> bool:
    """Whether most of a text is in stretches of several sentences with no mark between them."""
    # Only a long stretch can run on, which spares most texts a closer look.
    shortest = 60 if texts and UNMARKED.search(texts[0], 0, 200) else 4 * FEWEST_RUN_ON_WORDS
    long, whole = [text for text in texts if len(text) >= shortest], sum(map(len, texts))
    if 2 * sum(map(len, long)) <= whole:
        return False
    return 2 * sum(len(text) for text in long if _runs_on(text, is_alone=len(texts) == 1)) > whole


def _runs_on(text: str, *, is_alone: bool) -> bool:
    if not text.isascii() and 2 * len(UNMARKED.findall(text)) > len(text):
        return text.count(" ") >= 2 and (is_alone or len(text) > 300)
    words = text.count(" ") + 1 if text.isascii() else max(text.count(" ") + 1, len(text) // 8)
    if words < FEWEST_RUN_ON_WORDS or words <= WORDS_PER_MARK * sum(map(text.count, ",;:.，、；")):
        return False
    return 2 * sum(map(str.istitle, text.split())) < words  # else it is a list of names


def _given(sentences: list[str]) -> Sentences:
    """Every item keeps its number, even a blank one, since links may count on that."""
    result = Sentences([], [], [], [], [])
    offset = 0
    for sentence in sentences:
        text = markup.blank(sentence, []).lstrip(BLANKS)
        result.texts.append(markup.plain(text).strip().replace("\n", " "))
        result.starts.append(offset + len(sentence) - len(text))
        result.lengths.append(len(text.rstrip()))
        result.paragraphs.append(None)
        offset += len(sentence) + 1
    while result.texts and not result.texts[-1]:
        for column in result[:4]:
            column.pop()
    return result
