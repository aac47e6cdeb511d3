"""Take a corpus a block at a time, while a second process splits the next block's sources."""

import multiprocessing
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from typing import NamedTuple

from sentpos.loader.records import Cluster, characters
from sentpos.text import sentences
from sentpos.text.sentences import Sentences

RECORDS, CHARACTERS = 1000, 10_000_000  # in a block


class Block(NamedTuple):
    """Clusters, and those of their texts that are being split."""

    clusters: list[Cluster]
    texts: list[str]
    job: Future[list[Sentences]] | None

    def split(self) -> dict[str, Sentences]:
        """The sentences of these texts, once they are ready."""
        return dict(zip(self.texts, self.job.result(), strict=True)) if self.job else {}


def read(
    clusters: Iterable[Cluster], language: str, *, threads: int
) -> "Generator[Block, None, None]":
    """The blocks. A corpus of one needs no second process."""
    may_start = threads > 1 and not multiprocessing.current_process().daemon
    seen: set[int] = set()  # a source that comes again is never split again
    waiting, pool = None, None
    with ExitStack() as stack:
        for group in _grouped(clusters):
            given = (one.text for cluster in group for one in cluster.documents)
            raw = {hash(t): t for t in given if isinstance(t, str) and len(t) < CHARACTERS}
            texts, job = [text for key, text in raw.items() if key not in seen], None
            seen.update(raw)
            if waiting and texts and may_start:
                from sentpos import processes

                pool = pool or stack.enter_context(processes.second("splits sentences"))
                job = pool.submit(sentences.split_each, texts, language)
            if waiting:
                yield waiting
            waiting = Block(group, texts, job)
        if waiting:
            yield waiting


def _grouped(clusters: Iterable[Cluster]) -> Iterator[list[Cluster]]:
    group: list[Cluster] = []
    size = 0
    for cluster in clusters:
        group.append(cluster)
        size += sum(characters(one.text) for one in cluster.documents)
        if len(group) >= RECORDS or size >= CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group
