"""Informative aspects of the reference summary, written as `[text]WHAT/WHERE`."""

import re

from sentpos.loader.cstnews import matcher
from sentpos.loader.cstnews.folder import BrokenLayerError, Folder, Rows, text_of
from sentpos.loader.files import File
from sentpos.loader.records import REFERENCE

# Opening brackets are unreliable, so a segment starts where the last one's labels end.
LABELS = re.compile(r"\] ?([A-Z_]{3,}(?:/[A-Z_]+)*)/?")
MISSPELT = {"COUNTERMEASURE": "COUNTERMEASURES", "COMPARISION": "COMPARISON"}


def read(folder: Folder, file: File) -> Rows:
    """One row for each label of each segment."""
    parts = LABELS.split(text_of(file))
    placement = matcher.place(folder.reference, parts[:-1:2])
    if not placement.coverage:
        raise BrokenLayerError("it matches nothing in the summary")
    if placement.coverage < 0.95:
        folder.issues.add(
            file.name, None, "partial-layer", f"it covers {placement.coverage:.0%} of the summary"
        )
    for count, (labels, (first, last)) in enumerate(
        zip(parts[1::2], placement.spans, strict=True), 1
    ):
        if first is None:
            folder.unplaced(file, f"aspect segment {count}")
        for label in labels.split("/"):
            base = label.removesuffix("_EXTRA")
            if base in MISSPELT:
                folder.issues.add(
                    file.name, None, "misspelt-label", f"{base} was read as {MISSPELT[base]}"
                )
            row = {
                "summary": (folder.id, REFERENCE, 1),
                "segment": count,
                "summary_position": first,
            }
            yield (
                "aspects",
                row
                | {
                    "last_summary_position": last,
                    "aspect": MISSPELT.get(base, base),
                    "is_extra": base != label,
                },
            )
