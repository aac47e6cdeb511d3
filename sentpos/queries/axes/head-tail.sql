-- purpose: First 20 sentences, middle, and last 15
-- scale: labels
-- label: if(place = 21, 'middle', if(place <= 20, place, place - 37)::varchar)
select
    set_number,
    grp,
    cluster,
    if(position <= 20, position, if(from_end <= 15, 37 - from_end, 21)) as place,
    avg(policy_score) as value,
    min(_chance) as _chance
from placed_sentences
group by set_number, grp, cluster, document_key, place
