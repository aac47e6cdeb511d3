"""Numbers as a paper prints them: an estimate and its interval in one cell, and few digits."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from statistics import median
from typing import Any

from sentpos.queries.engine.result import Result

P_VALUE = re.compile(r"(.*_)?p(_holm)?")
FEWEST, MOST = 2, 4  # decimal places


class Number(str):
    """Digits of ours, which a format may set as mathematics. Any other text is the user's."""


def joined(result: Result) -> Result:
    """The result with its numbers as text, and each interval in its estimate's column."""
    rows = list(result.rows)
    columns = [[row[number] for row in rows] for number in range(len(result.columns))]
    at = list(result.columns).index
    bounds = {
        at(name): (at(low), at(high))
        for name, (low, high) in result.intervals().items()
        if all(_are_numbers(columns[at(one)]) for one in (name, low, high))
    }
    needed = [_places(columns[low], columns[high]) for low, high in bounds.values()]
    places, names, cells = max(needed, default=MOST), [], []
    for number, (name, values) in enumerate(zip(result.columns, columns, strict=True)):
        if any(number in pair for pair in bounds.values()):
            continue
        if number in bounds:
            estimates = zip(values, *(columns[bound] for bound in bounds[number]), strict=True)
            values = [_estimate(*estimate, places=places) for estimate in estimates]
        elif _are_numbers(values):
            is_label = name in ("position", *result.about.get("groups", ()))
            values = _labels(values) if is_label else _column(name, values, places)
        names.append(name)
        cells.append(values)
    return Result(names, list(zip(*cells, strict=True)))


def _are_numbers(values: Sequence[Any]) -> bool:
    return all(type(value) in {int, float, Decimal} for value in values if value is not None)


def _places(lows: Sequence[Any], highs: Sequence[Any]) -> int:
    """Enough places that the ends of a typical interval stay apart."""
    pairs = [pair for pair in zip(lows, highs, strict=True) if None not in pair]
    width = median([float(high) - float(low) for low, high in pairs if high != low] or [1])
    return next((places for places in range(FEWEST, MOST) if width >= 3 / 10**places), MOST)


def _labels(values: Sequence[Any]) -> list[Number | None]:
    """Rounding could make two labels one."""
    return [None if value is None else Number(value) for value in values]


def _column(name: str, values: Sequence[Any], places: int) -> list[Number | None]:
    finite = [value for value in values if value is not None and math.isfinite(value)]
    if P_VALUE.fullmatch(name):
        small = Number("<0.001")
        return [
            small if isinstance(p, float | Decimal) and 0 <= p < 0.001 else _number(p, 3)
            for p in values
        ]
    largest = max(map(abs, finite), default=0)
    if 0 < largest < 10 ** (1 - places):  # it would be a column of zeros
        places = 1 - math.floor(math.log10(largest))
    return [_number(value, places) for value in values]


def _estimate(value: Any, low: Any, high: Any, *, places: int) -> Number | None:
    value, low, high = (_number(one, places) for one in (value, low, high))
    interval = f" [{low or ''}, {high or ''}]" if low or high else ""
    return Number(f"{value or ''}{interval}".strip()) or None


def _number(value: Any, places: int) -> Number | None:
    if value is None:
        return None
    return Number(value if isinstance(value, int) else f"{value:z.{places}f}")
