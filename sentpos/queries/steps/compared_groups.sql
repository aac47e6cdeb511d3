-- Whether a set's differences from its baseline vary between groups: the smallest p of the t-tests
-- between two groups, times their number. Groups that share clusters are paired in those.
with tested as (
    select
        *,
        row_number() over (partition by set_number, measure order by grp) as number
    from compared_measures
    where measure in ('gap', 'middle_gap') and p is not null
    qualify if(number > 100, error('compare takes at most 100 groups. Use fewer in --by'), true)
),

residuals as (
    select
        tested.set_number,
        tested.measure,
        tested.number,
        clusters.cluster_key,
        (if(tested.measure = 'gap', clusters.gap, clusters.middle_gap) - tested.mean)
        / sqrt(tested.n * (tested.n - 1)) as residual
    from (
        select * from tested
        qualify count(*) over (partition by set_number, measure) > 1
    ) as tested
    inner join compared_clusters as clusters
        on tested.set_number = clusters.set_number and tested.grp is not distinct from clusters.grp
    -- An audit's error is not that of the automatic links, so there the pairing is forgone.
    where not exists (
        select 1 from compared_clusters
        where cluster is not null
    )
),

shared as (
    select
        set_number,
        measure,
        one.number,
        other.number as other_number,
        sum(one.residual * other.residual) as covariance
    from residuals as one
    inner join residuals as other using (set_number, measure, cluster_key)
    where one.number < other.number
    group by all
),

pairs as (
    select
        one.set_number,
        one.measure,
        one.mean - other.mean as difference,
        one.variance + other.variance as apart,
        sqrt(greatest(apart - 2 * coalesce(shared.covariance, 0), 0)) as error,
        if(
            shared.covariance is null and apart > 0,
            pow(apart, 2) / (pow(one.variance, 2) / one.df + pow(other.variance, 2) / other.df),
            least(one.df, other.df)
        ) as freedom
    from tested as one
    inner join tested as other
        on one.set_number = other.set_number and one.measure = other.measure
    left join shared
        on
            one.set_number = shared.set_number and one.measure = shared.measure
            and one.number = shared.number and other.number = shared.other_number
    where one.number < other.number
)

select
    set_number,
    measure,
    least(1, count(*) * min(paired_p_value(difference, error, freedom + 1))) as p
from pairs
group by set_number, measure
