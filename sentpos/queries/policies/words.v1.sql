-- kind: policy
-- purpose: Distinct words shared with the summary
-- unit: Shared words per sentence
-- citation: Nóbrega, Agostini, Camargo, Di Felippo and Pardo, "Alignment-based Sentence Position
--   Policy in a News Corpus for Multi-document Summarization", figures 1 and 2
-- row: a summary and a source sentence. Stop words and punctuation are left out, with no stemming.
select
    summary_id,
    document_id,
    position,
    shared_words as score
from word_overlaps
