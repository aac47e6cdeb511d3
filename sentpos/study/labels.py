"""Tell labels, which a page without text may show, from pieces of the corpus."""

from duckdb import DuckDBPyConnection as Connection

from sentpos.schema import ddl

# One word or code is a label. A few words are one if no text has them; more are text.
PHRASES = r"""
select distinct {column}::varchar from {table}
where not regexp_full_match({column}::varchar, '[[:graph:]\p{{Latin}}\p{{Cyrillic}}]{{0,100}}')
limit 21
"""
QUOTED = """
select 1 from (
    select text from _store.sentences
    union all select text from _store.summary_sentences
    union all select title from _store.documents
) where contains(lower(text), lower(?)) limit 1
"""


def are_labels(connection: Connection, table: str, column: str) -> bool:
    """Whether none of a column's values gives away text."""
    phrases = connection.execute(PHRASES.format(table=table, column=ddl.quote(column))).fetchall()
    return len(phrases) <= 20 and not any(
        len(phrase) > 30
        or len(phrase.split()) > 3
        or connection.execute(QUOTED, [phrase.strip(" .\"'")]).fetchall()
        for (phrase,) in phrases
    )
