"""The claims of the paper on CSTNews, each beside what is measured."""

from collections.abc import Callable, Mapping

from sentpos.queries.engine.result import Result
from sentpos.study import wording
from sentpos.study.wording import Row


def claims(run: Callable[[str], Result], curves: Mapping[str, Result]) -> list[tuple[str, ...]]:
    """Rows of measure, the paper's value, and ours. `curves` are on the absolute axis."""
    rows = {name: result.records() for name, result in curves.items()}
    links = [row for row in run("links-per-summary-sentence").records() if row["links"]]
    few = sum(row["n"] for row in links if row["links"] <= 5)
    ranks = [f"{curve[0]['rank']} on {name}" for name, curve in rows.items()]
    ratios = [
        f"{name} {curve[1]['mean'] / curve[0]['mean']:.2f}"
        for name, curve in rows.items()
        if len(curve) > 1 and curve[0]["mean"] and curve[1]["mean"] is not None
    ]
    mark = " (not corrected by the audit)" * ("corrected" in curves["aligned-once"].signature)
    return [
        ("Source sentences aligned", "42%", _share(run("share-aligned").records()[0])),
        ("First sentences aligned", "89%", _share(rows["aligned-once"][0])),
        (
            "Aligned summary sentences with at most 5 links",
            "most",
            f"{few:,} of {sum(row['n'] for row in links):,}{mark}",
        ),
        ("Rank of position 1", "first", ", ".join(ranks)),
        (
            "Position 2 relative to position 1",
            "alignment falls more softly than words",
            ", ".join(ratios) or "not measurable",
        ),
        ("Start of the plateau", "near 10", _plateau(run("plateau").records()[0]) + mark),
        ("Positions 20 to 30", "unstable", _tail(rows["aligned-once"][19:30])),
    ]


def _share(row: Row) -> str:
    # A sentence counts in part under an audit, or where a document has several summaries.
    total = round((row["mean"] or 0.0) * row["n"], 2)
    count = f"{total:,.0f} of" if total.is_integer() and "audited" not in row else "over"
    return f"{wording.share(row)}, {count} {row['n']:,}"


def _plateau(row: Row) -> str:
    if not row["plateau_start"]:
        return "none: the curve does not clearly fall more than by chance"
    return "{plateau_start} [{low}, {high}], where the best falling-then-flat line bends".format(
        **row
    )


def _tail(curve: list[dict[str, float]]) -> str:
    rows = [row for row in curve if row["mean"] is not None]
    if not rows:
        return "too few documents are that long"
    return (
        f"the share aligned ranges from {min(row['mean'] for row in rows):.2f} to "
        f"{max(row['mean'] for row in rows):.2f}, on {rows[0]['n']:,} documents at position "
        f"{rows[0]['position']} and {rows[-1]['n']:,} at {rows[-1]['position']}"
    )
