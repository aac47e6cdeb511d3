"""The two views whose columns depend on the corpus: `documents` and `sentence_features`."""

from duckdb import DuckDBPyConnection as Connection

from sentpos.schema import ddl

DOCUMENTS = """
create or replace view documents as
select
    documents.document_id, clusters.cluster_id, documents.document_order, documents.source,
    documents.title, documents.published_at, documents.document_sentences {fields}
from _store.documents
inner join _store.clusters using (cluster_key) {join_fields}
"""

SENTENCE_FEATURES = """
create or replace view sentence_features as
select
    documents.document_id, sentences.position, sentences.paragraph, sentences.paragraph_sentence,
    sentences.text, sentences.word_count, documents.document_order, documents.source,
    documents.title, documents.published_at, documents.document_sentences,
    if(documents.document_sentences <= 20, 'short', 'long') as document_class,
    clusters.cluster_id, clusters.category, clusters.split, documents.cluster_documents
    {fields} {layer_columns}, documents.cluster_key, sentences.document_key
from _store.sentences
inner join (_store.documents inner join _store.clusters using (cluster_key) {join_fields})
    using (document_key) {join_layers}
"""

DOCUMENT_CLASS = "short for a document of up to 20 sentences, else long."

# Names that a corpus's own fields cannot take, because the view or the shared steps use them.
RESERVED = frozenset(
    """document_id position paragraph paragraph_sentence text word_count document_order source title
    published_at document_sentences document_class cluster_id category split cluster_documents
    cluster_key document_key grp summary_set set_number policy_score
    summaries links axis bins""".split()
)


def rebuild(connection: Connection) -> None:
    """Define both views over the fields and layers that the database now has."""
    has_fields = len(ddl.column_types(connection, "_store.fields")) > 1
    tables = connection.execute(
        "select feature_table from layers where feature_table is not null order by name"
    ).fetchall()
    layers = [ddl.quote(table) for (table,) in tables]
    parts = {
        "fields": ", fields.* exclude (document_key)" * has_fields,
        "join_fields": "left join _store.fields using (document_key)" * has_fields,
        "layer_columns": "".join(f", {t}.* exclude (document_key, position)" for t in layers),
        "join_layers": " ".join(
            f"left join _store.{table} using (document_key, position)" for table in layers
        ),
    }
    comments = ddl.column_comments(connection) | {"document_class": DOCUMENT_CLASS}
    for name, template, description in (
        ("documents", DOCUMENTS, "A source text, with the corpus's own fields."),
        ("sentence_features", SENTENCE_FEATURES, "A source sentence, with all that --by can use."),
    ):
        connection.execute(template.format(**parts))
        ddl.comment(connection, "view", name, description, comments)
