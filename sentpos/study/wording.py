"""How the report words numbers and link methods, and when it makes no claim."""

from collections.abc import Iterable, Mapping
from typing import Any

from sentpos.queries.engine.result import Result

Row = Mapping[str, Any]
FEWEST = 10  # clusters behind a claim


def is_thin(row: Row) -> bool:
    """Whether a row, whose `n` counts clusters, rests on too few for a claim."""
    return (row.get("audited", row["n"]) or 0) < FEWEST


def counted(number: int, noun: str) -> str:
    """A number with its noun."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def clusters(row: Row) -> str:
    """What a row of a comparison rests on."""
    audited = f", {row['audited']:,} audited" if row.get("audited") else ""
    return counted(row["n"], "cluster") + audited


def links(result: Result) -> str:
    """A result's link method."""
    if method := result.signature.get("corrected"):
        return f"{method} links corrected by an audit"
    return f"{result.signature['links']} links"


def baseline(compared: Result) -> str:
    """What the sets of a comparison are set against."""
    signature = compared.signature
    return "an even spread" if signature.get("even") else str(signature["summaries"][0])


def basis(result: Result, rows: Iterable[Row]) -> str:
    """The link method, and how much of these rows' sets it links."""
    shares = sorted(row["linked_share"] for row in rows)
    span = " to ".join(dict.fromkeys(f"{share:.1%}" for share in (shares[0], shares[-1])))
    whose = "a set's" if len(shares) > 1 else "the summary"
    return f"{links(result)}; {span} of {whose} sentences are linked"


def estimate(mean: float | None, low: float | None = None, high: float | None = None) -> str:
    """A difference and its interval. One that leaves out 0 gets the digits to show it."""
    if mean is None:
        return "no estimate"
    if low is None or high is None:
        return _signed(mean, 2)
    digits = 3 if low != high and round(low, 2) == round(high, 2) else 2
    middle, start, end = (_signed(x, digits, is_apart=low * high > 0) for x in (mean, low, high))
    return f"{middle} [{start}, {end}]"


def difference(row: Row, prefix: str = "", name: str = "difference") -> str:
    """The estimate whose columns start alike."""
    return estimate(row[prefix + name], row.get(f"{prefix}low"), row.get(f"{prefix}high"))


def share(row: Row) -> str:
    """A row's mean as a percentage, with its interval."""
    if row["mean"] is None:
        return "no estimate"
    interval = "" if row["low"] is None else f" [{row['low']:.1%}, {row['high']:.1%}]"
    return f"{row['mean']:.1%}{interval}"


def p_value(p: float) -> str:
    """A p, with its sign of equality. The spaces do not break."""
    return "\u00a0<\u00a00.001" if p < 0.001 else f"\u00a0=\u00a0{p:.{3 if p < 0.1 else 2}f}"


def _signed(number: float, digits: int, *, is_apart: bool = False) -> str:
    while is_apart and not round(number, digits):
        digits += 1
    return f"{number:z.{digits}f}".replace("-", "−")
