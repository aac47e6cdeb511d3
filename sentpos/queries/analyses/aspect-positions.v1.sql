-- kind: analysis
-- purpose: Mean source position of the links of summary sentences with each aspect
-- row: an aspect, with the n links of the summary sentences that carry it
-- needs: the aspect layer of CSTNews
-- chart: aspect
-- unit: Mean source position
with labelled as (
    select distinct
        summary_id,
        unnest(range(summary_position, last_summary_position + 1)) as summary_position,
        aspect
    from aspects
),

observed as (
    select
        selected_sentences.grp,
        selected_sentences.cluster_key as cluster,
        labelled.aspect,
        alignments.position as value
    from labelled
    inner join alignments using (summary_id, summary_position)
    inner join selected_sentences using (document_id, position)
)

select * exclude (clusters)
from estimate('observed')
order by grp, mean, aspect
