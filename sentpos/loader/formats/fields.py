"""Turn a table's rows into clusters: which field is the text, and what its lists mean."""

import ast
import io
import json
import re
import tokenize
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import Any

from sentpos.errors import InputError
from sentpos.loader.columns import as_text
from sentpos.loader.files import File
from sentpos.loader.formats import tables
from sentpos.loader.formats.conventions import documents_in, split_named_by
from sentpos.loader.options import LoadOptions
from sentpos.loader.records import REFERENCE, Cluster, Document, Issues, Row, Summary, Text
from sentpos.schema.features import RESERVED
from sentpos.text import sentences

# Usual names, in tiers: a later tier counts only if no earlier name is there.
TEXT = (
    "article articles document documents text texto dialogue article_text source_text".split(),
    "sentences paragraphs docs texts sources src body story content context report passage".split(),
    ["source"],
    ["input"],
)
SUMMARY = (
    "highlights summary summaries reference references reference_summary resumo sumário".split(),
    "target targets tgt abstract abstract_text answers tldr gold".split(),
    ["output"],
)
ID = (["id"], "document_id doc_id article_id paper_id uid guid".split())
CLUSTER = (["cluster_id", "cluster"],)
TITLE = (["title"], ["headline", "titulo", "título"])
KEYWORDS = (["keywords", "keyphrases"],)
TEXT_LISTS = {"sentences": "sentences", "paragraphs": "paragraphs"} | dict.fromkeys(
    ["documents", "articles", "docs", "texts", "sources"], "documents"
)
SEVERAL_SUMMARIES = {"summaries", "references", "targets", "answers"}
SAMPLE = 50


def usual(*groups: Sequence[Sequence[str]]) -> set[str]:
    """Every name in these groups of tiers."""
    return {name for tiers in groups for tier in tiers for name in tier}


def pick(
    names: Collection[str],
    tiers: Sequence[Sequence[str]],
    given: str | None,
    file: File,
    flag: str,
    *,
    needed: bool = True,
) -> str | None:
    """The field that the user named, or the one with a usual name."""
    for tier in [[tables.field_name(given)]] if given else tiers:
        found = [name for name in tier if name in names]
        if len(found) > 1 and needed:
            raise InputError(f"{file.name} has both {found[0]} and {found[1]}. Choose with {flag}.")
        if found:
            return found[0]
    if given or needed:
        listed = ", ".join(name[:40] for name in islice(names, 40))
        problem = f"has no field {given}" if given else f"has no usual {flag[2:].replace('-', ' ')}"
        raise InputError(f"{file.name} {problem}. Its fields are: {listed}. Name one with {flag}.")
    return None


def peek(rows: tables.Rows, file: File) -> tuple[list[Row], dict[str, None], tables.Rows]:
    """The first rows, their field names, and all the rows."""
    head = list(islice(rows, SAMPLE))
    if not head:
        raise InputError(f"{file.name} has no records.")
    sample = [row for _, row in head]
    return sample, dict.fromkeys(name for row in sample for name in row), chain(head, rows)


def read(files: Sequence[File], options: LoadOptions, issues: Issues) -> Iterator[Cluster]:
    """The clusters of one table, or of its shards."""
    given = options.summary_field
    given = [given] if isinstance(given, str) else list(given or ())
    flags = [options.text_field, options.id_field, options.cluster_field, *given]
    wanted = usual(TEXT, SUMMARY, ID, CLUSTER) | {tables.field_name(f) for f in flags if f}
    for file in files:
        sample, names, rows = peek(tables.read(file, wanted, issues), file)
        text = str(pick(names, TEXT, options.text_field, file, "--text-field"))
        others = [name for name in names if name != text]
        summary_fields = [
            str(pick(others, SUMMARY, name, file, "--summary-field"))
            for name in (given or [""] if options.summaries else [])
        ]
        mapping = Mapping(
            file,
            text,
            options.text_list or _text_list(text, sample, file),
            {
                name: summary_list(name, sample, options.summary_list, file, issues)
                for name in summary_fields
            },
            pick(names, ID, options.id_field, file, "--id-field", needed=False),
            pick(names, CLUSTER, options.cluster_field, file, "--cluster-field", needed=False),
            pick(
                [n for n in others if n not in summary_fields], TITLE, None, file, "", needed=False
            ),
            pick(others, KEYWORDS, None, file, "", needed=False),
            split_named_by(file),
        )
        clusters = (mapping.cluster(row, line) for line, row in rows)
        yield from _merge(clusters) if mapping.group else clusters


@dataclass
class Mapping:
    """What the fields of one file stand for."""

    file: File
    text: str
    text_list: str
    summaries: dict[str, str]  # field: what a list in it holds
    id: str | None
    group: str | None
    title: str | None
    keywords: str | None
    split: str | None

    def cluster(self, row: Row, line: int) -> Cluster:
        """One row's cluster. Takes the fields that it uses out of the row."""
        place = f"{self.file.name}, line {line}"
        documents = self._documents(unpack(row.pop(self.text, None)), place)
        summaries = []
        for field, meaning in self.summaries.items():
            is_reference = len(self.summaries) == 1 or (
                field in usual(SUMMARY) and len(usual(SUMMARY) & {*self.summaries}) == 1
            )
            value = row.pop(field, None)
            summaries += summaries_in(value, REFERENCE if is_reference else field, meaning, place)
        name = as_text(row.pop(self.id, None)) if self.id else None
        if self.group:
            if len(documents) == 1 and self.id != self.group:
                documents[0].id = name
            name = as_text(row.pop(self.group, name))
            if name is None:
                raise InputError(f"{place}: {self.group} is empty. Fill it in on every row.")
        category, split = as_text(row.pop("category", None)), as_text(row.pop("split", None))
        if row:
            self._describe(documents, row)
        return Cluster(
            name, documents, summaries, self.file.name, line, category, split or self.split
        )

    def _describe(self, documents: list[Document], row: Row) -> None:
        title = as_text(row.pop(self.title, None)) if self.title else None
        keywords = as_text(row.pop(self.keywords, None)) if self.keywords else None
        source = as_text(row.pop("source", None))
        for name in RESERVED.intersection(row):
            row[f"field_{name}"] = row.pop(name)
        for document in documents:
            document.title, document.source = document.title or title, document.source or source
            document.keywords = document.keywords or keywords
            document.fields = row | document.fields

    def _documents(self, value: Any, place: str) -> list[Document]:
        if isinstance(value, dict):
            value = [value]
        if not isinstance(value, list):
            return [Document(text) for text in documents_in(_text(value, place))]
        if self.text_list == "documents" or any(isinstance(item, list | dict) for item in value):
            if self.text_list in {"sentences", "paragraphs"} and all(
                isinstance(i, list) for i in value
            ):
                numbers = [n for n, items in enumerate(value, 1) for item in items if as_text(item)]
                flat = [_text(item, place) for items in value for item in items if as_text(item)]
                return [Document(flat, paragraphs=[*numbers])]
            return [self._document(item, place) for item in value]
        if self.text_list == "paragraphs":
            return [Document("\n\n".join(_text(item, place) for item in value))]
        return [Document(_sentences(value, place))]

    def _document(self, item: Any, place: str) -> Document:
        if not isinstance(item, dict):
            return Document(_sentences(item, place))
        row = tables.named(item, self.file, 1)
        text = pick(row, TEXT, None, self.file, "--text-field")
        name = pick(row, ID, None, self.file, "", needed=False)
        document = Document(
            _sentences(row.pop(str(text)), place), as_text(row.pop(name or "", None))
        )
        document.title = as_text(row.pop("title", None))
        self._describe([document], row)
        return document


def unpack(value: Any) -> Any:
    """A list that a spreadsheet cell holds as JSON, Python or NumPy text."""
    if isinstance(value, str) and value.endswith("]") and re.match(r"""\[\[?["']""", value):
        for parse in (json.loads, _python_list):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, tokenize.TokenError):
                return parse(value)
    return value


def _python_list(text: str) -> Any:
    """NumPy prints no commas, and without them Python would join the strings into one."""
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    items = (t.string + "," * (t.type == tokenize.STRING or t.string == "]") for t in tokens)
    (value,) = ast.literal_eval("".join(item for item in items if item != ","))
    return value


def summaries_in(value: Any, name: str, meaning: str, place: str) -> list[Summary]:
    """The summaries in one cell: a text, a list, or an object of texts by system."""
    value = unpack(value)
    if isinstance(value, dict):
        return [s for key, v in value.items() for s in summaries_in(v, key, meaning, place)]
    if isinstance(value, list) and value and (meaning == "summaries" or isinstance(value[0], list)):
        return [Summary(_sentences(item, place), name) for item in value]
    return [Summary(_sentences(value, place), name)]


def summary_list(
    name: str, sample: list[Row], given: str | None, file: File, issues: Issues
) -> str:
    """Whether a list in this field is several summaries or one summary's sentences."""
    lists = _lists(name, sample)
    if given or name in SEVERAL_SUMMARIES or all(len(items) < 2 for items in lists):
        return given or ("summaries" if name in SEVERAL_SUMMARIES else "sentences")
    if name == "highlights":
        return "sentences"
    several = name == "target" or _share_of_passages(lists) > 0.5
    meaning, other = ("summaries", "sentences") if several else ("sentences", "summaries")
    detail = f"lists in {name} were read as {meaning}; if they are not, pass --summary-list {other}"
    issues.add(file.name, None, "assumed", detail)
    return meaning


def _text_list(name: str, sample: list[Row], file: File) -> str:
    if name in TEXT_LISTS:
        return TEXT_LISTS[name]
    if _share_of_passages(_lists(name, sample)) > 0.2:
        raise InputError(
            f"{file.name}: the lists in {name} could be documents, paragraphs or sentences. "
            "Say which with --text-list."
        )
    return "unsaid"  # strings are sentences; lists and objects are documents


def _lists(name: str, sample: list[Row]) -> list[list[str]]:
    values = (unpack(row.get(name)) for row in sample)
    return [[i for i in value if isinstance(i, str)] for value in values if isinstance(value, list)]


def _share_of_passages(lists: list[list[str]]) -> float:
    """The share of list items that hold several sentences."""
    items = [item[:2000] for items in lists for item in items[:50]]
    return sum(len(sentences.split(item, "en").texts) > 1 for item in items) / max(len(items), 1)


def _text(value: Any, place: str) -> str:
    if isinstance(value, list | dict | bool | bytes):
        raise InputError(f"{place}: expected text, but found {str(value)[:40]}.")
    return "" if value is None else str(value)


def _sentences(value: Any, place: str) -> Text:
    return (
        [_text(item, place) for item in value] if isinstance(value, list) else _text(value, place)
    )


def _merge(rows: Iterable[Cluster]) -> Iterator[Cluster]:
    """Join the rows of a table that has one row per document."""
    seen = set()
    for name, group in groupby(rows, lambda cluster: cluster.id):
        first, *rest = members = list(group)
        if name in seen:
            raise InputError(
                f"{first.file}, line {first.line}: cluster {name} came up before. Sort the rows "
                "so that each cluster's are together."
            )
        seen.add(name)
        texts = {
            str([s.text for s in row.summaries])
            for row in members
            if all(s.text for s in row.summaries)
        }
        if len(texts) == len(members) > 1:  # each row has a summary of its own document
            for order, row in enumerate(members, 1):
                document = row.documents[0]
                document.id = document.id or f"D{order}_{name}"
                for summary in row.summaries if len(row.documents) == 1 else ():
                    summary.document_id = document.id
        for row in rest:
            if row.category not in {None, first.category} or row.split not in {None, first.split}:
                raise InputError(
                    f"{row.file}, line {row.line}: cluster {name} has two categories or splits."
                )
            first.documents += row.documents
            first.summaries += [s for s in row.summaries if s.text and s not in first.summaries]
        yield first
