"""The one path from batches into the corpus tables."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos import progress
from sentpos.loader import columns, frames, overlaps
from sentpos.loader.batch import Batch, Splitter, Stored
from sentpos.loader.checks import language
from sentpos.loader.records import Issues, Summary
from sentpos.loader.sources import Source
from sentpos.schema import inputs, writer
from sentpos.text.words import Vocabulary

ISSUE = {"file": pl.String, "line": pl.Int32, "kind": pl.String, "detail": pl.String}
STORED = """
select cluster_key, summary_id, summary_set, document_key, summary_number,
    list(text order by position)
from _store.summaries inner join _store.summary_sentences using (summary_id)
where cluster_key in (select unnest($keys)) and summary_set in (select unnest($sets))
group by all order by summary_id
"""
DOCUMENTS = """
select cluster_key, map(list(document_id), list(document_key)), sum(document_sentences)
from _store.documents where cluster_key in (select unnest($keys)) group by all order by cluster_key
"""


class Writer:
    """Tokenizes batches and stores them."""

    def __init__(self, connection: Connection, vocabulary: Vocabulary, issues: Issues) -> None:
        self.connection, self.vocabulary, self.issues = connection, vocabulary, issues
        self._set_aside: Counter[str] = Counter()
        self._foreign = Issues()  # kept apart, as another thread finds them
        connection.execute("create or replace temp table new_summary_fields (summary_id integer)")
        self._stored_words = len(vocabulary)

    def write(self, source: Iterable[Batch]) -> None:
        """Store a corpus. While the caller splits, each later step has a thread of its own."""
        steps: list[Callable[[Any], Any]] = [self._encode, self._tables, self._store]
        pending: deque[Future[Any]] = deque()
        with ExitStack() as stack, progress.bar("Loading", unit="documents") as bar:
            pools = [ThreadPoolExecutor(1) for _ in steps]
            for pool in pools:
                stack.callback(pool.shutdown, cancel_futures=True)
            for batch in source:
                done = pools[0].submit(steps[0], batch)
                for pool, step in zip(pools[1:], steps[1:], strict=True):
                    done = pool.submit(lambda step, before: step(before.result()), step, done)
                pending.append(done)
                if len(pending) > len(steps):
                    bar.update(pending.popleft().result())
            for future in pending:
                future.result()

    def add_summaries(self, grouped: Mapping[int, list[Summary]], splitter: Splitter) -> None:
        """Store summaries by the keys of clusters that are already in the database."""
        values = {"keys": list(grouped), "sets": list({s.set for g in grouped.values() for s in g})}
        stored = defaultdict(list)
        for key, *summary in self.connection.execute(STORED, values).fetchall():
            stored[key].append(Stored(*summary))
        clusters = self.connection.execute(DOCUMENTS, {"keys": values["keys"]}).fetchall()
        for key, documents, size in progress.each(clusters, "Adding summaries", "clusters"):
            origin = grouped[key][0].origin or ("", None)
            splitter.add_summaries(grouped[key], key, documents, size, origin, stored[key])
            splitter.batch.weight += 100 * size
            if splitter.is_full():
                self._write_summaries(splitter.take())
        self._write_summaries(splitter.take())
        if splitter.merged:
            progress.log.warning(
                f"{splitter.merged:,} summaries came again in other rows, and count once."
            )

    def _write_summaries(self, batch: Batch) -> None:
        keys = sorted({row[1] for row in batch.summaries}) or [0]
        rows = pl.DataFrame(
            self.connection.sql(
                "select cluster_key, document_key, position, content_words, words "
                "from _store.sentences where cluster_key between $first and $last "
                "and cluster_key in (select unnest($keys))",
                params={"first": keys[0], "last": keys[-1], "keys": keys},
            )
        ).rechunk()
        sources = overlaps.Side(rows, self.vocabulary.content(rows["words"]))
        self._store(frames.of_summaries(self._encode(batch), sources, self.vocabulary))

    def finish(self) -> None:
        """Store the words that were new, and the summaries' fields."""
        self.issues.rows += self._foreign.rows
        columns.store_summary_fields(self.connection, self.issues)
        if self._set_aside:
            kinds = ", ".join(f"{n:,} {kind}" for kind, n in self._set_aside.most_common())
            progress.log.warning("Not counted as sentences, and kept in set_aside: %s.", kinds)
        writer.insert(
            self.connection, "_store.vocabulary", self.vocabulary.frame(self._stored_words)
        )

    def _encode(self, batch: Batch) -> frames.Encoded:
        return frames.encode(batch, self.vocabulary)

    def _tables(self, encoded: frames.Encoded) -> frames.Tables:
        tables, origins = frames.of_corpus(encoded, self.vocabulary), encoded.batch.origins
        language.note_others(tables["sentences"], origins, self.vocabulary.language, self._foreign)
        return tables

    def _store(self, tables: frames.Tables) -> int:
        self._set_aside.update(tables["set_aside"]["kind"])
        for name, rows in tables.items():
            table = "temp.new_summary_fields" if name == "summary_fields" else f"_store.{name}"
            if name.endswith("fields"):
                columns.widen(self.connection, table, rows.columns)
            writer.insert(self.connection, table, rows)
        return len(tables.get("documents", ()))


def write_origins(
    connection: Connection, sources: Sequence[Source], issues: Issues, *, is_addition: bool
) -> None:
    """Store which files were read, and what was skipped or repaired."""
    checksums: dict[Path, int | None] = {one.path: None for one in sources if one.path}
    checksums |= {file.path: file.checksum for one in sources for file in one.files if file.path}
    rows = [inputs.row(path, crc, is_addition=is_addition) for path, crc in checksums.items()]
    rows += [{"is_addition": is_addition, "name": ""} for one in sources if not one.path]
    writer.insert(connection, "_store.inputs", pl.DataFrame(rows, infer_schema_length=None))
    writer.insert(connection, "load_issues", frames.of_rows(issues.rows, ISSUE))
