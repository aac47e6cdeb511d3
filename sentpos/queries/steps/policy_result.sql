-- What running a policy prints.
select
    grp,
    position,
    n,
    mean,
    sd,
    low,
    high,
    rank
from position_curve
order by set_number, grp, place
