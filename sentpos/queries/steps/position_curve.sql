-- The curve. Positions are ranked by the low end of their interval, and one that rests on a
-- handful of clusters ranks below all the others.
with estimated as (
    select
        *,
        place as _whole,
        round(place / $bins, 9) as _fraction,
        case
            when
                $axis = 'paragraph-sentence'
                then format('P{}S{}', place // 1000000, place % 1000000)
            when place <= 20 then place::varchar
            when place = 21 then 'middle'
            else (place - 37)::varchar
        end as _label,
        clusters < least(10, max(clusters) over (partition by set_number, grp) / 2) as is_thin
    from estimate('position_cells', maximum := $maximum)
    where place is not null
)

select
    set_number,
    grp,
    place,
    columns(lambda name: name = case
        when $axis = 'normalized' then '_fraction'
        when $axis in ('paragraph-sentence', 'head-tail') then '_label'
        else '_whole'
    end) as position,
    n,
    mean,
    sd,
    low,
    high,
    rank() over (
        partition by set_number, grp order by is_thin asc, low desc nulls last, mean desc
    ) as rank
from estimated
