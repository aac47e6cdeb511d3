"""Line-aligned files: line n of each file belongs to record n."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, repeat

from sentpos.errors import InputError
from sentpos.loader.files import File
from sentpos.loader.formats import values
from sentpos.loader.records import Cluster, Summary


@dataclass
class Group:
    """A source file and the files that run parallel to it."""

    source: File
    summaries: list[tuple[str, File]]
    ids: File | None
    split: str | None

    def files(self) -> list[File]:
        """Every file of the group."""
        return [
            self.source,
            *(file for _, file in self.summaries),
            *([self.ids] if self.ids else []),
        ]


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
    rows = zip(range(1, length + 1), group.source.lines(), ids, *columns, strict=False)
    for line, source, name, *texts in rows:
        yield Cluster(
            name.strip() or None,
            values.documents_in(values.text(source, "")),
            [
                Summary(values.text(text, ""), name)
                for (name, _), text in zip(group.summaries, texts, strict=True)
            ],
            group.source.name,
            line,
            split=group.split,
        )
