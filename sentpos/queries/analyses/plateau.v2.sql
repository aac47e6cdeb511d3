-- kind: analysis
-- purpose: Where the curve stops falling
-- row: the corpus or a group. p tests whether scores fall with position more than by chance. If
--   they do, a line that falls to position k and is flat after it is fitted by least squares, with
--   a level for each document. plateau_start is the best k of the first 200, and low and high its
--   interval, from a Bayesian bootstrap over 40 groups of clusters.
with placed as materialized (
    select
        grp,
        cluster_key,
        position::double as position,
        policy_score as score,
        policy_score - avg(policy_score) over document as excess,
        count(*) over document as size,
        count(*) over so_far as c0,
        sum(position::double) over so_far as c1
    from scored_sentences
    window
        document as (partition by grp, document_key),
        so_far as (partition by grp, document_key order by position)
),

trends as (
    select
        grp,
        null as cluster,
        round(-sum(excess * ln(position)), 9) as value,
        null as _chance
    from placed
    group by grp, cluster_key
),

trend as (
    select
        grp,
        tested(_fit).p as p,
        _fit.mean > 0 and p < 0.05 as falls
    from moments('trends')
),

buckets as (
    select
        cluster_key,
        row_number() over (order by md5(cluster_id)) % 40 as bucket
    from _store.clusters
),

-- With the knee at k, x is how far a sentence lies before it. A document's x add up to k c0 - c1,
-- and its level takes the square of that over its size: a, b and c are the steps in those terms.
points as (
    select
        grp,
        bucket,
        least(position, 201) as place,
        count(*) as n,
        round(sum(score), 9) as score,
        round(sum(excess), 9) as excess,
        round(sum((2 * c0 - 1) / size), 9) as a,
        round(sum((c1 + (c0 - 1) * position) / size), 9) as b,
        round(sum((2 * c1 - position) * position / size), 9) as c
    from placed
    inner join buckets using (cluster_key)
    group by all
),

-- Draw 0 is the corpus as it is.
weights as (
    select
        draw,
        bucket,
        if(draw = 0, 1, -ln((md5_number_lower(draw || ':' || bucket) + 1) / pow(2, 64))) as weight
    from (select unnest(range(400)) as draw)
    cross join (select unnest(range(40)) as bucket)
),

resampled as (
    select
        grp,
        draw,
        place,
        sum(excess * weight) as excess,
        sum((n - a) * weight) as a,
        sum((n * place - b) * weight) as b,
        sum((n * place * place - c) * weight) as c
    from points
    inner join weights using (bucket)
    where place <= 200
    group by all
),

fits as (
    select
        grp,
        draw,
        place,
        place * sum(excess) over so_far - sum(excess * place) over so_far as xy,
        place * (place * sum(a) over so_far - 2 * sum(b) over so_far) + sum(c) over so_far as xx,
        if(xx > 1e-4 and xy > 1e-6, round(xy * xy / xx, 6), null) as gain
    from resampled
    window so_far as (partition by grp, draw order by place)
),

knees as (
    select
        grp,
        min(place) filter (where draw = 0 and gain > 0) as knee,
        quantile_disc(place, 0.025) as low,
        quantile_disc(place, 0.975) as high
    from (
        select * from fits
        qualify
            row_number() over (partition by grp, draw order by gain desc nulls last, place asc) = 1
    )
    group by grp
),

curve as (
    select
        grp,
        place,
        sum(n) as n,
        sum(score) / sum(n) as mean
    from points
    group by grp, place
),

-- The line with that knee through the curve as it is drawn.
lines as (
    select
        curve.grp,
        trend.p,
        if(trend.falls, knees.knee, null) as knee,
        knees.low,
        knees.high,
        sum(curve.n)::bigint as n,
        weighted_avg(curve.mean, curve.n) as y,
        weighted_avg(curve.mean * curve.mean, curve.n) as yy,
        weighted_avg(greatest(knees.knee - curve.place, 0), curve.n) as x,
        weighted_avg(pow(greatest(knees.knee - curve.place, 0), 2), curve.n) as xx,
        weighted_avg(greatest(knees.knee - curve.place, 0) * curve.mean, curve.n) as xy
    from curve
    inner join trend on curve.grp is not distinct from trend.grp
    left join knees on curve.grp is not distinct from knees.grp
    group by all
)

select
    grp,
    knee::integer as plateau_start,
    n,
    rounded(y - slope * x) as level,
    rounded(slope) as fall_per_position,
    rounded(slope * (xy - x * y) / (yy - y * y)) as explained,
    if(knee > 0, least(low, knee), null)::integer as low,
    if(knee > 0, greatest(high, knee), null)::integer as high,
    p
from (
    select
        *,
        if(knee > 0, (xy - x * y) / (xx - x * x), null) as slope
    from lines
)
order by grp
