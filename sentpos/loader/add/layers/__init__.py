"""Add a user's own annotations of the sources or of the summaries."""

import re

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import DatabaseError, InputError
from sentpos.loader import columns, names
from sentpos.loader.add import Addition, keys
from sentpos.loader.add.keys import Keys
from sentpos.loader.add.layers import by_sentence, side
from sentpos.loader.add.layers.on_sources import SourceLayer
from sentpos.loader.add.layers.on_summaries import SummaryLayer
from sentpos.loader.add.layers.rows import KEY_COLUMNS, Layer
from sentpos.loader.checks import annotations
from sentpos.loader.options import LayerOptions
from sentpos.progress import log
from sentpos.schema import ddl, features, writer

COMMENTS = {
    "end": "The span's end, excluded.",
    "start": "The span's character offset, from 0.",
    "target_document_id": "The other sentence's document.",
    "target_position": "The other sentence's position.",
}
ON_SENTENCE = keys.SPAN_ON_SENTENCE.format(
    sentence="sentences", start="staged.start::integer", end='staged."end"::integer'
)
SPREAD = """
select staged.*, sentences.position
from staged inner join {sentences} as sentences on staged._key::integer = sentences.{key}
"""
# Each row, once for each sentence that it lies on.
PLACE = {"span": f"{SPREAD} where {ON_SENTENCE}", "whole": SPREAD}


def add(addition: Addition, name: str, options: LayerOptions) -> None:
    """Store the layer as the table `name`."""
    connection, file, issues = addition.connection, addition.file, addition.issues
    index = Keys(connection)
    reader = SummaryLayer if side.is_summaries(addition, index, options) else SourceLayer
    layer = reader(addition, index, options)
    layer.show(name)
    if options.dry_run:
        return
    _make_room(connection, name, replace=options.replace)
    if layer.kind == "span":
        annotations.spans(connection, file.name, insist=options.insist)
    own, count = _place(addition, layer)
    quotes = names.QUOTE if reader is SummaryLayer else names.SENTENCE_TEXT
    if quoted := next((column for column in quotes if column in own), None):
        annotations.layer(
            connection, file.name, quoted, issues, layer.side.stored, insist=options.insist
        )
    _store(addition, layer, name, own)
    usable = ", ".join(by_sentence.add(connection, layer, name, own))
    log.info(f"Added {count:,} rows as the table {name}. --by and --where can use {usable}.")
    layer.explain(name)


def _make_room(connection: Connection, name: str, *, replace: bool) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,40}", name):
        raise InputError(f"'{name}' cannot name a table. Use lower-case letters, digits and _.")
    query = "select feature_table from layers where name = ? and kind != 'corpus'"
    if earlier := connection.execute(query, [name]).fetchone():
        if not replace:
            raise DatabaseError(f"the layer {name} already exists. Pass --replace to overwrite it.")
        connection.execute(f'drop table "{name}"; drop table _store."{earlier[0]}"')
        connection.execute("delete from layers where name = ?", [name])
        features.rebuild(connection)
    elif connection.execute(
        "select table_name from information_schema.tables where lower(table_name) = $1 "
        "union all select name from layers where name = $1",
        [name],
    ).fetchone():
        raise DatabaseError(f"the name {name} is taken in this database. Choose another.")


def _place(addition: Addition, layer: Layer) -> tuple[list[str], int]:
    """Fill the table `placed`. Returns the file's own columns, and how many rows were placed."""
    connection, file, rows = addition.connection, addition.file, layer.read()
    frame = columns.text_frame(rows).with_row_index("_row")
    writer.stage(connection, "staged", frame)
    sentences, key = layer.side.stored
    placed = PLACE.get(layer.kind, "from staged").format(sentences=sentences, key=key)
    connection.execute(f"create or replace temp table placed as {placed}")
    lost = connection.execute(
        "select _line::integer from staged anti join placed using (_row) order by 1"
    ).fetchall()
    for (line,) in lost:
        detail = "the span lies on no sentence; left out"
        addition.issues.add(file.name, line, "unmatched-key", detail)
    if len(lost) == len(rows):
        raise InputError(f"no span in {file.name} lies on a sentence.")
    taken = {"_line", "_key", "_row", layer.side.id, *KEY_COLUMNS[layer.kind]}
    return [column for column in frame.columns if column not in taken], len(rows) - len(lost)


def _store(addition: Addition, layer: Layer, name: str, own: list[str]) -> None:
    connection, file = addition.connection, addition.file
    selected = [
        "summary_id::integer as summary_id" if layer.side.id == "summary_id" else layer.side.id,
        f"position::integer as {layer.side.position}",
    ]
    selected += [
        f'"{column}"' if column.endswith("_id") else f'"{column}"::integer as "{column}"'
        for column in KEY_COLUMNS[layer.kind]
        if column != "position"
    ]
    selected += columns.typed(connection, "placed", own, file.name, addition.issues)
    table = ddl.quote(name)
    connection.execute(
        f"create table {table} as select {', '.join(selected)} from placed "
        "order by _row, position::integer"
    )
    comments = (
        ddl.column_comments(connection) | COMMENTS | dict.fromkeys(own, f"A column of {file.name}.")
    )
    ddl.comment(
        connection, "table", table, f"A {layer.label} annotation from {file.name}.", comments
    )
