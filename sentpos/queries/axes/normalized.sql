-- purpose: Position in the document, from 0 to 1 (each bin's upper end)
-- scale: fraction
-- label: round(place / $bins, 9)
-- places: 10
select
    set_number,
    grp,
    cluster,
    place,
    weighted_avg(policy_score, overlap) as value,
    min(_chance) as _chance
from binned_sentences
group by set_number, grp, cluster, document_key, place
