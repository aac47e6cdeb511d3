"""Tell a document's headline, byline, date and captions from the story that follows them."""

import re
from collections.abc import Iterable, Sequence

from sentpos.text import rules as languages
from sentpos.text import sentences
from sentpos.text.markup import Aside
from sentpos.text.rules import Rules
from sentpos.text.sentences import Sentences

MOST_SENTENCES = 40  # of front matter
LONGEST_HEADLINE, LONGEST_BYLINE, LONGEST_STAMP = 25, 16, 160  # words, words, characters
LONGEST_CREDIT, LONGEST_CAPTION, LONGEST_NOTE = 8, 6, 8  # words, sentences, sentences
FEWEST_HEADLINES = 3  # that show a habit, if half of the documents have one

WORD = re.compile(r"[^\W\d_]+")
STOP = re.compile(r"(?:[.。।۔…]|[!?！？؟])[\"'”’»)\]]*(?:\s*\[[^\[\]]*\])*$")
FULL_STOP = re.compile(r"(?:(?<![A-Z]\.[A-Z])\.|[。।۔…,;:，])[\"'”’»)\]]*$")
TURN = re.compile(r"[^\s:]{1,30}(?: [^\s:]{1,30}){0,2} ?: \S|[(\[][\w #]{1,30}[)\]]")
DATELINE = re.compile(
    r".{0,40}(?:\((?:[A-Z]{2,}|Reuters)[^()]{0,20}\)|[A-Z]{4}.{0,20}(?:--|—| - )).{30}"
)
CLOCK = re.compile(r"\d[:h]\d\d|\d[/.-]\d\d?[/.-]\d|\d年\d")
ZONE = re.compile(r"(?i:[ecmp][sd]?t|[a-z]{1,2}[sd]t|gmt|utc|cet|t|z|[年月日時时分])")
PHOTO_CREDIT = re.compile(
    r"(?:\([^()]{0,80}(?:Photo\b|Photographer|Getty Images|/ ?(?:AP|AFP|EPA|Reuters)\b)"
    r"[^()]{0,80}\)"
    r"|\b(?:REUTERS|AFP|AP Photo)/[\w ./-]{3,60}|/(?:AP|Getty Images))$"
)
AGENCY = re.compile(
    r"Getty Images|Pressphoto|Wikimedia Commons|/ ?(?:AP|AFP|EPA|Reuters)\b|^(?:AP|AFP|REUTERS)[/ ]"
    r"|^\([A-Z][\w .]+/[A-Z][\w .]+\)$"
)
# A place and its agency, dash or country, with nothing after them.
PLACE = re.compile(
    r"(?:[A-Z][\w.'’-]*,? ){1,7}(?:\([A-Z][\w .]{1,20}\)(?: ?[-–—|]+)?|[-–—|]+)"
    r"|[A-Z][A-Z ]{3,20},(?: [A-Z][a-z]+){1,2}"
)
LABELLED = re.compile(r"(?:[^\s:]+ ){0,4}[^\s:]+: [A-Z'‘]")


def has_headlines(texts: Iterable[str | list[str]]) -> bool:
    """Whether these documents, as a habit, open with a line that has the shape of a headline."""
    shapes = [_opens_with_headline(_first_lines(text)) for text in texts]
    return sum(shapes) >= max(FEWEST_HEADLINES, len(shapes) / 2)


def _first_lines(text: str | list[str]) -> list[str]:
    if not isinstance(text, str):
        return text[:12]
    if "\n" not in text and "<" not in text and "NEWLINE_CHAR" not in text:
        return []
    found = sentences.split(text[:2500], "und")
    return [" ".join(found.texts[a:b]) for a, b in _paragraphs(found)][
        : -1 if len(text) > 2500 else None
    ]


def _opens_with_headline(lines: list[str], *, is_habit: bool = False) -> bool:
    """A short line with no full stop, above lines that have them."""
    if len(lines) < 2:
        return False
    first, rest = lines[0], lines[1:12]
    is_short = len(first.split()) <= LONGEST_HEADLINE and len(first) <= 200
    is_open = not FULL_STOP.search(first) and (is_habit or not re.search(r"[!?！？]\W?$", first))
    is_talk = TURN.match(first) and 2 * sum(bool(TURN.match(line)) for line in rest) >= len(rest)
    stopped = sum(len(line) for line in rest if STOP.search(line[-60:]))
    is_prose = 2 * stopped > sum(map(len, rest))
    return is_short and is_open and is_prose and not is_talk and not DATELINE.match(first)


def kinds(
    found: Sentences,
    language: str,
    title: str | None,
    *,
    is_habit: bool,
    marked: Sequence[str | None] = (),
) -> list[str]:
    """The kind of each leading sentence that is front matter. `marked` is what markup says."""
    rules, texts = languages.of(language), found.texts
    ends = dict(_paragraphs(found, MOST_SENTENCES))
    result: list[str] = []
    while (at := len(result)) < min(len(texts), MOST_SENTENCES):
        end, kind = ends.get(at, at + 1), marked[at] if at < len(marked) else None
        is_line = at in ends and end < len(texts)
        if kind := kind or _kind(texts[at], rules, texts[at - 1] if at else ""):
            result.append(kind)
        elif rules.notes.match(texts[at]) and (count := _note(texts, at, end)):
            result += ["note"] * count
        elif is_line and end - at <= LONGEST_CAPTION and _is_caption(texts[at:end], rules):
            result += ["caption"] * (end - at)
        elif (
            is_line
            and "headline" not in result
            and _is_headline(found, at, end, rules, title, is_habit)
        ):
            result += ["byline" if result[-1:] == ["byline"] else "headline"] * (end - at)
        elif texts[at].endswith(" .") and (more := _unstopped(texts, at, rules)):
            result += more
        elif {*result} <= {"headline", "label"} and (
            count := _above_byline(texts, ends, at, rules)
        ):
            result += ["standfirst" if "headline" in result else "headline"]
            result += ["standfirst"] * (count - 1)
        else:
            break
    return result if len(result) < len(texts) else []


def take(found: Sentences, leading: list[str]) -> Sentences:
    """The story's sentences, with the leading ones of these kinds set aside."""
    count = len(leading)
    pieces = zip(leading, found.starts, found.lengths, found.texts, found.paragraphs, strict=False)
    asides: list[Aside] = []
    last = None
    for kind, start, length, text, paragraph in pieces:
        if asides and last == (kind, paragraph):
            earlier = asides.pop()
            start, length, text = (
                earlier.start,
                start + length - earlier.start,
                f"{earlier.text} {text}",
            )
        asides.append(Aside(kind, start, start + length, text))
        last = kind, paragraph
    first = (found.paragraphs[count] or 1) - 1
    paragraphs = [number and number - first for number in found.paragraphs[count:]]
    texts, starts, lengths = found.texts[count:], found.starts[count:], found.lengths[count:]
    return Sentences(texts, starts, lengths, paragraphs, found.asides + asides)


def _paragraphs(found: Sentences, most: int = 60) -> list[tuple[int, int]]:
    """The first paragraphs as ranges of sentences. Sentences that came split are one each."""
    numbers = found.paragraphs
    if numbers[0:1] == numbers[-1:] != [None]:
        return [(0, len(numbers))]
    starts = [
        n
        for n, own in enumerate(numbers[: 4 * most])
        if not n or own is None or own != numbers[n - 1]
    ]
    return list(zip(starts, [*starts[1:], min(len(numbers), 4 * most)], strict=True))


def _kind(text: str, rules: Rules, previous: str) -> str | None:
    """What a sentence is by its own words, or by the label before it."""
    if len(text) > LONGEST_STAMP or text.count(" ") > LONGEST_BYLINE + 2:
        return None
    bare = text.strip(" .|:*_-–—")
    words = WORD.findall(bare)
    if not words and not CLOCK.search(bare):
        return None
    # A story may open with "September 11, 2001.", and it then has its full stop.
    is_sentence = bool(re.search(r"[\w)][.!?][\"'”’]?$", text)) and not text.endswith(
        (".m.", "Jr.")
    )
    if rules.labels.fullmatch(bare) and (len(words) <= 2 or not is_sentence):
        return "label"
    if _is_stamp(bare, words, rules, is_sentence=is_sentence):
        return "date"
    if len(words) <= LONGEST_BYLINE and not is_sentence:
        opener = "-".join(words[:2]).lower() in rules.byline or words[0].lower() in rules.byline
        small_words = rules.in_names | rules.stamps | rules.byline
        is_named = all(word[0].isupper() or word in small_words for word in words[1:])
        follows_label = previous.strip(" .:").lower() in rules.byline | {"and"}
        if follows_label or (opener and is_named) or (previous and bare.lower() == "and"):
            return "byline"
    if len(words) > LONGEST_CREDIT:
        return None
    is_names = all(word[0].isupper() or len(word) <= 3 for word in words)
    if (_is_labelled(bare, rules) and (is_names or len(words) <= 4)) or (
        is_names and not is_sentence and AGENCY.search(bare)
    ):
        return "credit"
    is_place = PLACE.fullmatch(text) and (words[0].isupper() or "," in text)
    return "dateline" if is_place else None


def _is_stamp(text: str, words: list[str], rules: Rules, *, is_sentence: bool) -> bool:
    lower = [word.lower() for word in words]
    if "by" in lower[1:] and all(word[0].isupper() for word in words[lower.index("by") + 1 :]):
        lower = lower[: lower.index("by")]
    has_digit = any(map(str.isdigit, text))
    has_label = bool(lower) and lower[0] in rules.stamps and len(lower[0]) > 5
    if not has_digit:
        return has_label and len(lower) == 1 and not is_sentence
    rest = [word for word in lower if word not in rules.stamps and not ZONE.fullmatch(word)]
    if len(rest) > 4 or (is_sentence and not has_label):
        return False
    return all(word in rules.calendar for word in rest) and bool(rest or CLOCK.search(text))


def _is_caption(paragraph: list[str], rules: Rules) -> bool:
    return _is_labelled(paragraph[0], rules) or bool(PHOTO_CREDIT.search(paragraph[-1][-200:]))


def _is_labelled(text: str, rules: Rules) -> bool:
    """As "Photo: A ferry" is, but not "Credit: it keeps small farms alive"."""
    return bool(rules.credits.match(text) and not re.match(r"\w+: [a-z]+(?: \S+){3}", text))


def _note(texts: list[str], at: int, end: int) -> int:
    """The sentences of an editor's note, which ends at a dateline or with its paragraph."""
    for number in range(at + 1, min(at + LONGEST_NOTE + 1, len(texts))):
        if number == end > at + 1 or DATELINE.match(texts[number]):
            return number - at
    return int(end == at + 1 < len(texts))


def _above_byline(texts: list[str], ends: dict[int, int], at: int, rules: Rules) -> int:
    """How many short lines without a full stop stand between here and a byline or date."""
    for line in range(at, min(at + 3, len(texts) - 2)):
        text = texts[line]
        is_short = ends.get(line) == line + 1 and text.count(" ") < LONGEST_HEADLINE
        if not is_short or FULL_STOP.search(text) or TURN.match(text) or DATELINE.match(text):
            break
        if _kind(texts[line + 1], rules, "") in {"byline", "date"}:
            return line + 1 - at
    return 0


def _is_headline(
    found: Sentences, at: int, end: int, rules: Rules, title: str | None, is_habit: bool
) -> bool:
    """Outside a corpus that has headlines as a habit, a line needs more than the shape of one."""
    if end - at > 2:
        return False
    line = " ".join(found.texts[at:end])
    if line.startswith("# ") or (
        title and WORD.findall(line.lower()) == WORD.findall(title.lower())
    ):
        return True
    if FULL_STOP.search(line):  # as most first lines do, which spares reading the others
        return False
    lines = [" ".join(found.texts[a:b]) for a, b in _paragraphs(found) if a >= at]
    is_followed = _kind(found.texts[end], rules, "") in {"date", "byline", "credit"}
    if not _opens_with_headline(lines, is_habit=is_habit or is_followed):
        return False
    words = [word for word in WORD.findall(line) if word.lower() not in rules.function_words]
    is_title_case = len(words) >= 3 and all(word[0].isupper() for word in words if len(word) > 2)
    return (is_habit and not at) or is_followed or is_title_case


def _unstopped(texts: list[str], at: int, rules: Rules) -> list[str]:
    """CNN/DailyMail has " ." after each line of the page that had no full stop of its own."""
    if not any(re.fullmatch(r"\w\.", text[-2:]) for text in texts[at : at + 30]):
        return []
    for count, text in enumerate(texts[at : at + 8]):
        if count and _kind(text, rules, "") in {"date", "byline"}:
            return ["standfirst"] * count
        if not text.endswith(" ."):
            break
    return ["caption"] if LABELLED.match(texts[at]) else []
