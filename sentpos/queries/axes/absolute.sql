-- purpose: Sentence position
-- places: max(position)
select
    set_number,
    grp,
    cluster,
    position as place,
    policy_score as value,
    _chance
from placed_sentences
