"""The wide results as narrow tables, whose cells hold an estimate with its interval and tests."""

from sentpos.queries.engine.result import Result
from sentpos.report.content import Table
from sentpos.study import wording
from sentpos.study.wording import Row

THIN = f"Under {wording.FEWEST} clusters give no finding, whatever the verdict."
RESTS_ON = {
    "Rests on": "The clusters in which both the set and its baseline have links, the share of the "
    "set's sentences that are linked, and its summaries' mean length."
}
POSITION = {
    "Position": "Mean position less the baseline's, where 0 is a document's start and 1 its end. "
    "Negative is earlier. Brackets hold the 95% interval. p is that of a paired t-test over "
    "clusters, and Holm p allows for the table's other rows."
}
CUT = {
    "Cut to one length": "The difference in position, after cutting the longer summary to the "
    "shorter one's length. Where it vanishes, length may explain the shift; that does not show "
    "the shift to be absent."
}
ONCE = {
    "Counted once": "The difference in position, with each summary sentence counting once however "
    "many links it has. Where it vanishes, repetition in the sources may explain the shift."
}
MIDDLE = {
    "Middle": "The share of content from the middle third, less the baseline's. Negative is less "
    "from the middle. Any shift to one end thins the middle too, which the verdict allows for."
}
VERDICT = f"with the verdict, which needs a Holm p under 0.025. {THIN}"
EFFECTS = {
    "shown": (
        "Shown position",
        "The mean place of what was used, as it was shown, from 0 to 1, less 0.5. Negative is a "
        "preference for what is shown first. Brackets hold the 95% interval, and p is that of a "
        "t-test over clusters.",
    ),
    "shown_middle": ("Shown middle", "The share from the middle third as shown, less a third."),
    "original": (
        "Original position",
        "Like the shown position, for the place before shuffling. Negative is a preference for "
        "what first stood early, wherever it is shown.",
    ),
    "original_middle": (
        "Original middle",
        "Like the shown middle, for the place before shuffling.",
    ),
    "agreement": (
        "Agreement",
        "How far the summaries of one cluster's copies choose alike: 1 if always, and 0 by chance.",
    ),
}
NO_VALUE = "(no value)"


def of_sets(compared: Result) -> Table:
    """`compare`, from the earliest set to the latest, below their baseline."""
    rows = sorted(
        compared.records(),
        key=lambda row: (bool(row["verdict"]), row["low"] is None, row["difference"] or 0),
    )
    names = compared.signature["summaries"]
    whom = names[0] if len(names) == 1 else "Each set"
    if compared.signature.get("pool"):
        whom = f"The {len(names)} sets as one"
    title = f"{whom} against {wording.baseline(compared)}, by {wording.links(compared)}"
    columns = {"Set": f"A summary set, {VERDICT}"} | _measures(compared)
    return Table(title, compared, columns, [_compared(compared, r["summary_set"], r) for r in rows])


def of_summary_groups(compared: Result, title: str) -> Table:
    """`compare --pool --by`, with its test of whether the groups differ."""
    rows, (group,) = compared.records(), compared.about["groups"]
    meaning = (
        f"The summary sentences with one value, {VERDICT} In a set that a layer names, the "
        "summaries that it never names count as unmarked."
    )
    columns = {"Group": meaning} | _measures(compared)
    first, tested = rows[0], [row for row in rows if row["p"] is not None]
    remark = "There are too few clusters to tell whether the groups differ."
    if first["groups_verdict"]:
        said = first["groups_verdict"].capitalize()
        if any(map(wording.is_thin, tested)):
            said = f"A group has under {wording.FEWEST} clusters, so their test gives no finding"
        remark = (
            f"{said} (position p{wording.p_value(first['groups_p'])}, middle p"
            f"{wording.p_value(first['middle_groups_p'])}; a difference needs under 0.025)."
        )
    cells = [_compared(compared, _value(row[group]), row) for row in rows]
    return Table(title, compared, columns, cells, remark)


def of_source_groups(shares: Result, title: str) -> Table:
    """`share-aligned --by`."""
    columns = {
        "Value": "The source sentences with one value, in the documents that the layer names.",
        "Sentences": "How many they are. A sentence with several values counts under each.",
        "Share aligned": "How often a summary draws on such a sentence. Brackets hold the 95% "
        "interval, by cluster; sentences of one cluster alone have none. Position is not held "
        "fixed, so a value that is common in openings gains from that.",
    }
    (group,) = shares.about["groups"]
    cells = [
        [[_value(row[group])], [f"{row['n']:,}"], [wording.share(row)]] for row in shares.records()
    ]
    return Table(title, shares, columns, cells)


def of_order(result: Result) -> Table:
    """`order-effect`."""
    columns = {
        "Set": "A set of summaries of shuffled copies, with the verdict. That allows for the "
        f"number of tests, and counts only effects of content that are not small. {THIN}",
        "Rests on": "The clusters, their mean number of copies, the unit that was shuffled, and "
        "the share of the set's sentences that are linked.",
    } | dict(EFFECTS.values())
    cells = [
        [
            _named(row["summary_set"], row),
            [
                wording.clusters(row),
                *([f"{row['copies']:.3g} copies, by {row['unit']}"] if row["copies"] else []),
                f"{row['linked_share']:.1%} linked",
            ],
            *(_tested(row, f"{name}_", "effect") for name in EFFECTS),
        ]
        for row in result.records()
    ]
    return Table(f"The effects, by {wording.links(result)}", result, columns, cells)


def _measures(compared: Result) -> dict[str, str]:
    return RESTS_ON | POSITION | (ONCE if compared.signature.get("even") else CUT) | MIDDLE


def _compared(compared: Result, name: str, row: Row) -> list[list[str]]:
    words = [] if row["words"] is None else [f"{row['words']:,}\u00a0words"]
    rests_on = [wording.clusters(row), ", ".join([f"{row['linked_share']:.1%} linked", *words])]
    check = "once_" if compared.signature.get("even") else "cut_"
    tests = [_tested(row, prefix) if row["verdict"] else [] for prefix in ("", check, "middle_")]
    return [_named(name, row), rests_on, *tests]


def _named(name: str, row: Row) -> list[str]:
    is_thin = row["verdict"] and row["n"] > 1 and wording.is_thin(row)
    return [name, (row["verdict"] or "the baseline") + " (few clusters)" * bool(is_thin)]


def _tested(row: Row, prefix: str, name: str = "difference") -> list[str]:
    tests = {"p": row[f"{prefix}p"], "Holm\u00a0p": row.get(f"{prefix}p_holm")}
    said = ", ".join(f"{test}{wording.p_value(p)}" for test, p in tests.items() if p is not None)
    return [wording.difference(row, prefix, name), *filter(None, [said])]


def _value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return NO_VALUE if value is None else str(value)
