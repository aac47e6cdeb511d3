-- Sentence i of n covers ((i - 1) / n, i / n], and counts in each bin by how much they overlap.
-- parameters: bins = 10
select
    *,
    bin_overlap((position - 1) * $bins, position * $bins, place, document_sentences) as overlap
from (
    select
        *,
        unnest(bins_touched((position - 1) * $bins, position * $bins, document_sentences)) as place
    from placed_sentences
)
