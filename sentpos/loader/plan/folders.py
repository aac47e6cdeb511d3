"""Decide which text files of a folder are documents, and which their summaries.

sources/ID.txt  or  sources/ID/*.txt    with  summaries/ID.txt  or  summaries/SYSTEM/ID.txt
ID/*.txt                                with  ID/summary*.txt
ID.txt                                  with  ID.summary.txt  or  ID.summary
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sentpos.loader import names
from sentpos.loader.files import File, shared_depth
from sentpos.loader.formats.texts import Entry
from sentpos.loader.names import SOURCE_WORDS, SUMMARY_WORDS, SYSTEM_FOLDERS
from sentpos.loader.records import REFERENCE, Issues

SUFFIXES = {".txt", ".text", ".md", ".summary", ".source", ".target", ".src", ".tgt", ".ref", ""}
SUMMARY_MARK = re.compile(rf"(?:^|[._ -])(?:{'|'.join(SUMMARY_WORDS)})(?:[._ -]?\d+)?$", re.I)
SOURCE_MARK = re.compile(rf"[._ -](?:{'|'.join(SOURCE_WORDS)})$", re.I)
Key = tuple[str, ...]


class Placed(NamedTuple):
    """A file, its path without the parts that only tell its role, and what those tell."""

    file: File
    key: Key
    role: str | None
    folder: str | None  # the one that says that it holds summaries


def entries(files: Sequence[File], issues: Issues) -> list[Entry]:
    """An entry for each document, or for each folder of documents that has a summary."""
    shared = shared_depth(files)
    placed = [_place(file, shared) for file in files]
    marked = {one.key for one in placed if one.role == "source"}
    # Beside a folder of sources, or beside ID/source.txt, an unmarked file is a system's.
    has_own_source = {one.key[:-1] for one in placed if _is_source_word(one.key[-1:])}
    sources: dict[Key, File] = {}
    summaries = []
    for one in placed:
        is_systems = one.role is None and (
            one.key[1:] in marked
            or (
                one.key[:-1] in has_own_source
                and not re.search(r"\d$", one.key[-1])
                and not _is_source_word(one.key[-1:])
                and len(one.key) > 1
            )
        )
        if one.role == "summary" or is_systems:
            summaries.append(one)
        elif sources.setdefault(one.key, one.file) is not one.file:
            issues.add(
                one.file.name, None, "skipped-file", f"{sources[one.key].name} has the same name"
            )
    found = _by_source(summaries, sources, issues)
    clusters: dict[Key, list[File]] = defaultdict(list)
    for key, file in sources.items():
        clusters[key[:-1] if key not in found and key[:-1] in found else key].append(file)
    for key, members in clusters.items():
        if summaries and key not in found:
            issues.add(members[0].name, None, "empty-summary", "no summary has this name")
    return [
        Entry(
            "/".join(key) or None,
            members,
            found.get(key, []),
            names.SPLITS.get(key[0].lower()) if len(key) > 1 else None,
        )
        for key, members in clusters.items()
    ]


def _by_source(
    summaries: list[Placed], sources: dict[Key, File], issues: Issues
) -> dict[Key, list[tuple[str, File]]]:
    """Each source's or folder's summaries with their sets, the reference first."""
    folders = {key[:-1] for key in sources}
    sets = names.summary_sets(dict.fromkeys(one.folder for one in summaries if one.folder))
    found: dict[Key, list[tuple[str, File]]] = defaultdict(list)
    for file, key, _, folder in summaries:
        own = sets[folder] if folder else REFERENCE
        for target, system in ((key, ()), (key[1:], key[:1]), (key[:-1], key[-1:])):
            if target in sources or (target in folders and (target or not key)):
                name = "".join(system) if "".join(system).lower() not in SUMMARY_WORDS else ""
                found[target].append((name or own, file))
                found[target].sort(key=lambda named: named[0] != REFERENCE)
                break
        else:
            issues.add(file.name, None, "unmatched-summary", "no source has this name; left out")
    return found


def _place(file: File, shared: int) -> Placed:
    key, role, holder = [], None, None
    for folder in file.parts[shared:-1]:
        words = re.findall(r"[a-z]+\d*|\d+", folder.lower()) or [""]
        if words[-1] in SUMMARY_WORDS | SYSTEM_FOLDERS or words[0] in {"summaries", "references"}:
            role, holder = "summary", folder
        elif words[-1] in SOURCE_WORDS:
            role = role or "source"
        else:
            key.append(folder)
    name = re.sub(r"(?i)\.(txt|text|md)$", "", file.parts[-1])
    if role != "source" and SUMMARY_MARK.search(name):
        role, name = "summary", SUMMARY_MARK.sub("", name)
    else:
        name = SOURCE_MARK.sub("", name)
    return Placed(file, (*key, name) if name else (*key,), role, holder)


def _is_source_word(last: Key) -> bool:
    return "".join(last).lower() in SOURCE_WORDS
