"""Store the rows that the CSTNews readers collected."""

from itertools import chain

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.loader.cstnews import syntax
from sentpos.loader.cstnews.corpus import CSTNews
from sentpos.loader.records import Row
from sentpos.schema import ddl, writer

LINKS = """
select given_links.* exclude (document_id), document_key
from temp.given_links inner join _store.documents using (document_id)
"""


def store(connection: Connection, corpus: CSTNews) -> None:
    """Create the layer tables, fill them, and derive each sentence's features."""
    ddl.run(connection, "cstnews.sql")
    query = "select cluster_id, summary_set, summary_number, summary_id from summaries"
    summary_ids = {row[:3]: row[3] for row in connection.execute(query).fetchall()}
    for table, rows in corpus.tables.items():
        if rows and "summary" in rows[0]:
            rows[:] = [row for row in rows if row["summary"] in summary_ids]  # none if it was empty
            for row in rows:
                row["summary_id"] = summary_ids[row.pop("summary")]
        if not rows:
            continue
        frame = _unlisted(rows) if table in syntax.LISTED else _frame(rows, list(rows[0]))
        if table in {"links", "examined"}:
            writer.stage(connection, f"given_{table}", frame)
        elif table == "synsets":
            writer.insert(connection, table, frame.unique(frame.columns[:2], maintain_order=True))
        else:
            writer.insert(connection, table, frame)
    if corpus.tables["examined"]:
        writer.mark_examined(connection, "from temp.given_examined")
    if corpus.tables["links"]:
        writer.insert_links(connection, LINKS)
    ddl.run(connection, "cstnews_features.sql")


def _frame(rows: list[Row], names: list[str]) -> pl.DataFrame:
    return pl.DataFrame({name: [row[name] for row in rows] for name in names})


def _unlisted(rows: list[Row]) -> pl.DataFrame:
    lists = [name for name, value in rows[0].items() if isinstance(value, list)]
    shared = _frame(rows, [name for name in rows[0] if name not in lists])
    repeated = shared[np.repeat(np.arange(len(rows)), [len(row[lists[0]]) for row in rows])]
    return repeated.with_columns(
        pl.Series(name, list(chain.from_iterable(row[name] for row in rows))) for name in lists
    )
