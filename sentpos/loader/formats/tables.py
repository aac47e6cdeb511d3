"""Rows of CSV, TSV, xlsx, JSON, JSON Lines and Parquet files, under normalized field names."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import polars as pl

from sentpos.errors import InputError
from sentpos.loader.files import LONGEST_RECORD, File
from sentpos.loader.formats import json_stream
from sentpos.loader.formats.paths import field_name
from sentpos.loader.records import Issues, Row
from sentpos.text.cells import unguard

DELIMITED = (".csv", ".tsv", ".tab")
JSON = (".jsonl", ".ndjson", ".json")
SHEETS = (".xlsx", ".xls", ".ods")
COLUMNAR = (".parquet", ".arrow", ".feather")
SUFFIXES = (*COLUMNAR, *JSON[:2], *DELIMITED, *SHEETS, JSON[2])  # a folder's first kind wins
JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*\[?\s*\{\s*"[^"]*"\s*:')
HEADER_WITHIN = 30  # rows

Rows = Iterator[tuple[int, Row]]


def kind(file: File) -> str | None:
    """The suffix of a table's format. JSON Lines are often released as `.txt`."""
    if file.rows or file.suffix in SUFFIXES:
        return ".jsonl" if file.rows else file.suffix
    if file.suffix in {".txt", ""}:
        with file.open() as binary:
            return ".jsonl" if JSON_START.match(binary.read(200)) else None
    return None


def is_text(file: File) -> bool:
    """Whether a table is stored as text, and so has an encoding."""
    return not file.rows and file.suffix not in {*COLUMNAR, *SHEETS}


def read(file: File, wanted: Collection[str], issues: Issues) -> Rows:
    """Each row with its line number. The header is the row that has most `wanted` names."""
    if file.rows:
        return ((line, named(row, file, line)) for line, row in enumerate(file.rows(), 1))
    if file.suffix in COLUMNAR:
        return _columnar(file)
    if file.suffix in SHEETS:
        return _sheet(file, wanted, issues)
    if kind(file) in JSON:
        records = json_stream.read(file, wanted, issues)
        return ((line, named(row, file, line)) for line, row in records)
    return _delimited(file, wanted, issues)


def named(row: Row, file: File, line: int) -> Row:
    """A record under normalized field names."""
    result = {field_name(name) or "unnamed": value for name, value in row.items()}
    if len(result) < len(row):
        raise _alike(row, file, line, "fields")
    return result


def _alike(given: Iterable[str], file: File, line: int, kind: str) -> InputError:
    """The error for two of these names that are one once they are normalized."""
    seen: dict[str, list[str]] = {}
    for name in given:
        seen.setdefault(field_name(name) or "unnamed", []).append(name)
    name, (one, other, *_) = next(pair for pair in seen.items() if len(pair[1]) > 1)
    return InputError(
        f"{file.name}, line {line}: two {kind} are named {name} ('{one}' and '{other}'). Rename "
        "one."
    )


def _delimited(file: File, wanted: Collection[str], issues: Issues) -> Rows:
    csv.field_size_limit(LONGEST_RECORD)
    head = [line[:100_000] for line in islice(file.lines(), HEADER_WITHIN)]
    grids = {
        mark: [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in head]
        for mark in ",\t;|"
    }
    mark = max(grids, key=lambda mark: _header(grids[mark], wanted)[0])
    (_, width), header_line = _header(grids[mark], wanted)
    # Many TSV files are written without quoting, so that a quote is only a character.
    quoted = mark != "\t" or _is_quoted(file, width)
    reader = csv.reader(
        file.lines(),
        delimiter=mark,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=any(f"{mark} " in line for line in head[header_line - 1 : header_line]),
        strict=True,
    )

    def numbered() -> Iterator[tuple[int, list[str]]]:
        line = 1
        try:
            for cells in reader:
                yield line, unguard(cells)
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{file.name}, line {line}: {error}. Put a field with quotes or line breaks in "
                "double quotes, and double each quote inside it."
            ) from error

    return _records(file, numbered(), header_line, issues)


def _is_quoted(file: File, width: int) -> bool:
    """Whether quotes enclose fields. Two stray ones enclose tabs, in lines that are whole rows."""
    try:
        for cells in csv.reader(file.lines(), delimiter="\t", strict=True):
            if any("\t" in cell for cell in cells):
                lines = filter(None, re.split(r"[\r\n]", "\t".join(cells)))
                if all(line.count("\t") == width - 1 for line in lines):
                    return False
    except csv.Error:
        return False
    return True


def _header(grid: Sequence[Sequence[str]], wanted: Collection[str]) -> tuple[tuple[int, int], int]:
    """The header's score and line."""
    scores = [len({field_name(cell[:100]) for cell in cells} & {*wanted}) for cells in grid]
    if not any(scores):  # then the first row of several cells, whose names the error will list
        line = next((n for n, cells in enumerate(grid, 1) if sum(map(bool, cells)) > 1), 1)
        return (0, len(grid[0]) if grid else 0), line
    best = scores.index(max(scores))
    return (scores[best], len(grid[best])), best + 1


def _records(
    file: File, rows: Iterable[tuple[int, list[str]]], header_line: int, issues: Issues
) -> Rows:
    names: list[str] = []
    header: list[str] = []
    for line, cells in rows:
        if not any(map(str.strip, cells)):
            continue
        if line < header_line:
            issues.add(file.name, line, "above-header", "a row above the header was left out")
        elif not names:
            header, names = cells, [field_name(cell) for cell in cells]
            if len({*names} - {""}) < sum(map(bool, names)):
                raise _alike(filter(field_name, cells), file, line, "columns")
            unnamed = [f"column_{n}" for n, name in enumerate(names, 1) if not name]
            names = [name or f"column_{n}" for n, name in enumerate(names, 1)]
        elif any(map(str.strip, cells[len(names) :])):
            raise InputError(
                f"{file.name}, line {line}: {len(cells)} fields under a header of {len(names)}. "
                "Put a field that holds the separator in double quotes."
            )
        elif cells == header:
            issues.add(file.name, line, "repeated-header", "a repeat of the header was left out")
        else:
            if len(cells) < len(names) - len(unnamed):
                detail = f"{len(cells)} of {len(names)} fields; the rest were taken as empty"
                issues.add(file.name, line, "short-row", detail)
            row = dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
            for name in unnamed:
                if not row[name].strip():
                    del row[name]
            yield line, row


def _sheet(file: File, wanted: Collection[str], issues: Issues) -> Rows:
    import python_calamine

    with file.open() as binary:
        data = io.BytesIO(binary.read())
    try:
        book = python_calamine.CalamineWorkbook.from_filelike(data)
        grids = {
            name: [
                [_cell(value) for value in row] for row in sheet.to_python(skip_empty_area=False)
            ]
            for name in book.sheet_names
            if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height
        }
    except python_calamine.CalamineError as error:
        raise InputError(f"{file.name} is not a readable workbook: {error}") from error
    headers = {name: _header(grid[:HEADER_WITHIN], wanted) for name, grid in grids.items()}
    chosen = max(headers, key=lambda name: headers[name][0][0], default=None)
    for name in grids:
        if name != chosen:
            issues.add(file.name, None, "skipped-sheet", f"the sheet '{name}' was left out")
    if chosen is not None:
        yield from _records(file, enumerate(grids[chosen], 1), headers[chosen][1], issues)


def _cell(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _columnar(file: File) -> Rows:
    with file.open() as binary:
        start = binary.read(6)
        plain = file.path is not None and file.path.suffix.lower() == file.suffix
        source = file.path if file.path and plain else start + binary.read()
    try:
        if file.suffix == ".parquet":
            scan = pl.scan_parquet(source, glob=False, hive_partitioning=False)
        elif start == b"ARROW1":
            scan = pl.scan_ipc(source, glob=False, hive_partitioning=False)
        else:  # Hugging Face saves Arrow's stream format
            scan = pl.read_ipc_stream(source).lazy()
        names = list(named(dict.fromkeys(scan.collect_schema()), file, 1))
        number = 0
        for frame in scan.collect_batches(chunk_size=2000):
            for values in frame.fill_nan(None).iter_rows():
                number += 1
                yield number, dict(zip(names, values, strict=True))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        name = "Parquet" if file.suffix == ".parquet" else "Arrow"
        raise InputError(f"{file.name} is not a readable {name} file: {error}") from error
