"""Render charts as PNG, SVG, PDF or HTML, with no network."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import vl_convert

from sentpos.errors import InputError
from sentpos.output import files
from sentpos.output.formats import script_json
from sentpos.report.charts import Chart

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


def render(drawn: dict[str, Any], suffixes: Sequence[str]) -> dict[str, bytes]:
    """A Vega-Lite chart in each of these formats."""
    svg = cache(lambda: vl_convert.vegalite_to_svg(drawn, allowed_base_urls=[]))
    formats = {
        ".png": lambda: vl_convert.svg_to_png(svg(), scale=2),
        ".svg": lambda: svg().encode(),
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
