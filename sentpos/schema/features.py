"""The views whose columns depend on the corpus's own fields and on its layers."""

from duckdb import DuckDBPyConnection as Connection

from sentpos.schema import ddl

DOCUMENTS = """
select
    documents.document_id, clusters.cluster_id, documents.document_order, documents.source,
    documents.title, documents.published_at, documents.document_sentences {fields}
from _store.documents
inner join _store.clusters using (cluster_key) {join_fields}
"""
SUMMARIES = """
select
    summaries.summary_id, clusters.cluster_id, documents.document_id, summaries.summary_set,
    summaries.summary_number, summaries.label, summaries.word_count {summary_fields}
from _store.summaries
inner join _store.clusters using (cluster_key)
left join _store.documents using (document_key) {join_summary_fields}
"""
SENTENCE_FEATURES = """
select
    documents.document_id, sentences.position, sentences.paragraph, sentences.paragraph_sentence,
    sentences.text, sentences.word_count, documents.document_order, documents.source,
    documents.title, documents.published_at, documents.document_sentences,
    if(documents.document_sentences <= 20, 'short', 'long') as document_class,
    clusters.cluster_id, clusters.category, clusters.split, documents.cluster_documents
    {fields} {layers}, documents.cluster_key, sentences.document_key
from _store.sentences
inner join (_store.documents inner join _store.clusters using (cluster_key) {join_fields})
    using (document_key) {join_layers}
"""
SUMMARY_FEATURES = """
select
    summaries.summary_id, sentences.position as summary_position, sentences.text as summary_text,
    summaries.summary_set, summaries.summary_number, summaries.word_count as summary_words
    {distinct_fields} {summary_layers}
from _store.summary_sentences as sentences
inner join _store.summaries using (summary_id) {join_summary_fields} {join_summary_layers}
"""
VIEWS = {
    "documents": (DOCUMENTS, "A source text, with the corpus's own fields."),
    "summaries": (SUMMARIES, "A summary of a cluster, or of one document in it, with its fields."),
    "sentence_features": (SENTENCE_FEATURES, "A source sentence, with all that --by can use."),
    "summary_features": (SUMMARY_FEATURES, "A summary sentence, with all that --by can use."),
}
COMMENTS = {
    "summaries": {"document_id": "The one document summarized; null for a summary of the cluster."},
    "sentence_features": {"document_class": "short for up to 20 sentences, else long."},
    "summary_features": {
        "summary_text": "The summary sentence's text.",
        "summary_words": "How many words the whole summary has.",
    },
}
FIELD = "A field of the corpus's own."

# Names that a corpus's own fields cannot take, because a view or the shared steps use them.
RESERVED = frozenset(
    """document_id position paragraph paragraph_sentence text word_count document_order source title
    published_at document_sentences document_class cluster_id category split cluster_documents
    cluster_key document_key grp summary_set set_number policy_score
    summaries links axis bins""".split()
)
RESERVED_IN_SUMMARIES = frozenset(
    "summary_id cluster_id document_id summary_set summary_number word_count".split()
)


def rebuild(connection: Connection) -> None:
    """Define the views over the fields and layers that the database now has."""
    parts = _layers(connection, "layers", "document_key", "position")
    parts |= _layers(connection, "summary_layers", "summary_id", "summary_position")
    own = {}
    for table in ("fields", "summary_fields"):
        key, *own[table] = ddl.column_types(connection, f"_store.{table}")
        parts[table] = f", {table}.* exclude ({key})" if own[table] else ""
        parts[f"join_{table}"] = f"left join _store.{table} using ({key})" if own[table] else ""
    known = ddl.column_comments(connection)
    for name, (template, description) in VIEWS.items():
        fields = own["summary_fields" if name == "summaries" else "fields"]
        if name == "summary_features":
            renamed = _apart(connection, ["label", *own["summary_fields"]])
            parts["distinct_fields"] = "".join(
                f", {'summaries' if old == 'label' else 'summary_fields'}.{ddl.quote(old)} "
                f"as {ddl.quote(new)}"
                for old, new in renamed.items()
            )
            fields = [new for old, new in renamed.items() if (old, new) != ("label", "label")]
        connection.execute(f"create or replace view {name} as {template.format(**parts)}")
        comments = known | COMMENTS.get(name, {}) | dict.fromkeys(fields, FIELD)
        ddl.comment(connection, "view", name, description, comments)


def _layers(connection: Connection, name: str, key: str, position: str) -> dict[str, str]:
    """The columns and the joins of the layers on one side: the sources or the summaries."""
    query = (
        "select feature_table from layers "
        "where feature_table is not null and starts_with(kind, 'summary') = ? order by name"
    )
    tables = [ddl.quote(t) for (t,) in connection.execute(query, [key == "summary_id"]).fetchall()]
    return {
        name: "".join(f", {table}.* exclude ({key}, {position})" for table in tables),
        f"join_{name}": " ".join(
            f"left join _store.{table} on {table}.{key} = sentences.{key} "
            f"and {table}.{position} = sentences.position"
            for table in tables
        ),
    }


def _apart(connection: Connection, fields: list[str]) -> dict[str, str]:
    """Names for a summary's fields that neither the sources nor a layer has, so --by is clear."""
    taken = {"summary_position", "summary_text", "summary_words", "summary_set", "summary_number"}
    query = "select feature_table from layers where starts_with(kind, 'summary')"
    layers = [f"_store.{ddl.quote(table)}" for (table,) in connection.execute(query).fetchall()]
    for table in ("sentence_features", *layers):
        taken |= {name.lower() for name in ddl.column_types(connection, table)}
    names = {}
    for field in fields:
        name = field
        while name.lower() in taken or (name != field and name in fields):
            name = f"summary_{name}"
        taken.add(name.lower())
        names[field] = name
    return names
