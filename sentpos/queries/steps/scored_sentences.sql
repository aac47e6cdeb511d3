-- Each selected sentence once per summary set, with its mean score over the set's summaries of
-- its document. No row from the policy means 0; a null score means not measured. _chance is the
-- mean score of the whole document, which is what picking at random in it would give, and
-- _cluster_chance that of its cluster.
with summarized as (
    select
        summary_parts.* exclude (document_key),
        stored.document_id,
        stored.document_key,
        stored.document_sentences
    from summary_parts
    inner join _store.documents as stored on abs(summary_parts.cluster_key) = stored.cluster_key
    where coalesce(summary_parts.document_key = stored.document_key, true)
),

totals as (
    select
        summarized.set_number,
        summarized._part,
        summarized.document_key,
        part_scores.position::integer as position,
        sum(part_scores.score::double) as total
    from part_scores
    inner join summarized using (summary_id, document_id)
    where
        coalesce(part_scores._part = summarized._part, true)
        and part_scores.position::integer between 1 and summarized.document_sentences
    group by all
),

document_totals as (
    select
        set_number,
        _part,
        document_key,
        sum(total) as total,
        count(*) - count(total) as unmeasured
    from totals
    group by all
),

coverage as (
    select
        set_number,
        _part,
        document_key,
        summarized.cluster_key,
        summarized._is_audited,
        count(*) as summary_count,
        coalesce(min(document_totals.total), 0) / summary_count as mass,
        min(summarized.document_sentences - coalesce(document_totals.unmeasured, 0)) as size,
        sum(mass) over cluster / sum(size) over cluster as cluster_chance
    from summarized
    left join document_totals using (set_number, _part, document_key)
    group by set_number, _part, document_key, summarized.cluster_key, summarized._is_audited
    window cluster as (partition by set_number, _part, summarized.cluster_key)
)

select
    selected_sentences.* replace (coverage.cluster_key as cluster_key),
    coverage.set_number,
    case
        when not isfinite(totals.total) then error('the policy gave a score that is not finite')
        else coalesce(totals.total, 0) / coverage.summary_count
    end as policy_score,
    coverage.mass / coverage.size as _chance,
    coverage.cluster_chance as _cluster_chance,
    coverage._is_audited
from selected_sentences
inner join coverage using (document_key, _part)
left join totals using (set_number, _part, document_key, position)
where totals.position is null or totals.total is not null
