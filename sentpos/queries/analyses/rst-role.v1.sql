-- kind: analysis
-- purpose: Alignment rate by the sentence's role in the RST tree
-- row: a role, with the mean score of its n sentences
-- features: rst_nuclearity, rst_relation
-- needs: the RST layer of CSTNews
-- chart: role
-- audited: yes
with observed as (
    select
        grp,
        cluster_key as cluster,
        unnest([rst_nuclearity || ' (all)', rst_nuclearity || ': ' || rst_relation]) as role,
        policy_score as value
    from scored_sentences
)

select * exclude (clusters)
from estimate('observed', maximum := $maximum)
where role is not null
order by grp, role
