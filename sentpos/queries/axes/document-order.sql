-- purpose: Order of the document in its cluster
-- places: max(document_order)
select
    set_number,
    grp,
    cluster,
    document_order as place,
    avg(policy_score) as value,
    min(_cluster_chance) as _chance
from placed_sentences
group by set_number, grp, cluster, document_key, place
