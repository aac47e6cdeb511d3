"""altair charts from polars frames. Every chart shows n, and none relies on colour alone."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import polars as pl

from sentpos.errors import QueryError
from sentpos.queries.engine.catalog import axes
from sentpos.report.charts import intervals
from sentpos.report.charts.curves import CHANCE, Look, curve
from sentpos.report.charts.layout import Chart, finish, label, room_for, unchecked

__all__ = ["Chart", "Look", "about", "chart", "curve", "heat_map"]

MOST_PANELS = 60
MOST_OVERLAID, MOST_COMPARED = 4, 12  # curves on one baseline, and panels with one each
COMPARISON = {"summary_set", "verdict", "n", "difference", "low", "high", "middle_difference"}
EFFECT = {"mean": "effect", "low": "low", "high": "high"}
READABLE_POSITIONS = 100  # past these, a tail that few documents reach is not drawn


def about(frame: pl.DataFrame) -> Mapping[str, Any]:
    """What a result says of itself. A frame derived from one is known by its columns."""
    if "about" in vars(frame):
        return dict(vars(frame)["about"])
    if {"system", "metric", "recall", "precision", "f", "gain", "lead_score"} <= {*frame.columns}:
        # Of `evaluate`'s three measures, the interval is for the one that the gain is in.
        scored = frame["lead_score"] + frame["gain"].fill_null(0)
        value = min(("recall", "precision", "f"), key=lambda n: (frame[n] - scored).abs().sum())
        return {"purpose": f"ROUGE {value}", "chart": "system, metric", "value": value}
    first = next((name for name in ("position", "summary_set") if name in frame.columns), None)
    groups = frame.columns[: frame.columns.index(first)] if first else []
    return {"purpose": "Mean score by position", "unit": "Mean score", "groups": groups}


@unchecked
def chart(
    frame: pl.DataFrame,
    about: Mapping[str, Any],
    *,
    deviations: bool = False,
    size: str = "screen",
    unit: str | None = None,
) -> Chart:
    """The chart for a result. `deviations` adds the paper's lines at mean ± sd.

    The sizes `page` and `column` have no title: the chart's `description` is their caption.
    """
    room, basis = room_for(size), [f"Data: {about['basis']}."] if about.get("basis") else []
    if frame.is_empty():
        raise QueryError("this result has no rows to chart.")
    floats = pl.col(pl.Float64)
    frame = frame.with_columns(pl.when(floats.is_finite()).then(floats))
    if about.get("is_pooled") and "summary_set" in frame.columns:
        frame = frame.with_columns(summary_set=pl.lit("all sets pooled"))
    if "corpora" in about:
        frame = frame.with_columns(pl.col("corpus").replace(about["corpora"]))
    if {*frame.columns} >= COMPARISON:
        if unit:
            raise QueryError("a comparison's chart takes no unit: it has two measures.")
        return intervals.comparison(frame, about, room, *basis)
    if about.get("effects"):
        frame, about = _effects(frame, about)
    place, *more = (name.strip() for name in (about.get("chart") or "position").split(","))
    value, groups = about.get("value", "mean"), [*about.get("groups", ()), *more]
    if not {value, "n", "low", "high", place, *more} <= {*frame.columns}:
        raise QueryError("this result has no chart, which needs position, n, mean, low and high.")
    is_numeric = frame[place].dtype.is_numeric()
    behind = next((name for name in ("chance", "baseline") if name in frame.columns), None)
    data = frame.select(
        "n",
        *([pl.col(behind).cast(pl.Float64).alias("chance")] if behind else []),
        pl.col("low", "high", *["sd"] * deviations).cast(pl.Float64),
        mean=pl.col(value).cast(pl.Float64),
        position=pl.col(place).cast(pl.Float64) if is_numeric else label(place),
        group=label(*groups),
        order=pl.int_range(pl.len()),
    )
    axis = about.get("axis") or ("normalized" if frame[place].dtype.is_float() else None)
    title, unit = about["purpose"], unit or about.get("unit") or about["purpose"]
    x_title = axes()[axis].purpose if axis else place.replace("_", " ").capitalize()
    legend = " · ".join(groups).replace("_", " ")
    look = Look(x_title, title, legend, unit, (), deviations, size=size)
    if behind == "baseline":
        is_first = frame.get_column("summary_set", default=data["group"]) == (
            about.get("first_set") or ""
        )
        data = data.with_columns(is_first=is_first)
        data, look = _against_baseline(data, look, about.get("baseline", "the baseline"))
    elif behind:
        look = look._replace(notes=[f"Broad pale line: {CHANCE}."])
    if data.get_column("panel", default=data["group"]).n_unique() > MOST_PANELS:
        raise QueryError(f"a chart holds at most {MOST_PANELS} groups. Narrow them with --where.")
    if not (axis or is_numeric):
        return intervals.forest(data, room, title, unit, *basis)
    notes, maximum = list(look.notes), about.get("maximum")
    if deviations:
        notes.append(f"Mean ± sd stops at 0{f' and {maximum}' if maximum else ''}.")
    if "audited" in frame.columns:
        notes.append("Corrected by an audit: no point where too few audited clusters reach.")
    if is_numeric and len(shown := _without_tail(data)) < len(data):
        data = shown
        notes.append("The tail that under 5% of the documents reach is not drawn.")
    return curve(data.to_dicts(), axis, look._replace(notes=[*notes, *basis], maximum=maximum))


def _against_baseline(data: pl.DataFrame, look: Look, baseline: str) -> tuple[pl.DataFrame, Look]:
    """A few curves on one baseline share a plot. Others get a panel each, earliest first."""
    notes, mean, base = [f"Broad pale line: {baseline}."], pl.col("mean"), pl.col("chance")
    is_shared = data.select((base.max() - base.min()).over("position").max() < 1e-6).item()
    if is_shared and data["group"].n_unique() <= MOST_OVERLAID:
        return data, look._replace(notes=notes, has_one_baseline=True)
    # The first set is the pale line of every panel, and needs none of its own.
    if not (others := data.filter(is_first=False)).is_empty():
        data = others
    # A curve on few clusters strays far by chance, so only what its band excludes counts.
    outside = pl.max_horizontal(pl.col("low") - base, base - pl.col("high"), 0).sum()
    shift = ((mean - base) * pl.col("position")).sum()
    curves = data.group_by("group", maintain_order=True).agg(
        outside=outside, shift=pl.when(pl.col("low").count() > 0).then(shift)
    )
    curves = curves.sort("outside", descending=True, maintain_order=True).with_row_index("rank")
    alone = len(curves) if len(curves) <= MOST_COMPARED else MOST_COMPARED - 1
    is_rest, rest = pl.col("rank") >= alone, len(curves) - alone
    if rest:
        notes.append(
            f"The {alone} curves farthest from their baseline have a panel each, and the other "
            f"{rest} share the last."
        )
    data = data.join(curves, "group").sort(is_rest, "shift", "order", nulls_last=True)
    panel = pl.when(is_rest).then(pl.lit(f"the other {rest}")).otherwise("group")
    return data.with_columns(panel=panel), look._replace(notes=notes, is_apart=True)


def _effects(frame: pl.DataFrame, about: Mapping[str, Any]) -> tuple[pl.DataFrame, dict[str, Any]]:
    """A row for each effect of a result that has them side by side."""
    heading = pl.format("{} ({}s): {}", "summary_set", "unit", "verdict")
    rows = pl.concat(
        frame.with_row_index("_row").select(
            "_row",
            *about["groups"],
            "n",
            _set=heading,
            _effect=pl.lit(text),
            **{new: pl.col(f"{name}_{old}").cast(pl.Float64) for new, old in EFFECT.items()},
        )
        for name, text in about["effects"].items()
    )
    return rows.sort("_row", maintain_order=True), {**about, "chart": "_effect, _set"}


def _without_tail(data: pl.DataFrame) -> pl.DataFrame:
    position, n = pl.col("position"), pl.col("n").sum().over("position")
    is_early = position.rank("dense") <= READABLE_POSITIONS
    return data.filter(position <= position.filter(is_early | (n >= 0.05 * n.max())).max())


@unchecked
def heat_map(size: str = "screen") -> Chart:
    """Documents by position, for rows of document, position and score that the page supplies."""
    room = room_for(size)
    font = min(room.font, 8)
    across = alt.Axis(orient="top", labelAngle=0, labelOverlap=True, labelSeparation=3)
    # Ids tend to share their start, so a long one keeps its end.
    names = "truncate(datum.label, 18, 'left')"
    down = alt.Axis(labelFontSize=font, labelExpr=names, ticks=False)
    key = alt.Legend(gradientLength=100, gradientThickness=room.font)
    shades = alt.Scale(range=["#e3e9ee", "#08306b"], zero=True)
    cells = alt.Chart(alt.NamedData("rows")).mark_rect(stroke="white", strokeWidth=0.5 * room.pen)
    drawn = cells.encode(
        alt.X("position:O", title="Sentence position", axis=across),
        alt.Y("document:N", sort=None, title=None, axis=down),
        alt.Color("score:Q", scale=shades, title="Score", legend=key),
        tooltip=["document:N", "position:O", "score:Q"],
    ).properties(width=room.width - 10 * font, height=alt.Step(font + 1))
    return finish(drawn, room, "Documents by position", "Darker is a higher score.")
