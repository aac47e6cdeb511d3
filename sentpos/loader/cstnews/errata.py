"""Apply errata.toml where the files show the defect."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz import fuzz

from sentpos.loader.cstnews.folder import Folder
from sentpos.loader.files import File

ERRATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def shifts(folder: Folder, file: File, links: Sequence[tuple[str, int, str]]) -> dict[str, int]:
    """What to add to each document's sentence numbers, from (document, position, linked text)."""
    result = {}
    for erratum in ERRATA["shift"] if folder.errata else ():
        document, by = erratum["document"], erratum["by"]
        sentences = dict(enumerate(folder.sentences.get(document, ()), 1))
        own = [(position, text) for name, position, text in links if name == document]
        gain = sum(
            fuzz.token_set_ratio(sentences[position + by], text)
            - fuzz.token_set_ratio(sentences[position], text)
            for position, text in own
            if position in sentences and position + by in sentences
        )
        if len(sentences) == erratum["sentences"] and gain > 0:
            result[document] = by
            detail = (
                f"{len(own)} sentence numbers of {document} counted a dropped caption; shifted by "
                f"{by}"
            )
            folder.issues.add(file.name, None, "erratum", detail)
    return result


def moved(
    folder: Folder, file: File, line: int, summary_position: int, document: str, position: int
) -> str:
    """The document that a link really means."""
    for erratum in ERRATA["move"] if folder.errata else ():
        known = erratum["summary_position"], erratum["document"], erratum["position"]
        if known == (summary_position, document, position) and not folder.has_sentence(
            document, position
        ):
            detail = f"{document} has no sentence {position}; the link was moved to {erratum['to']}"
            folder.issues.add(file.name, line, "erratum", detail)
            return str(erratum["to"])
    return document
