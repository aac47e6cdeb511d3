-- kind: policy
-- purpose: Summary sentences aligned to the sentence
-- unit: Links per sentence
-- citation: Nóbrega, Agostini, Camargo, Di Felippo and Pardo, "Alignment-based Sentence Position
--   Policy in a News Corpus for Multi-document Summarization", figure 4
-- row: a link; the rows of one source sentence add up
select
    summary_id,
    document_id,
    position,
    1 as score
from alignments
