"""Render charts as PNG, SVG, PDF or HTML, with no network."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import vl_convert

from sentpos.errors import InputError, QueryError
from sentpos.output import files
from sentpos.output.formats import script_json
from sentpos.report.charts import Chart
from sentpos.report.charts.layout import PAPER, TALLEST

PPI = 400
SVG_SIZE = re.compile(r'width="([\d.]+)" height="([\d.]+)"')
SUFFIXES = (".png", ".svg", ".pdf", ".html")
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>sentpos chart</title><link rel="icon" href="data:,">
<div id="chart"></div>
<script>{library}</script>
<script>vegaEmbed("#chart", {spec}, {{renderer: "svg", actions: false}});</script>
</html>
"""


@cache
def library() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script."""
    return vl_convert.javascript_bundle()  # type: ignore[call-arg]  # the stub omits the default


def spec(chart: Chart) -> dict[str, Any]:
    """The chart as Vega-Lite."""
    return chart.to_dict(validate=False)


def _size(drawn: dict[str, Any]) -> str:
    return str(drawn.get("usermeta", {}).get("size"))


def draw(drawn: dict[str, Any]) -> str:
    """A Vega-Lite chart as SVG. One for a paper is measured, and refused if it does not fit."""
    svg, size = vl_convert.vegalite_to_svg(drawn, allowed_base_urls=[]), _size(drawn)
    width, height = (float(points) / 72 for points in SVG_SIZE.findall(svg)[0])
    if size in PAPER and (width > PAPER[size] or height > TALLEST):
        wider = ", or take --size page" * (size == "column")
        raise QueryError(
            f"this chart needs {width:.2f} by {height:.2f} in, and a {size} holds {PAPER[size]} by "
            f"{TALLEST}. Name fewer sets, or narrow the groups with --where{wider}."
        )
    return svg


def render(drawn: dict[str, Any], suffixes: Sequence[str]) -> dict[str, bytes]:
    """A Vega-Lite chart in each of these formats."""
    svg = cache(lambda: draw(drawn))
    # On paper a unit is a point. PDF and PNG take it so, but SVG must be told.
    is_paper = _size(drawn) in PAPER
    unit, density = ("pt", {"ppi": PPI}) if is_paper else ("", {"scale": 2})
    formats = {
        ".png": lambda: vl_convert.svg_to_png(svg(), **density),
        ".svg": lambda: SVG_SIZE.sub(rf'width="\1{unit}" height="\2{unit}"', svg(), 1).encode(),
        ".pdf": lambda: vl_convert.svg_to_pdf(svg()),
        ".html": lambda: PAGE.format(library=library(), spec=script_json(drawn)).encode(),
    }
    return {suffix: formats[suffix]() for suffix in suffixes}


def save(chart: Chart, path: Path) -> Path:
    """Write a chart in the format that the path's extension names."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: a chart's name ends in {', '.join(SUFFIXES)}.")
    return files.write(path, render(spec(chart), [suffix])[suffix])
