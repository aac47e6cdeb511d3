"""Subtopic segments, their grouping across documents, and the annotators' notes."""

import re

from sentpos.loader.cstnews import matcher
from sentpos.loader.cstnews.folder import (
    BrokenLayerError,
    Folder,
    Rows,
    attributes,
    lines_of,
    number,
    text_if_readable,
    text_of,
)
from sentpos.loader.files import File

TAG = re.compile(r"(<t\s[^<>\n]*>)")
SEGMENTS = r"^D\d+_.*t.{1,2}picos"


def labels(folder: Folder, document: str) -> str | None:
    """A document's subtopic labels, which are its keywords."""
    files = [
        f for f in folder.named("subtopics", SEGMENTS) if folder.document_id(f.stem) == document
    ]
    return (
        " ".join(_label(tag) for file in files for tag in TAG.findall(text_if_readable(file)))
        or None
    )


def _label(tag: str) -> str:
    values = attributes(tag)
    return values.get("LABEL") or values.get("ROTULO") or values.get("RÓTULO") or ""


def read(folder: Folder, file: File) -> Rows:
    """Segments. A tag closes the segment above it."""
    parts = TAG.split(text_of(file))
    texts, tags = parts[:-1:2], parts[1::2]
    for count, (tag, (first, last)) in enumerate(
        zip(tags, folder.place(file, texts), strict=True), 1
    ):
        if first is None:
            folder.unplaced(file, f"subtopic segment {count}")
        row = {
            "document_id": folder.document_of(file),
            "segment": count,
            "position": first,
            "last_position": last,
        }
        yield "subtopics", row | {"topic": number(attributes(tag).get("TOP")), "label": _label(tag)}


def read_groups(folder: Folder, file: File) -> Rows:
    """Rows of `subtopic document sentence`, whose numbers count the subtopic files' lines."""
    positions: dict[tuple[str, int], int | None] = {}
    for segments in folder.named("subtopics", SEGMENTS):
        document = folder.document_id(segments.stem)
        lines = [line for line in TAG.sub("\n", text_of(segments)).split("\n") if line.strip()]
        spans = matcher.place(folder.sentences.get(document, []), lines).spans
        positions |= {(document, count): first for count, (first, _) in enumerate(spans, 1)}
    for line in lines_of(file):
        cells = line.split()
        if len(cells) != 3:
            raise BrokenLayerError(f"'{line[:30]}' is not three numbers")
        document = folder.document_id(f"D{cells[1]}")
        if position := positions.get((document, number(cells[2]))):
            yield (
                "subtopic_groups",
                {"document_id": document, "position": position, "topic": number(cells[0])},
            )
        else:
            folder.unplaced(file, f"the row '{line}'")


def read_notes(folder: Folder, file: File) -> Rows:
    """The annotators' working notes, as text."""
    yield "subtopic_notes", {"cluster_id": folder.id, "text": text_of(file).strip()}
