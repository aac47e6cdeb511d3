"""Split each document, and find where its story starts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from sentpos.errors import InputError
from sentpos.loader.records import Cluster, Document, Issues, Origin, characters, place
from sentpos.text import front_matter, sentences
from sentpos.text.sentences import Sentences

RECORDS, CHARACTERS = 1000, 10_000_000  # in a block
EVIDENCE = 60  # documents of a block that are looked at
MOST_UNSPLIT = 0.2  # of the documents; fewer are left out, and more are refused


@dataclass
class Stories:
    """What the corpus shows of its habits, and how each document is then read."""

    language: str
    issues: Issues
    keep_front_matter: bool = False
    insist: bool = False
    has_headlines: bool = False
    documents: int = 0
    unsplit: int = 0

    def looked_at(self, clusters: Iterable[Cluster]) -> Iterator[Cluster]:
        """Each cluster, once the block that it is in has been looked at."""
        for block in _blocks(clusters):
            self.look_at(block)
            yield from block

    def look_at(self, clusters: list[Cluster]) -> None:
        """Learn from a block of the corpus whether its documents have headlines."""
        texts = {str(one.text[:100]): one.text for c in clusters for one in c.documents}
        # A short later block is no evidence against the one before it.
        if len(texts) >= EVIDENCE or not self.documents:
            sample = [*texts.values()][:: len(texts) // EVIDENCE + 1]
            self.has_headlines = front_matter.has_headlines(sample)

    def story(self, document: Document, found: Sentences, origin: Origin) -> Sentences | None:
        """A document's sentences without its front matter, or None if they cannot be told."""
        if document.paragraphs and len(document.paragraphs) >= len(found.texts):
            found = found._replace(paragraphs=document.paragraphs[: len(found.texts)])
        if not found.texts:
            return found
        is_raw, marked = isinstance(document.text, str), document.marked
        self.documents += 1
        if is_raw and not self.insist and sentences.is_unsplit(found.texts):
            self._leave_out(origin)
            return None
        if self.keep_front_matter:  # but a title that CoNLL-U repeats is never a sentence
            kinds = ["headline" for _ in takewhile("title".__eq__, map(str, marked or ()))]
        else:
            blocks = ["headline" if kind == "title" else kind for kind in marked or ()]
            kinds = front_matter.kinds(
                found, self.language, document.title, is_habit=self.has_headlines, marked=blocks
            )
        if kinds and not is_raw and marked is None:
            what = ", ".join(dict.fromkeys(kinds))
            detail = (
                f"its first {len(kinds)} sentences look like front matter ({what}); kept as given"
            )
            self.issues.add(*origin, "front-matter", detail)
        elif 0 < len(kinds) < len(found.texts):
            found = front_matter.take(found, kinds)
        headlines = (one.text.strip("#*_ ") for one in found.asides if one.kind == "headline")
        document.title = document.title or next(headlines, None)
        return found

    def _leave_out(self, origin: Origin) -> None:
        self.unsplit += 1
        self.issues.add(*origin, "unsplit", "the text has no marks between its sentences; left out")
        if self.documents >= EVIDENCE:
            self.refuse_unsplit()

    def refuse_unsplit(self) -> None:
        """Refuse a corpus in which text that cannot be split is more than an exception."""
        if self.unsplit > MOST_UNSPLIT * self.documents:
            file, line = next(row[:2] for row in self.issues.rows if row[2] == "unsplit")
            raise InputError(
                f"{place(file or '', line)}: the text has no marks between its sentences, like "
                f"{self.unsplit:,} of {self.documents:,} documents, so it would count as one. "
                "Split it with a tool for that (such as wtpsplit, or PyThaiNLP for Thai), and "
                "give a list of sentences or one on each line. If each really is one sentence, "
                "pass --insist."
            )


def _blocks(clusters: Iterable[Cluster]) -> Iterator[list[Cluster]]:
    block: list[Cluster] = []
    size = 0
    for cluster in clusters:
        block.append(cluster)
        size += sum(characters(one.text) for one in cluster.documents)
        if len(block) >= RECORDS or size >= CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block
