-- kind: analysis
-- purpose: Documents whose words are the same as an earlier one's
-- row: a document, with the first that has the same words in the same order
with hashed as (
    select
        document_key,
        sum(word_count) as words,
        sum(hash(position, words)::hugeint) as content
    from _store.sentences
    group by document_key
)

select
    documents.document_id,
    first(documents.document_id) over copies as same_as
from hashed
inner join _store.documents using (document_key)
window copies as (partition by hashed.words, hashed.content order by hashed.document_key)
qualify row_number() over copies > 1
order by hashed.document_key
