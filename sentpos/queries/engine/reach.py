"""What a user's SQL reaches through the views and macros that they have stored."""

import re
from collections.abc import Iterable

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError
from sentpos.queries.engine.parsing import tokens

# Ours have a comment, or are in the schema _store.
STORED = """
select lower(view_name), sql from duckdb_views()
where comment is null and not internal and schema_name != '_store'
union all
select lower(function_name), macro_definition from duckdb_functions()
where comment is null and database_name = current_database() and schema_name != '_store'
order by all
"""
QUALIFIED_LINKS = re.compile(r"\.[\s\"]*alignments\b|\b_store[\s\".]+links\b")


def definitions(connection: Connection, texts: Iterable[str]) -> list[str]:
    """The SQL of the stored views and macros that these texts name, however indirectly."""
    stored, found, waiting = connection.execute(STORED).fetchall(), [], list(texts)
    while waiting and stored:
        text = _code(waiting.pop())
        named = [row for row in stored if re.search(rf"(?<!\w){re.escape(row[0])}(?!\w)", text)]
        stored = [row for row in stored if row not in named]
        found += [sql for _, sql in named]
        waiting += [sql for _, sql in named]
    return found


def refuse_mixed_links(connection: Connection, texts: list[str]) -> None:
    """Only the plain name `alignments` is narrowed to one method, so other ways must choose."""
    own, stored = (" ".join(map(_code, some)) for some in (texts, definitions(connection, texts)))
    is_past = QUALIFIED_LINKS.search(f"{own} {stored}") or re.search(r"\balignments\b", stored)
    if is_past and not re.search(r"\bmethod\b", f"{own} {stored}"):
        methods = connection.execute("select distinct method from _store.link_methods").fetchall()
        if len(methods) > 1:
            raise QueryError(
                "the SQL reads links through a view, a macro or a qualified name, which would "
                "count those of every method. Read `alignments` itself, or filter by `method`."
            )


def _code(text: str) -> str:
    return " ".join(tokens(text)).lower()
