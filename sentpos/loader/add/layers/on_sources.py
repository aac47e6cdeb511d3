"""Read a layer of source sentences, spans or sentence pairs."""

from sentpos.errors import InputError
from sentpos.loader.add import Addition, keys
from sentpos.loader.add.keys import Keys, UnmatchedError
from sentpos.loader.add.layers.rows import KEY_COLUMNS, SOURCES, Layer
from sentpos.loader.options import LayerOptions
from sentpos.loader.plan import Plan, listed
from sentpos.loader.records import Row

WANTED = ["document_id", "cluster_id", "document_order", *KEY_COLUMNS["pair"], "start", "end"]


class SourceLayer(Layer):
    """Rows that name a document, and a place in it."""

    side = SOURCES
    nulls = "null in documents it never names"

    def __init__(self, addition: Addition, index: Keys, options: LayerOptions) -> None:
        super().__init__(addition, index, options)
        self.table = table = keys.KeyedTable(self.file, WANTED)
        given = set(table.keys)
        kind = "sentence" if "position" in given else "span"
        if {"position", "target_position"} <= given:
            kind = "pair"
        if not given & {"document_id", "cluster_id"} or (
            kind == "span" and not {"start", "end"} <= given
        ):
            raise InputError(
                f"{self.file.name} has the fields {listed(table.table.names, 800)}. A layer needs "
                "document_id with position, or with start and end; a pair adds target_document_id "
                "and target_position. For labels of summaries, pass --on summaries."
            )
        used = {*KEY_COLUMNS[kind], *(["document_id"] if "document_id" in given else WANTED[1:3])}
        table.keys = {key: field for key, field in table.keys.items() if key in used}
        self.kind = self.label = kind

    def show(self, name: str) -> None:
        """Show the reading plan."""
        plan = Plan()
        plan.say("layer", f"{self.file.name}, as the {self.kind} layer {name}")
        plan.say("on", "the sources")
        self.table.show(plan, "kept", self.options)

    def resolve(self, row: Row, place: str) -> Row:
        """The row, with its document and its place as the database has them."""
        document = self.index.document(row, place)
        if self.kind == "span":
            row["start"], row["end"] = keys.span(row, "", place)
        else:
            row["position"] = self._sentence(row, "position", document, place)
        if self.kind == "pair":
            target = {"document_id": row.get("target_document_id", document.id)}
            other = self.index.document(target, place)
            row["target_position"] = self._sentence(row, "target_position", other, place)
            row["target_document_id"] = other.id
        for key in self.table.keys.keys() & {"cluster_id", "document_order"}:
            row.pop(key, None)
        return row | {"document_id": document.id, "_key": document.key}

    def covered(self, rows: str) -> str:
        """The documents that the layer names."""
        return f"texts.document_id in (select document_id from ({rows}))"

    def _sentence(self, row: Row, name: str, document: keys.DocumentRow, place: str) -> int:
        position = keys.position(row, name, place, zero_based=self.options.zero_based)
        if not 1 <= position <= document.sentences:
            raise UnmatchedError(
                f"{document.id} has {document.sentences} sentences, not {position}"
            )
        return position
