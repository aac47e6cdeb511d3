"""Store the rows that the CSTNews readers collected."""

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.loader.cstnews.corpus import CSTNews
from sentpos.schema import ddl


def store(connection: Connection, corpus: CSTNews) -> None:
    """Create the layer tables, fill them, and derive each sentence's features."""
    ddl.run(connection, "cstnews.sql")
    query = "select cluster_id, summary_set, summary_number, summary_id from summaries"
    summary_ids = {row[:3]: row[3] for row in connection.execute(query).fetchall()}
    query = "select document_id, document_key from _store.documents"
    document_keys = dict(connection.execute(query).fetchall())
    for table, rows in corpus.tables.items():
        if rows and "summary" in rows[0]:
            rows[:] = [
                row for row in rows if row["summary"] in summary_ids
            ]  # an empty one has no id
            for row in rows:
                row["summary_id"] = summary_ids[row.pop("summary")]
        if not rows:
            continue
        frame = pl.DataFrame({name: [row[name] for row in rows] for name in rows[0]})
        if table == "links":
            keys = pl.col("document_id").replace_strict(document_keys).alias("document_key")
            ddl.insert(connection, "_store.links", frame.with_columns(keys).drop("document_id"))
        else:
            ddl.insert(
                connection,
                table,
                frame.unique(maintain_order=True) if table == "synsets" else frame,
            )
    ddl.run(connection, "cstnews_features.sql")
