"""Read a layer of summary sentences, spans or whole summaries."""

import re

from sentpos.errors import InputError
from sentpos.loader import columns, names
from sentpos.loader.add import Addition, keys
from sentpos.loader.add.keys import Keys, UnmatchedError
from sentpos.loader.add.layers import texts
from sentpos.loader.add.layers.rows import KEY_COLUMNS, SUMMARIES, Layer
from sentpos.loader.add.summary_finder import Summary, SummaryFinder
from sentpos.loader.checks.annotations import letters
from sentpos.loader.checks.summaries import INSIST
from sentpos.loader.columns import as_text
from sentpos.loader.options import LayerOptions
from sentpos.loader.plan import Plan, listed
from sentpos.loader.records import Row
from sentpos.progress import log
from sentpos.schema import ddl

IDS = ["document_id", "cluster_id", "document_order"]
NAMING = ["summary_id", "summary_set", "summary_number"]
PLACES = ["summary_position", "summary_start", "summary_end", "position", "start", "end"]
MOST_MISFITS = 0.05  # share of the rows; most spans fit a wrong summary too
LISTED = re.compile(r"\s*\[\s*([\[{\d]|true|false)", re.I)
FEWEST_MISFITS = 3  # rows; fewer may be slips of the annotator's


class SummaryLayer(Layer):
    """Rows that name a summary, and a place in it or none."""

    side = SUMMARIES
    nulls = "0 throughout the sets it names, null in others"

    def __init__(self, addition: Addition, index: Keys, options: LayerOptions) -> None:
        super().__init__(addition, index, options)
        self.finder = SummaryFinder(self.connection, index, options.summaries)
        self.table = table = keys.KeyedTable(self.file, [*IDS, *NAMING, *PLACES])
        if not table.keys.keys() & {"document_id", "cluster_id", "summary_id"}:
            raise InputError(
                f"{self.file.name} has the fields {listed(table.table.names, 800)}. A layer on "
                "summaries needs summary_id, or cluster_id with summary_set."
            )
        self.kind, self.prefix = self._kind()
        self.label = "summary span" if self.kind == "span" else "summary sentence"
        used = {*IDS, *NAMING, *(self.prefix + key for key in KEY_COLUMNS[self.kind])}
        table.keys = {key: field for key, field in table.keys.items() if key in used}
        self.reserved = frozenset({"position", "summary_position", *KEY_COLUMNS[self.kind]})
        self.texts = texts.read(self.connection, SUMMARIES)
        self.named: set[Summary] = set()
        self.misfits: list[tuple[str, str]] = []
        self.guesses = self.placed = 0

    def _kind(self) -> tuple[str, str]:
        """How rows name their place, and what the keys for it start with."""
        given = {key for key, field in self.table.keys.items() if not names.IN_SOURCE.match(field)}
        for prefix in ("summary_", ""):
            for kind in ("sentence", "span"):
                if {prefix + key for key in KEY_COLUMNS[kind]} <= given:
                    return kind, prefix
        # A place under a name that we do not know would otherwise spread over the whole summary.
        for field in () if self.options.insist else self.table.table.names:
            values = [row.get(field) for row in self.table.table.sample]
            if names.PLACE_WORDS & {*names.words_of(field)} or any(map(_lists_places, values)):
                raise InputError(
                    f"{self.file.name} would label whole summaries, but {field} seems to name a "
                    "part of one. Give a row for each, with summary_position, or summary_start "
                    "and summary_end, or pass --insist to label every sentence."
                )
        return "whole", ""

    def show(self, name: str) -> None:
        """Show the reading plan."""
        plan, given, default = Plan(), self.table.keys, self.finder.default
        plan.say("layer", f"{self.file.name}, as the {self.label} layer {name}")
        plan.say(
            "on", "every sentence of each summary" if self.kind == "whole" else "the summaries"
        )
        if field := given.get("summary_id") or given.get("summary_set"):
            plan.say("set", f"by each row's {field}")
        elif self.options.summaries or len(self.finder.sets.exact) == 1:
            plan.say("set", default)
        else:
            own = "that of each id's record, else " * bool(self.finder.set_of_record)
            plan.say("set", f"{own}{default} (a guess; see --summaries)")
        self.table.show(plan, "kept", self.options)

    def resolve(self, row: Row, place: str) -> Row:
        """The row, with its summary and its place as the database has them."""
        summary = self.finder.alone(row, place)
        self.named.add(summary)
        text, at = self.texts[summary.id], []
        if self.kind == "span":
            at = [*keys.span(row, self.prefix, place)]
        elif self.kind == "sentence":
            name = f"{self.prefix}position"
            at = [keys.position(row, name, place, zero_based=self.options.zero_based)]
        self.placed += 1
        self.guesses += not any(as_text(row.get(key)) for key in ("summary_id", "summary_set"))
        if fault := _misfit(row, text, at):
            fault = f"the {summary.set} summary of {summary.cluster_id} {fault}"
            self.misfits.append((place, fault))
            if not text.holds(at):
                raise UnmatchedError(fault)
        own = {field: value for field, value in row.items() if field not in self.table.keys}
        found = dict(zip(KEY_COLUMNS[self.kind], at, strict=True))
        return (
            columns.renamed(own, self.reserved)
            | found
            | dict.fromkeys(["summary_id", "_key"], summary.id)
        )

    def check(self) -> None:
        """Refuse rows that were made for other summaries. One is enough to undo a guessed set."""
        if not self.misfits or self.options.insist:
            return
        place, fault = self.misfits[0]
        found = f"{place}: {fault}, and {len(self.misfits):,} of {self.placed:,} rows do not fit."
        if self.guesses and not self.options.summaries and len(self.finder.sets.exact) > 1:
            known = listed(self.finder.sets.exact)
            raise InputError(f"{found} Name their set with --summaries: {known}. {INSIST}")
        if len(self.misfits) >= max(FEWEST_MISFITS, MOST_MISFITS * self.placed):
            raise InputError(
                f"{found} They may be of other summaries, or of the sources (--on). {INSIST}"
            )

    @property
    def sets(self) -> list[str]:
        """The sets that the rows name."""
        return sorted({summary.set for summary in self.named})

    def covered(self, rows: str) -> str:
        """Whole sets, because a file of errors leaves out the summaries that have none."""
        return f"list_contains({ddl.literal(self.sets)}, texts.summary_set)"

    def explain(self, name: str) -> None:
        """Say how many summaries count as having no label."""
        size = sum(summary.set in self.sets for summary in self.finder.by_id.values())
        others = ", and null in other sets" * (len(self.sets) < len(self.finder.sets.exact))
        log.warning(
            f"{self.file.name} names {len(self.named):,} of the {size:,} summaries of "
            f"{listed(self.sets)}. {name}_rows is 0 in every sentence there without a row{others}."
        )


def _lists_places(value: object) -> bool:
    """Whether a cell looks like a list of spans, or of a label for each sentence."""
    if isinstance(value, str):  # as a CSV file holds it
        return bool(LISTED.match(value))
    return isinstance(value, list) and any(
        not isinstance(item, str) or value.count(item) > 1 for item in value
    )


def _misfit(row: Row, text: texts.Text, at: list[int]) -> str | None:
    """What shows that a row was not made for this summary."""
    if not text.holds(at):
        if len(at) == 1:
            return f"has {text.sentences} sentences, not {at[0]}"
        return f"has {text.length} characters, not {at[1]}"
    if (quote := texts.quote(row)) and quote not in text.at([]):
        return "does not hold the quoted text"
    copies = (letters(as_text(row.get(field)) or "") for field in names.SUMMARY_COPY)
    if any(copy and text.at(at) not in copy and copy not in text.at([]) for copy in copies):
        return "is not the one that the row repeats"
    return None
