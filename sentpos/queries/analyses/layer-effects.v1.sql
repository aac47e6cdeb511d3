-- kind: analysis
-- purpose: Effects of layers and of position, each with the other held fixed
-- row: an effect on the alignment rate (mean), as the slope of a linear model with a fixed effect
--   for each stratum of what is held fixed, and a jackknife interval. Position is held at
--   its exact value and length at its fifth. The effect of position is that of being among the
--   first three sentences.
-- features: rst_nuclearity, rst_depth, cst_redundancy, subtopic_position, has_temporal
-- needs: the layers of CSTNews
-- chart: effect, layer
-- unit: {policy}: change
with marked as (
    select
        grp,
        cluster_key,
        position,
        policy_score,
        least(4, floor(5 * percent_rank() over (order by word_count))) as length,
        unnest([
            { 'layer': 'RST nucleus', 'has': rst_nuclearity = 'nucleus' },
            { 'layer': 'RST depth up to 4', 'has': rst_depth <= 4 },
            { 'layer': 'repeated in another document', 'has': cst_redundancy > 0 },
            { 'layer': 'opens a subtopic', 'has': subtopic_position = 1 },
            { 'layer': 'temporal expression', 'has': has_temporal }
        ], recursive := true)
    from scored_sentences
),

designs as (
    select
        grp,
        layer,
        cluster_key,
        policy_score,
        unnest([
            { 'effect': '1 layer alone', 'x': has, 'stratum': 0 },
            { 'effect': '2 layer, position fixed', 'x': has, 'stratum': position },
            { 'effect': '3 position alone', 'x': position <= 3, 'stratum': 0 },
            {
                'effect': '4 position, layer and length fixed',
                'x': position <= 3,
                'stratum': length * 2 + has::integer
            }
        ], recursive := true)
    from marked
    where has is not null
),

centred as (
    select
        grp,
        layer,
        effect,
        cluster_key,
        x::integer - avg(x::integer) over strata as dx,
        policy_score - avg(policy_score) over strata as dy
    from designs
    window strata as (partition by grp, layer, effect, stratum)
),

slopes as (
    select
        grp,
        layer,
        effect,
        count(*) as n,
        sum(dx * dy) as xy,
        sum(dx * dx) as xx,
        sum(xy) over whole / nullif(sum(xx) over whole, 0) as slope,
        xx / nullif(sum(xx) over whole, 0) as weight
    from centred
    group by grp, layer, effect, cluster_key
    window whole as (partition by grp, layer, effect)
),

errors as (
    select
        grp,
        layer,
        effect,
        sum(n)::bigint as n,
        min(slope) as mean,
        t_critical(freedom(sum(pow(weight, 2)), sum(pow(weight, 3)))) / sum(xx)
        * sqrt(sum(pow((xy - slope * xx) / (1 - weight), 2)) * (1 - 1 / count(*))) as margin
    from slopes
    group by all
)

select
    grp,
    layer,
    effect[3:] as effect,
    n,
    round(mean, 9) as mean,
    round(errors.mean - margin, 9) as low,
    round(errors.mean + margin, 9) as high
from errors
order by grp, layer, errors.effect
