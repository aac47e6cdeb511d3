"""Store users' own columns: first as text, then with the one type that fits all their values."""

import json
from collections.abc import Sequence

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader.records import Issues, Row
from sentpos.schema import ddl

MOST_COLUMNS = 5_000
MISSING = "('na', 'n/a', '#n/a', 'nan', 'null', 'none', '-', '#div/0!', '#value!')"
WHOLE = r"[-+]?(0|[1-9]\d{0,17})"
TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
NAMED_MONTHS = (
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%d-%b-%y",
    "%d-%b-%Y",
    "%Y%m%d%H%M%S",
)


def _number(pattern: str, text: str = "v", kind: str = "double") -> str:
    """`text` as a number where v fits the pattern, whatever its digits' width or group spaces."""
    plain = "translate(v, '０１２３４５６７８９．，－−', '0123456789.,--')"
    joined = rf"regexp_replace({plain}, '[ \xa0\x{{202f}}''’](\d{{3}})', '\1', 'g')"
    number = f"if(regexp_full_match(v, '{pattern}'), try_cast({text} as {kind}), null)"
    return f"list_transform([{joined}], lambda v: {number})[1]"


def _date(*formats: str) -> str:
    timed = [date + time for date in formats for time in TIMES if "%H" not in date or not time]
    return f"try_strptime(v, {ddl.literal(timed)})"


def _numeric_date(first: str, second: str) -> str:
    return _date(*(mark.join([first, second, year]) for year in ("%y", "%Y") for mark in "/.-"))


# Each reading is null where it does not fit. Two readings in one group must not disagree.
READINGS = (
    [_number(WHOLE, kind="bigint")],
    [_number(rf"({WHOLE}(\.\d+)?|[-+]?\.\d+)([eE][-+]?\d+)?")],
    [
        _number(rf"({WHOLE}|-?[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d+)?", "translate(v, ',.', '.')"),
        _number(rf"({WHOLE}|-?[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d+)?", "replace(v, ',', '')"),
    ],
    ["case lower(v) when 'true' then true when 'false' then false end"],
    [r"if(regexp_matches(v, '^\d{4}[-/]\d\d?[-/]\d'), try_cast(v as timestamp), null)"],
    [_numeric_date("%d", "%m"), _numeric_date("%m", "%d")],
    [_date(*NAMED_MONTHS)],
)
SERIAL_DATE = [
    "if(regexp_full_match(v, '[2-5]\\d{4}'), '1899-12-30'::date + to_days(v::int), null)"
]


def as_text(value: object) -> str | None:
    """A cell as text; an empty one is null."""
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)


def text_frame(rows: Sequence[Row]) -> pl.DataFrame:
    """Rows with any keys, as a frame of text columns."""
    names: dict[str, None] = {}
    for row in rows:
        if row.keys() != names.keys():
            names.update(dict.fromkeys(row))
    if len(names) > MOST_COLUMNS:
        raise InputError(f"the records have more than the limit of {MOST_COLUMNS:,} fields.")
    cells = {name: [row.get(name) for row in rows] for name in names}
    return pl.DataFrame(
        pl.Series(
            name,
            values if set(map(type, values)) == {str} else list(map(as_text, values)),
            pl.String,
        )
        for name, values in cells.items()
    ).select(pl.all().str.strip_chars().replace("", None))


def widen(connection: Connection, table: str, names: Sequence[str]) -> None:
    """Give a table a text column for each name that it lacks."""
    present = ddl.column_types(connection, table)
    for name in names:
        if name not in present:
            connection.execute(f"alter table {table} add column {ddl.quote(name)} varchar")


def typed(
    connection: Connection, table: str, names: Sequence[str], file: str | None, issues: Issues
) -> list[str]:
    """For each text column, SQL that reads it as numbers, booleans or dates if every value is
    one."""
    return [
        f"{_reading(connection, table, name, file, issues)} as {ddl.quote(name)}" for name in names
    ]


def _reading(
    connection: Connection, table: str, name: str, file: str | None, issues: Issues
) -> str:
    column = ddl.quote(name)
    values = f"(select {column} as v from {table} where lower({column}) not in {MISSING})"

    def example(condition: str) -> str | None:
        row = connection.execute(f"select v from {values} where {condition} limit 1").fetchone()
        return row[0] if row else None

    first = example("true")
    if first is None or name.split("_")[-1] == "id":
        return column
    if not any(map(str.isdigit, first)) and first.lower() not in {"true", "false"}:
        return column
    for group in (SERIAL_DATE, *READINGS) if "date" in name.split("_") else READINGS:
        fitting = [reading for reading in group if example(f"{reading} is null") is None]
        if len(fitting) > 1 and (doubtful := example(" != ".join(fitting))):
            detail = f"'{doubtful}' in {name} can be read two ways, so the column stays text"
            issues.add(file, None, "ambiguous-value", f"{detail}. Write 2024-02-01 or 1234.5.")
            return column
        if fitting:
            return f"list_transform([{column}], lambda v: {fitting[0]})[1]"
    number = f"coalesce({', '.join(READINGS[1] + READINGS[2])})"
    if example(f"v = {ddl.literal(first)} and {number} is not null"):
        detail = (
            f"'{example(f'{number} is null')}' in {name} is no number, so the column stays text"
        )
        issues.add(file, None, "mixed-column", detail)
    return column
