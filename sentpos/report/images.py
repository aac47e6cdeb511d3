"""Save charts as PNG, SVG, PDF or HTML, with no network."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import vl_convert

from sentpos.errors import InputError
from sentpos.output import replacing
from sentpos.report.charts import Chart

SUFFIXES = (".png", ".svg", ".pdf", ".html")
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>sentpos chart</title><link rel="icon" href="data:,">
<div id="chart"></div>
<script>{library}</script>
<script>vegaEmbed("#chart", {spec}, {{renderer: "svg", actions: false}});</script>
</html>
"""


def script_json(value: object) -> str:
    """JSON that is safe inside a script element: no text in it can close the element."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str).replace(
        "<", "\\u003c"
    )


@cache
def library() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script."""
    return vl_convert.javascript_bundle()


def spec(chart: Chart) -> dict[str, Any]:
    """The chart as Vega-Lite."""
    return chart.to_dict(validate=False)


def save(drawn: dict[str, Any], paths: Sequence[Path]) -> None:
    """Write a Vega-Lite chart in the format that each path's extension names."""
    svg = ""
    for path in paths:
        suffix = path.suffix.lower()
        if suffix not in SUFFIXES:
            raise InputError(f"{path}: a chart's name ends in {', '.join(SUFFIXES)}.")
        if suffix == ".html":
            data = PAGE.format(library=library(), spec=script_json(drawn)).encode()
        else:
            svg = svg or vl_convert.vegalite_to_svg(drawn, allowed_base_urls=[])
            data = (
                svg.encode()
                if suffix == ".svg"
                else vl_convert.svg_to_png(svg, scale=2)
                if suffix == ".png"
                else vl_convert.svg_to_pdf(svg)
            )
        with replacing(path) as draft:
            draft.write_bytes(data)
