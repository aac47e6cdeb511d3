"""Turn a stored layer into columns of sentence_features or summary_features."""

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader.add.layers.rows import Layer
from sentpos.schema import ddl, features

FEATURES = """
create table {table} as
select sentences.{side.key}, sentences.position as {side.position}, {selected}
from {side.sentences} as sentences
inner join {side.texts} as texts using ({side.key})
left join ({rows}) as layer
    on texts.{side.id} = layer.{side.id} and sentences.position = layer.{side.position}
where {covered} group by all
"""


def add(connection: Connection, layer: Layer, name: str, own: list[str]) -> list[str]:
    """One row per sentence, so that joining the layer can never multiply sentences."""
    side, rows = layer.side, f'from "{name}"'
    if layer.kind == "pair":
        rows += (
            " union all select * replace (target_document_id as document_id, target_position as "
            f'position) from "{name}"'
        )
    count = f"{name}_rows"
    selected = [f'count(layer.{side.position}) as "{count}"']
    comments = {count: f"How many rows of {name} lie on the sentence; {layer.nulls}."}
    for column in own:
        value, feature = f"layer.{ddl.quote(column)}", f"{name}_{column}"
        several = connection.execute(
            f"select 1 from ({rows}) as layer group by {side.id}, {side.position} having "
            f"count(distinct {value}) > 1"
        ).fetchone()
        merged = f"list_sort(list_distinct(list({value})))" if several else f"min({value})"
        selected.append(f"{merged} as {ddl.quote(feature)}")
        comments[feature] = f"The sentence's {'values' if several else 'value'} of {name}.{column}."
    for view in ("sentence_features", "summary_features"):  # --by reads both
        taken = {*map(str.lower, ddl.column_types(connection, view)), *[count] * ("rows" in own)}
        if clash := taken & {*map(str.lower, comments)}:
            raise InputError(f"{view} already has {min(clash)}. Rename the layer or its column.")
    table = f'_store."features_{name}"'
    connection.execute(
        FEATURES.format(
            table=table,
            side=side,
            selected=", ".join(selected),
            rows=rows,
            covered=layer.covered(rows),
        )
    )
    ddl.comment(
        connection,
        "table",
        table,
        f"A sentence's features from {name}.",
        ddl.column_comments(connection) | comments,
    )
    connection.execute(
        "insert into layers values (?, ?, ?)", [name, layer.label, f"features_{name}"]
    )
    features.rebuild(connection)
    return list(comments)
