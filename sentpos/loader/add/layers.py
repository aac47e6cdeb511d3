"""Add a user's own annotations of sentences, spans or sentence pairs."""

import re

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import DatabaseError, InputError
from sentpos.loader import columns, names
from sentpos.loader.add import Addition, keys
from sentpos.loader.add.keys import Keys, UnmatchedError
from sentpos.loader.checks import annotations
from sentpos.loader.files import File
from sentpos.loader.options import AddOptions
from sentpos.loader.plan import Plan, listed
from sentpos.loader.records import Issues, Row
from sentpos.progress import log
from sentpos.schema import ddl, features, writer

KEY_COLUMNS = {
    "sentence": ["position"],
    "span": ["start", "end"],
    "pair": ["position", "target_document_id", "target_position"],
}
COMMENTS = {
    "end": "The span's end, excluded.",
    "start": "The span's character offset, from 0.",
    "target_document_id": "The other sentence's document.",
    "target_position": "The other sentence's position.",
}
ON_SENTENCE = keys.SPAN_ON_SENTENCE.format(
    sentence="sentences", start="staged.start::integer", end='staged."end"::integer'
)
PLACE_SPANS = f"""
create or replace temp table placed as
select staged.*, sentences.position
from staged
inner join _store.sentences on staged._key::integer = sentences.document_key
where {ON_SENTENCE}
"""


def add(addition: Addition, name: str, options: AddOptions) -> None:
    """Store the layer as the table `name`."""
    connection, file, issues = addition.connection, addition.file, addition.issues
    kind, given = _plan(file, name, options)
    if options.dry_run:
        return
    _make_room(connection, name, replace=options.replace)
    rows = _read(connection, kind, given, issues, zero_based=options.zero_based)
    frame = columns.text_frame(rows).with_row_index("_row")
    own = [
        c
        for c in frame.columns
        if c not in {"_line", "_key", "_row", "document_id", *KEY_COLUMNS[kind]}
    ]
    writer.stage(connection, "staged", frame)
    if kind == "span":
        annotations.spans(connection, file.name, insist=options.insist)
    connection.execute(
        PLACE_SPANS if kind == "span" else "create or replace temp table placed as from staged"
    )
    lost = connection.execute(
        "select _line::integer from staged anti join placed using (_row) order by 1"
    ).fetchall()
    for (line,) in lost:
        issues.add(file.name, line, "unmatched-key", "the span lies on no sentence; left out")
    if len(lost) == len(rows):
        raise InputError(f"no span in {file.name} lies on a sentence.")
    if quoted := next((column for column in names.SENTENCE_TEXT if column in own), None):
        annotations.layer(connection, file.name, quoted, issues, insist=options.insist)
    key_columns = [
        f'"{column}"' if column.endswith("_id") else f'"{column}"::integer as "{column}"'
        for column in dict.fromkeys(["document_id", "position", *KEY_COLUMNS[kind]])
    ]
    selected = ", ".join(key_columns + columns.typed(connection, "placed", own, file.name, issues))
    table = ddl.quote(name)
    connection.execute(
        f"create table {table} as select {selected} from placed order by _row, position::integer"
    )
    comments = (
        ddl.column_comments(connection) | COMMENTS | dict.fromkeys(own, f"A column of {file.name}.")
    )
    ddl.comment(connection, "table", table, f"A {kind} annotation from {file.name}.", comments)
    usable = ", ".join(_add_features(connection, name, kind, own))
    log.info(
        f"Added {len(rows) - len(lost):,} rows as the table {name}. "
        f"--by and --where can use {usable}."
    )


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


def _plan(file: File, name: str, options: AddOptions) -> tuple[str, keys.KeyedTable]:
    wanted = ["document_id", "cluster_id", "document_order", *KEY_COLUMNS["pair"], "start", "end"]
    table = keys.KeyedTable(file, wanted)
    given = set(table.keys)
    kind = "sentence" if "position" in given else "span"
    if {"position", "target_position"} <= given:
        kind = "pair"
    if not given & {"document_id", "cluster_id"} or (
        kind == "span" and not {"start", "end"} <= given
    ):
        raise InputError(
            f"{file.name} has the fields {listed(table.table.names, 800)}. A layer needs "
            "document_id with position, or with start and end; a pair adds target_document_id "
            "and target_position."
        )
    used = {*KEY_COLUMNS[kind], *(["document_id"] if "document_id" in given else wanted[1:3])}
    table.keys = {key: field for key, field in table.keys.items() if key in used}
    plan = Plan()
    plan.say("layer", f"{file.name}, as the {kind} layer {name}")
    table.show(plan, "kept", options)
    return kind, table


def _read(
    connection: Connection, kind: str, table: keys.KeyedTable, issues: Issues, *, zero_based: bool
) -> list[Row]:
    index, file, result = Keys(connection), table.table.file, []
    for line, place, row in table.rows(issues):
        try:
            document = index.document(row, place)
            if kind == "span":
                row["start"], row["end"] = keys.span(row, "", place)
            else:
                row["position"] = _sentence(row, "position", document, place, zero_based)
            if kind == "pair":
                other = index.document(
                    {"document_id": row.get("target_document_id", document.id)}, place
                )
                row["target_position"] = _sentence(row, "target_position", other, place, zero_based)
                row["target_document_id"] = other.id
        except UnmatchedError as reason:
            issues.add(file.name, line, "unmatched-key", f"{reason}; left out")
            continue
        for key in table.keys.keys() & {"cluster_id", "document_order"}:
            row.pop(key, None)
        result.append(row | {"document_id": document.id, "_key": document.key, "_line": line})
    if not result:
        raise InputError(
            f"no row of {file.name} fits this database. Line {issues.rows[-1][1]}: "
            f"{issues.rows[-1][3]}."
        )
    return result


def _sentence(row: Row, name: str, document: keys.DocumentRow, place: str, zero_based: bool) -> int:
    position = keys.position(row, name, place, zero_based=zero_based)
    if not 1 <= position <= document.sentences:
        raise UnmatchedError(f"{document.id} has {document.sentences} sentences, not {position}")
    return position


def _add_features(connection: Connection, name: str, kind: str, own: list[str]) -> list[str]:
    """One row per sentence, so that joining the layer can never multiply sentences."""
    rows = f'from "{name}"'
    if kind == "pair":
        rows += (
            " union all select * replace (target_document_id as document_id, target_position as "
            f'position) from "{name}"'
        )
    count = f"{name}_rows"
    selected = [f'count(layer.position) as "{count}"']
    comments = {
        count: f"How many rows of {name} lie on the sentence; null in documents it never names."
    }
    for column in own:
        value, feature = f"layer.{ddl.quote(column)}", f"{name}_{column}"
        several = connection.execute(
            f"select 1 from ({rows}) as layer group by document_id, position having "
            f"count(distinct {value}) > 1"
        ).fetchone()
        merged = f"list_sort(list_distinct(list({value})))" if several else f"min({value})"
        selected.append(f"{merged} as {ddl.quote(feature)}")
        comments[feature] = f"The sentence's {'values' if several else 'value'} of {name}.{column}."
    if clash := set(comments) & set(ddl.column_types(connection, "sentence_features")) or (
        {count} if "rows" in own else None
    ):
        raise InputError(
            f"sentence_features already has {min(clash)}. Rename the layer or its column."
        )
    table = f'_store."features_{name}"'
    connection.execute(
        f"create table {table} as select document_key, sentences.position, {', '.join(selected)} "
        "from _store.sentences join _store.documents using (document_key) "
        f"left join ({rows}) as layer using (document_id, position) "
        f"where documents.document_id in (select document_id from ({rows})) group by all"
    )
    ddl.comment(
        connection,
        "table",
        table,
        f"A sentence's features from {name}.",
        ddl.column_comments(connection) | comments,
    )
    connection.execute("insert into layers values (?, ?, ?)", [name, kind, f"features_{name}"])
    features.rebuild(connection)
    return list(comments)
