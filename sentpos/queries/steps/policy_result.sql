-- What running a policy prints. `audited` and `to_halve` come with an audit.
select
    grp,
    position,
    n,
    mean,
    sd,
    low,
    high,
    rank,
    columns('^(chance|audited|to_halve)$')
from position_curve
order by set_number, grp, place
