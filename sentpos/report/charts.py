"""altair charts from polars frames. Every chart shows n, and none relies on colour alone."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import altair as alt
import polars as pl
from altair.utils.schemapi import debug_mode

from sentpos.errors import QueryError
from sentpos.queries.engine.catalog import axes

Chart = alt.TopLevelMixin
WIDTH = 620
BLUE, GREEN, RED, GREY, DARK = "#0b62a4", "#1b8a5a", "#c8442b", "#8a939b", "#333333"
PALETTE = [BLUE, "#d55e00", "#009e73", "#a8508b", "#b07d00", "#3b9fd6", "#222222", "#7a5c3e"]
DASHES = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [12, 4]]
MOST_LINES = 8  # more groups than this get a panel each
MOST_PANELS = 60
CURVE_NOTE = "Line: mean. Band: 95% interval, by cluster. Points grow with n."
CHANCE = "picking at random in the same documents"
EFFECT = {"mean": "effect", "low": "low", "high": "high"}
READABLE_POSITIONS = 100  # past these, a tail that few documents reach is not drawn
# Intervals on two or three clusters are huge, so the band stops a little above the data.
CEILING = "isValid(datum.high) ? min(datum.high, datum.top > 0 ? datum.top * 1.5 : 1) : null"

# Checking each part against the Vega-Lite schema as it is made takes longer than drawing it.
unchecked = debug_mode(False)


class Look(NamedTuple):
    """What a curve's chart says, and how it is laid out."""

    x_title: str
    title: str = ""
    legend: str = ""
    unit: str = "Mean"
    notes: Sequence[str] = (f"Broad pale line: {CHANCE}.",)
    deviations: bool = False
    is_apart: bool = False  # a panel for each group, however few


def about(frame: pl.DataFrame) -> Mapping[str, Any]:
    """What a result says of itself. A frame derived from a curve is taken as a curve."""
    if "about" in vars(frame):
        return dict(vars(frame)["about"])
    groups = frame.columns[: frame.columns.index("position")] if "position" in frame.columns else []
    return {"purpose": "Mean score by position", "groups": groups}


@unchecked
def chart(frame: pl.DataFrame, about: Mapping[str, Any], *, deviations: bool = False) -> Chart:
    """The chart for a result. `deviations` adds the paper's lines at mean ± sd."""
    if about.get("effects"):
        frame, about = _effects(frame, about)
    named = [name.strip() for name in (about.get("chart") or "position").split(",")]
    label, value, groups = (
        named[0],
        about.get("value", "mean"),
        [*about.get("groups", ()), *named[1:]],
    )
    if not {value, "n", "low", "high", *named} <= {*frame.columns}:
        raise QueryError("this result has no chart, which needs position, n, mean, low and high.")
    is_numeric, parts = frame[label].dtype.is_numeric(), [_text(name) for name in groups]
    behind = next((name for name in ("chance", "baseline") if name in frame.columns), None)
    data = frame.select(
        "n",
        *([pl.col(behind).cast(pl.Float64).alias("chance")] if behind else []),
        pl.col("low", "high", *["sd"] * deviations).cast(pl.Float64),
        mean=pl.col(value).cast(pl.Float64),
        position=pl.col(label).cast(pl.Float64) if is_numeric else _text(label),
        group=pl.concat_str(parts, separator=" · ") if parts else pl.lit("all"),
    )
    data = data.with_columns(order=pl.int_range(pl.len()))
    if data["group"].n_unique() > MOST_PANELS:
        raise QueryError(f"a chart holds at most {MOST_PANELS} groups. Narrow them with --where.")
    axis = about.get("axis") or ("normalized" if frame[label].dtype.is_float() else None)
    unit = about.get("unit") or about.get("measure") or value.capitalize()
    if not (axis or is_numeric):
        return _forest(data, about["purpose"], unit, has_groups=bool(groups))
    x_title = axes()[axis].purpose if axis else label.replace("_", " ").capitalize()
    legend = " · ".join(groups).replace("_", " ")
    notes = [f"Broad pale line: {about.get('baseline') or CHANCE}."] * bool(behind)
    if "audited" in frame.columns:
        notes.append("Corrected by an audit: no point where too few audited clusters reach.")
    if is_numeric and len(shown := _without_tail(data)) < len(data):
        data = shown
        notes.append("The tail that under 5% of the documents reach is not drawn.")
    # Sets that are compared on different clusters cannot share one baseline.
    is_apart = behind == "baseline" and data["n"].n_unique() > 1 < frame["summary_set"].n_unique()
    look = Look(x_title, about["purpose"], legend, unit, notes, deviations, is_apart)
    return curve(data.to_dicts(), axis, look)


def _effects(frame: pl.DataFrame, about: Mapping[str, Any]) -> tuple[pl.DataFrame, dict[str, Any]]:
    """A row for each effect of a result that has them side by side."""
    heading = pl.format("{} ({}s): {}", "summary_set", "unit", "verdict")
    rows = pl.concat(
        frame.with_row_index("_row").select(
            "_row",
            *about["groups"],
            "n",
            _set=heading,
            _effect=pl.lit(label),
            **{new: pl.col(f"{name}_{old}").cast(pl.Float64) for new, old in EFFECT.items()},
        )
        for name, label in about["effects"].items()
    )
    return rows.sort("_row", maintain_order=True), {**about, "chart": "_effect, _set"}


def _without_tail(data: pl.DataFrame) -> pl.DataFrame:
    position, n = pl.col("position"), pl.col("n").sum().over("position")
    is_early = position.rank("dense") <= READABLE_POSITIONS
    return data.filter(position <= position.filter(is_early | (n >= 0.05 * n.max())).max())


@unchecked
def curve(rows: Sequence[Mapping[str, Any]], axis: str | None, look: Look) -> Chart:
    """Means along an axis, above a panel of n. With no rows, it reads the data set named rows."""
    base = alt.Chart(alt.InlineData(values=list(rows)) if rows else alt.NamedData("rows"))
    x_title, legend, unit = look.x_title, look.legend, look.unit
    x, y = _x(axis), alt.Y("mean:Q", title=unit)
    capped = base.transform_joinaggregate(top="max(mean)", groupby=[]).transform_calculate(
        ceiling=CEILING
    )
    band = capped.mark_area(opacity=0.1 if legend else 0.2, color=BLUE)
    band = band.encode(x, alt.Y("low:Q", title=unit), alt.Y2("ceiling:Q"))
    line = base.mark_line(strokeWidth=1.8, color=BLUE).encode(x, y)
    chance = base.mark_line(strokeWidth=4, opacity=0.3, color=DARK)
    chance = chance.encode(x, alt.Y("chance:Q", title=unit))
    behind = [chance] if not rows or "chance" in rows[0] else []
    size = alt.Size("n:Q", scale=alt.Scale(range=[8, 70], zero=True), legend=None)
    tooltip = _tooltip(*["group:N"] * bool(legend), "position:N", "n:Q")
    points = base.mark_point(filled=True, opacity=1, color=BLUE).encode(x, y, size, tooltip=tooltip)
    groups = list(dict.fromkeys(row["group"] for row in rows))
    labels = (
        sorted({row["position"] for row in rows}, key=_label_order)
        if _scale(axis) == "labels"
        else []
    )
    parameters = [
        alt.VariableParameter(name="groups", value=groups),
        alt.VariableParameter(name="labels", value=labels),
    ]
    if len(groups) > MOST_LINES or look.is_apart:
        panels = _panels(base, [band, *behind, line, points], parameters)
        return _finish(panels, look.title, f"{CURVE_NOTE} Across: {x_title}.", *look.notes)
    counted = x.title(x_title), alt.Y("n:Q", axis=alt.Axis(tickCount=3))
    bar_width = 14 if _scale(axis) == "fraction" or 0 < len(rows) <= 20 else 4
    counts = base.mark_bar(color=GREY, size=bar_width).encode(*counted, tooltip=tooltip)
    if legend:
        domain = alt.ExprRef("groups")  # a parameter, so that the page can set it with the rows
        colour = alt.Color("group:N", title=legend, scale=alt.Scale(domain=domain, range=PALETTE))
        # A copy of the domain keeps the dashes out of the merged legend.
        dashes = alt.Scale(domain=alt.ExprRef("slice(groups, 0)"), range=DASHES)
        dash = alt.StrokeDash("group:N", scale=dashes, legend=None)
        band, line = band.encode(colour), line.encode(colour, dash)
        behind = [one.encode(colour) for one in behind]
        points = points.encode(
            colour, alt.Shape("group:N", title=legend, scale=alt.Scale(domain=domain))
        )
        counts = base.mark_line(strokeWidth=1.3).encode(*counted, colour, dash)
    layers = [band, *behind, _deviations(base, x, unit) if look.deviations else line, points]
    upper = alt.layer(*layers).properties(width=WIDTH, height=250)
    both = alt.vconcat(upper, counts.properties(width=WIDTH, height=55), spacing=6)
    both.params = parameters
    return _finish(both.resolve_scale(x="shared"), look.title, CURVE_NOTE, *look.notes)


@unchecked
def heat_map() -> Chart:
    """Documents by position, for rows of document, position and score that the page supplies."""
    across = alt.Axis(orient="top", labelAngle=0, labelOverlap=True)
    down = alt.Axis(labelFontSize=8, labelLimit=90, ticks=False)
    cells = alt.Chart(alt.NamedData("rows")).mark_rect(stroke="white", strokeWidth=0.5)
    drawn = cells.encode(
        alt.X("position:O", title="Sentence position", axis=across),
        alt.Y("document:N", sort=None, title=None, axis=down),
        alt.Color(
            "score:Q", scale=alt.Scale(range=["#e3e9ee", "#08306b"], zero=True), title="Score"
        ),
        tooltip=["document:N", "position:O", "score:Q"],
    ).properties(width=WIDTH * 1.5, height=alt.Step(9))
    return _finish(drawn, "Documents by position", "Darker is a higher score.")


def _text(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).fill_null("(none)").str.replace_all(r"\p{Cc}", " ")


def _label_order(label: str) -> list[int]:
    """P2S1 comes before P10S1, and 20 before middle before -15."""
    return [int(number) % 10**6 for number in re.findall(r"-?\d+", label)] or [10**5]


def _scale(axis: str | None) -> str | None:
    return axes()[axis].header.get("scale") if axis else None


def _x(axis: str | None) -> alt.X:
    if _scale(axis) == "labels":
        labels = alt.Axis(labelOverlap=True, labelAngle=-60)
        return alt.X(
            "position:O", title=None, axis=labels, scale=alt.Scale(domain=alt.ExprRef("labels"))
        )
    if _scale(axis) == "fraction":
        return alt.X(
            "position:Q",
            title=None,
            scale=alt.Scale(domain=[0, 1], padding=8),
            axis=alt.Axis(tickCount=10),
        )
    whole = alt.Axis(tickMinStep=1, labelExpr="datum.value % 1 ? '' : datum.value")
    scale = alt.Scale(zero=False, nice=False, padding=10)
    return alt.X("position:Q", title=None, scale=scale, axis=whole)


def _tooltip(*labels: str) -> list[Any]:
    return [*labels, *(alt.Tooltip(f"{name}:Q", format=".3f") for name in ("mean", "low", "high"))]


def _deviations(base: alt.Chart, x: alt.X, unit: str) -> alt.Chart:
    names: list[Any] = ["mean + sd", "mean", "mean − sd"]
    for name, sign in ((names[0], "+"), (names[2], "-")):
        value = f"isValid(datum.sd) ? datum.mean {sign} datum.sd : null"
        base = base.transform_calculate(as_=name, calculate=value)
    key = alt.Legend(title=None, orient="top-right", symbolType="stroke", symbolSize=400)
    dashes = alt.Scale(domain=names, range=[DASHES[1], DASHES[0], DASHES[2]])
    lines: alt.Chart = base.transform_fold(names, as_=["line", "value"]).mark_line(strokeWidth=1.6)
    return lines.encode(
        x,
        alt.Y("value:Q", title=unit),
        alt.Color("line:N", scale=alt.Scale(domain=names, range=[GREEN, BLUE, RED]), legend=key),
        alt.StrokeDash("line:N", scale=dashes, legend=key),
    )


def _panels(base: alt.Chart, layers: list[Any], parameters: list[Any]) -> Any:
    first = base.transform_joinaggregate(most="max(n)", groupby=["group"])
    sizes = (
        first.transform_window(row="row_number()", groupby=["group"])
        .transform_filter("datum.row == 1")
        .transform_calculate(text="'n ≤ ' + datum.most")
    )
    label = sizes.mark_text(align="right", baseline="top", color="#555")
    panel = alt.layer(*layers, label.encode(x=alt.value(160), y=alt.value(2), text="text:N"))
    facet = alt.Facet("group:N", sort=alt.EncodingSortField("order", op="min"), title=None)
    panels = panel.properties(width=165, height=100).facet(facet, columns=4, spacing=12)
    panels.params = parameters
    return panels


def _forest(data: pl.DataFrame, title: str, unit: str, *, has_groups: bool) -> Chart:
    """A point and an interval on each row, which is labelled with its n. A group is a panel."""
    labelled = data.with_columns(label=pl.format("{}  (n = {})", "position", "n"))
    panels = labelled.partition_by("group", maintain_order=True)
    drawn = []
    for rows in panels:
        labels = alt.Axis(labelLimit=320, grid=True)
        y = alt.Y(
            "label:N", title=None, axis=labels, scale=alt.Scale(domain=rows["label"].to_list())
        )
        base = alt.Chart(alt.InlineData(values=rows.to_dicts())).encode(y)
        x_title = unit if rows is panels[-1] else None
        rules = base.mark_rule(color=BLUE, strokeWidth=1.5)
        points = base.mark_point(filled=True, opacity=1, size=55, color=BLUE)
        panel = alt.layer(
            rules.encode(
                alt.X("low:Q", title=x_title, axis=alt.Axis(tickCount=6)), alt.X2("high:Q")
            ),
            points.encode(alt.X("mean:Q", title=x_title), tooltip=_tooltip("label:N")),
            alt.Chart(alt.InlineData(values=[{}])).mark_rule(color=GREY).encode(x=alt.datum(0)),
        )
        heading = alt.Title(
            rows["group"][0] if has_groups else "", anchor="start", fontSize=12, frame="group"
        )
        drawn.append(panel.properties(width=380, height=16 * len(rows), title=heading))
    stacked = alt.vconcat(*drawn, spacing=8).resolve_scale(x="shared")
    return _finish(stacked, title, "Point: estimate. Line: 95% interval, by cluster.")


def _finish(drawn: Any, title: str, *notes: str) -> Chart:
    drawn.title = alt.Title(
        title, subtitle=list(notes), anchor="start", fontSize=15, subtitleColor="#555"
    )
    drawn.config = {
        "font": "Helvetica, Arial, sans-serif",
        "axis": {"gridColor": "#ececec", "labelFontSize": 11, "titleFontWeight": "normal"},
        "legend": {"labelFontSize": 11, "labelLimit": 260, "symbolOpacity": 1, "symbolSize": 70},
        "view": {"stroke": None},
    }
    finished: Chart = drawn
    return finished
