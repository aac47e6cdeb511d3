"""The summary sets of `Sumarios/`."""

import re

from sentpos.loader.cstnews import extracts
from sentpos.loader.cstnews.folder import Folder, text_of
from sentpos.loader.files import File
from sentpos.loader.records import Row, Summary

REFERENCE_FILE = r"^C\d+_sum.{1,2}rio_humano"
SETS = {
    "single-document": r"^D\d+_.*rio_humano",
    "extract": r"_extrato_humano",
    "cstsumm": r"CSTSumm\.",
    "cstsumm-ordered": r"CSTSumm_ordenado",
    "further-abstracts": r"^Abstract",
    "further-extracts": r"^Extrato",
}
SIZE_LINE = re.compile(r"(?im)^[ \t]*tamanh.*$")
SUMMARY_LABEL = re.compile(r"(?im)^[ \t]*sum[aá]rio[ \t]*(?::|$)")


def read(
    folder: Folder, file: File, name: str, number: int
) -> tuple[Summary, list[tuple[str, Row]]]:
    """One summary, and the rows that refer to it."""
    key: Row = {"summary": (folder.id, name, number)}
    if name == "further-abstracts":
        return Summary(text_of(file), name, label=file.stem), []
    if name == "single-document":
        # A few files hold the summarizer's whole form.
        text = SIZE_LINE.sub("", SUMMARY_LABEL.split(text_of(file))[-1])
        document, version = folder.document_of(file), _version(file)
        forms = [
            ("summary_forms", key | _form(text_of(form)))
            for form in folder.named("summaries", r"^D\d+_.*dados")
            if (folder.document_id(form.stem), _version(form)) == (document, version)
        ]
        return Summary(text, name, document, version), forms
    entries = extracts.read(folder, file)
    rows = [("examined", key | {"method": "extract"})]
    for count, (_, candidates) in enumerate(entries, 1):
        link = key | {"method": "extract", "summary_position": count}
        rows += [
            (
                "links",
                link
                | {"document_id": document, "position": position, "score": 1 / len(candidates)},
            )
            for document, positions in candidates
            for position in positions
        ]
    label = file.stem if name == "further-extracts" else None
    return Summary([text for text, _ in entries], name, label=label), rows


def _version(file: File) -> str | None:
    version = re.search(r"versao\d+", file.stem)
    return version[0] if version else None


def _form(text: str) -> Row:
    gist = re.search(r"(?is)gist\s*:(.*?)(?=^\s*tamanh|\Z)", text, re.M)
    row: Row = dict.fromkeys(["source_words", "intended_words", "real_words"])
    for line in SIZE_LINE.findall(text.lower()):
        name = "source" if "texto" in line else "intended" if "pretendido" in line else "real"
        if size := re.search(r"[0-9]{1,6}", line):
            row["real_words" if "real" in line and row["source_words"] else f"{name}_words"] = int(
                size[0]
            )
    return row | {"gist": " ".join(gist[1].split()) if gist else None}
