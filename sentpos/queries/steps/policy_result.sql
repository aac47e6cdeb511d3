-- What running a policy prints.
select * exclude (set_number, place)
from position_curve
order by set_number, grp, place
