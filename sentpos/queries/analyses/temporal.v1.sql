-- kind: analysis
-- purpose: Alignment rate with and without a temporal expression
-- row: with or without, with the mean score of its n sentences
-- features: has_temporal
-- needs: the temporal layer of CSTNews
-- chart: has_temporal
-- audited: yes
with observed as (
    select
        grp,
        cluster_key as cluster,
        has_temporal,
        policy_score as value
    from scored_sentences
)

select * exclude (clusters)
from estimate('observed', maximum := $maximum)
where has_temporal is not null
order by grp, has_temporal
