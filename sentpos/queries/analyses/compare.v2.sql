-- kind: analysis
-- purpose: Do summary sets draw on other positions than the first set, or than an even spread?
-- row: a set, over the n clusters where both it and its baseline score. docs/comparing.md has the
--   columns, and the rules of the verdict.
-- policy: aligned-all
-- links: optional
-- sets: all
-- audited: yes
-- grouped: groups_p middle_groups_p groups_verdict
with coverage as (
    select
        if($pool = 1, 1, set_number) as set_number,
        grp,
        sum(linked) / sum(sentences) as linked_share,
        sum((linked = 0)::integer)::bigint as unlinked_summaries,
        bool_or(_is_audited) as is_audited
    from selected_summaries
    where _part > 0
    group by all
),

measured as (
    select
        set_number,
        grp,
        map(list(measure), list(compared_measures)) as m
    from compared_measures
    group by set_number, grp
),

groups as (
    select
        set_number,
        min(p) filter (where measure = 'gap') as groups_p,
        min(p) filter (where measure = 'middle_gap') as middle_groups_p,
        0.025 / count(*) over () as level
    from compared_groups
    group by set_number
),

judged as (
    select
        coverage.*,
        measured.m,
        distances.area,
        first(if(coverage.set_number = 1, coverage.linked_share, null)) over alike as base_share,
        -- The two questions, of position and of the middle, share the 5% of false verdicts.
        if(m['gap'].p_holm < 0.025, sign(m['gap'].mean), 0) as shift,
        if(m['middle_gap'].p_holm < 0.025, sign(m['middle_gap'].mean), 0) as bend,
        -- Any shift thins the middle, so it must also have lost more than either end has.
        sign(m['below_beginning'].mean) = bend and sign(m['below_end'].mean) = bend
        and greatest(m['below_beginning'].p, m['below_end'].p) < 0.1 as is_apart,
        -- Summaries open with early content, so a shorter one lies earlier for that alone.
        shift * ln(m['words'].mean / m['base_words'].mean) > 0.05
        and not coalesce(sign(m['cut_gap'].mean) = shift and m['cut_gap'].p < 0.05, false)
            as is_length,
        sign(m['once_gap'].mean) != shift or m['once_gap'].p >= 0.05 as is_repetition
    from coverage
    left join measured
        on
            coverage.set_number = measured.set_number
            and coverage.grp is not distinct from measured.grp
    left join compared_distances as distances
        on
            coverage.set_number = distances.set_number
            and coverage.grp is not distinct from distances.grp
    window alike as (partition by coverage.grp order by coverage.set_number)
),

worded as (
    select
        *,
        case
            when $even = 0 and set_number = 1 then null
            when m is null then 'no cluster to compare on'
            when m['gap'].p is null then 'too few clusters to tell'
            when shift = 0 then 'no clear difference'
            else
                if(shift < 0, 'earlier', 'later')
                || if(is_length, ', but length may explain it', '')
                || if(is_repetition, ', but repetition in the sources may explain it', '')
        end as position_verdict,
        bend != 0 and (is_apart or shift = 0) as is_bent,
        case
            when is_bent
                then
                    if(bend < 0, 'avoids', 'favours') || ' the middle'
                    || if(is_apart, '', ', but a shift to one end may explain it')
            when shift = 0 then position_verdict
            when bend != 0
                then
                    if(bend < 0, 'less', 'more')
                    || ' from the middle, but the shift may explain it'
            else 'no clear difference'
        end as middle_verdict,
        if(
            $even = 0 and abs(linked_share - base_share) >= 0.2 - 1e-9,
            format(
                'linked shares differ widely ({:.0f}% against {:.0f}%)',
                100 * linked_share, 100 * base_share
            ), null
        ) as linked_verdict
    from judged
)

select
    grp,
    if($pool = 1, 'all', list_extract($summaries, set_number)) as summary_set,
    if(position_verdict is null, null, concat_ws(
        '; ',
        if(is_bent and shift = 0, null, position_verdict),
        if(is_bent, middle_verdict, null),
        linked_verdict
    )) as verdict,
    coalesce(m['centre'].n, 0) as n,
    round(m['words'].mean)::integer as words,
    rounded(linked_share) as linked_share,
    unlinked_summaries,
    m['centre'].mean as mean_position,
    m['gap'].mean as difference,
    m['gap'].low as low,
    m['gap'].high as high,
    m['gap'].p as p,
    m['gap'].p_holm as p_holm,
    m['cut_gap'].mean as cut_difference,
    m['cut_gap'].low as cut_low,
    m['cut_gap'].high as cut_high,
    m['cut_gap'].p as cut_p,
    m['once_gap'].mean as once_difference,
    m['once_gap'].p as once_p,
    m['beginning'].mean as beginning_share,
    m['middle'].mean as middle_share,
    rounded(1 - m['beginning'].mean - m['middle'].mean) as end_share,
    m['middle_gap'].mean as middle_difference,
    m['middle_gap'].low as middle_low,
    m['middle_gap'].high as middle_high,
    m['middle_gap'].p as middle_p,
    m['middle_gap'].p_holm as middle_p_holm,
    m['lead_share'].mean as lead_share,
    m['first_lead_share'].mean as first_lead_share,
    if(is_audited, null, rounded(area / m['centre'].n)) as wasserstein,
    m['gap'].audited as audited,
    m['gap'].to_halve as to_halve,
    groups.groups_p,
    groups.middle_groups_p,
    case
        when greatest(groups.groups_p, groups.middle_groups_p) < groups.level
            then 'the groups differ in position and in the middle'
        when groups.groups_p < groups.level then 'the groups differ in position'
        when groups.middle_groups_p < groups.level then 'the groups differ in the middle'
        when groups.groups_p is not null then 'no clear difference between the groups'
    end as groups_verdict,
    position_verdict,
    middle_verdict,
    linked_verdict
from worded
left join groups using (set_number)
order by grp, set_number
