-- Each selected sentence once per summary set, with its mean score over the set's summaries of
-- its document. No row from the policy means 0; a null score means not measured.
with coverage as (
    select
        set_number,
        document_key,
        count(*) as summary_count
    from summary_documents
    group by all
),

totals as (
    select
        summary_documents.set_number,
        summary_documents.document_key,
        policy_scores.position::integer as position,
        sum(policy_scores.score::double) as total
    from policy_scores
    inner join summary_documents using (summary_id, document_id)
    group by all
)

select
    selected_sentences.*,
    coverage.set_number,
    case
        when not isfinite(totals.total) then error('the policy gave a score that is not finite')
        else coalesce(totals.total, 0) / coverage.summary_count
    end as policy_score
from selected_sentences
inner join coverage using (document_key)
left join totals using (set_number, document_key, position)
where totals.position is null or totals.total is not null
