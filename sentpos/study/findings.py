"""The paper's statements, each worked out on the corpus at hand."""

from collections.abc import Callable, Mapping

from sentpos.queries.engine.result import Result

PAPER = (
    "42%",
    "89%",
    "most",
    "they do",
    "alignment falls more softly than words",
    "near 10",
    "unstable",
)


def findings(
    run: Callable[[str], Result], curves: Mapping[str, Result], *, beside_paper: bool
) -> list[tuple[str, ...]]:
    """Rows of statement, the paper's value if wanted, and ours.

    `curves` are on the absolute axis.
    """
    rows = {name: result.records() for name, result in curves.items()}
    links = [row for row in run("links-per-summary-sentence").records() if row["links"]]
    few, linked = (
        sum(row["n"] for row in links if row["links"] <= 5),
        sum(row["n"] for row in links),
    )
    plateau = run("plateau").records()[0]
    ratios = [
        f"{name} {curve[1]['mean'] / curve[0]['mean']:.2f}"
        for name, curve in rows.items()
        if len(curve) > 1 and curve[0]["mean"] and curve[1]["mean"] is not None
    ]
    tail = [
        row
        for row in rows["aligned-once"]
        if 20 <= row["position"] <= 30 and row["mean"] is not None
    ]
    mark = " (on automatic links)" * ("corrected" in curves["aligned-once"].signature)
    ours = {
        "Source sentences aligned to the summary": _share(run("share-aligned")),
        "First sentences aligned": _share(run("first-aligned")),
        "Aligned summary sentences with at most 5 links": f"{few:,} of {linked:,}{mark}",
        "First sentences lead": "position 1 ranks "
        + ", ".join(f"{curve[0]['rank']} on {name}" for name, curve in rows.items()),
        "Position 2 relative to position 1": ", ".join(ratios) or "not measurable",
        "The plateau starts at position": (
            "{plateau_start} (95% interval {low} to {high}), where the best falling-then-flat line "
            "bends".format(**plateau)
            if plateau["plateau_start"]
            else "none: the curve does not clearly fall more than by chance"
        )
        + mark,
        "Positions 20 to 30": (
            f"the share aligned ranges from {min(r['mean'] for r in tail):.2f} to "
            f"{max(r['mean'] for r in tail):.2f}, while n falls from {tail[0]['n']:,} to "
            f"{tail[-1]['n']:,} at position {tail[-1]['position']}"
            if tail
            else "too few documents are that long"
        ),
    }
    if beside_paper:
        return [
            (statement, theirs, value)
            for (statement, value), theirs in zip(ours.items(), PAPER, strict=True)
        ]
    return list(ours.items())


def _share(result: Result) -> str:
    row = result.records()[0]
    if row["mean"] is None:
        return "too few audited clusters to tell"
    interval = (
        f"; 95% interval {row['low']:.1%} to {row['high']:.1%}" if row["low"] is not None else ""
    )
    # With several summaries of a document, a sentence counts in part.
    count = f"{row['total']:,.0f} of " if row["total"].is_integer() else "mean over "
    return f"{row['mean']:.1%} ({count}{row['n']:,}{interval})"
