"""Decide from their names which line-aligned files are sources, ids and summary sets."""

from collections.abc import Sequence

from sentpos.loader import names
from sentpos.loader.files import File
from sentpos.loader.formats.lines import Group
from sentpos.loader.records import REFERENCE

SYSTEM_SUFFIXES = {".summary", ".hyp", ".hypo", ".out", ".pred", ".txt"}
MOST_SOURCE_FILES = 3  # one per split; more means a file per document


def groups(files: Sequence[File]) -> list[Group]:
    """Pair files by their names. Returns nothing if they are not a line-aligned corpus."""
    depth = min(len(file.parts) for file in files)
    sources = [file for file in files if len(file.parts) == depth and _role(file) == "source"]
    splits = {names.split_named_by(file) for file in sources}
    if not 0 < len(splits) == len(sources) <= MOST_SOURCE_FILES:
        return []
    result = []
    for source in sources:
        split = names.split_named_by(source)
        own = [f for f in files if len(sources) == 1 or names.split_named_by(f) == split]
        result.append(_group(source, [file for file in own if file not in sources], split))
    return result if all(group.summaries for group in result) else []


def in_order(files: Sequence[File]) -> Group:
    """SOURCE TARGET SYSTEM..., whatever they are called."""
    systems = _systems(files[2:])
    return Group(files[0], [(REFERENCE, files[1]), *systems], None, names.split_named_by(files[0]))


def _group(source: File, files: list[File], split: str | None) -> Group:
    top = [file for file in files if len(file.parts) == len(source.parts)]
    below = [file for file in files if file not in top and file.suffix in SYSTEM_SUFFIXES]
    ids = next((f for f in top if {"id", "ids"} & {*names.words_of(f.parts[-1])}), None)
    marked = [file for file in top if _role(file) == "summary" and file is not ids]
    shared = [*names.words_of(source.parts[-1]), *source.parts[-1].lower().split(".")]
    sets = names.summary_sets((file.parts[-1] for file in marked), shared)
    # Where systems have a folder of their own, what else lies beside the sources is no system.
    apart = [
        file for file in below if file.parts[len(source.parts) - 1].lower() in names.SYSTEM_FOLDERS
    ]
    beside = [f for f in top if f.suffix in SYSTEM_SUFFIXES and f not in marked and f is not ids]
    summaries = [(sets[file.parts[-1]], file) for file in marked] + _systems(
        apart or beside + below
    )
    return Group(source, sorted(summaries, key=lambda named: named[0] != REFERENCE), ids, split)


def _systems(files: Sequence[File]) -> list[tuple[str, File]]:
    named = names.told_apart(file.place for file in files)
    return [(named[file.place], file) for file in files]


def _role(file: File) -> str | None:
    if file.suffix == ".summary":
        return None
    for word in reversed(names.words_of(file.parts[-1])):
        if word in names.SOURCE_WORDS | names.SUMMARY_WORDS:
            return "source" if word in names.SOURCE_WORDS else "summary"
    return None
