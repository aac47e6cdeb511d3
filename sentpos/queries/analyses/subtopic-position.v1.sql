-- kind: analysis
-- purpose: Alignment rate by position within a subtopic
-- row: a position in a subtopic segment, with the mean score of its n sentences
-- features: subtopic_position
-- needs: the subtopic layer of CSTNews
-- chart: position
-- audited: yes
with observed as (
    select
        grp,
        cluster_key as cluster,
        subtopic_position as position,
        policy_score as value
    from scored_sentences
)

select * exclude (clusters)
from estimate('observed', maximum := $maximum)
where position is not null
order by grp, position
