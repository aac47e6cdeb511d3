"""Write results as text or files. Users' text stays text in each format."""

import csv
import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from sentpos.errors import InputError
from sentpos.queries.result import Result
from sentpos.schema.database import is_database

FORMATS = ("table", "csv", "json", "markdown", "latex")
SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".md": "markdown",
    ".tex": "latex",
    ".txt": "table",
}
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}
WIDTH_SAMPLE = 1000  # rows


def printable(text: str) -> str:
    """Text with the characters that a terminal would obey spelt out."""
    return CONTROLS.sub(lambda char: ascii(char[0])[1:-1], text)


def cell(value: Any) -> str:
    """A value on one line, for reading."""
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 5e-5 else f"{value:.4f}"
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    return "" if value is None else printable(re.sub(r"[\n\t]", " ", str(value)))


def script_json(value: object) -> str:
    """JSON that is safe inside a script element: no text in it can close the element."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    return text.replace("<", "\\u003c")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the path's place only if the block ends well."""
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        if path.is_file():
            if is_database(path):
                raise InputError(f"{path} is a database. Choose another file to write.")
        elif path.exists() and not path.is_dir():  # such as /dev/stdout
            yield path
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}.") from error
    finally:
        if draft.exists():
            draft.unlink()


def save(result: Result, path: Path, style: str | None) -> None:
    """Write to a file, in the format that its extension names unless `style` does."""
    suffix = path.suffix.lower()
    if suffix != ".parquet" and not style and suffix not in SUFFIXES:
        raise InputError(
            f"{path}: end the name in .parquet, {', '.join(SUFFIXES)}, or pass --format."
        )
    with replacing(path) as draft:
        if suffix == ".parquet":
            result.frame().write_parquet(
                draft, metadata={"sentpos_signature": str(result.signature)}
            )
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                write(result, file, style or SUFFIXES[suffix])


def write(result: Result, file: IO[str], style: str) -> None:
    """Write to an open file."""
    rows = iter(result.rows)
    head = list(islice(rows, WIDTH_SAMPLE))  # so that an early error comes before any output
    every = chain(head, rows)
    if style in {"csv", "tsv"}:
        writer = csv.writer(file, delimiter="," if style == "csv" else "\t", lineterminator="\n")
        live = file.isatty()
        writer.writerows(
            [_inert(value, live) for value in row] for row in chain([result.columns], every)
        )
    elif style == "json":
        _json(result, every, file)
    else:
        numeric = [
            all(isinstance(row[n], int | float | Decimal | None) for row in head)
            for n in range(len(result.columns))
        ]
        lines = (list(map(cell, row)) for row in chain([result.columns], every))
        {"table": _table, "markdown": _markdown, "latex": _latex}[style](lines, numeric, file)


def _inert(value: Any, live: bool) -> Any:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if not isinstance(value, str):
        return value
    is_formula = re.match(r"\s*[=+\-@]|[\t\r]", value) and not re.fullmatch(r"[-+]?[0-9.]+", value)
    return "'" * bool(is_formula) + (printable(value) if live else value)


def _json(result: Result, rows: Iterator[Sequence[Any]], file: IO[str]) -> None:
    def dumps(value: object) -> str:
        text = json.dumps(
            value,
            ensure_ascii=False,
            default=lambda v: float(v) if isinstance(v, Decimal) else str(v),
        )
        return CONTROLS.sub(lambda char: f"\\u{ord(char[0]):04x}", text)

    file.write(f'{{"signature": {dumps(result.signature)},\n"rows": [')
    for number, row in enumerate(rows):
        finite = [None if isinstance(v, float) and not math.isfinite(v) else v for v in row]
        file.write(
            "," * bool(number) + "\n" + dumps(dict(zip(result.columns, finite, strict=True)))
        )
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
    file.write("\\begin{tabular}{" + "".join("lr"[right] for right in numeric) + "}\n\\hline\n")
    for number, line in enumerate(lines):
        file.write(
            " & ".join(text.translate(str.maketrans(LATEX)) for text in line)
            + " \\\\\n"
            + "\\hline\n" * (number == 0)
        )
    file.write("\\hline\n\\end{tabular}\n")
