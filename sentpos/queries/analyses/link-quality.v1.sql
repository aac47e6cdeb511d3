-- kind: analysis
-- purpose: How well each link method matches the gold links (by default the manual ones)
-- row: a method, over the n summaries that it and the gold method have both examined. Curve error
--   is the mean absolute difference between their aligned-once curves over positions 1 to 15.
--   Kappa is Cohen's, over all pairs of a summary sentence and a sentence of its sources. Shift is
--   the mean normalized position of its links less the gold's, paired by cluster where both have
--   links. On the corpora that auto was fitted to, score it with scripts/fit_aligner.py instead.
-- links: manual
-- needs: a second link method: run `sentpos align`
with shared as (
    select
        examined.method,
        examined.summary_id
    from examined
    semi join chosen_summaries using (summary_id)
    where examined.method != $links
),

summary_lengths as (
    select
        summary_id,
        count(*) as summary_sentences
    from _store.summary_sentences
    group by summary_id
),

sizes as (
    select
        shared.method,
        count(distinct shared.summary_id) as n,
        sum(summary_lengths.summary_sentences * stored.document_sentences) as possible
    from shared
    inner join summary_lengths using (summary_id)
    inner join summary_documents using (summary_id)
    inner join _store.documents as stored using (document_key)
    group by shared.method
),

pairs as (
    select
        shared.method,
        links.summary_id,
        links.summary_position,
        links.document_key,
        links.position,
        bool_or(links.method = $links) as is_gold,
        bool_or(links.method = shared.method) as is_found
    from shared
    inner join _store.links using (summary_id)
    where links.method in ($links, shared.method)
    group by all
),

by_cluster as (
    select
        pairs.method,
        count(*) filter (where pairs.is_gold) as gold,
        count(*) filter (where pairs.is_found) as found,
        count(*) filter (where pairs.is_gold and pairs.is_found) as hits,
        avg((pairs.position - 0.5) / stored.document_sentences) filter (where pairs.is_found)
        - avg((pairs.position - 0.5) / stored.document_sentences) filter (where pairs.is_gold)
            as shift
    from pairs
    inner join _store.documents as stored using (document_key)
    inner join chosen_summaries using (summary_id)
    group by pairs.method, chosen_summaries.cluster_key
),

scores as (
    select
        method,
        n,
        sum(hits) / nullif(sum(found), 0) as precision,
        sum(hits) / nullif(sum(gold), 0) as recall,
        2 * (sum(hits) * possible - sum(gold) * sum(found))
        / nullif(sum(gold + found) * possible - 2 * sum(gold) * sum(found), 0) as kappa,
        avg(shift) as shift,
        t_critical(count(shift) - 1) * stddev_samp(shift) / sqrt(count(shift)) as shift_margin
    from sizes
    left join by_cluster using (method)
    group by method, n, possible
),

-- F1 is the share of both methods' links that the other one has too.
agreements as (
    select
        pairs.method,
        chosen_summaries.cluster_key as cluster,
        unnest(if(pairs.is_gold and pairs.is_found, [1, 1], [0])) as value
    from pairs
    inner join chosen_summaries using (summary_id)
),

sentence_gaps as (
    select
        method,
        summary_id,
        document_key,
        position,
        bool_or(is_found)::integer - bool_or(is_gold)::integer as gap
    from pairs
    group by all
),

position_gaps as (
    select
        shared.method,
        abs(avg(coalesce(sentence_gaps.gap, 0))) as gap
    from shared
    inner join summary_documents using (summary_id)
    inner join _store.sentences as stored using (document_key)
    left join sentence_gaps using (method, summary_id, document_key, position)
    where stored.position <= 15
    group by shared.method, stored.position
)

select
    scores.method,
    scores.n,
    rounded(scores.precision) as precision,
    rounded(scores.recall) as recall,
    f1.mean as f1,
    f1.low,
    f1.high,
    (
        select round(avg(position_gaps.gap), 9) from position_gaps
        where position_gaps.method = scores.method
    ) as curve_error,
    rounded(scores.kappa) as kappa,
    rounded(scores.shift) as shift,
    rounded(scores.shift - scores.shift_margin) as shift_low,
    rounded(scores.shift + scores.shift_margin) as shift_high
from scores
left join estimate('agreements', maximum := 1) as f1 using (method)
order by scores.method
