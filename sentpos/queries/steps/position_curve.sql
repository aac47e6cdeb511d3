-- The curve. Positions are ranked by the low end of their interval, and one that rests on a
-- handful of clusters ranks below all the others.
with estimated as (
    select
        *,
        clusters < least(10, max(clusters) over (partition by set_number, grp) / 2) as is_thin
    from position_means
    where place is not null
)

select
    _chance as chance,
    *,
    columns(lambda name: name = '_' || $axis) as position,
    rank() over (
        partition by set_number, grp order by is_thin asc, low desc nulls last, mean desc
    ) as rank
from estimated
