"""Estimates with their intervals, one to a row: the forest plot and the comparison of sets."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import altair as alt
import polars as pl

from sentpos.errors import QueryError
from sentpos.report.charts.layout import BLUE, DARK, FAINT, Chart, Layout, finish, label, tooltip

NOTE = "Point: estimate. Line: 95% interval, by cluster."
NO_DIFFERENCE = "no clear difference"
Row = dict[str, Any]
FONTS: dict[str, Row] = {
    "name": {},
    "heading": {"fontWeight": "bold"},
    "verdict": {"fontStyle": "italic", "color": DARK},
}


class Panel(NamedTuple):
    """An axis, and the columns that are drawn on it."""

    title: str
    mean: str = "mean"
    low: str = "low"
    high: str = "high"
    finding: str = ""  # if given, a point is filled only where the verdict matches this pattern


COMPARED = (
    Panel("Difference in mean position (earlier < 0)", "difference", finding="earlier|later"),
    Panel(
        "Difference in the middle third's share",
        "middle_difference",
        "middle_low",
        "middle_high",
        "the middle",
    ),
)


def forest(data: pl.DataFrame, room: Layout, title: str, unit: str, *notes: str) -> Chart:
    """A row for each `position`, under a heading for each `group`."""
    rows = data.sort(pl.col("order").min().over("group"), "order").with_columns(
        name="position", heading="group", verdict=pl.lit("")
    )
    return finish(_draw(rows, [Panel(unit)], room), room, title, NOTE, *notes)


def comparison(frame: pl.DataFrame, about: Mapping[str, Any], room: Layout, *basis: str) -> Chart:
    """The result of `compare`: each set's two differences from its baseline, earliest first."""
    groups, baseline = about["groups"], about.get("baseline") or "the baseline"
    rows = frame.filter(pl.col("verdict").is_not_null())  # the baseline's own row has none
    if rows.is_empty():
        raise QueryError("this comparison has no chart: it holds the baseline alone.")
    name, heading = label("summary_set"), pl.lit("")
    if "groups_verdict" in rows.columns:
        # The groups of one set are what its test of groups is about, so they stand together.
        corpus = ["corpus"] if "corpora" in about else []
        own = pl.concat_str([*map(label, corpus), name], separator=" · ")
        heading = pl.concat_str(own, "groups_verdict", separator=": ", ignore_nulls=True)
        name = label(*(group for group in groups if group not in corpus))
    elif groups:
        heading = label(*groups)
    # A row with too few clusters for an interval does not get to lead the order.
    difference = pl.when(pl.col("low").is_not_null()).then(pl.col("difference").cast(pl.Float64))
    rows = rows.with_columns(name=name, heading=heading).sort(
        difference.mean().over("heading"), "heading", difference, "name", nulls_last=True
    )
    notes = [
        f"{NOTE} Zero: {baseline}. Position runs from 0 to 1; n counts clusters.",
        "Filled: named in the verdict. Unlike intervals, verdicts allow for multiple tests (Holm) "
        "and for a shift's thinning of the middle.",
    ]
    if room.size == "column":
        rows = rows.with_columns(pl.col("verdict").replace(NO_DIFFERENCE, ""))
        notes.append(f"A row with no verdict under it shows {NO_DIFFERENCE}.")
    drawn = _draw(rows, COMPARED, room, f"Against {about.get('first_set') or baseline}")
    return finish(drawn, room, "Where each summary set gets its content", *notes, *basis)


def _draw(frame: pl.DataFrame, panels: Sequence[Panel], room: Layout, opening: str = "") -> Any:
    """Names, then the panels, then verdicts: in one view, so that its width is known."""
    rows = frame.to_dicts()
    usual, count = Counter(frame["n"]).most_common(1)[0]
    is_usual = count > 0.75 * len(rows)  # then it is said once, which leaves room for the names
    for row in rows:
        row["name"] += "" if is_usual and row["n"] == usual else f" (n = {row['n']:,})"
    said = f"n = {usual:,}{' unless given' * (count < len(rows))}" * is_usual
    opening = "; ".join(filter(None, [opening, said]))
    gap, is_narrow = room.font * 1.5, room.size == "column"

    def width_of(column: str, share: float) -> float:
        widest = max(room.measure(row[column]) for row in rows)
        return min(widest, room.width * share)

    names = width_of("name", 0.42 if is_narrow or len(panels) == 1 else 0.3)
    verdicts = 0 if is_narrow else width_of("verdict", 0.27)
    texts, height = _place(rows, room, names, verdicts)
    if opening := room.wrap(opening, room.width):
        above = -room.line * (opening.count("\n") + 1)
        texts.append({"style": "name", "text": opening, "x": 0, "y": above})
    step = (room.width - names - verdicts - gap * (1.2 if verdicts else 0.8)) / len(panels)
    spans = [(names + gap + step * i, names + step * (i + 1)) for i in range(len(panels))]
    placed = pl.DataFrame({"y": [row["y"] for row in rows]}).hstack(frame)
    layers = [_panel(placed, panel, span, room) for panel, span in zip(panels, spans, strict=True)]
    words = alt.Chart(alt.InlineData(values=texts))
    x, y = alt.X("x:Q", scale=None), alt.Y("y:Q", scale=None)
    # Text that runs across the panels hides their grid, and never a row.
    blanks = words.transform_filter("datum.end").mark_rect(color="white", aria=False)
    layers.append(blanks.encode(x, alt.X2("right:Q"), y, alt.Y2("end:Q")))
    for style, font in FONTS.items():
        some = words.transform_filter(f"datum.style == '{style}'")
        text = some.mark_text(align="left", baseline="top", dy=room.font * 0.15, **font)
        layers.append(text.encode(x, y, text="text:N"))
    drawn = alt.layer(*layers).resolve_scale(x="independent")
    return drawn.properties(width=room.width, height=height)


def _place(rows: list[Row], room: Layout, names: float, verdicts: float) -> tuple[list[Row], float]:
    """Give each row its `y`. Returns the texts and the height.

    Verdicts that have no width of their own go under their rows.
    """
    texts: list[Row] = []

    def put(style: str, text: str, x: float, y: float, width: float) -> float:
        text = room.wrap(text, width)
        right = min(x + room.measure(text) * 1.05, room.width)
        texts.append({"style": style, "text": text, "x": x, "y": y, "right": right})
        return y + room.line * (text.count("\n") + 1)

    y, space = 0.0, room.font * 0.35
    for heading, section in groupby(rows, itemgetter("heading")):
        if heading:
            y = put("heading", heading, 0, y and y + space, room.width / 1.12)  # bold type is wider
            texts[-1]["end"] = y
        for row in section:
            top = y + space
            y = put("name", row["name"], 0, top, names)
            row["y"] = top + room.line / 2
            if row["verdict"] and verdicts:
                y = max(y, put("verdict", row["verdict"], room.width - verdicts, top, verdicts))
            elif row["verdict"]:
                y = put("verdict", row["verdict"], room.font, y, room.width - room.font)
                texts[-1]["end"] = y
    return texts, y + space


def _panel(rows: pl.DataFrame, panel: Panel, span: tuple[float, float], room: Layout) -> Any:
    is_found = pl.col("verdict").str.contains(panel.finding)
    data = rows.select(
        "y",
        "name",
        "n",
        **{name: pl.col(getattr(panel, name)).cast(pl.Float64) for name in ("mean", "low", "high")},
        fill=pl.when(is_found).then(pl.lit(BLUE)).otherwise(pl.lit("white")),
    )
    width = span[1] - span[0]
    values = [value for name in ("mean", "low", "high") for value in data[name].drop_nulls()]
    domain, ticks = _ticks(values, width, room)
    axis = alt.Axis(
        title=room.lines(panel.title, width + room.font),
        orient="bottom",
        values=ticks,
        format=",.6~f",
        labelFlush=False,
        labelOverlap=False,
    )
    scale = alt.Scale(range=list(span), domain=domain, nice=False)
    base = alt.Chart(alt.InlineData(values=data.to_dicts())).encode(alt.Y("y:Q", scale=None))
    guides = base.mark_rule(color=FAINT, strokeWidth=room.pen, aria=False)
    zero = alt.Chart(alt.InlineData(values=[{}])).mark_rule(color=DARK, strokeWidth=room.pen)
    rules = base.mark_rule(color=BLUE, strokeWidth=1.5 * room.pen)
    points = base.mark_point(opacity=1, size=32 * room.pen**2, stroke=BLUE, strokeWidth=room.pen)
    return alt.layer(
        guides.encode(x=alt.value(span[0]), x2=alt.value(span[1])),
        zero.encode(x=alt.datum(0)),
        rules.encode(alt.X("low:Q", scale=scale, axis=axis), alt.X2("high:Q")),
        points.encode(
            alt.X("mean:Q", scale=scale, axis=axis),
            alt.Fill("fill:N", scale=None),
            tooltip=tooltip("name:N", "n:Q"),
        ),
    )


def _ticks(values: list[float], width: float, room: Layout) -> tuple[list[float], list[float]]:
    """A domain around the values and zero, and its ticks. Vega might label zero alone."""
    low, high = min([0, *values]), max([0, *values])
    if low == high:
        low, high = -0.1, 0.1
    least = (high - low) * max(room.font * 3.2 / width, 1 / 8)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= least)
    if step > max(-low, high):
        low, high = (-step, high) if -low > high else (low, step)
    margin = (high - low) * room.font / 2 / width
    steps = range(math.ceil((low - margin) / step), math.floor((high + margin) / step) + 1)
    return [low - margin, high + margin], [round(step * number, 12) for number in steps]
