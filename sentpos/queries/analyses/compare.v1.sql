-- kind: analysis
-- purpose: Do summary sets draw on different positions than the first set does?
-- row: a set, over the n clusters where both it and the first set score. Each cluster's scores
--   are scaled to add up to 1. lead_share is the share in the first three sentences, mean_position
--   the centre on the normalized axis, and wasserstein the distance from the first set's
--   distribution. difference is that of mean_position, paired by cluster. cut_difference is the
--   same for links, after cutting the longer summary to the shorter one's length. p is the larger
--   of the two t-tests' values, so length alone cannot pass for bias; p_holm allows for many sets.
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

-- A summary sentence is kept if its midpoint comes before the cut.
linked as (
    select
        chosen_summaries.set_number,
        chosen_summaries.cluster_key,
        midpoints.midpoint,
        (position - 0.5) / selected_sentences.document_sentences as place
    from alignments
    inner join chosen_summaries using (summary_id)
    inner join selected_sentences using (document_id, position)
    inner join (
        select
            summary_id,
            position as summary_position,
            if(position = 1, 0, sum(len(words)) over so_far - len(words) / 2) as midpoint
        from _store.summary_sentences
        window so_far as (partition by summary_id order by position)
    ) as midpoints using (summary_id, summary_position)
),

cut as (
    select
        ours.set_number,
        cluster_key,
        round(
            avg(linked.place) filter (where linked.set_number = ours.set_number)
            - avg(linked.place) filter (where linked.set_number = 1), 12
        ) as cut_gap
    from lengths as ours
    inner join lengths as theirs using (cluster_key)
    inner join linked using (cluster_key)
    where
        theirs.set_number = 1
        and linked.set_number in (1, ours.set_number)
        and linked.midpoint <= least(ours.words, theirs.words)
    group by all
),

tested as (
    select
        set_number,
        count(*) as n,
        avg(words) as words,
        avg(lead_share) as lead_share,
        avg(first_lead_share) as first_lead_share,
        avg(centre) as centre,
        if(set_number > 1, avg(gap), null) as difference,
        stddev_samp(gap) / sqrt(n) as error,
        t_critical(n - 1) * error as margin,
        if(set_number > 1, avg(cut_gap), null) as cut_difference,
        stddev_samp(cut_gap) / sqrt(count(cut_gap)) as cut_error,
        t_critical(count(cut_gap) - 1) * cut_error as cut_margin,
        count(cut_gap) as cut_n
    from paired
    left join cut using (set_number, cluster_key)
    group by set_number
),

stepped as (
    select
        *,
        case
            when difference is null or cut_n < 2 then null
            when difference * cut_difference < 0 then 1
            else greatest(
                paired_p_value(difference, error, n),
                paired_p_value(cut_difference, cut_error, cut_n)
            )
        end as p
    from tested
),

scaled as (
    select
        *,
        p * (count(p) over () - rank() over (order by p nulls last) + 1) as holm_step
    from stepped
),

sets as (
    select
        unnest($summaries) as summary_set,
        generate_subscripts($summaries, 1) as set_number
)

select
    sets.summary_set,
    coalesce(scaled.n, 0) as n,
    round(scaled.words)::integer as words,
    round(scaled.lead_share, 9) as lead_share,
    round(scaled.first_lead_share, 9) as first_lead_share,
    round(scaled.centre, 9) as mean_position,
    round(distances.area / scaled.n, 9) as wasserstein,
    round(scaled.difference, 9) + 0 as difference,
    round(scaled.difference - scaled.margin, 9) + 0 as low,
    round(scaled.difference + scaled.margin, 9) + 0 as high,
    round(scaled.cut_difference, 9) + 0 as cut_difference,
    round(scaled.cut_difference - scaled.cut_margin, 9) + 0 as cut_low,
    round(scaled.cut_difference + scaled.cut_margin, 9) + 0 as cut_high,
    scaled.p,
    least(1, max(scaled.holm_step) over (order by scaled.p)) + 0 * scaled.p as p_holm
from sets
left join scaled using (set_number)
left join distances using (set_number)
order by sets.set_number
