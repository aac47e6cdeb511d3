"""Cross-document Structure Theory relations between sentences of two documents."""

import re

from sentpos.loader.cstnews import errata
from sentpos.loader.cstnews.folder import (
    BrokenLayerError,
    Folder,
    Rows,
    attributes,
    number,
    text_of,
)
from sentpos.loader.files import File

JUDGES = {"lucía": "lucia", "vinícius": "vinicius"}


def read(folder: Folder, file: File) -> Rows:
    """The agreed relations, or one annotator's from `Concordancia`."""
    text = text_of(file)
    elements = re.findall(r"<R\s([^<>]*)>\s*<RELATION\s([^<>]*)>\s*</R>", text)
    if len(elements) != text.count("<R ") or not (text.rstrip().endswith("</R>") or text.isspace()):
        raise BrokenLayerError("it is not a list of relations")
    relations = []
    for ends, relation in elements:
        values = attributes(f"{ends} {relation}")
        source, target = (
            (folder.document_id(values.get(f"{e}DID", "")), number(values.get(f"{e}SENT")))
            for e in "ST"
        )
        relations.append((source, target, values))
    linked = [
        (*end, folder.sentences[other[0]][other[1] - 1])
        for source, target, _ in relations
        for end, other in ((source, target), (target, source))
        if folder.has_sentence(*other)
    ]
    shifts = errata.shifts(folder, file, linked)
    agreed = file in folder.files["cst"]
    for *ends, values in relations:
        source, target = (
            (document, position + shifts.get(document, 0)) for document, position in ends
        )
        if not (folder.has_sentence(*source) and folder.has_sentence(*target)):
            folder.unplaced(
                file, f"the relation from {source[0]}:{source[1]} to {target[0]}:{target[1]}"
            )
            continue
        judge = values.get("JUDGE", "").lower()
        for spelling, usual in JUDGES.items():
            judge = judge.replace(spelling, usual)
        row = {
            "document_id": source[0],
            "position": source[1],
            "relation": values.get("TYPE"),
            "judge": judge,
        }
        row |= {"target_document_id": target[0], "target_position": target[1]}
        yield ("cst_relations", row) if agreed else ("cst_versions", row | {"version": file.stem})
