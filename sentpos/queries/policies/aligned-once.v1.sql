-- kind: policy
-- purpose: Share of sentences aligned to the summary
-- unit: Share of sentences aligned
-- citation: Nóbrega, Agostini, Camargo, Di Felippo and Pardo, "Alignment-based Sentence Position
--   Policy in a News Corpus for Multi-document Summarization", figure 3
-- row: a summary and a source sentence linked to it, counted once however many links it has
-- maximum: 1
select distinct
    summary_id,
    document_id,
    position,
    1 as score
from alignments
