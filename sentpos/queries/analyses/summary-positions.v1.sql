-- kind: analysis
-- purpose: Where each summary gets its content
-- row: a summary, of every set unless some are named, with its own fields. The measures are those
--   of `compare`, and are null for a summary that scores nowhere.
-- policy: aligned-all
-- links: optional
-- sets: all
with centres as (
    select
        summary_id,
        grp,
        weighted_avg((position - 0.5) / document_sentences, share) as mean_position,
        weighted_avg(in_third(1, position, document_sentences), share) as beginning,
        weighted_avg(in_third(2, position, document_sentences), share) as middle,
        weighted_avg(in_third(3, position, document_sentences), share) as ending,
        weighted_avg((position <= 3)::integer, share) as lead_share
    from scored_shares
    group by all
),

sources as (
    select
        summary_documents.summary_id,
        sum(stored.document_sentences)::bigint as sentences
    from summary_documents
    inner join _store.documents as stored using (document_key)
    group by all
)

select
    selected.grp,
    summaries.summary_id,
    summaries.cluster_id,
    summaries.document_id,
    summaries.summary_set,
    summaries.summary_number,
    summaries.word_count as words,
    selected.sentences,
    sources.sentences as source_sentences,
    rounded(selected.linked / selected.sentences) as linked_share,
    rounded(centres.mean_position) as mean_position,
    rounded(centres.beginning) as beginning_share,
    rounded(centres.middle) as middle_share,
    rounded(centres.ending) as end_share,
    rounded(centres.lead_share) as lead_share,
    summaries.* exclude (
        summary_id, cluster_id, document_id, summary_set, summary_number, word_count
    )
from selected_summaries as selected
inner join summaries using (summary_id)
inner join sources using (summary_id)
left join centres
    on selected.summary_id = centres.summary_id and selected.grp is not distinct from centres.grp
order by selected.set_number, selected.summary_id, selected.grp
