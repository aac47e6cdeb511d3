"""Where one set's summaries get their content, in statements that its numbers choose."""

from collections.abc import Sequence

from sentpos.queries.engine.notes import audit
from sentpos.queries.engine.result import Result
from sentpos.report.content import Finding, Statement
from sentpos.study import wording
from sentpos.study.wording import Row

REPEATED = ", but repetition in the sources may explain it"
SHIFTED = ", but a shift to one end may explain it"
UNCLEAR = "no clear difference"
# What each verdict of `compare` against an even spread says.
POSITION = {
    f"{way}{doubt}": f"They draw on {way} sentences than an even spread would{doubt}."
    for way in ("earlier", "later")
    for doubt in ("", REPEATED)
} | {UNCLEAR: "They are not shown to lean to the start or the end of the documents."}
MIDDLE = {
    UNCLEAR: "They are not shown to avoid or favour the middle.",
    **{
        f"{verb}s the middle{doubt}": f"They {verb} the middle of the documents{doubt}."
        for verb in ("avoid", "favour")
        for doubt in ("", SHIFTED)
    },
    **{
        f"{much} from the middle, but the shift may explain it": f"They take {much} from the "
        "middle, but their shift to one end may explain it."
        for much in ("less", "more")
    },
}
LITTLE_LINKED = 0.5


def of_set(
    compared: Result, row: Row, curve: Result, *, with_spread: bool, can_repeat: bool
) -> Finding:
    """The finding on a set, from its row against an even spread and its `aligned-once` curve.

    Sources `can_repeat` each other if a cluster has several.
    """
    statements = _spread(row) if with_spread or wording.is_thin(row) else []
    if not wording.is_thin(row):
        statements += _first_sentences(curve.records(), can_repeat=can_repeat)
    # What an audit says of the curve's rows belongs to its figure.
    notes = [note for note in curve.notes if note not in audit(curve)]
    notes += [*audit(compared), *little_linked([row])]
    subject = f"The {row['summary_set']} summaries"
    return Finding(subject, wording.basis(compared, [row]), statements, notes)


def of_pool(compared: Result) -> Finding:
    """The finding on several sets that are taken as one."""
    (row,) = compared.records()
    subject = f"The {len(compared.signature['summaries'])} sets, taken as one"
    notes = [*compared.notes, *little_linked([{**row, "summary_set": "these sets"}])]
    return Finding(subject, wording.basis(compared, [row]), _spread(row), notes)


def little_linked(rows: Sequence[Row]) -> list[str]:
    """A note for each set that is mostly unlinked."""
    return [
        f"Most sentences of {row['summary_set']} have no link. The findings describe the "
        "linked ones, and the rest could come from anywhere."
        for row in rows
        if row["linked_share"] < LITTLE_LINKED
    ]


def _spread(row: Row) -> list[Statement]:
    if not row["n"]:
        return [Statement("No summary has a link, so there is nothing to find.")]
    if wording.is_thin(row) or row["p"] is None:
        rule = f"The links reach {wording.clusters(row)}, and a finding needs {wording.FEWEST}."
        return [Statement("There are too few clusters to tell where they get their content.", rule)]
    position = Statement(
        POSITION[row["position_verdict"]],
        f"Their mean position is {row['mean_position']:.2f}, where 0 is a document's start and 1 "
        f"its end. The difference from an even spread is {wording.difference(row)}, over "
        f"{wording.clusters(row)}.{_caution(row, 'position_verdict', '')}",
    )
    middle = Statement(
        MIDDLE[row["middle_verdict"]],
        f"The middle third's share of their content is {row['middle_share']:.2f}. The difference "
        f"from an even spread is {wording.difference(row, 'middle_')}."
        + _caution(row, "middle_verdict", "middle_"),
    )
    is_middle_first = row["position_verdict"] == UNCLEAR != row["middle_verdict"]
    return [middle, position] if is_middle_first else [position, middle]


def _caution(row: Row, verdict: str, prefix: str) -> str:
    """Why an interval that leaves out 0 gives no verdict."""
    if row[verdict] != UNCLEAR or row[f"{prefix}low"] * row[f"{prefix}high"] <= 0:
        return ""
    return (
        " The interval leaves out 0, but that does not hold once the number of tests is allowed "
        f"for (Holm p{wording.p_value(row[f'{prefix}p_holm'])}; a verdict needs under 0.025)."
    )


def _first_sentences(curve: Sequence[Row], *, can_repeat: bool) -> list[Statement]:
    first, best = curve[0], min(curve, key=lambda row: row["rank"])
    if first["low"] is None:
        return []
    evidence = (
        f"A summary draws on a document's first sentence {wording.share(first)} of the time, over "
        f"{wording.counted(first['n'], 'document')}. Picking at random in the same documents "
        f"gives {first['chance']:.1%}."
    )
    if first["low"] > first["chance"]:
        text = "They use first sentences more often than chance."
        if can_repeat:
            evidence += " Documents that repeat each other's openings can add to that gap."
        if best["rank"] < first["rank"]:
            evidence += f" Position {best['position']} ranks higher, at {wording.share(best)}."
    elif first["high"] < first["chance"]:
        text = "They use first sentences less often than chance."
    else:
        text = "They are not shown to use first sentences more or less often than chance."
    return [Statement(text, evidence)]
