-- The mean of each of compared_clusters' measures, with a t-test against 0. p_holm allows for the
-- other sets and groups.
with observed as (
    select
        set_number,
        grp,
        cluster,
        measure,
        value,
        null as _chance
    from compared_clusters
    unpivot (value for measure in (  -- noqa: PRS
        words, base_words, lead_share, first_lead_share, centre, beginning, middle, gap,
        middle_gap, cut_gap, once_gap, below_beginning, below_end
    ))
    where $even = 1 or set_number > 1 or not regexp_matches(measure, 'gap|below')
),

fits as (
    select
        * exclude (_fit),
        unnest(tested(_fit)),
        _fit.variance,
        _fit.df
    from (
        from moments('observed')
        union all by name
        select
            null::bigint as audited,
            null::bigint as to_halve
        where false
    )
),

scaled as (
    select
        *,
        p * (
            count(p) over (partition by measure)
            - rank() over (partition by measure order by p nulls last) + 1
        ) as holm_step
    from fits
)

select
    *,
    least(1, max(holm_step) over (partition by measure order by p)) + 0 * p as p_holm
from scaled
