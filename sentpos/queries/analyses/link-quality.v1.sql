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
        2 * sum(hits) over methods / sum(gold + found) over methods as f1,
        avg((pairs.position - 0.5) / stored.document_sentences) filter (where pairs.is_found)
        - avg((pairs.position - 0.5) / stored.document_sentences) filter (where pairs.is_gold)
            as shift
    from pairs
    inner join _store.documents as stored using (document_key)
    inner join chosen_summaries using (summary_id)
    group by pairs.method, chosen_summaries.cluster_key
    window methods as (partition by pairs.method)
),

scores as (
    select
        method,
        n,
        sum(hits) / nullif(sum(found), 0) as precision,
        sum(hits) / nullif(sum(gold), 0) as recall,
        min(f1) as f1,
        t_critical(count(*) - 1) / sum(gold + found) * sqrt(
            sum(pow(2 * hits - f1 * (gold + found), 2)) * count(*) / nullif(count(*) - 1, 0)
        ) as margin,
        2 * (sum(hits) * possible - sum(gold) * sum(found))
        / nullif(sum(gold + found) * possible - 2 * sum(gold) * sum(found), 0) as kappa,
        avg(shift) as shift,
        t_critical(count(shift) - 1) * stddev_samp(shift) / sqrt(count(shift)) as shift_margin
    from sizes
    left join by_cluster using (method)
    group by method, n, possible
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
    round(scores.precision, 9) as precision,
    round(scores.recall, 9) as recall,
    round(scores.f1, 9) as f1,
    round(greatest(scores.f1 - scores.margin, 0) + 0 * scores.margin, 9) as low,
    round(least(scores.f1 + scores.margin, 1) + 0 * scores.margin, 9) as high,
    (
        select round(avg(position_gaps.gap), 9) from position_gaps
        where position_gaps.method = scores.method
    ) as curve_error,
    round(scores.kappa, 9) + 0 as kappa,
    round(scores.shift, 9) + 0 as shift,
    round(scores.shift - scores.shift_margin, 9) + 0 as shift_low,
    round(scores.shift + scores.shift_margin, 9) + 0 as shift_high
from scores
order by scores.method
