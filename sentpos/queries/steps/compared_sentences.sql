-- What each set is compared on: sentences, with the set's share of its cluster's score (own) and
-- its baseline's (base). Each adds up to 1 in a cluster, so a longer summary counts for no more.
-- The baseline is the first set, in the clusters where both score; or with `even`, the same share
-- for every sentence. `pool` takes all sets as one.
-- parameters: even = 0, pool = 0
with scored as materialized (
    select
        if($pool = 1, 1, set_number) as set_number,
        grp,
        cluster_key,
        _is_audited,
        position,
        document_sentences,
        greatest(policy_score, 0) as score
    from scored_sentences
    where policy_score > 0 or $even = 1
),

totals as (
    select
        set_number,
        grp,
        cluster_key,
        sum(score) as total,
        count(*) as size
    from scored
    group by all
    having total > 0
),

-- The first set is described on the clusters in which it is some other set's baseline.
pairs as (
    select
        *,
        unnest(list_distinct([set_number, if($even = 1, set_number, 1)])) as member
    from totals
    window alike as (partition by grp, cluster_key)
    qualify $even = 1 or (min(set_number) over alike = 1 and count(*) over alike > 1)
)

select
    pairs.set_number,
    pairs.grp,
    pairs.cluster_key,
    -- Clusters are independent rows, except to an audit, which must find each one's twin.
    if(scored._is_audited, pairs.cluster_key, null) as cluster,
    scored.position,
    scored.document_sentences,
    if(pairs.member = pairs.set_number, scored.score / totals.total, 0) as own,
    case
        when $even = 1 then 1 / totals.size
        else if(pairs.member = 1, scored.score / totals.total, 0)
    end as base
from pairs
inner join totals
    on
        pairs.member = totals.set_number and pairs.cluster_key = totals.cluster_key
        and pairs.grp is not distinct from totals.grp
inner join scored
    on
        pairs.member = scored.set_number and pairs.cluster_key = scored.cluster_key
        and pairs.grp is not distinct from scored.grp
