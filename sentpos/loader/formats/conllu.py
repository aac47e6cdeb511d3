"""CoNLL-U files, with summaries and titles in comments as the GUM corpus has them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sentpos.errors import InputError
from sentpos.loader.files import File
from sentpos.loader.formats.paths import field_name
from sentpos.loader.names import split_named_by
from sentpos.loader.records import REFERENCE, Cluster, Document, Issues, Summary

COMMENT = re.compile(r"#\s*([^=]*?)\s*(?:=\s*(.*))?$", re.S)
AUTHOR = re.compile(r"\(([\w.:/-]+(?:; *\w+)?)\)\s+")


@dataclass
class _Draft:
    id: str | None
    line: int
    meta: dict[str, str] = field(default_factory=dict)
    sentences: list[str] = field(default_factory=list)
    opens_paragraph: list[bool] = field(default_factory=list)


def read(files: Sequence[File], issues: Issues) -> Iterator[Cluster]:
    """One cluster for each `# newdoc`, or for each file without one."""
    for file in files:
        draft = _Draft(file.stem, 1)
        for line, comments, tokens in _blocks(file):
            if any(key.startswith("newdoc") for key in comments):
                if draft.sentences:
                    yield _cluster(draft, file, issues)
                name = comments.get("newdoc id") or comments.get("newdoc_id")
                draft = _Draft(name or (None if draft.sentences else file.stem), line)
            for key, value in comments.items():
                if key.startswith(("meta::", "summary", "title")):
                    draft.meta[field_name(key.removeprefix("meta::"))] = value
            if text := comments.get("text") or _detokenize(tokens):
                draft.sentences.append(text)
                draft.opens_paragraph.append(any(k in comments for k in ("newpar", "newpar id")))
        yield _cluster(draft, file, issues)


def _blocks(file: File) -> Iterator[tuple[int, dict[str, str], list[list[str]]]]:
    comments: dict[str, str] = {}
    tokens: list[list[str]] = []
    start = 1
    for number, raw in enumerate(file.lines(), 1):
        line = raw.strip()
        comment = COMMENT.match(line)
        if (tokens and (comment or not line)) or (not line and "text" in comments):
            yield start, comments, tokens
            comments, tokens, start = {}, [], number + (not line)
        if comment:
            comments[comment[1]] = comment[2] or ""
        elif line:
            cells = line.split("\t") if "\t" in line else line.split()
            if len(cells) < 2 or not re.fullmatch(r"[0-9]{1,9}([-.][0-9]{1,9})?", cells[0]):
                raise InputError(f"{file.name}, line {number}: this is not a CoNLL-U token line.")
            tokens.append(cells)
    if comments or tokens:
        yield start, comments, tokens


def _detokenize(tokens: list[list[str]]) -> str:
    pieces, covered = [], 0
    for number, form, *rest in tokens:
        if "." not in number and int(number.split("-")[0]) > covered:
            covered = int(number.split("-")[-1])
            pieces.append(form if rest and "SpaceAfter=No" in rest[-1] else f"{form} ")
    return "".join(pieces).strip()


def _cluster(draft: _Draft, file: File, issues: Issues) -> Cluster:
    title, texts, opens = draft.meta.pop("title", None), draft.sentences, draft.opens_paragraph
    heading = next((n for n in (1, 2, 3) if title and _same(" ".join(texts[:n]), title)), 0)
    if heading:
        issues.add(file.name, draft.line, "headline", "the headline is the title, not sentence 1")
    paragraph = 0
    paragraphs: list[int | None] = []
    for opening in opens[heading:]:
        paragraph += opening or paragraph == 0
        paragraphs.append(paragraph if any(opens) else None)
    names = [name for name in draft.meta if re.fullmatch(r"summary_?\d*", name)]
    summaries = [_summary(draft.meta.pop(name)) for name in names]
    category = draft.meta.pop("genre", None)
    document = Document(texts[heading:], title=title, paragraphs=paragraphs, fields=draft.meta)
    return Cluster(
        draft.id, [document], summaries, file.name, draft.line, category, split_named_by(file)
    )


def _same(text: str, other: str) -> bool:
    return re.findall(r"\w+", text.lower()) == re.findall(r"\w+", other.lower())


def _summary(text: str) -> Summary:
    """`(human2) …` is a reference, and `(gpt4o) …` belongs to the set gpt4o."""
    author = AUTHOR.match(text)
    if not author:
        return Summary(text)
    name = REFERENCE if re.fullmatch(r"human\d*", author[1]) else re.sub(r"; *", "-", author[1])
    return Summary(text[author.end() :], name, label=author[1])
