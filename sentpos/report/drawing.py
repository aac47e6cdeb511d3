"""What the drawing process does for a report."""

from functools import cache
from typing import Any

from sentpos.queries.engine.catalog import axes
from sentpos.queries.engine.result import Result
from sentpos.report import charts, images

# The page shows a paper's layouts: their type stays legible on a phone and in print.
SIZES = ("page", "column")


@cache
def page_parts() -> dict[str, Any]:
    """What every page has: the Vega script, and the explorer's charts without their data."""
    # Axes of one scale differ only in their titles, which explorer.js puts for AXIS and UNIT.
    scales = {name: axis.header.get("scale", "number") for name, axis in axes().items()}
    curves = {
        f"{scale}|{grouped}": {
            size: images.spec(
                charts.curve(
                    [], name, charts.Look("AXIS", "", "Group" * grouped, "UNIT", size=size)
                )
            )
            for size in SIZES
        }
        for scale, name in {scale: name for name, scale in scales.items()}.items()
        for grouped in (0, 1)
    }
    titled = {name: {"title": axes()[name].purpose, "scale": scales[name]} for name in scales}
    heat = {size: images.spec(charts.heat_map(size)) for size in SIZES}
    return {"library": images.library(), "axes": titled, "curveSpecs": curves, "heatSpecs": heat}


def figure(
    result: Result, deviations: bool, with_files: bool
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """A result's chart in the page's layouts, and if wanted as a file of each kind."""
    frame = result.frame()

    def spec(size: str) -> dict[str, Any]:
        return images.spec(charts.chart(frame, result.about, deviations=deviations, size=size))

    specs = {size: spec(size) for size in SIZES}
    # A data set is named by its content, so the layouts share those that they have in common.
    datasets = {name: rows for one in specs.values() for name, rows in one.pop("datasets").items()}
    drawn = {"specs": specs, "datasets": datasets}
    return drawn, images.render(spec("screen"), images.SUFFIXES) if with_files else {}


def warm_up() -> None:
    """Start Vega while the caller is still loading."""
    images.render(page_parts()["curveSpecs"]["number|0"]["page"], [".png"])
