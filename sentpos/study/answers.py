"""Earlier? Lost in the middle? The verdicts of `compare`, as answers in words."""

from collections import defaultdict
from typing import Any

from sentpos.queries.engine.result import Result

MOST_WITH_FIGURES = 4  # sets


def answers(compared: Result) -> list[tuple[str, str]]:
    """Each question with its answer."""
    rows, signature = [row for row in compared.records() if row["verdict"]], compared.signature
    baseline = "an even spread" if signature.get("even") else signature["summaries"][0]
    basis = f"({'all sets as one, ' * bool(signature.get('pool'))}{signature['links']} links)"
    return [
        (f"Earlier than {baseline}? {basis}", _answer(rows, "", ("earlier", "later"))),
        (
            f"Lost in the middle, against {baseline}? {basis}",
            _answer(rows, "middle_", ("avoids", "favours")),
        ),
    ]


def _answer(rows: list[dict[str, Any]], prefix: str, words: tuple[str, str]) -> str:
    """The sets by their verdict on one question. `words` start its yes and its opposite."""
    sets = defaultdict(list)
    for row in rows:
        parts = row["verdict"].split("; ")
        said = next(
            (part for part in parts if part.startswith((*words, "too few", "no cluster"))), ""
        )
        if (
            not said
            and prefix
            and (row["middle_p"] or 0) < 0.05
            and parts[0].startswith(("earlier", "later"))
        ):
            said = "no clear difference beyond the shift in position"
        is_sure = said.startswith(words) and ", but" not in said
        lead = ("Yes, " if said.startswith(words[0]) else "No, ") * is_sure
        details = [part for part in parts if part.startswith("linked")]
        if row[f"{prefix}low"] is not None and len(rows) <= MOST_WITH_FIGURES:
            difference, low, high = (row[prefix + name] for name in ("difference", "low", "high"))
            details.insert(
                0, f"{difference:+.2f}, from {low:+.2f} to {high:+.2f}; n = {row['n']:,}"
            )
        name = row["summary_set"] + f" ({'; '.join(details)})" * bool(details)
        sets[lead + said if lead else (said or "no clear difference").capitalize()].append(name)
    order = sorted(sets, key=lambda said: (said.startswith(("No ", "Too")), said[0] != "Y", said))
    return " ".join(f"{said}: {', '.join(sets[said])}." for said in order)
