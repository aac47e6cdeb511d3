"""Blank out markup with as many characters, so that offsets into the given text still hold."""

import html
import re
from typing import NamedTuple

GAP = "\0"  # stands where characters were taken out without leaving a space

BLOCK_TAGS = (
    "p div br hr li ul ol dl dt dd tr table thead tbody blockquote pre section article header "
    "footer main aside figure html body h2 h3 h4 h5 h6 h1 figcaption doc text s t n q"
)
INLINE_TAGS = "a b i u em strong span font small big sub sup code cite mark abbr img time meta link"
TAG = re.compile(
    rf"</?(?:(?P<block>{'|'.join(BLOCK_TAGS.split())})|(?P<cell>t[dh])"
    rf"|{'|'.join(INLINE_TAGS.split())})"
    r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"]{0,2000}"|'[^']{0,2000}'|[^\s"'<>]{1,500}))*\s*/?>"""
    r"|<!doctype[^<>]{0,500}>",
    re.I,
)
# What releases and models put between sentences.
MARKER = re.compile(
    r"NEWLINE_CHAR|\[(?:CLS|SEP|X_SEP|PAD)\]|<(?:pad|eos|bos|sep|EOS|BOS|SEP)>|<\|\w+\|>"
)
ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
# Elements whose content is no part of the story, by the kind under which it is kept.
ELEMENTS = {
    "headline": "headline hl title head",
    "byline": "byline author",
    "date": "date date_time dateline",
    "caption": "figcaption caption",
    "markup": "script style nav docno docid doctype fileid slug trailer think",
}
KINDS = {name: kind for kind, names in ELEMENTS.items() for name in names.split()}
OPENING = re.compile(rf"<({'|'.join(KINDS)}|h1)(?:\s[^<>]{{0,500}})?>|<!--", re.I)
INSIDE, CAPITALIZED = re.compile(r"[a-z]  [a-z]"), re.compile(r"\b[A-Z]+[a-z ]")
YAML = re.compile(r"--- ?\n(?:[\w-]+:.*\n(?:[ -] .*\n)*)+--- ?(?=\n)")
MARKDOWN_LINK = re.compile(r"(!?)\[([^\[\]\n]{0,300})\]\([^\s()]*[./][^\s()]{1,2000}\)")
SGML_TEXT = re.compile(r"<(/?)TEXT>")
ANY_TAG = re.compile(r"<[^<>]{1,500}>")
PARAGRAPH_TAG = re.compile(r"<p[ >]", re.I)


class Aside(NamedTuple):
    """A piece of a text that is not among its sentences."""

    kind: str
    start: int
    end: int
    text: str


def blank(text: str, asides: list[Aside]) -> str:
    """The text without its markup. What is more than markup is added to `asides`."""
    text = text.replace("\xa0", " ").replace(GAP, " ")
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    if opening := _hidden_opening(text):
        _keep("markup", 0, text[:opening], asides)
        text = line_break(opening) + text[opening:]
    if "]" in text and "](" in text:  # one character is found much faster than two
        text = MARKDOWN_LINK.sub(_blank_link, text)
    if "<" in text:
        text = _outside_sgml_text(_elements(text, asides), asides)
        if PARAGRAPH_TAG.search(text):
            text = re.sub(r"(?<!\n)\n(?!\n)", " ", text)  # tags end the paragraphs, not lines
        text = TAG.sub(_blank_tag, text)
    if "_" in text or "[" in text or "<" in text:
        text = MARKER.sub(_blank_marker, text)
    return ENTITY.sub(_character, text) if "&" in text else text


def line_break(length: int) -> str:
    """Blanks that end a paragraph. There are two, so that it is never taken for a wrapped line."""
    return "\n\n".ljust(length)[:length]


def plain(text: str) -> str:
    """Blanked text as it is read."""
    return text.replace(GAP, "")


def _hidden_opening(text: str) -> int:
    """The length of a YAML header, or of reasoning whose <think> was in the prompt."""
    if header := text.startswith("---") and YAML.match(text):
        return header.end()
    end = text.find("</think>") if "<" in text else -1
    return end + len("</think>") if end >= 0 and "<think>" not in text else 0


def _blank_link(link: re.Match[str]) -> str:
    return " " * len(link[0]) if link[1] else f"{GAP}{link[2]}".ljust(len(link[0]), GAP)


def _blank_marker(marker: re.Match[str]) -> str:
    """A marker inside a sentence is being talked about, as in "We add a [SEP] token"."""
    text, (start, end) = marker.string, marker.span()
    is_inside = INSIDE.fullmatch(text[max(start - 2, 0) : start] + text[end : end + 2])
    is_word = is_inside and marker[0] != "NEWLINE_CHAR" and CAPITALIZED.search(text, 0, 500)
    return marker[0] if is_word else line_break(end - start)


def _blank_tag(tag: re.Match[str]) -> str:
    if (tag["block"] or "").lower() in {"s", "t", "q"}:
        return _blank_marker(tag)
    return line_break(len(tag[0])) if tag["block"] else (" " if tag["cell"] else GAP) * len(tag[0])


def _character(entity: re.Match[str]) -> str:
    found = html.unescape(entity[0]).replace("\xa0", " ")
    return found.ljust(len(entity[0]), GAP) if len(found) == 1 else entity[0]


def _elements(text: str, asides: list[Aside]) -> str:
    pieces: list[str] = []
    done, passed = 0, set()
    for opening in OPENING.finditer(text):
        name = (opening[1] or "").lower()
        if opening.start() < done or name in passed:
            continue
        if name == "h1":  # only a page's first heading, above all its text, is its headline
            passed.add(name)
            if ANY_TAG.sub("", "".join(pieces) + text[done : opening.start()]).strip():
                continue
        closing = re.compile(rf"</{name}\s*>" if name else "-->", re.I).search(text, opening.end())
        if not closing:
            passed.add(name)
            continue
        inner = text[opening.end() : closing.start()]
        if name == "head" and "<" in inner:  # HTML's, whose title is read next
            pieces += [text[done : opening.start()], " " * len(opening[0])]
            done = opening.end()
            continue
        if name not in {"script", "style", ""}:
            _keep(KINDS.get(name, "headline"), opening.end(), inner, asides)
        pieces += [text[done : opening.start()], line_break(closing.end() - opening.start())]
        done = closing.end()
    return re.sub(r"(?i)</head>", " " * 7, "".join(pieces) + text[done:])


def _outside_sgml_text(text: str, asides: list[Aside]) -> str:
    """In DUC's files, only what is inside <TEXT> is the story."""
    if "<TEXT>" not in text:
        return text
    pieces, start, is_inside = [], 0, False
    for tag in [*SGML_TEXT.finditer(text), None]:
        piece = text[start : tag.start() if tag else None]
        if not is_inside:
            _keep("markup", start, piece, asides)
        pieces += [piece if is_inside else line_break(len(piece)), tag[0] if tag else ""]
        start, is_inside = tag.end() if tag else 0, bool(tag and not tag[1])
    return "".join(pieces)


def _keep(kind: str, start: int, text: str, asides: list[Aside]) -> None:
    if content := " ".join(html.unescape(ANY_TAG.sub(" ", text)).split()):
        lead = len(text) - len(text.lstrip())
        asides.append(Aside(kind, start + lead, start + len(text.rstrip()), content))
