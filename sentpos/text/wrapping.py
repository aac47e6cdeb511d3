"""Join the lines of hard-wrapped text. Any other line break ends a paragraph."""

import re
from itertools import pairwise

from sentpos.text.markup import GAP
from sentpos.text.rules import Rules

OPEN_LINE = re.compile(r"\n(?<![.!?。！？\"”\n]\n)[ \t]*\S")
LINE_END = re.compile(r"[.!?。！？][\"'”’)]*$")
TURN_OR_BULLET = re.compile(r"[\w#]+:\s|[-*•]\s|\d{1,2}[.)]\s")
INNER_STOP = re.compile(r"[.!?](?<=\w.) +\w")
# A broken word is found from its hyphen, which spares a try at every letter of the text.
BREAK = re.compile(r"[-\u00ad](?<=[^\W\d]{2}.)([ \t]*\n[ \t]*)(?=([^\W\d]{2,30}))")
LETTERS = re.compile(r"[^\W\d]+")
NARROWEST, WIDEST = 30, 132
FULL = 0.8  # of the widest line; type of uneven width fills a line with fewer letters


def unwrap(text: str, rules: Rules) -> str:
    """The text with spaces for the line breaks of wrapping, at the same length."""
    if "\n" not in text or not OPEN_LINE.search(text):
        return text
    lines = text.split("\n")
    stripped = list(map(str.strip, lines))
    breaks = list(pairwise(stripped))
    if not any(map(all, breaks)):  # a blank line follows every line
        return text
    width = max(map(len, stripped))
    # A line is full if the next word would not have fitted on it.
    full = [
        bool(a and b) and len(a) + 1 + len(b.split(None, 1)[0]) > FULL * width for a, b in breaks
    ]
    is_open = [
        bool(a and b) and not LINE_END.search(a) and not TURN_OR_BULLET.match(b) for a, b in breaks
    ]
    inside = [open_ and b[0].islower() for open_, (_, b) in zip(is_open, breaks, strict=True)]
    is_prose = INNER_STOP.search(text) is not None
    if not next((char.isupper() for char in text if char.isalpha()), False):
        # Without capitals, a small letter starts sentences too.
        is_prose &= width >= NARROWEST
        inside = [is_prose and is_full and cue for is_full, cue in zip(full, inside, strict=True)]
    dangling = [
        is_prose and open_ and (a[-1] == "," or a.split()[-1] in rules.dangling)
        for open_, (a, _) in zip(is_open, breaks, strict=True)
    ]
    is_wrapped = NARROWEST <= width <= WIDEST and any(
        is_full and (cue or hint) for is_full, cue, hint in zip(full, inside, dangling, strict=True)
    )
    joints = [
        " "
        if cue or (is_wrapped and is_full and not TURN_OR_BULLET.match(b) and _goes_on(a, b, width))
        else "\n"
        for is_full, cue, (a, b) in zip(full, inside, breaks, strict=True)
    ]
    joined = "".join(line + joint for line, joint in zip(lines, [*joints, ""], strict=True))
    return _mend_words(text, joined, rules) if "-" in text or "\u00ad" in text else joined


def _goes_on(line: str, following: str, width: int) -> bool:
    """After a full stop, only a line that is full to the letter is taken to go on."""
    return not LINE_END.search(line) or len(line) + 1 + len(following.split(None, 1)[0]) > width


def _mend_words(text: str, joined: str, rules: Rules) -> str:
    """Close up words that wrapping broke. The hyphen stays if the text has it elsewhere too."""
    pieces, done, words = [], 0, None
    for broken in BREAK.finditer(text):
        (gap, second), (at, end) = broken.groups(), broken.span()
        if "\n" not in joined[at:end]:
            first = LETTERS.findall(text, max(at - 30, 0), at)[-1]
            words = words or set(re.findall(r"[\w-]+", text.lower()))
            is_compound = f"{first}{second}".lower() not in words and (
                second[0].isupper()
                or first.lower() in rules.prefixes
                or f"{first}-{second}".lower() in words
                or {first.lower(), second.lower()} <= words
            )
            pieces += [joined[done:at], "-" if is_compound else GAP, GAP * len(gap)]
            done = end
    return "".join(pieces) + joined[done:]
