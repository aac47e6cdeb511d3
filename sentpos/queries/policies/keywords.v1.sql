-- kind: policy
-- purpose: Distinct topic keywords in the sentence
-- unit: Keywords per sentence
-- citation: Lin and Hovy 1997, "Identifying Topics by Position"
-- row: a summary and a source sentence. The score is null in a document without keywords.
-- needs: subtopic labels, a keywords field or titles
select
    summary_documents.summary_id,
    summary_documents.document_id,
    sentences.position,
    if(
        documents.keyword_keys is null, null,
        len(list_filter(documents.keyword_keys, lambda key: list_contains(sentences.words, key)))
    ) as score
from _store.sentences
inner join _store.documents using (document_key)
inner join summary_documents using (document_key)
