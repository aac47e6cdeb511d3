"""Source documents: sentences from the .seg files, and the rest from the raw copies."""

import re
from datetime import datetime

from sentpos.loader.cstnews import matcher, subtopics
from sentpos.loader.cstnews.folder import Folder, lines_of, text_if_readable
from sentpos.loader.files import File
from sentpos.loader.records import Document

NAME = re.compile(r"D\d+_C\d+_([a-z]+)(?:_(\d\d)-(\d\d)-(\d{4})(?:_(\d\d)h(\d\d))?)?", re.I)
HEADER_DATE = re.compile(r'ID="00"[^>]*VAL_NORM="\+(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d))?')


def read(folder: Folder) -> list[Document]:
    """The cluster's documents, which are also noted in the folder for the layers to use."""
    result = []
    for file in folder.named("segmented", r"^D\d+_.*\.seg$"):
        name, sentences = folder.document_id(file.stem), lines_of(file)
        if name in folder.sentences or not sentences:
            folder.issues.add(
                file.name, None, "skipped-file", f"an empty or second file for {name}"
            )
            continue
        raw = _own(folder, "sources", name)
        body = next((f for f in raw if "titulo" not in f.stem.lower()), None)
        title = next((f for f in raw if "titulo" in f.stem.lower()), None)
        parts = NAME.match((body or file).stem)
        folder.sentences[name] = sentences
        folder.agencies[name] = {"Globo": "OGlobo"}.get(parts[1], parts[1]) if parts else None
        folder.paragraphs[name] = _paragraphs(
            folder, body or file, sentences, lines_of(body) if body else []
        )
        result.append(
            Document(
                sentences,
                name,
                "\n".join(lines_of(title)) if title else None,
                folder.agencies[name],
                _published(folder, name, parts),
                subtopics.labels(folder, name),
                folder.paragraphs[name],
            )
        )
    return result


def _own(folder: Folder, layer: str, document: str) -> list[File]:
    return [file for file in folder.files[layer] if folder.document_id(file.stem) == document]


def _paragraphs(
    folder: Folder, file: File, sentences: list[str], paragraphs: list[str]
) -> list[int | None]:
    spans = matcher.place(paragraphs, sentences).spans
    if not any(first for first, _ in spans):
        folder.issues.add(
            file.name, None, "missing-layer", "no raw copy matches, so there are no paragraphs"
        )
        return [None] * len(sentences)
    result: list[int | None] = []
    for position, (first, _) in enumerate(spans, 1):
        if first is None:
            detail = f"sentence {position} is not in the raw copy; it joins the paragraph before it"
            folder.issues.add(file.name, None, "unplaced-unit", detail)
        result.append(first or (result[-1] if result else 1))
    return result


def _published(folder: Folder, document: str, name: re.Match[str] | None) -> datetime | None:
    """The file name's date, unless its year is not the temporal layer's or it has none."""
    named = _date(name.group(4, 3, 2, 5, 6)) if name else None
    for file in _own(folder, "temporal", document):
        header = HEADER_DATE.search(text_if_readable(file))
        annotated = _date(header.groups()) if header else None
        if named and annotated and named.year != annotated.year:
            detail = (
                f"{document}'s file name says {named.year}; this header's {annotated.year} was used"
            )
            folder.issues.add(file.name, 1, "wrong-date", detail)
            return annotated
        named = named or annotated
    return named


def _date(parts: tuple[str | None, ...]) -> datetime | None:
    year, month, day, hour, minute = (int(part or 0) for part in parts)
    try:
        return datetime(year, month, day, hour, minute)
    except ValueError:
        return None
