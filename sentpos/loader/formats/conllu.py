"""CoNLL-U files, with summaries and titles in comments as the GUM corpus has them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sentpos.errors import InputError
from sentpos.loader.files import File
from sentpos.loader.formats.paths import field_name
from sentpos.loader.names import split_named_by
from sentpos.loader.records import REFERENCE, Cluster, Document, Summary

COMMENT = re.compile(r"#\s*([^=]*?)\s*(?:=\s*(.*))?$", re.S)
AUTHOR = re.compile(r"\(([\w.:/-]+(?:; *\w+)?)\)\s+")
BLOCK = re.compile(r'\b(head|figure|caption)\b(?:"[^"]*"|[^|"])*?\(([0-9]{1,4}) s\)')


@dataclass
class _Draft:
    id: str | None
    line: int
    meta: dict[str, str] = field(default_factory=dict)
    sentences: list[str] = field(default_factory=list)
    opens_paragraph: list[bool] = field(default_factory=list)
    blocks: list[str | None] = field(default_factory=list)  # what kind each sentence's block is


def read(files: Sequence[File]) -> Iterator[Cluster]:
    """One cluster for each `# newdoc`, or for each file without one."""
    for file in files:
        draft = _Draft(file.stem, 1)
        for line, comments, tokens in _blocks(file):
            if any(key.startswith("newdoc") for key in comments):
                if draft.sentences:
                    yield _cluster(draft, file)
                name = comments.get("newdoc id") or comments.get("newdoc_id")
                draft = _Draft(name or (None if draft.sentences else file.stem), line)
            for key, value in comments.items():
                if key.startswith(("meta::", "summary", "title")):
                    draft.meta[field_name(key.removeprefix("meta::"))] = value
            if text := comments.get("text") or _detokenize(tokens):
                draft.sentences.append(text)
                draft.blocks += _kinds(
                    comments.get("newpar_block", ""), len(draft.sentences) - len(draft.blocks)
                )
                draft.opens_paragraph.append(any(k in comments for k in ("newpar", "newpar id")))
        yield _cluster(draft, file)


def _kinds(block: str, missing: int) -> list[str | None]:
    """The kind of this sentence, and of the further ones in its block, as in `figure (2 s)`."""
    found = BLOCK.match(block)
    if not found or missing < 1 or not int(found[2]):
        return [None] * missing
    return ["headline" if found[1] == "head" else "caption"] * int(found[2])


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


def _cluster(draft: _Draft, file: File) -> Cluster:
    title, texts, opens = draft.meta.pop("title", None), draft.sentences, draft.opens_paragraph
    heading = next((n for n in (1, 2, 3) if title and _same(" ".join(texts[:n]), title)), 0)
    marked = [*["title"] * heading, *draft.blocks[heading:]]
    paragraph = 0
    paragraphs: list[int | None] = []
    for number, opening in enumerate(opens):
        paragraph += opening or number in {0, heading}
        paragraphs.append(paragraph if any(opens) else None)
    names = [name for name in draft.meta if re.fullmatch(r"summary_?\d*", name)]
    summaries = [_summary(draft.meta.pop(name)) for name in names]
    category = draft.meta.pop("genre", None)
    document = Document(texts, title=title, paragraphs=paragraphs, fields=draft.meta, marked=marked)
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
