-- Each summary's share of its own score in each selected sentence where it scores.
with totals as (
    select
        summary_parts.summary_id,
        summary_parts.set_number,
        summary_parts.cluster_key,
        summary_parts._part,
        summary_parts._is_audited,
        summary_parts.document_key as scope,
        part_scores.document_id,
        part_scores.position::integer as position,
        sum(part_scores.score::double) as score
    from part_scores
    inner join summary_parts using (summary_id)
    where coalesce(part_scores._part = summary_parts._part, true)
    group by all
)

select
    totals.* exclude (document_id, position, score),
    selected_sentences.grp,
    selected_sentences.position,
    selected_sentences.document_sentences,
    if(
        totals.score > 0 and isfinite(totals.score),
        totals.score / sum(totals.score) over whole,
        error('shares need scores that are finite and not negative')
    ) as share
from totals
inner join selected_sentences using (document_id, position, _part)
where
    totals.score != 0
    and abs(totals.cluster_key) = selected_sentences.cluster_key
    and coalesce(totals.scope = selected_sentences.document_key, true)
window whole as (partition by totals.summary_id, totals._part, selected_sentences.grp)
