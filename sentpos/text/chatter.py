"""Blank out what a language model writes around a summary, and its Markdown."""

import re

from sentpos.text.markup import GAP, Aside, plain
from sentpos.text.rules import Rules

LIST_MARK = re.compile(r"\s*(?:>\s+)?(?:[-*+•●▪◦–]|[0-9]{1,2}[.)])\s+(?=\S)")
MARK = re.compile("[#*_`:]")  # a line without one has no heading or emphasis
EMPHASIS = re.compile(r"\*\*|```\w*")
# A line with #, one in bold or italics that is no sentence, or a few words before a colon.
HEADING = re.compile(
    r"#{1,6}\s.*|(?:[0-9]{1,2}[.)]\s+)?(\*\*?|__)[^*]*[^*.!?]\1:?|(?:\S+\s+){0,4}\S+:\W*|title:.*",
    re.I,
)
MOST_SIGN_OFFS = 5
LONGEST_LINE = 400  # characters of a heading, preamble or sign-off


def blank(text: str, rules: Rules, asides: list[Aside]) -> str:
    """The summary without its preamble, headings, list marks and sign-off, at the same length."""
    lines, found, offset, has_content = text.split("\n"), [], 0, False
    end = len(text.rstrip())
    for number, line in enumerate(lines):
        is_marked = MARK.search(line) is not None
        is_above = offset + len(line) < end  # a heading has something under it
        is_heading = is_marked and is_above and len(line) < LONGEST_LINE
        is_heading = is_heading and HEADING.fullmatch(line.strip()) is not None
        if is_marked:
            lines[number] = EMPHASIS.sub(lambda mark: GAP * len(mark[0]), line)
        done = 0 if has_content else _preamble(lines[number], rules)
        mark = LIST_MARK.match(line, done)
        if done:
            found.append(_aside("preamble", line, offset, 0, done))
        elif is_heading:
            found.append(_aside("heading", line, offset, 0, done := len(line)))
        if mark and done < len(line):
            found.append(_aside("list-mark", line, offset, done, done := mark.end()))
        lines[number] = " " * done + lines[number][done:]
        has_content = has_content or any(map(str.isalnum, lines[number]))
        offset += len(line) + 1
    result = "\n".join(lines)
    for _ in range(MOST_SIGN_OFFS):
        if not (start := _sign_off(result, rules)):
            break
        found.append(_aside("sign-off", text, 0, start, len(result.rstrip())))
        result = result[:start].ljust(len(text))
    if not any(map(str.isalnum, result)):  # then it was no chatter, but all that there is
        return text
    asides += found
    return result


def _preamble(line: str, rules: Rules) -> int:
    """How much of a line, at its start, is preamble."""
    done, bare = 0, line[: 2 * LONGEST_LINE]
    while True:
        start = len(bare) - len(bare[done:].lstrip(f" #{GAP}"))
        if not (said := rules.preamble.match(bare, start)):
            return done
        done = len(bare) - len(bare[said.end() :].lstrip(f" {GAP}"))


def _sign_off(text: str, rules: Rules) -> int:
    """Where the last line or sentence starts, if it is a sign-off."""
    body = text.rstrip()
    line = body.rfind("\n") + 1
    sentence = max(body.rfind(f"{mark} ", line, len(body) - 1) + 2 for mark in ".!?")
    for start in (line, sentence if sentence > line + 1 else 0):
        said = plain(body[start:]).strip(" (*_[\t")
        is_apart = start == line or body[start] == "(" or not said.lower().startswith("note")
        if start and is_apart and len(said) < 2 * LONGEST_LINE and rules.sign_off.match(said):
            return start
    return 0


def _aside(kind: str, text: str, offset: int, start: int, end: int) -> Aside:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return Aside(kind, offset + start, offset + start + len(piece.strip()), plain(piece).strip())
