-- purpose: Sentence position in the shuffled copy
-- shuffled: yes
select
    set_number,
    grp,
    cluster,
    shown as place,
    avg(policy_score) as value,
    avg(_chance) as _chance
from shown_sentences
group by set_number, grp, cluster, cluster_key, place
