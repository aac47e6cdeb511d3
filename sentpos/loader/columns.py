"""Store users' own columns: first as text, then with the one type that fits all their values."""

import json
from collections.abc import Collection, Iterable, Sequence

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader.records import Issues, Row
from sentpos.schema import ddl, features

MOST_COLUMNS = 5_000
DATE_FIELDS = ("field_published_at", "published", "publication_date", "date", "date_created")
MISSING = "('na', 'n/a', '#n/a', 'nan', 'null', 'none', '-', '#div/0!', '#value!')"
WHOLE = r"[-+]?(0|[1-9]\d{0,17})"
EXACT = r"[-+]?(0|[1-9]\d{0,14})"  # the whole numbers that a double surely keeps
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
    # A spreadsheet's day numbers, tried only under a name with "date".
    [r"if(regexp_full_match(v, '[2-5]\d{4}'), '1899-12-30'::date + to_days(v::int), null)"],
    [f"if(regexp_full_match(v, '{WHOLE}'), v::bigint, null)"],  # the usual case of the next
    [_number(WHOLE, kind="bigint")],
    [_number(rf"({EXACT}(\.\d+)?|[-+]?\.\d+)([eE][-+]?\d+)?")],
    [
        _number(rf"({EXACT}|-?[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d+)?", "translate(v, ',.', '.')"),
        _number(rf"({EXACT}|-?[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d+)?", "replace(v, ',', '')"),
    ],
    ["case lower(v) when 'true' then true when 'false' then false end"],
    [r"if(regexp_matches(v, '^\d{4}[-/]\d\d?[-/]\d'), try_cast(v as timestamp), null)"],
    [_numeric_date("%d", "%m"), _numeric_date("%m", "%d")],
    [_date(*NAMED_MONTHS)],
)
ANY_NUMBER = f"coalesce({', '.join(READINGS[3] + READINGS[4])})"
# Each distinct value of the columns that could be anything but text.
CELLS = f"""
create or replace temp table cells as
with found as (
    select distinct name, v[:61] as v from (select {{columns}} from {{table}})
    unpivot (v for name in (columns(*)))
)
from found where lower(v) not in {MISSING}
qualify max(length(v)) over (partition by name) <= 60
    and avg(regexp_matches(v, '(?i)\\pN|^(true|false)$')::integer) over (partition by name) >= 0.5
"""
MIXED = """
select name, min(v) filter (where {number} is null and v !~ '[0-9]+') as word from temp.cells
group by name having word is not null and avg(({number} is not null)::integer) >= 0.5 order by name
"""


def as_text(value: object) -> str | None:
    """A cell as text; an empty one is null."""
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))  # a frame turns whole numbers with gaps into floats
    return None if value is None else str(value)


def free_names(names: Iterable[str], reserved: Collection[str]) -> dict[str, str]:
    """Each field's column name. One that is reserved gets `field_` before it."""
    result = {name: name for name in names}
    for name in result:
        while result[name] in reserved or (result[name] != name and result[name] in result):
            result[name] = f"field_{result[name]}"
    return result


def renamed(row: Row, reserved: frozenset[str]) -> Row:
    """A row under its column names."""
    if row.keys().isdisjoint(reserved):
        return row
    return {column: row[name] for name, column in free_names(row, reserved).items()}


def text_frame(rows: Sequence[Row]) -> pl.DataFrame:
    """Rows with any keys, as a frame of text columns."""
    names: dict[str, None] = {}
    for row in rows:
        if row.keys() != names.keys():
            names.update(dict.fromkeys(row))
    if len(names) > MOST_COLUMNS:
        raise InputError(f"the records have more than the limit of {MOST_COLUMNS:,} fields.")
    if not names:
        return pl.DataFrame()
    # Row by row, as the cells lie in memory.
    cells = [v if type(v) is str else as_text(v) for row in rows for v in map(row.get, names)]
    texts = pl.Series(cells, dtype=pl.String).str.strip_chars().replace("", None).to_frame()
    return texts.select(
        pl.first().gather_every(len(names), number).alias(name) for number, name in enumerate(names)
    )


def widen(connection: Connection, table: str, names: Sequence[str]) -> None:
    """Give a table a text column for each name that it lacks."""
    present = ddl.column_types(connection, table)
    new = [ddl.quote(name) for name in names if name not in present]
    if len(new) > 20:  # each alteration copies the whole definition
        added = ", ".join(f"null::varchar as {name}" for name in new)
        kind = "temp table" if table.startswith("temp.") else "table"
        connection.execute(f"create or replace {kind} {table} as select *, {added} from {table}")
    else:
        for name in new:
            connection.execute(f"alter table {table} add column {name} varchar")


def type_document_fields(connection: Connection, issues: Issues) -> None:
    """Give the documents' fields their types, and the documents their dates."""
    _, *names = ddl.column_types(connection, "_store.fields")
    if not names:
        return
    selected = ", ".join(typed(connection, "_store.fields", names, None, issues))
    _replace(connection, "_store.fields", f"select document_key, {selected} from _store.fields")
    types = ddl.column_types(connection, "_store.fields")
    if date := next((name for name in DATE_FIELDS if types.get(name) == "TIMESTAMP"), None):
        connection.execute(
            f"update _store.documents set published_at = given.{date} from _store.fields as given "
            "where documents.document_key = given.document_key"
        )


def store_summary_fields(connection: Connection, issues: Issues) -> None:
    """Move `new_summary_fields` in beside the stored ones.

    A summary that came in several rows, as with a rating by each judge, gets lists of values.
    """
    new, table = "temp.new_summary_fields", "_store.summary_fields"
    _, *names = ddl.column_types(connection, new)
    if "label" in names:
        names.remove("label")
        connection.execute(
            "update _store.summaries set label = given.label from (select summary_id, "
            f"string_agg(distinct label, ', ' order by label) as label from {new} group by all) "
            "as given where summaries.summary_id = given.summary_id"
        )
    if not names:
        return
    quoted = list(map(ddl.quote, names))
    counts = ", ".join(f"count(distinct {name})" for name in quoted)
    query = f"select max(columns(*)) from (select {counts} from {new} group by summary_id)"
    most = connection.execute(query).fetchall()[0]
    merged = ", ".join(
        f"list({name} order by _row) as {name}" if (count or 0) > 1 else f"min({name}) as {name}"
        for name, count in zip(quoted, most, strict=True)
    )
    selected = ", ".join(typed(connection, new, names, None, issues))
    rows = f"select summary_id, rowid as _row, {selected} from {new}"
    sides = [f"(from {table})", f"(select summary_id, {merged} from ({rows}) group by summary_id)"]
    old_types, new_types = (ddl.column_types(connection, side) for side in sides)
    for name in old_types.keys() & new_types.keys():
        if len(kinds := {old_types[name], new_types[name]}) > 1 and kinds != {"BIGINT", "DOUBLE"}:
            as_text = f"{ddl.quote(name)}::varchar as {ddl.quote(name)}"
            sides = [f"(select * replace ({as_text}) from {side})" for side in sides]
    _replace(connection, table, f"from ({' union all by name '.join(sides)}) order by summary_id")


def _replace(connection: Connection, table: str, query: str) -> None:
    key, *_ = ddl.column_types(connection, table)
    connection.execute(f"create or replace table {table} as {query}")
    comments = dict.fromkeys(ddl.column_types(connection, table), features.FIELD)
    comments[key] = "What the fields describe."
    ddl.comment(connection, "table", table, "Further fields, one column each.", comments)


def typed(
    connection: Connection, table: str, names: Sequence[str], file: str | None, issues: Issues
) -> list[str]:
    """For each text column, SQL that reads it as numbers, booleans or dates if all values are."""
    found = {name: ddl.quote(name) for name in names}
    if candidates := [ddl.quote(name) for name in names if name.split("_")[-1] != "id"]:
        connection.execute(CELLS.format(table=table, columns=", ".join(candidates)))
        for number, group in enumerate(READINGS):
            for name, fits, doubtful in _fitting(connection, group, dates_only=not number):
                if all(fits) and doubtful:
                    detail = (
                        f"'{doubtful}' in {name} can be read two ways, so the column stays text"
                    )
                    issues.add(
                        file, None, "ambiguous-value", f"{detail}. Write 2024-02-01 or 1234.5."
                    )
                else:
                    reading = group[fits.index(True)]
                    found[name] = f"list_transform([{found[name]}], lambda v: {reading})[1]"
        for name, value in connection.execute(MIXED.format(number=ANY_NUMBER)).fetchall():
            detail = f"'{value}' in {name} is no number, so the column stays text"
            issues.add(file, None, "mixed-column", detail)
    return [f"{reading} as {ddl.quote(name)}" for name, reading in found.items()]


def _fitting(
    connection: Connection, group: list[str], *, dates_only: bool
) -> list[tuple[str, list[bool], str | None]]:
    """Take out of `cells` the columns that a reading of the group fits. Returns each one's name,
    which readings fit, and a value on which they disagree."""
    fits = ", ".join(f"bool_and({reading} is not null)" for reading in group)
    found = connection.execute(
        f"select name, [{fits}] as fits, min(v) filter (where {group[0]} != {group[-1]}) "
        "from temp.cells where not ? or list_contains(name.split('_'), 'date') "
        "group by name having list_bool_or(fits) order by name",
        [dates_only],
    ).fetchall()
    if found:
        query = "delete from temp.cells where name in (select unnest(?))"
        connection.execute(query, [[name for name, _, _ in found]])
    return found
