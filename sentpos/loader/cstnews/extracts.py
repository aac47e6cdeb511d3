"""Extracts, whose entries are resolved to sentences by text, because their tags are often wrong."""

import re
from collections.abc import Callable

from rapidfuzz import fuzz

from sentpos.loader.cstnews.folder import Folder, lines_of
from sentpos.loader.cstnews.matcher import key
from sentpos.loader.files import File

TAG = re.compile(r"<?D(\d)_C\d+_([a-z]+)[;:_ ]+(?:p(\d{1,3})[-_])?s(\d{1,3})[>.]", re.I)
LEAST_SIMILARITY = 90
Candidate = tuple[str, tuple[int, ...]]  # a document, and its sentences that an entry copies


def read(folder: Folder, file: File) -> list[tuple[str, list[Candidate]]]:
    """Each entry's text, with where it may come from. Equal candidates are all kept."""
    keys = {document: list(map(key, texts)) for document, texts in folder.sentences.items()}
    result: list[tuple[str, list[Candidate]]] = []
    for line in lines_of(file):
        tags: list[re.Match[str] | None] = [*TAG.finditer(line)]
        start = 0
        for tag in tags or [None]:
            text = line[start : tag.start() if tag else None].strip()
            start = tag.end() if tag else 0
            if not key(text):
                continue
            candidates = _by_text(key(text), keys)
            if not candidates:
                folder.unplaced(file, f"entry {len(result) + 1}")
            elif tag:
                candidates = _by_tag(folder, file, tag, candidates)
            result.append((text, candidates))
    return result


def _by_text(entry: str, keys: dict[str, list[str]]) -> list[Candidate]:
    """Sentences that equal the entry, else hold it, else make it up, else are much like it."""
    sentences = [(d, p, text) for d, texts in keys.items() for p, text in enumerate(texts, 1)]
    if equal := [(d, (p,)) for d, p, text in sentences if text == entry]:
        return [*equal]
    if holding := [(d, (p,)) for d, p, text in sentences if entry in text]:
        return [*holding]
    scores: dict[Candidate, float] = {
        (d, (p,)): fuzz.ratio(entry, text) for d, p, text in sentences
    }
    for document, texts in keys.items():
        held = tuple(p for p, text in enumerate(texts, 1) if len(text) > 20 and text in entry)
        if (size := sum(len(texts[p - 1]) for p in held)) * 2 > len(entry):
            scores[document, held] = max(
                scores.get((document, held), 0), LEAST_SIMILARITY, 100 * size / len(entry)
            )
    best = max(scores.values(), default=0)
    return [found for found, score in scores.items() if score == best >= LEAST_SIMILARITY]


def _by_tag(
    folder: Folder, file: File, tag: re.Match[str], candidates: list[Candidate]
) -> list[Candidate]:
    def at_place(document: str, positions: tuple[int, ...]) -> bool:
        if tag[3] is None:
            return int(tag[4]) in positions
        members = [p for p, n in enumerate(folder.paragraphs[document], 1) if n == int(tag[3])]
        return any(p in positions for p in members[int(tag[4]) - 1 : int(tag[4])])

    # Where a tag's agency and number conflict, the agency is more often right.
    tests: list[Callable[[str, tuple[int, ...]], bool]] = [
        lambda document, _: tag[2].lower() in (folder.agencies[document] or "").lower(),
        lambda document, _: document == folder.document_id(f"D{tag[1]}"),
        at_place,
    ]
    for test in tests:
        candidates = [found for found in candidates if test(*found)] or candidates
    if not all(test(*candidates[0]) for test in tests):
        document, positions = candidates[0]
        detail = (
            f"the tag {tag[0]} disagrees with the text, which is {document} sentence {positions[0]}"
        )
        folder.issues.add(file.name, None, "wrong-tag", detail)
    return candidates
