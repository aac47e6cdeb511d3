"""PALAVRAS parses. The TigerXML is read by pattern, since some files are not well-formed."""

import html
import re
from collections.abc import Sequence
from typing import Any

from sentpos.loader.cstnews import matcher
from sentpos.loader.cstnews.folder import Folder, Rows, text_of
from sentpos.loader.files import File

PARSE = re.compile(r'<s id="s([0-9]{1,6})"[^\n]*? text="([^\n]*)">')
TOKEN_COLUMNS = ("node", "word", "lemma", "part_of_speech", "morphology", "semantic_class")
TOKEN = re.compile(
    r'<t id="(\w+)" word="(.*?)" lemma="(.*?)" pos="([^"]*)" morph="([^"]*)" sem="([^"]*)"'
)
PHRASE = re.compile(r'<nt id="(\w+)" cat="([^"]*)"')
EDGE = re.compile(r'<(?:n?t id="(\w+)"|(sec)?edge label="([^"]*)" idref="(\w+)")')
# These tables are large, so they come as one row of lists for each parse.
LISTED = ("syntax_tokens", "syntax_phrases", "syntax_edges")


def read(folder: Folder, file: File) -> Rows:
    """Parses, tokens, phrases and edges. A title's have no position."""
    document, is_title = folder.document_of(file), "titulo" in file.stem.lower()
    parts = PARSE.split(text_of(file))
    texts = [html.unescape(text) for text in parts[2::3]]
    spans = [(None, None)] * len(texts) if is_title else folder.place(file, texts)
    if any(re.search("Ã[\xa0-\xbf]|ï¿", text) for text in texts):
        folder.issues.add(file.name, None, "garbled-text", "parsed from wrongly decoded text; kept")
    for count, text, body, (first, last) in zip(
        parts[1::3], texts, parts[3::3], spans, strict=True
    ):
        if first is None and not is_title:
            folder.unplaced(file, f"parse {count}")
        parse = {"document_id": document, "is_title": is_title, "parse": int(count)}
        yield "parses", parse | {"position": first, "last_position": last, "text": text}
        if phrases := PHRASE.findall(body):
            yield "syntax_phrases", parse | _lists(("node", "phrase"), phrases)
        parent, edges = None, []
        for node, secondary, label, child in EDGE.findall(body):
            if node:
                parent = node
            else:
                edges.append((parent, child, label, bool(secondary)))
        if edges:
            names = ("parent", "child", "function", "is_secondary")
            yield "syntax_edges", parse | _lists(names, edges)
        if found := TOKEN.findall(body):
            tokens = _lists(TOKEN_COLUMNS, found)
            for name in ("word", "lemma") if "&" in body else ():
                tokens[name] = list(map(html.unescape, tokens[name]))
            for name in ("lemma", "morphology", "semantic_class"):
                tokens[name] = [None if value == "--" else value for value in tokens[name]]
            functions = {child: label for _, child, label, secondary in edges if not secondary}
            tokens["function"] = [functions.get(node) for node in tokens["node"]]
            tokens["position"] = _positions(folder.sentences[document], first, last, tokens["word"])
            yield "syntax_tokens", parse | tokens | {"token": list(range(1, len(found) + 1))}


def _lists(names: Sequence[str], rows: list[Any]) -> dict[str, list[Any]]:
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


def _positions(
    sentences: list[str], first: int | None, last: int | None, words: list[str]
) -> list[int | None]:
    """Each token's sentence. One that cannot be matched stays with the token before it."""
    if first is None or first == last:
        return [first] * len(words)
    result: list[int | None] = []
    current = first
    for place, _ in matcher.place(sentences[first - 1 : last], words).spans:
        current = first + place - 1 if place else current
        result.append(current)
    return result
