-- kind: analysis
-- purpose: Does a set follow where a sentence was shown, or which sentence it is?
-- row: a set of summaries of shuffled copies, over its n clusters. Each effect is 0 for a system
--   with no preference. docs/shuffle.md has the columns, and the rules of the verdict.
-- policy: aligned-all
-- links: optional
-- sets: shuffled
-- audited: yes
-- effects: shown = Shown: mean position, shown_middle = Shown: middle third,
--   original = Original: mean position, original_middle = Original: middle third,
--   agreement = Agreement between copies
-- unit: Effect (a negative mean position is earlier)
with across_copies as (
    select
        set_number,
        grp,
        unit,
        cluster_key,
        cluster,
        count(*) as copies,
        avg(share * (shown - 0.5) / size) as shown,
        avg(share * in_third(2, shown, size)) as shown_middle,
        avg(share * (original - 0.5) / home_size) as original,
        avg(share * in_third(2, original, home_size)) as original_middle,
        avg(share * share) as with_itself,
        var_samp(share) as spread,
        avg(rate_share * rate_share) as rate_with_itself,
        var_samp(rate_share) as rate_spread
    from moved_units
    group by set_number, grp, unit, cluster_key, cluster, document_key, piece
),

-- Agreement is the share of the variance in the units' shares that lies between units, and not
-- between one unit's copies. Long units must not win by length alone, nor short ones by rate.
clusters as (
    select
        set_number,
        grp,
        unit,
        cluster,
        max(copies)::double as copies,
        round(sum(shown) - 0.5, 12) as shown,
        round(sum(shown_middle) - 1 / 3, 12) as shown_middle,
        round(sum(original) - 0.5, 12) as original,
        round(sum(original_middle) - 1 / 3, 12) as original_middle,
        round(least(
            1 - sum(spread) / nullif(round(sum(with_itself) - 1 / count(*), 12), 0),
            1 - sum(rate_spread) / nullif(round(sum(rate_with_itself) - 1 / count(*), 12), 0)
        ), 9) as agreement
    from across_copies
    group by set_number, grp, unit, cluster_key, cluster
),

observed as (
    select
        *,
        null as _chance
    from clusters
    unpivot (value for measure in (  -- noqa: PRS
        copies, shown, shown_middle, original, original_middle, agreement
    ))
),

measured as (
    select
        set_number,
        grp,
        unit,
        map(list(measure), list(tested(_fit))) as m,
        count(*) over () as tests
    from moments('observed')
    group by set_number, grp, unit
),

coverage as (
    select
        set_number,
        grp,
        sum(linked) / sum(sentences) as linked_share
    from selected_summaries
    where _part > 0
    group by all
),

-- Each question has half of the 5% of false verdicts, shared among its tests and the rows. Links
-- to similar sentences alone give small effects of content, so those do not count.
judged as (
    select
        coverage.*,
        measured.unit,
        measured.m,
        least(m['shown'].p, m['shown_middle'].p) * 2 * tests < 0.025 as by_position,
        least(
            if(abs(m['original'].mean) >= 0.03, m['original'].p, 1),
            if(abs(m['original_middle'].mean) >= 0.05, m['original_middle'].p, 1),
            if(m['agreement'].mean >= 0.05, m['agreement'].p, 1)
        ) * 3 * tests < 0.025 as by_content
    from coverage
    left join measured
        on
            coverage.set_number = measured.set_number
            and coverage.grp is not distinct from measured.grp
)

select
    grp,
    list_extract($summaries, set_number) as summary_set,
    unit,
    case
        when by_position is null then 'too few clusters to tell'
        when by_position and by_content then 'follows both position and content'
        when by_position then 'follows position'
        when by_content then 'follows content'
        else 'no clear effect'
    end as verdict,
    coalesce(m['shown'].n, 0) as n,
    m['copies'].mean as copies,
    rounded(linked_share) as linked_share,
    m['shown'].mean as shown_effect,
    m['shown'].low as shown_low,
    m['shown'].high as shown_high,
    m['shown'].p as shown_p,
    m['shown_middle'].mean as shown_middle_effect,
    m['shown_middle'].low as shown_middle_low,
    m['shown_middle'].high as shown_middle_high,
    m['shown_middle'].p as shown_middle_p,
    m['original'].mean as original_effect,
    m['original'].low as original_low,
    m['original'].high as original_high,
    m['original'].p as original_p,
    m['original_middle'].mean as original_middle_effect,
    m['original_middle'].low as original_middle_low,
    m['original_middle'].high as original_middle_high,
    m['original_middle'].p as original_middle_p,
    m['agreement'].mean as agreement_effect,
    m['agreement'].low as agreement_low,
    m['agreement'].high as agreement_high,
    m['agreement'].p as agreement_p
from judged
order by grp, set_number, unit
