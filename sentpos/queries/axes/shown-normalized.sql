-- purpose: Position in the shuffled copy, from 0 to 1 (each bin's upper end)
-- scale: fraction
-- label: round(place / $bins, 9)
-- shuffled: yes
select
    set_number,
    grp,
    cluster,
    place,
    weighted_avg(policy_score, bin_overlap(low, low + $bins, place, size)) as value,
    weighted_avg(_chance, bin_overlap(low, low + $bins, place, size)) as _chance
from (
    select
        *,
        (shown - 1) * $bins as low,
        unnest(bins_touched(low, low + $bins, size)) as place
    from shown_sentences
)
group by set_number, grp, cluster, cluster_key, place
