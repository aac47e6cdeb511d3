-- kind: analysis
-- purpose: Where the curve stops falling
-- row: the corpus or a group. A line that falls to position k and is flat after it is fitted to
--   the curve by least squares, weighted by n; plateau_start is the k that fits best. It is null
--   if the curve does not fall. Only the first 200 positions are tried as k.
with points as (
    select
        grp,
        position,
        count(*) as n,
        round(avg(policy_score), 9) as mean
    from scored_sentences
    group by all
),

moments as (
    select
        points.grp,
        knees.position as knee,
        sum(points.n)::bigint as n,
        weighted_avg(points.mean, points.n) as y,
        weighted_avg(points.mean * points.mean, points.n) as yy,
        weighted_avg(greatest(knees.position - points.position, 0), points.n) as x,
        weighted_avg(pow(greatest(knees.position - points.position, 0), 2), points.n) as xx,
        weighted_avg(greatest(knees.position - points.position, 0) * points.mean, points.n) as xy
    from points
    inner join points as knees on points.grp is not distinct from knees.grp
    where knees.position <= 200
    group by all
),

fits as (
    select
        *,
        nullif(greatest(round((xy - x * y) / nullif(round(xx - x * x, 12), 0), 12), 0), 0) as slope,
        round(slope * (xy - x * y) / (yy - y * y), 9) as explained
    from moments
)

select
    grp,
    if(slope is null, null, knee) as plateau_start,
    n,
    round(y - slope * x, 9) as level,
    round(slope, 9) as fall_per_position,
    explained
from fits
qualify row_number() over (partition by grp order by explained desc nulls last, knee asc) = 1
order by grp
