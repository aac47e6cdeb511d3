-- kind: analysis
-- purpose: Do summary sets draw on different positions than the first set does?
-- row: a set, over the n clusters where both it and the first set score. Each cluster's scores
--   are scaled to add up to 1, so length does not pass for bias. lead_share is the share in the
--   first three sentences, mean_position the centre on the normalized axis, and wasserstein the
--   distance from the first set's distribution. difference (with low, high and p) is a t-test of
--   mean_position paired by cluster; p_holm allows for testing several sets.
-- policy: aligned-all
-- parameters: bins = 100
with lengths as (
    select
        set_number,
        cluster_key,
        avg(word_count) as words
    from chosen_summaries
    group by all
),

centres as (
    select
        set_number,
        cluster_key,
        weighted_avg((position <= 3)::integer, policy_score) as lead_share,
        weighted_avg((position - 0.5) / document_sentences, policy_score) as centre
    from scored_sentences
    where policy_score > 0
    group by all
),

paired as (
    select
        ours.*,
        lengths.words,
        theirs.lead_share as first_lead_share,
        theirs.centre as first_centre,
        round(ours.centre - theirs.centre, 12) as gap
    from centres as ours
    inner join lengths using (set_number, cluster_key)
    inner join centres as theirs on ours.cluster_key = theirs.cluster_key and theirs.set_number = 1
),

bin_gaps as (
    select
        paired.set_number,
        position_shares.place,
        sum(
            position_shares.share * (
                (position_shares.set_number = paired.set_number)::integer
                - (position_shares.set_number = 1)::integer
            )
        ) as gap
    from paired
    inner join position_shares using (cluster_key)
    where position_shares.set_number in (1, paired.set_number)
    group by all
),

distances as (
    select
        set_number,
        sum(area) / $bins as area
    from (
        select
            set_number,
            abs(sum(gap) over bins) * coalesce(lead(place) over bins - place, 0) as area
        from bin_gaps
        window bins as (partition by set_number order by place)
    )
    group by set_number
),

tested as (
    select
        set_number,
        count(*) as n,
        avg(words) as words,
        avg(lead_share) as lead_share,
        avg(first_lead_share) as first_lead_share,
        avg(centre) as centre,
        avg(first_centre) as first_centre,
        if(set_number > 1, avg(gap), null) as difference,
        stddev_samp(gap) / sqrt(count(*)) as error,
        paired_p_value(difference, error, n) as p
    from paired
    group by set_number
),

stepped as (
    select
        *,
        p * (count(p) over () - rank() over (order by p nulls last) + 1) as scaled
    from tested
),

sets as (
    select
        unnest($summaries) as summary_set,
        generate_subscripts($summaries, 1) as set_number
)

select
    sets.summary_set,
    coalesce(stepped.n, 0) as n,
    round(stepped.words, 1) as words,
    round(stepped.lead_share, 9) as lead_share,
    round(stepped.centre, 9) as mean_position,
    round(stepped.first_lead_share, 9) as first_lead_share,
    round(stepped.first_centre, 9) as first_mean_position,
    round(distances.area / stepped.n, 9) as wasserstein,
    round(stepped.difference, 9) + 0 as difference,
    round(stepped.difference - t_critical(stepped.n - 1) * stepped.error, 9) + 0 as low,
    round(stepped.difference + t_critical(stepped.n - 1) * stepped.error, 9) + 0 as high,
    round(stepped.p, 9) as p,
    round(least(1, max(stepped.scaled) over (order by stepped.p)) + 0 * stepped.p, 9) as p_holm
from sets
left join stepped using (set_number)
left join distances using (set_number)
order by sets.set_number
