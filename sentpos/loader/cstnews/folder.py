"""One cluster's folder: its files by layer, its sentences, and what layer readers share."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sentpos.errors import InputError
from sentpos.loader.cstnews import matcher
from sentpos.loader.files import File
from sentpos.loader.records import Issues, Row

Rows = Iterator[tuple[str, Row]]  # each with the name of its table
C1_PUNCTUATION = "\x85\x91\x92\x93\x94\x96\x97"
LEAST_COVERAGE = 0.75


class BrokenLayerError(InputError):
    """A layer's file cannot be used. It is reported, and the rest still loads."""


@dataclass
class Folder:
    """A cluster, while it is being read."""

    id: str
    category: str | None
    issues: Issues
    errata: bool
    files: dict[str, list[File]] = field(default_factory=lambda: defaultdict(list))
    sentences: dict[str, list[str]] = field(default_factory=dict)
    paragraphs: dict[str, list[int | None]] = field(default_factory=dict)
    agencies: dict[str, str | None] = field(default_factory=dict)
    reference: list[str] = field(default_factory=list)

    def named(self, layer: str, pattern: str) -> list[File]:
        """A layer's files whose names match."""
        return [file for file in self.files[layer] if re.search(pattern, file.parts[-1], re.I)]

    def document_id(self, name: str) -> str:
        """The document that a file name or reference starts with. The rest is often wrong."""
        number = re.match(r"\s*D([0-9]{1,6})", name, re.I)
        return f"D{int(number[1])}_{self.id}" if number else name

    def document_of(self, file: File) -> str:
        """The document that a file annotates."""
        document = self.document_id(file.parts[-1])
        if document not in self.sentences:
            raise BrokenLayerError(f"there is no document {document}")
        return document

    def has_sentence(self, document: str, position: int) -> bool:
        """Whether there is such a sentence."""
        return 1 <= position <= len(self.sentences.get(document, ()))

    def place(self, file: File, pieces: Sequence[str]) -> list[tuple[int, int] | tuple[None, None]]:
        """Place a layer's copy of its document. A copy of too little of it is broken."""
        placement = matcher.place(self.sentences[self.document_of(file)], pieces)
        if placement.coverage < LEAST_COVERAGE:
            raise BrokenLayerError(f"it matches only {placement.coverage:.0%} of its document")
        return placement.spans

    def unplaced(self, file: File, unit: str) -> None:
        """Report a unit that lies on no sentence."""
        self.issues.add(file.name, None, "unplaced-unit", f"{unit} matches no sentence")


def text_of(file: File) -> str:
    """A file's text, with the control characters that stand for quotes and dashes put right."""
    from ftfy import guess_bytes  # every load imports this file, and few need ftfy
    from ftfy.fixes import fix_c1_controls

    # The corpus mixes UTF-8 and Windows-1252, and no other encodings need telling apart.
    text = file.text() if file.encoding else guess_bytes(file.data())[0].lstrip("\ufeff")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return fix_c1_controls(text) if any(char in text for char in C1_PUNCTUATION) else text


def text_if_readable(file: File) -> str:
    """A layer file's text, or none. The layer's own reader reports what is wrong with it."""
    try:
        return text_of(file)
    except InputError:
        return ""


def lines_of(file: File) -> list[str]:
    """A file's non-blank lines."""
    return [line.strip() for line in text_of(file).split("\n") if line.strip()]


def attributes(tag: str) -> dict[str, str]:
    """The attributes of a tag that need not be XML: `=`, a space or the last quote may be
    missing."""
    return {
        name.upper(): value.strip()
        for name, value in re.findall(r'\b(\w+)\s*=?\s*"([^">]*)"?', tag)
    }


def number(text: str | None) -> int:
    """A sentence or topic number."""
    if not re.fullmatch(r"[0-9]{1,6}", text or ""):
        raise BrokenLayerError(f"'{text}' is not a number")
    return int(text or "")
