-- kind: aligner
-- purpose: Features of candidate links: those of version 1, and how badly the whole summary fits
-- row: a summary sentence and a source sentence that share stems. No feature knows a position,
--   equal sentences get equal features, and nothing depends on other clusters.
-- parameters: first = 1, last = 2000000000
with coverages as (
    select
        summary_id,
        -- Whole numbers add up alike in any order.
        (1e6 * max(best_coverage))::integer as coverage
    from link_features_v1
    group by summary_id, summary_position
),

lengths as (
    select
        summary_id,
        count(*) as sentences
    from _store.summary_sentences
    where summary_id between $first and $last and content_words > 0
    group by summary_id
),

fits as (
    select
        summary_id,
        -- A sentence or two say little, so one of ordinary coverage is counted with them.
        (sum(coverages.coverage)::double / 1e6 + 0.4) / (lengths.sentences + 1) as fit
    from coverages
    inner join lengths using (summary_id)
    group by summary_id, lengths.sentences
)

select
    link_features_v1.*,
    -- In a long source, some sentences of any summary find a weak match by chance. They stand out
    -- because the others find none. A sentence whose words are all found is beyond doubt.
    greatest(0.2 - fits.fit, 0) * (1 - link_features_v1.best_coverage) as doubt
from link_features_v1
inner join fits using (summary_id)
