"""Rows with the signature that says how they were made."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries.engine.signature import Signature

if TYPE_CHECKING:
    import polars as pl


@dataclass
class Result:
    """Plain rows, so that printing them need not wait for polars to load."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]
    signature: Signature = field(default_factory=Signature)
    sql: str = ""  # runnable as it stands
    about: dict[str, Any] = field(default_factory=dict)  # what a chart needs to know
    notes: Sequence[str] = ()  # what it rests on

    def frame(self) -> "pl.DataFrame":
        """The rows as a polars frame, with the attributes `signature` and `notes`."""
        import polars as pl

        frame = pl.DataFrame(
            list(self.rows), schema=self.columns, orient="row", infer_schema_length=None
        )
        vars(frame).update(about=self.about, notes=list(self.notes))
        return signed(frame, self.signature)

    def records(self) -> list[dict[str, Any]]:
        """The rows as dictionaries."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def signed(frame: "pl.DataFrame", signature: Signature) -> "pl.DataFrame":
    """Attach a signature to a frame. Frames derived from it do not inherit it."""
    vars(frame)["signature"] = signature
    return frame


def fetch(connection: Connection, sql: str, parameters: object = ()) -> Result:
    """Run one statement."""
    cursor = connection.execute(sql, parameters)
    return Result([column[0] for column in cursor.description or ()], cursor.fetchall())
