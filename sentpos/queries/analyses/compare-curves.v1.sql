-- kind: analysis
-- purpose: Share of each summary set's content by position in the document
-- row: a set and a bin of the normalized axis, over the n clusters where both it and the first
--   set score. A set's means add up to 1.
-- policy: aligned-all
-- chart: position, summary_set
-- unit: Share
with scoring as (
    select distinct
        set_number,
        cluster_key
    from position_shares
),

grid as (
    select
        *,
        unnest(range(1, $bins + 1)) as place
    from scoring
    semi join (
        select cluster_key from scoring
        where set_number = 1
    ) using (cluster_key)
),

observed as (
    select
        grid.set_number,
        grid.place,
        null as cluster,
        coalesce(position_shares.share, 0) as value
    from grid
    left join position_shares using (set_number, cluster_key, place)
)

select
    list_extract($summaries, set_number) as summary_set,
    round(place / $bins, 9) as position,
    n,
    mean,
    low,
    high
from estimate('observed', maximum := 1)
order by set_number, place
