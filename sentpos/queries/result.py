"""Rows with the signature that says how they were made."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.schema.database import metadata
from sentpos.version import __version__

if TYPE_CHECKING:
    import polars as pl


class Signature(dict[str, Any]):
    """Everything that a result depends on. Equal signatures mean equal results."""

    def __str__(self) -> str:
        return "|".join(
            f"{key}:{','.join(map(str, value)) if isinstance(value, list) else value}"
            for key, value in self.items()
        )


def given(settings: dict[str, object]) -> dict[str, object]:
    """The settings that have a value."""
    return {key: value for key, value in settings.items() if value is not None and value != []}


def sign(connection: Connection, **settings: object) -> Signature:
    """A signature of these settings, the corpus, its text processing and the package."""
    facts = metadata(connection)
    return Signature(
        given(settings),
        corpus=facts["fingerprint"],
        language=facts["language"],
        tokenizer=facts["tokenizer"],
        stop_list=facts["stop_list"],
        sentpos=__version__,
    )


@dataclass
class Result:
    """Plain rows, so that printing them need not wait for polars to load."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]
    signature: Signature = field(default_factory=Signature)
    sql: str = ""  # runnable as it stands
    about: dict[str, Any] = field(default_factory=dict)  # what a chart needs to know

    def frame(self) -> "pl.DataFrame":
        """The rows as a polars frame, with the signature as its attribute `signature`."""
        import polars as pl

        frame = pl.DataFrame(
            list(self.rows), schema=self.columns, orient="row", infer_schema_length=None
        )
        vars(frame)["about"] = self.about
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
