"""Join the rows of a table that has one for each sentence of a summary."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from sentpos.errors import InputError
from sentpos.loader.columns import as_text
from sentpos.loader.formats.paths import Field
from sentpos.loader.formats.tables import Rows
from sentpos.loader.names import IDS
from sentpos.loader.records import Issues, Row


class Sentence(NamedTuple):
    """A row, and its sentence's number in the summary."""

    number: int
    line: int
    row: Row


class SentenceRows(NamedTuple):
    """Rows that agree in `keys` hold one summary in `field`, in the order of `number`."""

    file: str
    source: Callable[[Issues], Rows]
    keys: list[Field]
    field: str
    number: str | None  # or else in the file's order

    def rows(self, issues: Issues) -> Rows:
        """A row for each summary. A field in which its rows differ becomes a list."""
        groups: dict[tuple[str | None, ...], list[Sentence]] = defaultdict(list)
        for line, row in self.source(issues):
            group = groups[tuple(as_text(key.get(row)) for key in self.keys)]
            if group:  # so that the source is held once
                row.update({k: v for k, v in group[0].row.items() if row.get(k) == v})
            number = as_text(row.get(self.number)) if self.number else str(line)
            if not (number and number.isdecimal() and len(number) < 10):
                raise self._refusal(line, "is no whole number")
            group.append(Sentence(int(number), line, row))
        for group in groups.values():
            for run in self._summaries(group):
                names = dict.fromkeys(name for one in run for name in one.row)
                cells = {name: [one.row.get(name) for one in run] for name in names}
                row = {
                    name: own[0] if name in IDS or own.count(own[0]) == len(own) else own
                    for name, own in cells.items()
                }
                texts = {one.number: one.row.get(self.field) for one in run}
                yield run[0].line, row | {self.field: list(texts.values())}

    def _summaries(self, group: list[Sentence]) -> list[list[Sentence]]:
        """A number that comes again with another text shows that there are several summaries."""
        texts = [(one.number, as_text(one.row.get(self.field))) for one in group]
        if len(set(texts)) == len(dict(texts)):
            return [sorted(group, key=lambda one: one.number)]
        runs: list[list[Sentence]] = []
        first = min(one.number for one in group)
        for at, one in enumerate(group):
            if runs and (one.number > group[at - 1].number or texts[at] == texts[at - 1]):
                runs[-1].append(one)
            elif one.number == first:
                runs.append([one])
            else:
                raise self._refusal(one.line, "does not tell which summary the sentence is of")
        return runs

    def _refusal(self, line: int, fault: str) -> InputError:
        return InputError(
            f"{self.file}, line {line}: {self.number} {fault}. Number each summary's rows and keep "
            "them together, or pass --summary-list summaries if each row is a whole summary."
        )
