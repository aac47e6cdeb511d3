"""What the drawing process does for a report."""

from functools import cache
from typing import Any

from sentpos.queries.engine.catalog import axes
from sentpos.queries.engine.result import Result
from sentpos.report import charts, images


@cache
def page_parts() -> dict[str, Any]:
    """What every page has: the Vega script, and the explorer's charts without their data."""
    curves = {
        f"{name}|{grouped}": images.spec(
            charts.curve([], name, charts.Look(axis.purpose, legend="Group" * grouped))
        )
        for name, axis in axes().items()
        for grouped in (0, 1)
        if "shuffled" not in axis.header
    }
    heat = images.spec(charts.heat_map())
    return {"library": images.library(), "curveSpecs": curves, "heatSpec": heat}


def figure(
    result: Result, deviations: bool, with_files: bool
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """A result's chart as Vega-Lite, and if wanted as a file of each kind."""
    spec = images.spec(charts.chart(result.frame(), result.about, deviations=deviations))
    return spec, images.render(spec, images.SUFFIXES if with_files else ())


def warm_up() -> None:
    """Start Vega while the caller is still loading."""
    images.render(page_parts()["curveSpecs"]["absolute|0"], [".png"])
