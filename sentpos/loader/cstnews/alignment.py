"""The manual links from the reference summary, in files that only resemble XML."""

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
from sentpos.loader.records import REFERENCE


def read(folder: Folder, file: File) -> Rows:
    """Each distinct link, with its type and judges."""
    text, found, summary_position = text_of(file), [], 0
    if not text.rstrip().endswith("</align>") or not folder.reference:
        raise BrokenLayerError("it is cut short, or the summary is missing")
    for tag in re.finditer(r"<(align|DOC)\b[^<>]*>", text):
        values, line = attributes(tag[0]), text.count("\n", 0, tag.start()) + 1
        if tag[1] == "align":
            summary_position = number(values.get("SENT"))
            continue
        document = folder.document_id(values.get("DOC") or values.get("NAME", ""))
        position = number(values.get("SENT"))
        document = errata.moved(folder, file, line, summary_position, document, position)
        found.append((line, summary_position, document, position, values))
    summaries = dict(enumerate(folder.reference, 1))
    shifts = errata.shifts(folder, file, [(d, p, summaries.get(s, "")) for _, s, d, p, _ in found])
    summary = {"summary": (folder.id, REFERENCE, 1)}
    yield "examined", summary | {"method": "manual"}
    seen = set()
    for line, summary_position, document, given, values in found:
        position = given + shifts.get(document, 0)
        name = f"summary sentence {summary_position} to {document} sentence {position}"
        if summary_position not in summaries or not folder.has_sentence(document, position):
            folder.issues.add(file.name, line, "dangling-link", f"{name} does not exist; set aside")
        elif name in seen:
            folder.issues.add(file.name, line, "repeated-link", f"{name} is repeated; counted once")
        else:
            seen.add(name)
            link = summary | {
                "summary_position": summary_position,
                "document_id": document,
                "position": position,
            }
            form, _, content = values.get("TYPE", "").partition("/")
            yield "links", link | {"method": "manual", "score": None}
            yield (
                "link_types",
                link
                | {
                    "form": form,
                    "content": re.findall("[a-z]+", content),
                    "judge": values.get("JUDGE"),
                },
            )
