"""PALAVRAS parses. The TigerXML is read by pattern, since some files are not well-formed."""

import html
import re

from sentpos.loader.cstnews import matcher
from sentpos.loader.cstnews.folder import Folder, Rows, text_of
from sentpos.loader.files import File

PARSE = re.compile(r'<s id="s([0-9]{1,6})"[^\n]*? text="([^\n]*)">')
TOKEN = re.compile(
    r'<t id="(\w+)" word="(.*?)" lemma="(.*?)" pos="(.*?)" morph="(.*?)" sem="(.*?)"'
)
NODE = re.compile(
    r'<nt id="(\w+)" cat="([^"]*)"|<(edge|secedge) label="([^"]*)" idref="(\w+)"|<t id="(\w+)"'
)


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
        parent, functions = None, {}
        for phrase, category, kind, label, child, token in NODE.findall(body):
            if kind:
                functions[child] = label if kind == "edge" else functions.get(child)
                yield (
                    "syntax_edges",
                    parse
                    | {
                        "parent": parent,
                        "child": child,
                        "function": label,
                        "is_secondary": kind != "edge",
                    },
                )
            elif phrase:
                yield "syntax_phrases", parse | {"node": phrase, "phrase": category}
            parent = phrase or token or parent
        tokens = TOKEN.findall(body)
        positions = _positions(
            folder.sentences[document], first, last, [token[1] for token in tokens]
        )
        for order, ((node, word, lemma, tag, morphology, meaning), position) in enumerate(
            zip(tokens, positions, strict=True), 1
        ):
            yield (
                "syntax_tokens",
                {
                    **parse,
                    "position": position,
                    "token": order,
                    "node": node,
                    "word": html.unescape(word),
                    "lemma": None if lemma == "--" else html.unescape(lemma),
                    "part_of_speech": tag,
                    "morphology": None if morphology == "--" else morphology,
                    "semantic_class": None if meaning == "--" else meaning,
                    "function": functions.get(node),
                },
            )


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
