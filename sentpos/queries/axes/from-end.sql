-- purpose: Sentence position from the end (1 is the last)
-- places: max(position)
select
    set_number,
    grp,
    cluster,
    from_end as place,
    policy_score as value,
    _chance
from placed_sentences
