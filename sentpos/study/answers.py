"""Earlier? Lost in the middle? Position or content? Several sets, gathered by their verdicts."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from sentpos.queries.engine.result import Result
from sentpos.report.content import Finding, Statement
from sentpos.study import findings, wording
from sentpos.study.wording import Row

MOST_WITH_FIGURES = 4  # sets
MOST_NAMED = 12  # sets of the commonest answer
THIN = "Too few clusters to tell"
NO_ANSWER = {  # listed in this order, after the other verdicts
    findings.UNCLEAR: "Not shown to differ",
    "no clear effect": "No clear effect",
    "too few clusters to tell": THIN,
}


def of_sets(compared: Result) -> Finding:
    """The answers to the two questions of `compare`."""
    everyone, baseline = compared.records(), wording.baseline(compared)
    rows = [row for row in everyone if row["verdict"]]
    statements = [
        _question(f"Earlier or later than {baseline}?", rows, "position_verdict", ""),
        _question(
            f"Less or more from the middle than {baseline}?", rows, "middle_verdict", "middle_"
        ),
    ]
    notes = [*compared.notes, *findings.little_linked(everyone)]
    if uneven := [
        f"{r['summary_set']} ({r['linked_share']:.1%})" for r in rows if r["linked_verdict"]
    ]:
        notes.append(
            f"These sets' linked shares differ widely from that of {baseline} "
            f"({everyone[0]['linked_share']:.1%}), which can make or hide a difference: "
            f"{', '.join(uneven)}."
        )
    whom = rows[0]["summary_set"] if len(rows) == 1 else f"{len(rows)} sets"
    subject = f"{whom} against {baseline}"
    return Finding(subject, wording.basis(compared, everyone), statements, notes)


def of_order(result: Result) -> Finding:
    """The answers of `order-effect`."""
    rows = result.records()

    def figures(row: Row) -> str:
        return (
            f"shown position {wording.difference(row, 'shown_', 'effect')}, shown middle "
            f"{wording.difference(row, 'shown_middle_', 'effect')}, original position "
            f"{wording.difference(row, 'original_', 'effect')}"
        )

    answers = _gathered(rows, "verdict", figures)
    statement = Statement("Do they follow where a sentence is shown, or what it says?", "", answers)
    notes = [*result.notes, *findings.little_linked(rows)]
    return Finding("Summaries of shuffled copies", wording.basis(result, rows), [statement], notes)


def _question(text: str, rows: Sequence[Row], verdict: str, prefix: str) -> Statement:
    def figures(row: Row) -> str:
        said, low, high = wording.difference(row, prefix), row[f"{prefix}low"], row[f"{prefix}high"]
        if row[verdict] == findings.UNCLEAR and low * high > 0:
            return f"{said}, but Holm p{wording.p_value(row[f'{prefix}p_holm'])}"
        return said

    return Statement(text, "", _gathered(rows, verdict, figures))


def _gathered(
    rows: Sequence[Row], column: str, figures: Callable[[Row], str]
) -> list[tuple[str, str]]:
    """Each answer, with its sets."""
    sets = defaultdict(list)
    for row in rows:
        verdict = "too few clusters to tell" if wording.is_thin(row) else row[column]
        answer = NO_ANSWER.get(verdict, verdict.capitalize())
        name = row["summary_set"] + (f" by {row['unit']}" if row.get("unit") else "")
        if answer == THIN:
            name += f" ({wording.clusters(row)})"
        elif len(rows) <= MOST_WITH_FIGURES:
            name += f" ({figures(row)}; {wording.clusters(row)})"
        sets[answer].append(name)
    last = list(NO_ANSWER.values())
    order = sorted(sets, key=lambda answer: (last.index(answer) if answer in last else -1, answer))
    if len(rows) <= MOST_WITH_FIGURES:
        return [(answer, ", ".join(sets[answer])) for answer in order]
    commonest, named = max(order, key=lambda answer: len(sets[answer])), []
    for answer in order:
        names = ", ".join(sets[answer])
        if answer == commonest and len(sets[answer]) > MOST_NAMED:
            names = (
                "all but those in the other lines of this list" if len(sets) > 1 else "every set"
            )
        named.append((f"{answer} ({len(sets[answer])})", names))
    return named
