-- What each set is compared on: sentences, with the set's share in its cluster (own) and its
-- baseline's (base). Each summary counts once, however long, and so does each cluster.
-- The baseline is the first set, in the clusters where both score; or with `even`, the same share
-- for every sentence that a summary could draw on. `pool` takes all sets as one.
-- parameters: even = 0, pool = 0
with scored as materialized (
    select * replace (if($pool = 1, 1, set_number) as set_number) from scored_shares
),

-- A scope is the one document that a summary is of, or null for the whole cluster.
scopes as (
    select
        set_number,
        grp,
        cluster_key,
        _part,
        scope,
        -- Clusters are independent rows, except to an audit, which must find each one's twin.
        if(_is_audited, cluster_key, null) as cluster,
        round(sum(share)) as summaries
    from scored
    group by all
),

-- The first set is described on the clusters in which it is some other set's baseline.
pairs as (
    select
        *,
        unnest(list_distinct([set_number, if($even = 1, set_number, 1)])) as member,
        first(summaries) over (alike order by set_number) as first_summaries
    from (
        select
            * exclude (_part, scope, summaries),
            sum(summaries) as summaries
        from scopes
        group by all
    )
    window alike as (partition by grp, cluster_key)
    qualify $even = 1 or (min(set_number) over alike = 1 and count(*) over alike > 1)
),

measurable as (
    select
        selected_sentences.grp,
        selected_sentences.cluster_key,
        selected_sentences.document_key,
        selected_sentences._part,
        selected_sentences.position,
        selected_sentences.document_sentences
    from selected_sentences
    anti join (
        select * from part_scores
        where score is null
    ) using (document_id, position)
    where $even = 1
),

-- The share of each of a document's sentences in an even spread over a scope.
spread as (
    select
        scopes.*,
        sizes.document_key,
        scopes.weight / sum(sizes.size) over (partition by scopes.number) as share
    from (
        select
            *,
            row_number() over () as number,
            summaries / sum(summaries) over (partition by set_number, grp, cluster_key) as weight
        from scopes
    ) as scopes
    inner join (
        select
            * exclude (position, document_sentences),
            count(*) as size
        from measurable
        group by all
    ) as sizes
        on
            abs(scopes.cluster_key) = sizes.cluster_key and scopes._part = sizes._part
            and scopes.grp is not distinct from sizes.grp
    where coalesce(scopes.scope = sizes.document_key, true)
)

select
    pairs.set_number,
    pairs.grp,
    pairs.cluster_key,
    pairs.cluster,
    scored.position,
    scored.document_sentences,
    if(pairs.member = pairs.set_number, scored.share / pairs.summaries, 0) as own,
    if(pairs.member = 1 and $even = 0, scored.share / pairs.first_summaries, 0) as base
from pairs
inner join scored
    on
        pairs.member = scored.set_number and pairs.cluster_key = scored.cluster_key
        and pairs.grp is not distinct from scored.grp
union all
select
    spread.set_number,
    spread.grp,
    spread.cluster_key,
    spread.cluster,
    measurable.position,
    measurable.document_sentences,
    0,
    spread.share
from measurable
inner join spread
    on
        measurable.document_key = spread.document_key and measurable._part = spread._part
        and measurable.grp is not distinct from spread.grp
