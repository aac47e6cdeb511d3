-- kind: analysis
-- purpose: Alignment rate by depth in the RST tree
-- row: a depth, with the mean score of its n sentences
-- features: rst_depth
-- needs: the RST layer of CSTNews
-- chart: depth
-- audited: yes
with observed as (
    select
        grp,
        cluster_key as cluster,
        rst_depth as depth,
        policy_score as value
    from scored_sentences
)

select * exclude (clusters)
from estimate('observed', maximum := $maximum)
where depth is not null
order by grp, depth
