"""What reading a layer means, on either side."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from sentpos.errors import InputError
from sentpos.loader.add import Addition
from sentpos.loader.add.keys import KeyedTable, Keys, UnmatchedError
from sentpos.loader.options import LayerOptions
from sentpos.loader.records import Row

KEY_COLUMNS = {
    "sentence": ["position"],
    "span": ["start", "end"],
    "pair": ["position", "target_document_id", "target_position"],
    "whole": [],
}


class Side(NamedTuple):
    """Where the sources or the summaries are stored, and what a layer calls their sentences."""

    texts: str
    sentences: str
    key: str
    id: str
    position: str

    @property
    def stored(self) -> tuple[str, str]:
        """The table of sentences, and its column that says whose they are."""
        return self.sentences, self.key


SOURCES = Side("_store.documents", "_store.sentences", "document_key", "document_id", "position")
SUMMARIES = Side(
    "_store.summaries", "_store.summary_sentences", "summary_id", "summary_id", "summary_position"
)


class Layer(ABC):
    """A file of annotations, whose keys are known."""

    side: Side
    kind: str  # a key of KEY_COLUMNS
    label: str  # its kind in the table `layers`
    table: KeyedTable
    nulls: str  # where NAME_rows is null

    def __init__(self, addition: Addition, index: Keys, options: LayerOptions) -> None:
        self.connection, self.file, self.issues = (
            addition.connection,
            addition.file,
            addition.issues,
        )
        self.index, self.options = index, options

    @abstractmethod
    def show(self, name: str) -> None:
        """Show the reading plan."""

    @abstractmethod
    def resolve(self, row: Row, place: str) -> Row:
        """A row's own columns, with those of KEY_COLUMNS, its text's id, and its `_key`."""

    @abstractmethod
    def covered(self, rows: str) -> str:
        """A condition on `texts`: where no row of the query `rows` means 0, and not null."""

    def check(self) -> None:  # noqa: B027
        """Refuse the rows that were resolved, if together they speak against the plan."""

    def explain(self, name: str) -> None:  # noqa: B027
        """Say what the stored layer means for texts that it never names."""

    def read(self) -> list[Row]:
        """The rows that fit the database. The others are reported."""
        result, file, issues = [], self.file, self.issues
        for line, place, row in self.table.rows(issues):
            try:
                result.append(self.resolve(row, place) | {"_line": line})
            except UnmatchedError as reason:
                issues.add(file.name, line, "unmatched-key", f"{reason}; left out")
        self.check()
        if not result:
            raise InputError(
                f"no row of {file.name} fits this database. Line {issues.rows[-1][1]}: "
                f"{issues.rows[-1][3]}."
            )
        return result
