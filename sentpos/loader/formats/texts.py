"""Files that each hold one text: a document, a summary, or a CNN/DailyMail story with both."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sentpos.loader.files import File
from sentpos.loader.formats import values
from sentpos.loader.records import Cluster, Document, Summary

HIGHLIGHT = re.compile(r"(?i)(?<![^\r\n])[ \t]*@highlight[ \t]*(?![^\r\n])")


class Entry(NamedTuple):
    """A cluster's documents, and its summaries with their sets."""

    id: str | None
    documents: list[File]
    summaries: list[tuple[str, File]]
    split: str | None


def read(entries: Sequence[Entry]) -> Iterator[Cluster]:
    """A cluster for each entry."""
    for name, documents, summaries, split in entries:
        yield Cluster(
            name,
            [Document(file.text(), fields={"file": file.parts[-1]}) for file in documents],
            [Summary(values.text(f.text(), f.name), own, label=f.stem) for own, f in summaries],
            documents[0].name,
            split=split,
        )


def stories(files: Sequence[File]) -> Iterator[Cluster]:
    """A cluster for each `.story`: an article, then each highlight after `@highlight`."""
    for file in files:
        article, *highlights = HIGHLIGHT.split(file.text())
        yield Cluster(file.stem, [Document(article)], [Summary("\n\n".join(highlights))], file.name)
