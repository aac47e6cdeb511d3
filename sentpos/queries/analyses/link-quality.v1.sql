-- kind: analysis
-- purpose: How well each link method matches the gold links (by default the manual ones)
-- row: a method, over the n summaries that it and the gold method have both examined. Curve error
--   is the mean absolute difference between their aligned-once curves over positions 1 to 15.
--   auto@1 was fitted to CSTNews and SPARK: score it there with scripts/fit_aligner.py instead.
-- needs: a second link method: run `sentpos align`
with shared as (
    select
        examined.method,
        examined.summary_id
    from examined
    semi join chosen_summaries using (summary_id)
    where examined.method != $links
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
        2 * sum(hits) over methods / sum(gold + found) over methods as f1
    from pairs
    inner join chosen_summaries using (summary_id)
    group by pairs.method, chosen_summaries.cluster_key
    window methods as (partition by pairs.method)
),

scores as (
    select
        method,
        sum(hits) / nullif(sum(found), 0) as precision,
        sum(hits) / nullif(sum(gold), 0) as recall,
        min(f1) as f1,
        t_critical(count(*) - 1) / sum(gold + found) * sqrt(
            sum(pow(2 * hits - f1 * (gold + found), 2)) * count(*) / nullif(count(*) - 1, 0)
        ) as margin
    from by_cluster
    group by method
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
    (
        select count(*) from shared
        where shared.method = scores.method
    ) as n,
    round(scores.precision, 9) as precision,
    round(scores.recall, 9) as recall,
    round(scores.f1, 9) as f1,
    round(greatest(scores.f1 - scores.margin, 0) + 0 * scores.margin, 9) as low,
    round(least(scores.f1 + scores.margin, 1) + 0 * scores.margin, 9) as high,
    (
        select round(avg(position_gaps.gap), 9) from position_gaps
        where position_gaps.method = scores.method
    ) as curve_error
from scores
order by scores.method
