"""Choose and run the comparisons that a report's statements need."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sentpos.errors import QueryError
from sentpos.queries.engine import sets
from sentpos.queries.engine.planning import Request
from sentpos.queries.engine.result import Result
from sentpos.study import wording
from sentpos.study.asking import Asker
from sentpos.study.wording import Row

MOST_COMPARED = 40  # sets


@dataclass
class Comparisons:
    """Each set against an even spread, and against the first set or else with the others."""

    asker: Asker
    paired: list[Result] = field(default_factory=list)
    pooled: list[Result] = field(default_factory=list)
    even: list[Result] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on the sets that are left out

    def run(self, names: list[str]) -> None:
        """Compare these sets, of which the first has links."""
        connection = self.asker.connection
        known = sets.listed(connection)
        if unlinked := [name for name in names if not known[name].methods]:
            self.notes.append(
                f"These sets have no links, and are not compared: {', '.join(unlinked)}. Run "
                "`sentpos align`."
            )
        names = first_sets([name for name in names if name not in unlinked], self.notes)
        # Without a reference, the first of many sets is only one system among the others.
        baseline = names[:1] if names[0] == "reference" or len(names) == 2 else []
        # An unaudited set would take the correction from the others.
        audited = [name for name in names if sets.is_audited(connection, name)]
        for some in filter(None, [audited, [name for name in names if name not in audited]]):
            try:
                self.even.append(self._compare(some, even=True))
                if len(paired := list(dict.fromkeys([*baseline, *some]))) > 1:
                    if baseline:
                        self.paired.append(self._compare(paired))
                    else:
                        self.pooled.append(self._compare(some, pool=True))
            except QueryError as error:
                self.notes.append(f"The summary sets are not compared: {error}")

    def of_curve(self, curve: Result) -> tuple[Result, Row]:
        """A curve's set against an even spread, by the same links."""
        (name,) = curve.signature["summaries"]
        for result in self.even:
            for row in result.records():
                if row["summary_set"] == name and wording.links(result) == wording.links(curve):
                    return result, row
        self.even.append(self._compare([name], even=True))
        return self.even[-1], self.even[-1].records()[0]

    def leading(self) -> list[Result]:
        """The comparisons that get charts."""
        return self.paired or [one for one in self.even if size(one) > 1] or self.even[:1]

    def curves(self, compared: Result) -> Result:
        """The curves behind a comparison."""
        signature = compared.signature
        return self._compare(signature["summaries"], "compare-curves", even="even" in signature)

    def _compare(self, names: Sequence[str], query: str = "compare", **switches: bool) -> Result:
        return self.asker.run(Request(query, summaries=names, parameters=switches))


def size(compared: Result) -> int:
    """How many sets a comparison has."""
    return len(compared.signature["summaries"])


def first_sets(names: list[str], notes: list[str]) -> list[str]:
    """As many sets as a page compares, with a note if there are more."""
    if len(names) > MOST_COMPARED:
        notes.append(
            f"Only the first {MOST_COMPARED} of {len(names):,} summary sets, up to "
            f"{names[MOST_COMPARED - 1]}, are compared here."
        )
    return names[:MOST_COMPARED]
