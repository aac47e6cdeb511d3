"""Split raw text into paragraphs and sentences, keeping each sentence's character offset."""

import re
from itertools import accumulate, pairwise
from typing import NamedTuple

import sentencex

# Release markup is blanked with as many characters, so offsets into the raw text still hold.
MARKUP = {"NEWLINE_CHAR": "\n" + " " * 11, "<t>": "   ", "</t>": "\n   ", "<n>": "\n  ", "\r": "\n"}
CLOSERS = "\"'”’»«›‹“‘」』)]}）"
MARKS = CLOSERS + "`„‚「『([{（•●▪◦⁃"
ASCII_MARKS = [mark for mark in MARKS if mark.isascii()]
ASIDE = re.compile(r"\([^().!?]{0,60}[.!?][^()]{0,40}[^().!?]\)")  # as in "(Lee et al. 2010)"
LOOSE_CLOSER = re.compile(r"(?:''|[”’»)])(?:\s+|$)")
OPEN_LINE = re.compile(r"\n(?<![.!?。！？\"”\n]\n)[ \t]*\S")
LINE_END = re.compile(r"[.!?。！？][\"'”’)]*$")
TURN_OR_BULLET = re.compile(r"[\w#]+:\s|[-*•]\s")
INNER_STOP = re.compile(r"\w[.!?] +\w")
INNER_MARK = re.compile(r"[.!?;]")
WORD_CHARACTER = re.compile(r"[^\W_]")
UNKNOWN_ABBREVIATIONS = {"pt": ("Av. ", "Cel. ", "Ten. ")}
NARROWEST_WRAP, WIDEST_WRAP = 40, 132


class Sentences(NamedTuple):
    """Parallel lists. `starts` are offsets into the text as it was given."""

    texts: list[str]
    starts: list[int]
    paragraphs: list[int | None]


def split(text: str | list[str], language: str) -> Sentences:
    """Split a text. A list is taken as already split, and counts as joined by single spaces."""
    if not isinstance(text, str):
        return _given(text)
    texts: list[str] = []
    starts: list[int] = []
    paragraphs: list[int | None] = []
    offset = paragraph = 0
    for line in _unwrap(_blank_markup(text)).split("\n"):
        if stripped := line.strip():
            paragraph += 1
            start = offset + line.index(stripped[0])
            if stripped.isascii() and not INNER_MARK.search(stripped, 0, len(stripped) - 1):
                texts.append(stripped)  # most lines of highlights and dialogue
                starts.append(start)
            else:
                cuts = _cuts(stripped, language)
                texts += [stripped[a:b].rstrip() for a, b in pairwise([*cuts, len(stripped)])]
                starts += [start + cut for cut in cuts] if start else cuts
            paragraphs += [paragraph] * (len(texts) - len(paragraphs))
        offset += len(line) + 1
    return Sentences(texts, starts, paragraphs)


def split_keeping_quotations(text: str, language: str) -> list[str]:
    """Split each line but never inside a quotation, which is how CSTNews numbers its summaries."""
    pieces = (piece for line in text.splitlines() for piece in sentencex.segment(language, line))
    return [piece.strip() for piece in pieces if piece.strip()]


def _given(sentences: list[str]) -> Sentences:
    result = Sentences([], [], [])
    offset = 0
    for sentence in sentences:
        if text := _blank_markup(sentence).lstrip():
            result.texts.append(text.rstrip().replace("\n", " "))
            result.starts.append(offset + len(sentence) - len(text))
            result.paragraphs.append(None)
        offset += len(sentence) + 1
    return result


def _blank_markup(text: str) -> str:
    text = text.replace("\xa0", " ").replace("\0", " ")
    if "<" in text or "_" in text or "\r" in text:
        text = text.replace("\r\n", " \n")
        for marker, blank in MARKUP.items():
            text = text.replace(marker, blank)
    return text


def _unwrap(text: str) -> str:
    """Turn the line breaks of hard wrapping into spaces. Any other break ends a paragraph."""
    if "\n" not in text or not OPEN_LINE.search(text):
        return text
    lines = text.split("\n")
    breaks = list(pairwise(line.strip() for line in lines))
    width = max(len(line.strip()) for line in lines)
    # A line is full if the next word would not have fitted on it.
    full = [bool(a and b) and len(a) + 1 + len(b.split(None, 1)[0]) > width for a, b in breaks]
    inside = [
        bool(a and b) and b[0].islower() and not LINE_END.search(a) and not TURN_OR_BULLET.match(b)
        for a, b in breaks
    ]
    if not _is_cased(text):  # without capitals, a small letter starts sentences too
        prose = INNER_STOP.search(text) is not None
        inside = [prose and is_full and cue for is_full, cue in zip(full, inside, strict=True)]
    wrapped = NARROWEST_WRAP <= width <= WIDEST_WRAP and any(
        is_full and cue for is_full, cue in zip(full, inside, strict=True)
    )
    joints = [
        " " if cue or (wrapped and is_full) else "\n"
        for is_full, cue in zip(full, inside, strict=True)
    ]
    return "".join(line + joint for line, joint in zip(lines, [*joints, ""], strict=True))


def _is_cased(text: str) -> bool:
    return next((char.isupper() for char in text if char.isalpha()), False)


def _cuts(line: str, language: str) -> list[int]:
    """Offsets where sentences start. Cutting the line itself means that no character is lost."""
    cuts, last, length = [0], 0, len(line)
    for end in accumulate(map(len, sentencex.segment(language, _mask(line, language)))):
        if not last < end < length:
            continue
        is_plain = line[end - 1] == " " and end - last > 8
        if is_plain and line[end + (line[end] == '"' and end + 1 < length)].isupper():
            last = end
        elif cut := _doubtful_cut(line, last, end, length):
            last = cut
        else:
            continue
        cuts.append(last)
    return cuts


def _mask(line: str, language: str) -> str:
    """Hide quotes, brackets and bullets: sentencex never splits between two, however far apart."""
    if "(" in line:
        line = ASIDE.sub(lambda aside: "x" * len(aside[0]), line)
    for mark in ASCII_MARKS if line.isascii() else MARKS:
        line = line.replace(mark, "_")
    for abbreviation in UNKNOWN_ABBREVIATIONS.get(language, ()):
        line = line.replace(abbreviation, abbreviation.replace(".", "_"))
    return line


def _doubtful_cut(line: str, start: int, cut: int, length: int) -> int | None:
    """Move a cut past closing quotes, or drop it where the sentence plainly goes on."""
    if not line[cut - 1].isspace():
        after = cut
        while after < length and line[after] in CLOSERS + "*_":
            after += 1
        if after < length and line[after].isalnum() and line[cut] in "“‘«「『":
            after = cut
        cut = after
    while cut < length and line[cut].isspace():
        cut += 1
    if closer := LOOSE_CLOSER.match(line, cut):
        cut = closer.end()
    if cut >= length or line[cut] in ",;:.!?" or not any(map(str.isalpha, line[start:cut])):
        return None
    if not WORD_CHARACTER.search(line, cut) or (line[cut].islower() and _is_cased(line)):
        return None
    return cut
