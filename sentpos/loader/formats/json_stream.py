"""Stream the objects of a JSON array or of JSON Lines, with numbers kept as they were typed."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import IO, Any

from sentpos.errors import InputError
from sentpos.loader.files import LONGEST_RECORD, File, too_long
from sentpos.loader.formats.paths import as_items, field_name
from sentpos.loader.records import Issues, Row

DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False
)
BETWEEN = re.compile(r"[\s,\ufeff]*")
HALF = re.compile(r"\\u[dD][89a-fA-F]")
BLOCK = 2**20
WRAPPERS = "data records rows examples items train validation dev val test".split()


def read(file: File, wanted: Collection[str], issues: Issues) -> Iterator[tuple[int, Row]]:
    """Each record, with the line on which it starts."""
    with file.stream() as stream:
        values = _values(stream, file.name)
        head = list(islice(values, 2))
        for line, value, has_escapes, in_array in chain(head, values):
            if has_escapes:  # half a surrogate pair is valid JSON, but not text
                text = json.dumps(value, ensure_ascii=False)
                if (clean := text.encode("utf-8", "replace").decode()) != text:
                    issues.add(file.name, line, "broken-character", "half a character became '?'")
                    value = json.loads(clean)
            is_alone = len(head) == 1 and not in_array
            for record in _unwrap(value, wanted, file, issues) if is_alone else [value]:
                if not isinstance(record, dict):
                    raise InputError(
                        f"{file.name}, line {line}: expected an object with named fields."
                    )
                yield line, record


def _values(stream: IO[str], name: str) -> Iterator[tuple[int, Any, bool, bool]]:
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
        yield line, value, has_halves and HALF.search(text, start, end) is not None, in_array
        if text.find("\n", start, end) >= 0:  # quicker than counting, and rare
            line += text.count("\n", start, end)
        start = end


def _unwrap(value: Any, wanted: Collection[str], file: File, issues: Issues) -> list[Any]:
    """The records of a file's one object: {"data": [...]}, {id: record}, or columns of cells."""
    if not isinstance(value, dict) or not value:
        return [value]
    names = {field_name(name) for name in value}
    lists = {k: v for k, v in value.items() if k in WRAPPERS and isinstance(v, list) and v}
    if lists and not names & {*wanted} - {*lists, "id", "source"}:
        for name in [name for name in value if name not in lists]:
            issues.add(file.name, None, "skipped-field", f"'{name}' lies beside the records")
        if isinstance(value.get("columns"), list):  # pandas's orient="split"
            return [dict(zip(value["columns"], row, strict=False)) for row in lists.get("data", ())]
        return [
            {"split": name} | row if isinstance(row, dict) and name in WRAPPERS[5:] else row
            for name, rows in lists.items()
            for row in rows
        ]
    rows = as_items(value)
    if rows and file.suffix == ".json" and "sentences" not in names and names & {*wanted}:
        return rows
    if not all(isinstance(inner, dict) for inner in value.values()):
        return [value]
    first = next(iter(value.values()))
    if all(index.isdigit() for index in first):
        return [{name: cells.get(index) for name, cells in value.items()} for index in first]
    return [value] if names & {*wanted} else [{"id": key} | record for key, record in value.items()]
