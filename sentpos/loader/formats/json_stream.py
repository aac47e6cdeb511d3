"""Stream the objects of a JSON array or of JSON Lines, with numbers kept as they were typed."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from sentpos.errors import InputError
from sentpos.loader.files import LONGEST_RECORD, File, too_long
from sentpos.loader.records import Issues, Row

DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False
)
BETWEEN = re.compile(r"[\s,\ufeff]*")
HALF = re.compile(r"\\u[dD][89a-fA-F]")
BLOCK = 2**20


def read(file: File, issues: Issues) -> Iterator[tuple[int, Row]]:
    """Each record, with the line on which it starts."""
    with file.stream() as stream:
        for line, value, has_escapes in _values(stream, file.name):
            if has_escapes:  # half a surrogate pair is valid JSON, but not text
                text = json.dumps(value, ensure_ascii=False)
                if (clean := text.encode("utf-8", "replace").decode()) != text:
                    issues.add(file.name, line, "broken-character", "half a character became '?'")
                    value = json.loads(clean)
            for record in _unwrap(value) if line == 1 else [value]:
                if not isinstance(record, dict):
                    raise InputError(
                        f"{file.name}, line {line}: expected an object with named fields."
                    )
                yield line, record


def _values(stream: IO[str], name: str) -> Iterator[tuple[int, Any, bool]]:
    text, start, line, in_array, has_halves = "", 0, 1, False, False
    while True:
        gap = BETWEEN.match(text, start)
        end = gap.end() if gap else start
        line, start = line + text.count("\n", start, end), end
        if text[start : start + 1] == ("]" if in_array else "["):
            start, in_array = start + 1, not in_array
            continue
        try:
            value, end = DECODER.raw_decode(text, start)
        except RecursionError as error:
            raise InputError(f"{name}, line {line}: the record is nested too deeply.") from error
        except json.JSONDecodeError as error:
            cut_short = error.msg.startswith("Unterminated") or error.pos > len(text) - 10
            if cut_short and len(text) - start > LONGEST_RECORD:
                raise too_long(f"{name}, line {line}") from error
            if cut_short and (more := stream.read(max(BLOCK, len(text) - start))):
                text, start = text[start:] + more, 0
                has_halves = HALF.search(text) is not None
                continue
            if start == len(text) and not in_array:
                return
            raise InputError(
                f"{name}, line {line}: the record is not valid JSON ({error.msg})."
            ) from error
        yield line, value, has_halves and HALF.search(text, start, end) is not None
        if text.find("\n", start, end) >= 0:  # quicker than counting, and rare
            line += text.count("\n", start, end)
        start = end


def _unwrap(value: Any) -> list[Any]:
    """The records of {"data": [...]}, of {id: record}, and of pandas's {column: {index: cell}}."""
    if not isinstance(value, dict) or not value:
        return [value]
    for key in ("data", "records", "rows", "examples", "items"):
        if isinstance(value.get(key), list):
            return list(value[key])
    if not all(isinstance(inner, dict) for inner in value.values()):
        return [value]
    first = next(iter(value.values()))
    if all(index.isdigit() for index in first):
        return [{name: cells.get(index) for name, cells in value.items()} for index in first]
    return [{"id": key} | record for key, record in value.items()]
