"""How public releases pack things: documents in one text, and roles and splits in file names."""

import re

from sentpos.loader.files import File

SEPARATOR = re.compile(r"\|{5,}|story_separator_special_tag|<doc-sep>")
PASSAGE = re.compile(r"^Passage \d+:\r?\n", re.M)
SPLITS = {"train": "train", "test": "test"} | dict.fromkeys(
    ["dev", "val", "valid", "validation"], "validation"
)
SOURCE_WORDS = {
    "source",
    "sources",
    "src",
    "document",
    "documents",
    "docs",
    "article",
    "articles",
    "texts",
    "input",
    "inputs",
}
SUMMARY_WORDS = {
    "target",
    "targets",
    "tgt",
    "reference",
    "references",
    "ref",
    "refs",
    "gold",
    "summary",
    "summaries",
    "highlights",
    "abstract",
    "abstracts",
}


def documents_in(text: str) -> list[str]:
    """The documents of a Multi-News style text."""
    if text.startswith("Passage 1:") and PASSAGE.match(text):
        return PASSAGE.split(text)[1:]
    if "|" not in text and "_" not in text and "<" not in text:
        return [text]
    pieces = SEPARATOR.split(text)
    return pieces[:-1] if len(pieces) > 1 and not pieces[-1].strip() else pieces


def words_of(name: str) -> list[str]:
    """The lower-cased words of a file or folder name."""
    return re.findall(r"[a-z]+", name.lower())


def split_named_by(file: File) -> str | None:
    """The split in a name such as `test-00000-of-00002.parquet` or `val.source`."""
    named = {SPLITS[word] for part in file.parts[-2:] for word in words_of(part) if word in SPLITS}
    return named.pop() if len(named) == 1 else None
