"""altair charts from polars frames. Every chart shows n, and none relies on colour alone."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import polars as pl
from altair.utils.schemapi import debug_mode

from sentpos.errors import QueryError

Chart = alt.TopLevelMixin
WIDTH = 620
BLUE, GREEN, RED, GREY = "#0b62a4", "#1b8a5a", "#c8442b", "#8a939b"
PALETTE = [BLUE, "#d55e00", "#009e73", "#a8508b", "#b07d00", "#3b9fd6", "#222222", "#7a5c3e"]
DASHES = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [12, 4]]
MOST_LINES = 8  # more groups than this get a panel each
AXIS_TITLES = {
    "absolute": "Sentence position",
    "normalized": "Position in the document, from 0 to 1 (each bin's upper end)",
    "from-end": "Sentence position from the end (1 is the last)",
    "paragraph": "Paragraph",
    "paragraph-sentence": "Paragraph and sentence",
    "document-order": "Order of the document in its cluster",
    "head-tail": "First 20 sentences, middle, and last 15",
}
LABELLED_AXES = ("paragraph-sentence", "head-tail")


def chart(frame: pl.DataFrame, about: Mapping[str, Any], *, deviations: bool = False) -> Chart:
    """The chart for a result. `deviations` adds the paper's lines at mean ± sd."""
    named = [name.strip() for name in (about.get("chart") or "").split(",") if name.strip()]
    value = about.get("value", "mean")
    label = named[0] if named else "position"
    if not {label, value, "n", "low", "high", *named} <= {*frame.columns}:
        raise QueryError(
            "this result has no chart: that needs a `chart:` header, with n, mean, low and high."
        )
    groups = [*about.get("groups", ()), *named[1:]]
    parts = [pl.col(name).cast(pl.String).fill_null("(none)") for name in groups]
    x = pl.col(label) if frame[label].dtype.is_numeric() else pl.col(label).cast(pl.String)
    data = frame.select(
        "n",
        pl.col("low", "high", *(["sd"] if deviations else [])).cast(pl.Float64),
        mean=pl.col(value).cast(pl.Float64),
        position=x.cast(pl.Float64) if frame[label].dtype.is_decimal() else x,
        group=pl.concat_str(parts, separator=" · ") if parts else pl.lit("all"),
    )
    axis = about.get("axis") or ("normalized" if frame[label].dtype.is_float() else None)
    measure = about.get("measure") if about.get("axis") is None and len(named) < 2 else None
    with debug_mode(False):  # checking each part against the schema takes longer than drawing
        if axis or frame[label].dtype.is_numeric():
            title = AXIS_TITLES[axis] if axis else label.replace("_", " ").capitalize()
            return curve(
                data.to_dicts(),
                axis,
                title,
                about["purpose"],
                " · ".join(groups),
                measure,
                deviations=deviations,
            )
        return _forest(
            data, about["purpose"], measure or value.capitalize(), has_groups=bool(groups)
        )


def about(frame: pl.DataFrame) -> Mapping[str, Any]:
    """What a result says of itself. A frame derived from a curve is taken as a curve."""
    if "about" in vars(frame):
        return dict(vars(frame)["about"])
    groups = frame.columns[: frame.columns.index("position")] if "position" in frame.columns else []
    return {"purpose": "Mean score by position", "groups": groups}


def _finish(drawn: Any, title: str, subtitle: str) -> Chart:
    finished: Chart = (
        drawn.properties(
            title=alt.Title(
                title, subtitle=subtitle, anchor="start", fontSize=15, subtitleColor="#555"
            )
        )
        .configure(font="Helvetica, Arial, sans-serif", background="white")
        .configure_axis(
            gridColor="#ececec", labelFontSize=11, titleFontSize=12, titleFontWeight="normal"
        )
        .configure_legend(
            labelFontSize=11, titleFontWeight="normal", symbolStrokeWidth=2, labelLimit=260
        )
        .configure_view(stroke=None)
    )
    return finished


def curve(
    rows: Sequence[Mapping[str, Any]],
    axis: str | None,
    x_title: str,
    title: str,
    legend: str = "",
    y_title: str | None = None,
    *,
    deviations: bool = False,
) -> Chart:
    """Means along an axis above a panel of n. Rows have position, group, n, mean, low and high."""
    base = alt.Chart(
        alt.InlineData(values=list(rows), name="rows") if rows else alt.NamedData("rows")
    )
    if axis in LABELLED_AXES:
        x = alt.X(
            "position:O", sort=None, title=x_title, axis=alt.Axis(labelOverlap=True, labelAngle=-60)
        )
    elif axis == "normalized":
        x = alt.X("position:Q", title=x_title, scale=alt.Scale(domain=[0, 1], padding=8))
    else:
        x = alt.X(
            "position:Q",
            title=x_title,
            scale=alt.Scale(zero=False, nice=False, padding=10),
            axis=alt.Axis(tickMinStep=1, format="d"),
        )
    tooltip = [
        "position:N",
        "n:Q",
        *(alt.Tooltip(f"{name}:Q", format=".3f") for name in ("mean", "low", "high")),
    ]
    y = alt.Y("mean:Q", title=y_title or "Mean")
    # Intervals on two or three clusters are huge, so they are cut at the height of the data.
    top = "datum.top * 1.3" + " + datum.spread" * deviations
    capped = base.transform_joinaggregate(
        top="max(mean)", **({"spread": "max(sd)"} if deviations else {})
    ).transform_calculate(
        ceiling=f"isValid(datum.high) ? min(datum.high, max({top}, datum.mean + (datum.top > 0 ? 0 : 1))) : null"
    )
    band = capped.mark_area(opacity=0.13 if legend else 0.2, color=BLUE).encode(
        x, alt.Y("low:Q", title=y_title or "Mean"), alt.Y2("ceiling:Q")
    )
    size = alt.Size("n:Q", scale=alt.Scale(range=[5, 70], zero=True), legend=None)
    line = base.mark_line(strokeWidth=1.8, color=BLUE).encode(x, y)
    points = base.mark_point(filled=True, opacity=1, color=BLUE).encode(x, y, size, tooltip=tooltip)
    counts = base.mark_bar(color=GREY, size=4 if axis != "normalized" else 14).encode(
        x, alt.Y("n:Q", axis=alt.Axis(tickCount=3)), tooltip=tooltip
    )
    note = "Line: mean. Band: 95% interval, by cluster. Points grow with n."
    if len({row["group"] for row in rows}) > MOST_LINES:
        labels = base.transform_joinaggregate(most="max(n)", groupby=["group"]).transform_window(
            row="row_number()", groupby=["group"]
        )
        sizes = labels.transform_filter("datum.row == 1").transform_calculate(
            text="'n up to ' + datum.most"
        )
        text = sizes.mark_text(align="right", baseline="top", color="#555").encode(
            x=alt.value(165), y=alt.value(0), text="text:N"
        )
        panels = alt.layer(band, line, points, text).encode().properties(width=165, height=100)
        for layer in panels.layer[:3]:
            layer.encoding.x = x.title("Position")
        return _finish(
            panels.facet(alt.Facet("group:N", sort=None, title=None), columns=4), title, note
        )
    if legend:
        colour = alt.Color("group:N", title=legend, sort=None, scale=alt.Scale(range=PALETTE))
        dash = alt.StrokeDash("group:N", title=legend, sort=None, scale=alt.Scale(range=DASHES))
        shape = alt.Shape("group:N", title=legend, sort=None)
        band, line = (
            band.encode(colour.legend(None)),
            line.encode(colour.legend(None), dash.legend(None)),
        )
        points = points.encode(colour, shape, tooltip=["group:N", *tooltip])
        counts = base.mark_line(strokeWidth=1.3).encode(
            x, alt.Y("n:Q", axis=alt.Axis(tickCount=3)), colour.legend(None), dash.legend(None)
        )
    layers: list[Any] = [band, line, points]
    if deviations:
        names = ["mean + sd", "mean", "mean − sd"]
        folded = base.transform_calculate(
            **{
                names[0]: "isValid(datum.sd) ? datum.mean + datum.sd : null",
                names[2]: "isValid(datum.sd) ? datum.mean - datum.sd : null",
            }
        ).transform_fold(names, as_=["line", "value"])
        key = alt.Legend(title=None, orient="top-right", symbolType="stroke", symbolSize=400)
        layers[1] = folded.mark_line(strokeWidth=1.6).encode(
            x,
            alt.Y("value:Q", title=y_title or "Mean"),
            alt.Color(
                "line:N", scale=alt.Scale(domain=names, range=[GREEN, BLUE, RED]), legend=key
            ),
            alt.StrokeDash(
                "line:N",
                scale=alt.Scale(domain=names, range=[DASHES[1], DASHES[0], DASHES[2]]),
                legend=key,
            ),
        )
    upper = alt.layer(*layers).properties(width=WIDTH, height=250)
    if legend:
        upper = upper.resolve_legend(color="independent", shape="independent")
    for layer in upper.layer:
        layer.encoding.x = x.title(None)
    both = alt.vconcat(upper, counts.properties(width=WIDTH, height=55), spacing=6)
    return _finish(
        both.resolve_scale(x="shared").resolve_legend(color="independent", shape="independent"),
        title,
        note,
    )


def _forest(data: pl.DataFrame, title: str, x_title: str, *, has_groups: bool) -> Chart:
    """A point and interval on each row, labelled with its n."""
    rows = data.with_columns(
        label=pl.format("{}  (n = {})", pl.col("position").fill_null("(none)"), "n")
    )
    base = alt.Chart().encode(
        alt.Y("label:N", sort=None, title=None, axis=alt.Axis(labelLimit=320, grid=True))
    )
    tooltip = [
        "label:N",
        *(alt.Tooltip(f"{name}:Q", format=".3f") for name in ("mean", "low", "high")),
    ]
    drawn: Any = alt.layer(
        base.mark_rule(color=BLUE, strokeWidth=1.5).encode(
            alt.X("low:Q", title=x_title), alt.X2("high:Q")
        ),
        base.mark_point(filled=True, opacity=1, size=55, color=BLUE).encode(
            alt.X("mean:Q", title=x_title), tooltip=tooltip
        ),
        alt.Chart().mark_rule(color=GREY).encode(x=alt.datum(0)),
        data=alt.InlineData(values=rows.to_dicts()),
    ).properties(width=400, height=alt.Step(17))
    if has_groups:
        header = alt.Header(
            labelOrient="top",
            labelAngle=0,
            labelAnchor="start",
            labelFontSize=12,
            labelFontWeight="bold",
            labelPadding=3,
        )
        drawn = drawn.facet(
            row=alt.Row("group:N", sort=None, title=None, header=header), spacing=8
        ).resolve_scale(y="independent")
    return _finish(drawn, title, "Point: estimate. Line: 95% interval, by cluster.")


def heat_map() -> Chart:
    """Documents by position, for rows of document, position and score that the page supplies."""
    with debug_mode(False):
        cells = (
            alt.Chart(alt.NamedData("rows"))
            .mark_rect(stroke="white", strokeWidth=0.5)
            .encode(
                alt.X(
                    "position:O",
                    title="Sentence position",
                    axis=alt.Axis(orient="top", labelAngle=0, labelOverlap=True),
                ),
                alt.Y(
                    "document:N",
                    sort=None,
                    title=None,
                    axis=alt.Axis(labelFontSize=8, labelLimit=90, ticks=False),
                ),
                alt.Color(
                    "score:Q",
                    scale=alt.Scale(range=["#e3e9ee", "#08306b"], zero=True),
                    title="Score",
                ),
                tooltip=["document:N", "position:O", "score:Q"],
            )
        )
        return _finish(
            cells.properties(width=WIDTH, height=alt.Step(9)),
            "Documents by position",
            "Darker is a higher score.",
        )
