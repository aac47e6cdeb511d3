-- purpose: Sentence position
-- places: max(position)
select
    set_number,
    grp,
    cluster,
    position as place,
    policy_score as value
from placed_sentences
