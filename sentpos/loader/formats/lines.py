"""Line-aligned files: line n of each file belongs to record n."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat

from sentpos.errors import InputError
from sentpos.loader.files import File
from sentpos.loader.formats.conventions import (
    SOURCE_WORDS,
    SUMMARY_WORDS,
    documents_in,
    split_named_by,
    words_of,
)
from sentpos.loader.records import REFERENCE, Cluster, Document, Summary

SYSTEM_SUFFIXES = {".summary", ".hyp", ".hypo", ".out", ".pred", ".txt"}
MOST_SOURCE_FILES = 3  # one per split; more means a file per document


@dataclass
class Group:
    """A source file and the files that run parallel to it."""

    source: File
    summaries: list[tuple[str, File]] = field(default_factory=list)
    ids: File | None = None

    def files(self) -> list[File]:
        """Every file of the group."""
        return [
            self.source,
            *(file for _, file in self.summaries),
            *([self.ids] if self.ids else []),
        ]


def groups(files: Sequence[File]) -> list[Group]:
    """Pair files by their names. Returns nothing if they are not a line-aligned corpus."""
    depth = min(len(file.parts) for file in files)
    top = [file for file in files if len(file.parts) == depth]
    sources = [file for file in top if _role(file) == "source"]
    splits = {split_named_by(file) for file in sources}
    if not 0 < len(splits) == len(sources) <= MOST_SOURCE_FILES:
        return []
    result = []
    for source in sources:
        group = Group(source)
        for file in files:
            if file is source or (
                len(sources) > 1 and split_named_by(file) != split_named_by(source)
            ):
                continue
            if file in top and _role(file) == "summary":
                group.summaries.append((REFERENCE, file))
            elif file in top and {"id", "ids"} & {*words_of(file.parts[-1])}:
                group.ids = file
            elif file.suffix in SYSTEM_SUFFIXES and file not in sources:
                group.summaries.append((file.stem, file))
        group.summaries.sort(key=lambda named: named[0] != REFERENCE)
        result.append(group)
    return result if all(group.summaries for group in result) else []


def _role(file: File) -> str | None:
    if file.suffix == ".summary":
        return None
    for word in reversed(words_of(file.parts[-1])):
        if word in SOURCE_WORDS | SUMMARY_WORDS:
            return "source" if word in SOURCE_WORDS else "summary"
    return None


def count(file: File) -> range:
    """The line counts that a file may stand for, since blank lines at its end may be padding."""
    last = total = 0
    for total, line in enumerate(file.lines(), 1):
        if not line.isspace():
            last = total
    return range(last, total + 1)


def read(group: Group) -> Iterator[Cluster]:
    """One cluster for each line of the source."""
    counts = [count(file) for file in group.files()]
    length = max(possible.start for possible in counts)
    for file, possible in zip(group.files(), counts, strict=True):
        if length not in possible:
            longest = group.files()[[c.start for c in counts].index(length)]
            raise InputError(
                f"{longest.name} has {length} lines but {file.name} has {possible[-1]}. "
                "Line-aligned files need one line for each record."
            )
    ids = group.ids.lines() if group.ids else repeat("")
    columns = [chain(file.lines(), repeat("")) for _, file in group.summaries]
    split = split_named_by(group.source)
    rows = zip(range(1, length + 1), group.source.lines(), ids, *columns, strict=False)
    for line, source, name, *texts in rows:
        yield Cluster(
            name.strip() or None,
            [Document(text) for text in documents_in(source)],
            [Summary(text, name) for (name, _), text in zip(group.summaries, texts, strict=True)],
            group.source.name,
            line,
            split=split,
        )
