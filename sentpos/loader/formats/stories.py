"""CNN/DailyMail `.story` files: an article, then each highlight after `@highlight`."""

import re
from collections.abc import Iterator, Sequence

from sentpos.loader.files import File
from sentpos.loader.records import Cluster, Document, Summary


def read(files: Sequence[File]) -> Iterator[Cluster]:
    """One cluster for each file."""
    for file in files:
        article, *highlights = re.split(
            r"(?i)(?<![^\r\n])[ \t]*@highlight[ \t]*(?![^\r\n])", file.text()
        )
        summary = Summary("\n\n".join(highlights))
        yield Cluster(file.stem, [Document(article)], [summary], file.name)
