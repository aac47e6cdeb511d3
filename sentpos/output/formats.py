"""Write results as text. Users' text stays text in each format."""

import csv
import json
import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from types import SimpleNamespace
from typing import IO, Any

from sentpos.output.estimates import Number, joined
from sentpos.queries.engine.result import Result
from sentpos.text.cells import guard

FORMATS = ("table", "csv", "json", "jsonl", "markdown", "latex")
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
ESCAPED = re.compile(
    f"{CONTROLS.pattern}|[\u2028\u2029]"
)  # some readers end a line at the last two
LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
}
LIGATURE = re.compile(r"([-',])(?=\1)")  # TeX would set two of these as one other character
# The columns of a comparison that answer its questions. All of them are wider than a terminal.
BRIEF = """summary_set n linked_share difference low high middle_difference middle_low middle_high
audited verdict groups_verdict""".split()
WIDTH_SAMPLE = 1000  # rows


def printable(text: str) -> str:
    """Text with the characters that a terminal would obey spelt out."""
    return CONTROLS.sub(lambda char: ascii(char[0])[1:-1], text)


def cell(value: Any) -> str:
    """A value on one line, for reading."""
    if isinstance(value, Number):
        return value
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 5e-5 else f"{value:.4f}"
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    return "" if value is None else printable(re.sub(r"[\n\t]", " ", str(value)))


def script_json(value: object) -> str:
    """JSON that is safe inside a script element: no text in it can close the element."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    return text.replace("<", "\\u003c")


def pick(result: Result, columns: str) -> Result:
    """The columns that a list such as `a,b,c` names. A name may itself hold commas."""
    whole = [re.escape(name) for name in sorted(result.columns, key=len, reverse=True)]
    names = re.findall(rf"(?:^|,)\s*({'|'.join([*whole, '[^,]*?'])})\s*(?=,|$)", columns)
    return result.select(names)


def brief(result: Result) -> Result | None:
    """The view of a comparison for a terminal, or None for any other result."""
    if "first_set" not in result.about or "middle_difference" not in result.columns:
        return None
    names = [name for name in BRIEF if name in result.columns]
    return joined(result.select([*result.about["groups"], *names]))


def write(result: Result, file: IO[str], style: str) -> None:
    """Write to an open file."""
    if style == "latex":
        result = joined(result)
    rows = iter(result.rows)
    head = list(islice(rows, WIDTH_SAMPLE))  # so that an early error comes before any output
    every = chain(head, rows)
    if style in {"csv", "tsv"}:
        live = file.isatty()
        lines = ([_inert(value, live) for value in row] for row in chain([result.columns], every))
        _delimited(lines, "," if style == "csv" else "\t", file)
    elif style == "jsonl":
        file.writelines(f"{_record(result, row)}\n" for row in every)
    elif style == "json":
        _json(result, every, file)
    else:
        numeric = [
            all(isinstance(row[n], int | float | Decimal | Number | None) for row in head)
            for n in range(len(result.columns))
        ]
        lines = (list(map(cell, row)) for row in chain([result.columns], every))
        {"table": _table, "markdown": _markdown, "latex": _latex}[style](lines, numeric, file)


def _inert(value: Any, live: bool) -> str:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    if not isinstance(value, str):
        return "" if value is None else str(value)
    return guard(printable(value) if live else value)


def _delimited(lines: Iterator[list[str]], mark: str, file: IO[str]) -> None:
    # The csv module quotes a carriage return only if its line ending has one.
    ends = SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n"))
    csv.writer(ends, delimiter=mark, lineterminator="\r\n").writerows(lines)


def _dumps(value: object) -> str:
    text = json.dumps(
        value, ensure_ascii=False, default=lambda v: float(v) if isinstance(v, Decimal) else str(v)
    )
    return ESCAPED.sub(lambda char: f"\\u{ord(char[0]):04x}", text)


def _record(result: Result, row: Sequence[Any]) -> str:
    finite = [None if isinstance(v, float) and not math.isfinite(v) else v for v in row]
    return _dumps(dict(zip(result.columns, finite, strict=True)))


def _json(result: Result, rows: Iterator[Sequence[Any]], file: IO[str]) -> None:
    file.write(f'{{"signature": {_dumps(result.signature)},\n"rows": [')
    for number, row in enumerate(rows):
        file.write("," * bool(number) + "\n" + _record(result, row))
    file.write("\n]}\n")


def _table(lines: Iterator[list[str]], numeric: list[bool], file: IO[str]) -> None:
    head = list(islice(lines, WIDTH_SAMPLE))
    widths = [min(max(map(len, column)), 70) for column in zip(*head, strict=True)]
    for line in chain(head[:1], [["-" * width for width in widths]], head[1:], lines):
        cells = (
            t.rjust(w) if right else t.ljust(w)
            for t, w, right in zip(line, widths, numeric, strict=True)
        )
        file.write("  ".join(cells).rstrip() + "\n")


def _markdown(lines: Iterator[list[str]], numeric: list[bool], file: IO[str]) -> None:
    for number, line in enumerate(lines):
        file.write(
            "| "
            + " | ".join(re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", text) for text in line)
            + " |\n"
        )
        if number == 0:
            file.write("|" + "".join(" ---: |" if right else " --- |" for right in numeric) + "\n")


def _latex(lines: Iterator[list[str]], numeric: list[bool], file: IO[str]) -> None:
    file.write("\\begin{tabular}{" + "".join("lr"[right] for right in numeric) + "}\n\\toprule\n")
    for number, line in enumerate(lines):
        cells = [text.replace("_", " ") for text in line] if number == 0 else line
        file.write(" & ".join(map(_tex, cells)) + " \\\\\n" + "\\midrule\n" * (number == 0))
    file.write("\\bottomrule\n\\end{tabular}\n")


def _tex(text: str) -> str:
    if isinstance(text, Number):
        # After a line's end, LaTeX would take a bracket for an option.
        return re.sub(r"^\[", "{[}", re.sub("[-<]", r"$\g<0>$", text))
    return LIGATURE.sub(r"\g<0>{}", text.translate(str.maketrans(LATEX)))
