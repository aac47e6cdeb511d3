-- kind: analysis
-- purpose: Does a set follow where a sentence was shown, or which sentence it is?
-- row: a set of summaries of shuffled copies, over its n clusters. Each effect is 0 for a system
--   with no preference. docs/shuffle.md has the columns, and the rules of the verdict.
-- policy: best-link
-- links: optional
-- sets: shuffled
-- effects: shown = Shown: mean position, shown_middle = Shown: middle third,
--   original = Original: mean position, original_middle = Original: middle third,
--   agreement = Agreement between copies
-- unit: Effect (a negative mean position is earlier)
with observed as (
    select
        *,
        null as cluster,
        null as _chance
    from shuffled_clusters
    unpivot (value for measure in (  -- noqa: PRS
        copies, shown, shown_middle, original, original_by_length, original_middle,
        original_middle_by_length, agreement
    ))
),

measured as (
    select
        set_number,
        grp,
        unit,
        map(list(measure), list(tested(_fit))) as m,
        weaker(m['original'], m['original_by_length']) as original,
        weaker(m['original_middle'], m['original_middle_by_length']) as original_middle,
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
    group by all
),

-- Each question has half of the 5% of false verdicts, shared among its tests and the rows. Links
-- to similar sentences alone give small effects of content, so those do not count.
judged as (
    select
        coverage.*,
        measured.unit,
        measured.m,
        measured.original,
        measured.original_middle,
        least(m['shown'].p, m['shown_middle'].p) * 2 * tests < 0.025 as by_position,
        least(
            if(abs(original['mean']) >= 0.03, original['p'], 1),
            if(abs(original_middle['mean']) >= 0.05, original_middle['p'], 1),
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
    original['mean'] as original_effect,
    original['low'] as original_low,
    original['high'] as original_high,
    original['p'] as original_p,
    original_middle['mean'] as original_middle_effect,
    original_middle['low'] as original_middle_low,
    original_middle['high'] as original_middle_high,
    original_middle['p'] as original_middle_p,
    m['agreement'].mean as agreement_effect,
    m['agreement'].low as agreement_low,
    m['agreement'].high as agreement_high,
    m['agreement'].p as agreement_p
from judged
order by grp, set_number, unit
