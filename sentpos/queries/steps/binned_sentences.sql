-- Sentence i of n covers ((i - 1) / n, i / n], and counts in each bin by how much they overlap.
-- parameters: bins = 10
select
    *,
    least(position * $bins, place * document_sentences)
    - greatest((position - 1) * $bins, (place - 1) * document_sentences) as overlap
from (
    select
        *,
        unnest(range(
            (position - 1) * $bins // document_sentences + 1,
            (position * $bins - 1) // document_sentences + 2
        )) as place
    from placed_sentences
)
