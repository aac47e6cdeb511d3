-- kind: analysis
-- purpose: Alignment rate by the CST relations that the sentence takes part in
-- row: a relation, with the mean score of its n sentences
-- features: cst_relation
-- needs: the CST layer of CSTNews
-- chart: relation
-- audited: yes
with observed as (
    select
        grp,
        cluster_key as cluster,
        unnest(cst_relation) as relation,
        policy_score as value
    from scored_sentences
)

select * exclude (clusters)
from estimate('observed', maximum := $maximum)
where relation is not null
order by grp, relation
