-- Sentence i of n covers ((i - 1) / n, i / n], and counts in each bin by how much they overlap.
-- Documents of one length share their bins, so those are worked out once.
-- parameters: bins = 10
with places as (
    select
        document_sentences,
        unnest(range(1, document_sentences + 1))::integer as position
    from (select distinct document_sentences from _store.documents)
),

cells as (
    select
        *,
        bin_overlap((position - 1) * $bins, position * $bins, place, document_sentences) as overlap
    from (
        select
            *,
            unnest(bins_touched((position - 1) * $bins, position * $bins, document_sentences))
                as place
        from places
    )
)

select *
from placed_sentences
inner join cells using (position, document_sentences)
