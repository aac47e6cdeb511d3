"""Data that a Python user already holds, as tables. No library is imported to recognise it."""

import io
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike
from os.path import isfile
from typing import Any

import polars as pl

from sentpos.errors import InputError
from sentpos.loader.files import File
from sentpos.loader.formats.paths import as_items
from sentpos.loader.records import Row

NAME = "data in memory"
ROWS_AT_ONCE = 2000


def find(data: Any, name: str = NAME) -> list[File]:
    """A table for the data, or one for each split of a Hugging Face `DatasetDict`."""
    if isinstance(data, Mapping) and (columns := as_items(dict(data))):
        is_splits = all(isinstance(item, dict) for item in columns[0].values())
        data = data if is_splits else columns
    if isinstance(data, Mapping) and any(isinstance(text, str) for text in data.values()):
        data = [{"id": key, "summary": text} for key, text in data.items()]
    if isinstance(data, Mapping):
        return [file for split, part in data.items() for file in find(part, f"{name}/{split}")]
    rows, crc = _reader(data), 0
    for row in rows():
        crc = zlib.crc32(json.dumps(list(row.items()), default=str).encode(), crc)
    return [File(name, 0, io.BytesIO, crc=crc, rows=rows)]


def _reader(data: Any) -> Callable[[], Iterator[Row]]:
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if hasattr(data, "iloc") and hasattr(data, "columns"):  # pandas, which may lack pyarrow
        frame = data.reset_index(allow_duplicates=True) if any(data.index.names) else data
        _refuse_repeats(frame.columns)
        parts = range(0, len(frame), ROWS_AT_ONCE)
        return lambda: (
            _row(row) for n in parts for row in frame.iloc[n : n + ROWS_AT_ONCE].to_dict("records")
        )
    if hasattr(data, "with_format"):  # a Hugging Face dataset
        return lambda: map(_row, data.with_format(None))
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "to_list"):  # not one column
        _refuse_repeats(getattr(data, "column_names", ()))
        table = pl.DataFrame(data).fill_nan(None)
        return lambda: table.iter_rows(named=True)
    if not isinstance(data, Iterable) or isinstance(data, str | bytes):
        raise InputError(
            f"cannot read a value of type {type(data).__name__}. Give a path, a data frame, an "
            "Arrow table, a dataset or a list of dicts."
        )
    items = list(data)
    if items and all(isinstance(item, str | PathLike) and isfile(item) for item in items):  # noqa: PTH113
        raise InputError("this is a list of paths. Pass each on its own, as in load(*paths).")
    return lambda: map(_row, items)


def _refuse_repeats(columns: Iterable[object]) -> None:
    """A record holds one value under a name, so the other column would be lost."""
    for name, count in Counter(map(str, columns)).items():
        if count > 1:
            raise InputError(f"{NAME}: two columns or indexes are named {name}. Rename one.")


def _row(item: Any) -> Row:
    """A record with plain values. One that is only a text is a summary."""
    if not isinstance(item, Mapping):
        return {"summary": _plain(item)}
    return {str(name): _plain(value) for name, value in item.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-8", "replace").decode()
    if isinstance(value, Mapping):
        return {name: _plain(inner) for name, inner in value.items()}
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        value = value.tolist()
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if str(value) in {"nan", "<NA>", "NaT"} else value
