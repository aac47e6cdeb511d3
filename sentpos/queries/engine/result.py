"""Rows with the signature that says how they were made."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.queries.engine.signature import Signature

if TYPE_CHECKING:
    import polars as pl

# What a plain `low` and `high` can be the interval of, and what may follow NAME beside NAME_low.
ESTIMATES = ("mean", "difference", "f1", "plateau_start")
ENDINGS = ("", "_difference", "_effect", "_mean")


@dataclass
class Result:
    """Plain rows, so that printing them need not wait for polars to load."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]
    signature: Signature = field(default_factory=Signature)
    sql: str = ""  # runnable as it stands
    about: dict[str, Any] = field(default_factory=dict)  # what a chart needs to know
    notes: Sequence[str] = ()  # what it rests on
    warnings: Sequence[str] = ()  # those that were logged for it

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

    def intervals(self) -> dict[str, tuple[str, str]]:
        """Each estimate's column, with those of its interval. A doubtful one is left out."""
        columns = list(self.columns)
        found = {}
        for low in (name for name in columns if name == "low" or name.endswith("_low")):
            stem, high = low[:-4], f"{low[:-3]}high"
            plain = [self.about["value"]] if "value" in self.about else ESTIMATES
            names = [stem + ending for ending in ENDINGS] if stem else plain
            if high in columns and len(named := [n for n in columns if n in names]) == 1:
                found[named[0]] = low, high
        # Dropping columns must not make a doubtful pair look certain.
        before = self.about.get("intervals", found)
        return {name: pair for name, pair in found.items() if before.get(name) == pair}

    def select(self, names: Sequence[str]) -> "Result":
        """These columns, in this order."""
        columns = list(self.columns)
        for name in names:
            if name not in columns:
                raise InputError(f"no column '{name}'. The columns are: {', '.join(columns)}.")
            if names.count(name) > 1:
                raise InputError(f"--columns names {name} twice.")
        numbers = list(map(columns.index, names))
        rows = ([row[number] for number in numbers] for row in self.rows)
        about = self.about | {"intervals": self.intervals()}
        return replace(self, columns=names, rows=rows, about=about)


def signed(frame: "pl.DataFrame", signature: Signature) -> "pl.DataFrame":
    """Attach a signature to a frame. Frames derived from it do not inherit it."""
    vars(frame)["signature"] = signature
    return frame


def fetch(connection: Connection, sql: str, parameters: object = ()) -> Result:
    """Run one statement."""
    cursor = connection.execute(sql, parameters)
    return Result([column[0] for column in cursor.description or ()], cursor.fetchall())
