-- kind: policy
-- purpose: Word pairs of the sentence that are in the summary
-- unit: Shared word pairs per sentence
-- citation: Ravaut, Sun, Chen and Joty 2024, "On Context Utilization in Summarization with Large
--   Language Models"
-- row: a summary and a pair of adjacent words in a source sentence. Stop words count, and so does
--   each occurrence in the source. No pair spans two sentences.
with summary_pairs as (
    select distinct
        summary_id,
        unnest(words[:-2]) as first_word,
        unnest(words[2:]) as second_word
    from _store.summary_sentences
    semi join chosen_summaries using (summary_id)
),

source_pairs as (
    select
        document_key,
        position,
        unnest(words[:-2]) as first_word,
        unnest(words[2:]) as second_word
    from _store.sentences
)

select
    summary_id,
    document_id,
    position,
    1 as score
from source_pairs
inner join (summary_pairs inner join summary_documents using (summary_id))
    using (document_key, first_word, second_word)
