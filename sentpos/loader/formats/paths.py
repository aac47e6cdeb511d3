"""Reach into nested records by paths such as `questions[0].responses[].response_text`."""

import ast
import io
import json
import re
import tokenize
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, Self

from sentpos.loader.records import Row

STEP = re.compile(r"\[(-?[0-9]{1,9}|\*?)\]|([^.\[\]]+)")
PACKED = re.compile(r"""[\[{][\[{\s]*["']""")
DEEPEST = 12  # levels in which text is looked for


@lru_cache(maxsize=2**14)
def field_name(name: str) -> str:
    """`Document ID`, `documentId` and `document-id` are all `document_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", name))
    return re.sub(r"\W+", "_", spaced.lower()).strip("_")


class Field(NamedTuple):
    """A field's name, and the steps into it: a name, an index, or None for every item."""

    root: str
    steps: tuple[str | int | None, ...] = ()

    @classmethod
    def parse(cls, path: str) -> Self:
        """Read a path."""
        root, *steps = [
            field_name(name) if name else int(index) if index.strip("*") else None
            for index, name in STEP.findall(path)
        ] or [""]
        return cls(str(root), tuple(steps))

    def __str__(self) -> str:
        return self.root + "".join(
            f".{step}" if isinstance(step, str) else f"[{'' if step is None else step}]"
            for step in self.steps
        )

    @property
    def names(self) -> list[str]:
        """The names along the path."""
        return [self.root, *(step for step in self.steps if isinstance(step, str))]

    def get(self, row: Row) -> Any:
        """The value in a record: None if it is not there, and a list if the path has `[]`."""
        found, is_list = [unpack(row.get(self.root))], False
        for step in self.steps:
            is_list |= step is None or (isinstance(step, str) and list in map(type, found))
            found = [inner for value in found for inner in _step(value, step)]
        return found if is_list else found[0]

    def by_key(self, row: Row) -> Row | None:
        """The values under their keys, if a `[]` of the path takes the values of an object."""
        for at in (at for at, step in enumerate(self.steps) if step is None):
            outer = Field(self.root, self.steps[:at]).get(row)
            if isinstance(outer, dict) and as_items(outer) is None:
                rest = Field("", self.steps[at + 1 :])
                return {key: rest.get({"": inner}) for key, inner in outer.items()}
        return None


def _step(value: Any, step: str | int | None) -> list[Any]:
    if isinstance(step, str):
        if isinstance(value, list):
            return [inner for item in value for inner in _step(item, step)]
        pairs = value.items() if isinstance(value, dict) else ()
        return [next((inner for key, inner in pairs if field_name(str(key)) == step), None)]
    items = as_items(value)
    if items is None:
        items = list(value.values()) if isinstance(value, dict) and step is None else []
    return items if step is None else [items[step] if -len(items) <= step < len(items) else None]


def as_items(value: Any) -> list[Any] | None:
    """A list's items. Hugging Face stores a list of objects as one object of equal lists."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    sizes = {len(inner) if isinstance(inner, list) else None for inner in value.values()}
    if len(sizes) != 1 or None in sizes:
        return None
    return [dict(zip(value, items, strict=True)) for items in zip(*value.values(), strict=True)]


def leaves(value: Any, path: str, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each text in a value, with its path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict) and depth < DEEPEST:
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{field_name(str(key))}", depth + 1)
    elif isinstance(value, list) and depth < DEEPEST:
        for inner in value[:200]:
            yield from leaves(inner, f"{path}[]", depth + 1)


def unpack(value: Any) -> Any:
    """A list or object that a spreadsheet cell holds as JSON, Python or NumPy text."""
    if isinstance(value, str) and value.endswith(("]", "}")) and PACKED.match(value):
        for parse in (json.loads, ast.literal_eval if "{" in value[:3] else _python_list):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, tokenize.TokenError):
                return parse(value)
    return value


def _python_list(text: str) -> Any:
    """NumPy prints no commas, and without them Python would join the strings into one."""
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    items = (t.string + "," * (t.type == tokenize.STRING or t.string == "]") for t in tokens)
    (value,) = ast.literal_eval("".join(item for item in items if item != ","))
    return value
