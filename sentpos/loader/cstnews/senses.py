"""WordNet senses of nouns and verbs, written as `avião<2691156>`."""

import html
import re

from sentpos.loader.cstnews.folder import Folder, Rows, text_of
from sentpos.loader.files import File

TAG = re.compile(r"(?<![^\s>])([^\s<>]*) ?<([0-9]{1,9})>")
USED_SYNSET = re.compile(rb'<synset name="\{([^"]*)\}" id="([0-9]{1,9})" nSelect="[1-9]')


def read(folder: Folder, file: File) -> Rows:
    """Each tagged word."""
    parts = TAG.split(text_of(file))
    words, synsets = parts[1::3], parts[2::3]
    spans = folder.place(file, [part for index, part in enumerate(parts) if index % 3 != 2])
    for word, synset, (position, _) in zip(words, synsets, spans[1::2], strict=True):
        if position is None:
            folder.unplaced(file, f"the tagged word '{word}'")
        row = {"document_id": folder.document_of(file), "position": position, "word": word}
        yield "word_senses", row | {"part_of_speech": file.parts[-2].lower(), "synset": int(synset)}


def read_names(_folder: Folder, file: File) -> Rows:
    """The English words of each synset used in a cluster's ontology."""
    for name, synset in USED_SYNSET.findall(file.data()):
        yield (
            "synsets",
            {
                "part_of_speech": file.parts[-2].lower(),
                "synset": int(synset),
                "name": html.unescape(name.decode(errors="replace")),
            },
        )
