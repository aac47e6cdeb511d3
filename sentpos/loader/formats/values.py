"""Turn what a field holds into documents or summaries."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

from sentpos.errors import InputError
from sentpos.loader import names
from sentpos.loader.columns import as_text
from sentpos.loader.formats.paths import as_items, field_name
from sentpos.loader.records import Document, Row, Summary, Text

# How Multi-News and its kin pack several documents into one text.
SEPARATOR = re.compile(r"\|{5,}|story_separator_special_tag|<doc-sep>")
PASSAGE = re.compile(r"^Passage \d+:\r?\n", re.M)
MISSING = {"nan", "none", "null", "n/a", "#n/a", "na", "<na>", "[]"}  # as programs write nothing
INNER_SUMMARY = ["summary", "text", "content", "output", "response", "prediction"]

SUBSECTIONS = ["subsections", "sub_sections"]
BODY = [*(name for tier in names.TEXT for name in tier), "utterance"]


class Lists(NamedTuple):
    """What a field's lists hold, and whether the innermost ones are a sentence's tokens."""

    items: str
    tokens: bool = False


def documents_in(text: str) -> list[Document]:
    """The documents of one text."""
    pieces = [text]
    if text.startswith("Passage 1:") and PASSAGE.match(text):
        pieces = PASSAGE.split(text)[1:]
    elif "|" in text or "_" in text or "<" in text:
        pieces = SEPARATOR.split(text)
    return [*map(Document, pieces[:-1] if len(pieces) > 1 and not pieces[-1].strip() else pieces)]


def documents(value: Any, lists: Lists, place: str) -> list[Document]:
    """The documents in a text, a list or an object."""
    value = _joined(value) if lists.tokens else value
    if isinstance(value, dict):
        one_text = lists.items == "unsaid" and len(value) == 1
        one_text |= any(name in value for name in SUBSECTIONS)
        value = [value] if one_text else as_items(value) or [value]
    if not isinstance(value, list):
        return documents_in(text(value, place))
    if lists.items == "documents" or (
        lists.items == "unsaid" and any(isinstance(item, list | dict) for item in value)
    ):
        return [_document(item, place) for item in value]
    parts = [_document(item, place).text for item in value]
    if any(isinstance(part, list) for part in parts):
        nested = [part if isinstance(part, list) else [part] for part in parts]
        numbered = [(n, one) for n, part in enumerate(nested, 1) for one in part]
        return [Document([one for _, one in numbered], paragraphs=[n for n, _ in numbered])]
    flat = list(map(str, parts))
    return [Document("\n\n".join(flat) if lists.items == "paragraphs" else flat)]


def _document(item: Any, place: str) -> Document:
    if not isinstance(item, dict):
        return Document(_sentences(item, place))
    row = _named(item)
    body = _body(row, place)
    name = next((as_text(row.pop(key)) for key in names.IDS if key in row), None)
    title, source = as_text(row.pop("title", None)), as_text(row.pop("source", None))
    return Document(body, name, title, source, fields=row)


def text_keys(keys: Collection[str]) -> list[str]:
    """An object's fields that hold its text. Beside a whole text, `sections` would repeat it."""
    own = [name for name in BODY if name in keys][:1]
    nested = SUBSECTIONS + ["sections"] * (own in ([], ["paragraphs"]))
    return own + [name for name in nested if name in keys]


def _body(row: Row, place: str) -> Text:
    """Take an object's text out of it, followed by that of its sections at any depth."""
    keys = text_keys(row)
    own = next((name for name in keys if name in BODY), None)
    nested = [row.pop(name) for name in keys if name != own]
    body = "" if nested and not own else _sentences(_take(row, BODY, place), place)
    parts = [body if isinstance(body, str) or own != "paragraphs" else "\n\n".join(body)]
    for sections in filter(None, nested):
        parts += [_document(one, place).text for one in as_items(sections) or [sections]]
    if len(parts := [part for part in parts if part] or parts[:1]) == 1:
        return parts[0]
    if all(isinstance(part, list) for part in parts):
        return [sentence for part in parts for sentence in part]
    return "\n\n".join(part if isinstance(part, str) else "\n".join(part) for part in parts)


def summaries(value: Any, name: str, lists: Lists, place: str) -> list[Summary]:
    """The summaries in a text, a list, an object with a text, or an object of them by system."""
    value = _joined(value) if lists.tokens else value
    if is_keyed(value):
        return [s for key, v in value.items() for s in _one_set(v, str(key), lists, place)]
    return _one_set(value, name, lists, place)


def is_keyed(value: Any) -> bool:
    """Whether a value is an object of summaries by system, and not one summary with its fields."""
    own = {*INNER_SUMMARY[:3], "summary_text", "generated_text"}
    return isinstance(value, dict) and own.isdisjoint(_named(value))


def _one_set(value: Any, name: str, lists: Lists, place: str) -> list[Summary]:
    items = [value]
    if isinstance(value, dict):
        items = (as_items(value) if lists.items == "summaries" else None) or items
    elif isinstance(value, list) and value:
        items = value if lists.items == "summaries" or isinstance(value[0], list | dict) else items
    return [_summary(item, name, place) for item in items]


def _summary(item: Any, name: str, place: str) -> Summary:
    if not isinstance(item, dict):
        return Summary(_sentences(item, place), name)
    row = _named(item)
    written = [key for key in row if names.OUTPUT.fullmatch(key)]
    body = _take(row, INNER_SUMMARY + written * (len(written) == 1), place)
    return Summary(_sentences(body, place), name, fields=row)


def _named(item: dict[Any, Any]) -> Row:
    return {field_name(str(key)) or "unnamed": value for key, value in item.items()}


def _take(row: Row, usual: list[str], place: str) -> Any:
    if name := next((name for name in usual if name in row), None):
        return row.pop(name)
    raise InputError(
        f"{place}: an object has the fields {', '.join(list(row)[:20])}, and no text. Give the "
        "path to its text, as in --text-field 'items[].body' or --summary-field 'items[].body'."
    )


def _joined(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _joined(inner) for key, inner in value.items()}
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return " ".join(value)
    return list(map(_joined, value)) if isinstance(value, list) else value


def text(value: Any, place: str) -> str:
    """A value that must be a text. One that stands for a missing value is empty."""
    if isinstance(value, list | dict | bool | bytes):
        raise InputError(
            f"{place}: expected text, but found a value of type {type(value).__name__}."
        )
    found = "" if value is None else str(value)
    return "" if len(found) < 10 and found.strip().lower() in MISSING else found


def _sentences(value: Any, place: str) -> Text:
    if not isinstance(value, list):
        return text(value, place)
    return [item if isinstance(item, str) else text(item, place) for item in value]
