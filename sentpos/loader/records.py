"""What every reader yields, and the log of what it skipped or repaired."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sentpos.progress import log

REFERENCE = "reference"
Text = str | list[str]  # raw text, or sentences that are already split
Row = dict[str, Any]
Origin = tuple[str, int | None]  # a file and line


@dataclass(slots=True)
class Document:
    """A source text. Without an id, the writer names it after its cluster."""

    text: Text
    id: str | None = None
    title: str | None = None
    source: str | None = None
    published_at: datetime | None = None
    keywords: str | None = None
    paragraphs: list[int | None] | None = None  # of sentences that are already split
    fields: Row = field(default_factory=dict)
    # What markup says of its first sentences. With that, a list's numbering is not the user's.
    marked: list[str | None] | None = None


@dataclass(slots=True)
class Summary:
    """A summary of a whole cluster, or of its document `document_id`."""

    text: Text
    set: str = REFERENCE
    document_id: str | None = None
    label: str | None = None
    origin: Origin | None = None  # if not its cluster's
    fields: Row = field(default_factory=dict)
    id: int | None = None  # once it is stored
    order_key: int | None = None  # of the shuffled copy that it summarizes


@dataclass(slots=True)
class Cluster:
    """Documents on one topic with their summaries, and where they were read."""

    id: str | None
    documents: list[Document]
    summaries: list[Summary]
    file: str
    line: int | None = None
    category: str | None = None
    split: str | None = None


@dataclass
class Issues:
    """Rows for `load_issues`."""

    rows: list[tuple[str | None, int | None, str, str]] = field(default_factory=list)

    def add(self, file: str | None, line: int | None, kind: str, detail: str) -> None:
        """Record one issue."""
        self.rows.append((file, line, kind, detail))

    def announce(self) -> None:
        """Count the issues by kind on stderr."""
        counts = Counter(kind for _, _, kind, _ in self.rows)
        if counts:
            kinds = ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common())
            log.warning("Kept in load_issues: %s. `sentpos check` lists them.", kinds)
        for file, line, _, detail in self.rows if len(self.rows) <= 5 else ():
            log.warning("  %s%s", f"{place(file, line)}: " if file else "", detail)


def characters(text: Text) -> int:
    """The length of a text, whether or not it came split."""
    return len(text) if isinstance(text, str) else sum(map(len, text))


def identity(documents: list[Document]) -> int:
    """A hash that is equal for equal sources, however they are spaced."""
    texts = (d.text if isinstance(d.text, str) else "".join(d.text) for d in documents)
    return hash(tuple(text.encode().translate(None, b" \t\r\n") for text in texts))


def place(file: str, line: int | None) -> str:
    """A file and line, as messages give them."""
    return f"{file}, line {line}" if line else file
