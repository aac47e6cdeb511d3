"""Means along an axis: as lines above a panel of n, or as a panel for each group."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import altair as alt

from sentpos.queries.engine.catalog import axes
from sentpos.report.charts.layout import (
    BLUE,
    DARK,
    DASHES,
    GREY,
    PALETTE,
    Chart,
    Layout,
    finish,
    room_for,
    tooltip,
    unchecked,
)

CHANCE = "picking at random in the same documents"
NOTE = "Line: mean. Band: 95% interval, by cluster."
LINES = "split(datum.label, '\\n')"
Rows = Sequence[Mapping[str, Any]]


class Look(NamedTuple):
    """What a curve's chart says, and how it is laid out."""

    x_title: str
    title: str = ""
    legend: str = ""
    unit: str = "Mean score"
    notes: Sequence[str] = (f"Broad pale line: {CHANCE}.",)
    deviations: bool = False
    is_apart: bool = False  # a panel for each group, however few
    size: str = "screen"
    maximum: float | None = None  # the most that the measure can be
    has_one_baseline: bool = False


@unchecked
def curve(rows: Rows, axis: str | None, look: Look) -> Chart:
    """The chart of rows of group, position, n, mean, low, high and perhaps chance.

    With no rows, it reads the data set named rows, and whoever supplies that sets the parameters
    `groups` and `labels`. Rows may name a `panel` that several groups share.
    """
    room = room_for(look.size)
    if look.is_apart or len({row["group"] for row in rows}) > room.most_lines:
        return _panels(rows, axis, look._replace(is_apart=True), room)
    unit = room.lines(look.unit, room.height)
    width = room.width - _margin(rows, room, unit)
    sizes = _sizes(rows)
    is_level = bool(rows) and all(len(ns) == 1 for ns in sizes.values())  # n needs no panel then
    names = {group: f"{group} {_n(ns)}" if is_level else group for group, ns in sizes.items()}
    x_title = look.x_title + (f" {_n(*sizes.values())}" if is_level and not look.legend else "")
    entry = room.font * 2.6  # what a legend's symbol and spacing take
    names = {group: room.wrap(name, width - entry) for group, name in names.items()}
    rows = [{**row, "group": names[row["group"]]} for row in rows]
    base = alt.Chart(alt.InlineData(values=rows) if rows else alt.NamedData("rows"))
    x = _x(axis, width, room)
    titled = x.title(room.lines(x_title, width))
    x = titled if is_level else x
    band, chance, line, points, cut = _marks(_capped(base), x, unit, look, room)
    counted = titled, alt.Y("n:Q", axis=_y_axis(room, "n", tickCount=2, tickMinStep=1, format="~s"))
    places = len({row["position"] for row in rows}) or (10 if _scale(axis) == "fraction" else 100)
    counts = base.mark_bar(color=GREY, size=min(14 * room.pen, 0.65 * width / places))
    counts = counts.encode(*counted, tooltip=tooltip("position:N", "n:Q"))
    if is_level:
        points = points.encode(size=alt.value(50 * room.pen**2))
    if look.legend:
        widest = max(map(room.measure, names.values()), default=width / room.columns - entry)
        key = alt.Legend(
            title=room.lines(look.legend, width),
            columns=max(1, int(width / (widest + entry))),
            columnPadding=room.font,
            labelExpr=LINES,
        )
        domain = alt.ExprRef("groups")
        colour = alt.Color("group:N", legend=key, scale=alt.Scale(domain=domain, range=PALETTE))
        shape = alt.Shape("group:N", legend=key, scale=alt.Scale(domain=domain))
        # A copy of the domain keeps the dashes out of the merged legend.
        dashes = alt.Scale(domain=alt.ExprRef("slice(groups, 0)"), range=DASHES)
        dash = alt.StrokeDash("group:N", scale=dashes, legend=None)
        band, line, points = (
            band.encode(colour),
            line.encode(colour, dash),
            points.encode(colour, shape),
        )
        if look.has_one_baseline:
            chance = chance.transform_filter("datum.group == groups[0]")
        else:
            chance = chance.encode(colour)
        counts = base.mark_line(strokeWidth=1.3 * room.pen).encode(*counted, colour, dash)
    elif look.deviations:
        line = _deviations(base, x, unit, look, room)
    behind = [chance] if not rows or "chance" in rows[0] else []
    plots = [
        alt.layer(band, *behind, line, points, cut).properties(width=width, height=room.height)
    ]
    if not is_level:
        plots.append(counts.properties(width=width, height=room.height * 0.22))
    both = alt.vconcat(*plots, spacing=6 * room.pen).resolve_scale(x="shared")
    both.params = _parameters(rows, axis)
    note = NOTE + " Points grow with n." * (not is_level)
    return finish(both, room, look.title, note, *look.notes)


def _panels(rows: Rows, axis: str | None, look: Look, room: Layout) -> Chart:
    rows = [{"panel": row["group"], **row} for row in rows]
    sizes, height, spacing = _sizes(rows, "panel"), room.height * 0.42, room.font * 1.4
    columns = min(room.columns, len(sizes))
    unit = room.lines(look.unit, height)
    width = (room.width - _margin(rows, room, unit) + spacing) / columns - spacing - 2
    names = {panel: room.wrap(f"{panel} {_n(ns)}", width) for panel, ns in sizes.items()}
    members = {panel: {row["group"] for row in rows if row["panel"] == panel} for panel in sizes}
    rows = [
        {**row, "panel": names[row["panel"]], "is_alone": len(members[row["panel"]]) == 1}
        for row in rows
    ]
    band, chance, line, points, cut = _marks(alt.Chart(), _x(axis, width, room), unit, look, room)
    each = alt.Detail("group:N")
    layers = [
        band.transform_filter("datum.is_alone"),
        *[chance.encode(each, opacity=_if_alone(0.3, 0.03))] * ("chance" in rows[0]),
        line.encode(each, opacity=_if_alone(1, 0.25)),
        points.transform_filter("datum.is_alone"),
        cut,
    ]
    header = alt.Header(
        title=room.lines(look.x_title, room.width - _margin(rows, room, unit)),
        titleOrient="bottom",
        titlePadding=4,
        labelExpr=LINES,
        labelAnchor="start",
        labelPadding=3,
    )
    facet = alt.Facet("panel:N", sort=list(names.values()), header=header)
    panel = alt.layer(*layers, data=alt.InlineData(values=rows))
    panels = panel.properties(width=width, height=height).facet(facet, columns=columns)
    panels = _capped(panels.properties(spacing=spacing))
    panels.params = _parameters(rows, axis)
    return finish(panels, room, look.title, f"{NOTE} Points grow with n.", *look.notes)


def _if_alone(alone: float, shared: float) -> Any:
    return alt.value(alt.expr(f"datum.is_alone ? {alone} : {shared}"))


def _capped(chart: Any) -> Any:
    """Intervals on two or three clusters are huge, so the band stops a little above the data.

    It is whole wherever at least ten documents, and half of the most, reach.
    """
    return (
        chart.transform_joinaggregate(top="max(mean)", most="max(n)", groupby=[])
        .transform_calculate(firm="datum.n >= max(10, datum.most / 2) && datum.high || 0")
        .transform_joinaggregate(firm="max(firm)", groupby=[])
        .transform_calculate(limit="max(datum.top > 0 ? datum.top * 1.5 : 1, datum.firm)")
        .transform_calculate(ceiling="isValid(datum.high) ? min(datum.high, datum.limit) : null")
    )


def _marks(base: alt.Chart, x: alt.X, unit: list[str], look: Look, room: Layout) -> tuple[Any, ...]:
    """The band, the broad pale line, the line, its points, and the note on a band that is cut."""

    def y(field: str) -> alt.Y:
        return alt.Y(f"{field}:Q", axis=_y_axis(room, unit, tickCount=5))

    band = base.mark_area(opacity=0.12 if look.legend and not look.is_apart else 0.2, color=BLUE)
    chance = base.mark_line(strokeWidth=4 * room.pen, opacity=0.3, color=DARK)
    line = base.mark_line(strokeWidth=1.8 * room.pen, color=BLUE)
    areas = [area * room.pen**2 for area in (8, 28 if look.is_apart else 70)]
    size = alt.Size("n:Q", scale=alt.Scale(range=areas, zero=True), legend=None)
    tips = tooltip(*["group:N"] * bool(look.legend), "position:N", "n:Q")
    points = base.mark_point(filled=True, opacity=1, color=BLUE)
    # Vega finds the cut, because the page's rows reach only Vega.
    cut = (
        base.transform_filter("datum.high > datum.limit && datum.is_alone !== false")
        .transform_aggregate(limit="max(limit)", groupby=["limit"])
        .transform_calculate(text="'band cut at ' + format(datum.limit, '.3~r')")
        .mark_text(align="right", baseline="bottom", color=DARK, x="width", dy=-1)
    )
    return (
        band.encode(x, y("low"), alt.Y2("ceiling:Q")),
        chance.encode(x, y("chance")),
        line.encode(x, y("mean")),
        points.encode(x, y("mean"), size, tooltip=tips),
        cut.encode(y("limit"), text="text:N"),
    )


def _deviations(base: alt.Chart, x: alt.X, unit: list[str], look: Look, room: Layout) -> alt.Chart:
    """The paper's lines at mean ± sd, within what the measure can be."""
    names: list[Any] = ["mean + sd", "mean", "mean − sd"]
    upper = "datum.mean + datum.sd"
    if look.maximum is not None:
        upper = f"min({upper}, {look.maximum})"
    lower = "datum.least < 0 ? datum.mean - datum.sd : max(datum.mean - datum.sd, 0)"
    base = base.transform_joinaggregate(least="min(mean)", groupby=[])
    for name, value in ((names[0], upper), (names[2], lower)):
        base = base.transform_calculate(as_=name, calculate=f"isValid(datum.sd) ? ({value}) : null")
    key = alt.Legend(title=None, symbolType="stroke", symbolSize=400 * room.pen**2)
    dashes = alt.Scale(domain=names, range=[DASHES[1], DASHES[0], DASHES[2]])
    colours = alt.Scale(domain=names, range=[PALETTE[1], BLUE, PALETTE[2]])
    folded = base.transform_fold(names, as_=["line", "value"])
    lines: alt.Chart = folded.mark_line(strokeWidth=1.6 * room.pen)
    return lines.encode(
        x,
        alt.Y("value:Q", axis=_y_axis(room, unit, tickCount=5)),
        alt.Color("line:N", scale=colours, legend=key),
        alt.StrokeDash("line:N", scale=dashes, legend=key),
    )


def _sizes(rows: Rows, key: str = "group") -> dict[str, set[int]]:
    sizes: dict[str, set[int]] = {}
    for row in rows:
        sizes.setdefault(row[key], set()).add(row["n"])
    return sizes


def _n(sizes: set[int]) -> str:
    return f"(n {'=' if len(sizes) == 1 else '≤'} {max(sizes):,})"


def _parameters(rows: Rows, axis: str | None) -> list[Any]:
    places = {row["position"] for row in rows} if _scale(axis) == "labels" else set()
    return [
        alt.VariableParameter(name="groups", value=list(dict.fromkeys(r["group"] for r in rows))),
        alt.VariableParameter(name="labels", value=sorted(places, key=_label_order)),
    ]


def _label_order(label: str) -> list[int]:
    """P2S1 comes before P10S1, and 20 before middle before -15."""
    return [int(number) % 10**6 for number in re.findall(r"-?\d+", label)] or [10**5]


def _scale(axis: str | None) -> str | None:
    return axes()[axis].header.get("scale") if axis else None


def _margin(rows: Rows, room: Layout, unit: list[str]) -> float:
    """The width of the y axis: its title, its longest label, and the ticks."""
    values = [row.get(name) or 0 for row in rows for name in ("mean", "low", "chance")]
    top = max(map(abs, values), default=0) or 1
    places = max(0, 1 - math.floor(math.log10(top)))
    longest = f"{'−' * (min(values, default=0) < 0)}{2 * top:,.{places}f}"
    return room.line * len(unit) + max(room.measure(longest), room.font * 2.5) + 12


def _y_axis(room: Layout, title: Any, **more: Any) -> alt.Axis:
    return alt.Axis(title=title, minExtent=room.font * 2 + 5, **more)


def _x(axis: str | None, width: float, room: Layout) -> alt.X:
    ticks = max(2, min(10, width // (room.font * 3)))
    if _scale(axis) == "labels":
        labels = alt.Axis(labelOverlap=True, labelAngle=-90)
        scale = alt.Scale(domain=alt.ExprRef("labels"))
        return alt.X("position:O", title=None, axis=labels, scale=scale)
    if _scale(axis) == "fraction":
        scale = alt.Scale(domain=[0, 1], padding=8 * room.pen, nice=False)
        return alt.X("position:Q", title=None, scale=scale, axis=alt.Axis(tickCount=ticks))
    whole = alt.Axis(tickCount=ticks, tickMinStep=1, labelExpr="datum.value % 1 ? '' : datum.value")
    scale = alt.Scale(zero=False, nice=False, padding=10 * room.pen)
    return alt.X("position:Q", title=None, scale=scale, axis=whole)
