"""Temporal expressions, which are inline tags and not XML."""

import re

from sentpos.loader.cstnews.folder import Folder, Rows, attributes, text_of
from sentpos.loader.files import File

HEADER = re.compile(r'<?ET ID="00"[^<>]*>')  # the time of publication, and never closed
TAG = re.compile(r"(</?ET\b[^<>]*>)")
COLUMNS = {
    "type": ("TIPO",),
    "subtype": ("SUBTIPO", "SUB_TIPO"),
    "reference_time": ("TEMPO_REF", "TEMP_REF"),
    "direction": ("SENTIDO", "SENTID", "SENTIFDO"),
    "value": ("VAL_NORM",),
    "delta": ("VAL_DELTA",),
}


def read(folder: Folder, file: File) -> Rows:
    """Each opening tag whose next tag closes it. Of an interval, the columns hold the start."""
    text = HEADER.sub("", re.sub(r"(?s)<!--.*?-->", "", text_of(file)), count=1)
    parts = TAG.split(text)
    texts, tags = parts[::2], parts[1::2]
    spans, count = folder.place(file, texts), 0
    for index, tag in enumerate(tags[:-1]):
        if tag.startswith("</") or not tags[index + 1].startswith("</"):
            continue
        count += 1
        values, (position, _) = attributes(tag), spans[index + 1]
        if position is None:
            folder.unplaced(file, f"temporal expression {count}")
        row = {"document_id": folder.document_of(file), "position": position, "expression": count}
        for column, names in COLUMNS.items():
            row[column] = next(
                (values[n + end] for n in names for end in ("", "1") if values.get(n + end)), None
            )
        yield (
            "temporal_expressions",
            row | {"text": " ".join(texts[index + 1].split()), "tag": " ".join(tag.split())},
        )
