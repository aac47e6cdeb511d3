"""Folders with a text file for each document and each summary.

sources/ID.txt  or  sources/ID/*.txt    with  summaries/ID.txt  or  summaries/SYSTEM/ID.txt
ID/*.txt                                with  ID/summary*.txt
ID.txt                                  with  ID.summary.txt  or  ID.summary
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sentpos.loader.files import File
from sentpos.loader.formats.conventions import SOURCE_WORDS, SPLITS, SUMMARY_WORDS, words_of
from sentpos.loader.records import REFERENCE, Cluster, Document, Issues, Summary

SUFFIXES = {".txt", ".text", ".md", ".summary", ".source", ".target", ".src", ".tgt", ".ref", ""}
Key = tuple[str, ...]


def _marker(words: set[str]) -> re.Pattern[str]:
    return re.compile(rf"(?:^|[._ -])(?:{'|'.join(words)})(?:[._ -]?\d+)?$", re.I)


SUMMARY_MARK, SOURCE_MARK = (
    _marker(SUMMARY_WORDS),
    re.compile(rf"[._ -](?:{'|'.join(SOURCE_WORDS)})$", re.I),
)


def read(files: Sequence[File], issues: Issues) -> Iterator[Cluster]:
    """A cluster for each document, or for each folder of documents that has a summary."""
    sources: dict[Key, File] = {}
    summaries: list[tuple[Key, File]] = []
    shared = 0
    while all(
        len(f.parts) > shared + 1 and f.parts[shared] == files[0].parts[shared] for f in files
    ):
        shared += 1
    for file in files:
        key, is_summary = _classify(file, shared)
        if is_summary:
            summaries.append((key, file))
        elif sources.setdefault(key, file) is not file:
            issues.add(file.name, None, "skipped-file", f"{sources[key].name} has the same name")
    folders = {key[:-1] for key in sources}
    found: dict[Key, list[tuple[str, File]]] = defaultdict(list)
    for key, file in summaries:
        readings = [(key, REFERENCE), (key[1:], "/".join(key[:1])), (key[:-1], "/".join(key[-1:]))]
        for target, name in readings:
            if target in sources or (target in folders and (target or not key)):
                found[target].append((REFERENCE if name.lower() in SUMMARY_WORDS else name, file))
                break
        else:
            issues.add(file.name, None, "unmatched-summary", "no source has this name; left out")
    clusters: dict[Key, list[File]] = defaultdict(list)
    for key, file in sources.items():
        clusters[key[:-1] if key not in found and key[:-1] in found else key].append(file)
    for key, members in clusters.items():
        if summaries and key not in found:
            issues.add(members[0].name, None, "empty-summary", "no summary has this name")
        yield Cluster(
            "/".join(key) or None,
            [Document(file.text(), fields={"file": file.parts[-1]}) for file in members],
            [Summary(file.text(), name, label=file.stem) for name, file in found.get(key, ())],
            members[0].name,
            split=SPLITS.get(key[0].lower()) if len(key) > 1 else None,
        )


def _classify(file: File, shared: int) -> tuple[Key, bool]:
    """The file's path without the parts that only tell its role, and whether it is a summary."""
    key, in_summaries, in_sources = [], False, False
    for folder in file.parts[shared:-1]:
        role = "" if re.search(r"\d", folder) else "".join(words_of(folder)[-1:])
        in_summaries |= role in SUMMARY_WORDS | {"systems"}
        in_sources |= role in SOURCE_WORDS
        if role not in SUMMARY_WORDS | SOURCE_WORDS | {"systems"}:
            key.append(folder)
    name = re.sub(r"(?i)\.(txt|text|md)$", "", file.parts[-1])
    marked = not in_sources and SUMMARY_MARK.search(name) is not None
    name = (SUMMARY_MARK if marked else SOURCE_MARK).sub("", name)
    return (*key, name) if name else (*key,), in_summaries or marked
