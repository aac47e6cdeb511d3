-- A set's measures in each cluster that it is compared on, and their differences from its baseline.
with centres as (
    select
        set_number,
        grp,
        cluster_key,
        cluster,
        sum(own * (position <= 3)::integer) as lead_share,
        sum(base * (position <= 3)::integer) as first_lead_share,
        sum(own * (position - 0.5) / document_sentences) as centre,
        sum(base * (position - 0.5) / document_sentences) as base_centre,
        sum(own * in_third(1, position, document_sentences)) as beginning,
        sum(own * in_third(2, position, document_sentences)) as middle,
        sum(base * in_third(1, position, document_sentences)) as base_beginning,
        sum(base * in_third(2, position, document_sentences)) as base_middle
    from compared_sentences
    group by all
),

lengths as (
    select
        if($pool = 1, 1, set_number) as set_number,
        grp,
        cluster_key,
        avg(word_count) as words
    from selected_summaries
    group by all
),

-- A summary sentence is kept by a cut if its midpoint comes before it.
linked as (
    select
        if($pool = 1, 1, part_links.set_number) as set_number,
        selected_sentences.grp,
        part_links.cluster_key,
        summary_id,
        summary_position,
        if(summary_position = 1, 0, midpoints.midpoint) as midpoint,
        count(*) as links,
        avg((part_links.position - 0.5) / selected_sentences.document_sentences) as place
    from part_links
    inner join selected_sentences
        on
            part_links.document_key = selected_sentences.document_key
            and part_links.position = selected_sentences.position
            and part_links._part = selected_sentences._part
    inner join (
        select
            summary_id,
            position as summary_position,
            sum(len(words)) over so_far - len(words) / 2 as midpoint
        from _store.summary_sentences
        window so_far as (partition by summary_id order by position)
    ) as midpoints using (summary_id, summary_position)
    group by all
),

paired as (
    select
        centres.*,
        ours.words,
        theirs.words as base_words
    from centres
    inner join lengths as ours
        on
            centres.set_number = ours.set_number and centres.cluster_key = ours.cluster_key
            and centres.grp is not distinct from ours.grp
    inner join lengths as theirs
        on
            theirs.set_number = if($even = 1, centres.set_number, 1)
            and centres.cluster_key = theirs.cluster_key
            and centres.grp is not distinct from theirs.grp
),

-- Against another set, both are cut to one length. Against an even spread, each summary sentence
-- counts once: what the sources repeat has several links, even if it was picked at random.
by_summary as (
    select
        members.set_number,
        members.grp,
        members.cluster_key,
        members.member,
        weighted_avg(linked.place, if($even = 1, 1, linked.links)) as centre
    from (
        select
            *,
            unnest(if($even = 1, [set_number], [1, set_number])) as member
        from paired
        where set_number > 1 or $even = 1
    ) as members
    inner join linked
        on
            members.member = linked.set_number and members.cluster_key = linked.cluster_key
            and members.grp is not distinct from linked.grp
    where $even = 1 or linked.midpoint <= least(members.words, members.base_words)
    group by members.set_number, members.grp, members.cluster_key, members.member, linked.summary_id
),

checks as (
    select
        set_number,
        grp,
        cluster_key,
        avg(centre) filter (where member = set_number) as own,
        avg(centre) filter (where member != set_number) as base
    from by_summary
    group by all
)

select
    paired.set_number,
    paired.grp,
    paired.cluster_key,
    paired.cluster,
    paired.words,
    paired.base_words,
    paired.lead_share,
    paired.first_lead_share,
    paired.centre,
    paired.beginning,
    paired.middle,
    round(paired.centre - paired.base_centre, 12) as gap,
    round(paired.middle - paired.base_middle, 12) as middle_gap,
    round(checks.own - checks.base, 12) as cut_gap,
    if($even = 1, round(checks.own - paired.base_centre, 12), null) as once_gap,
    -- Below 0 if the middle keeps less of the baseline's share than that third does.
    round(paired.middle * paired.base_beginning - paired.beginning * paired.base_middle, 12)
        as below_beginning,
    round(
        paired.middle * (1 - paired.base_beginning) - (1 - paired.beginning) * paired.base_middle,
        12
    ) as below_end
from paired
left join checks
    on
        paired.set_number = checks.set_number and paired.cluster_key = checks.cluster_key
        and paired.grp is not distinct from checks.grp
