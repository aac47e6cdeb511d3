-- kind: analysis
-- purpose: Types of manual links, by the source sentence's position
-- row: a type and a band of positions; mean is the share of the band's n links with that type
-- needs: the manual links of CSTNews
-- chart: positions, type
-- unit: Share of links
with typed as (
    select
        selected_sentences.grp,
        selected_sentences.cluster_key,
        selected_sentences.position,
        list_append(link_types.content, link_types.form) as types
    from link_types
    inner join selected_sentences using (document_id, position)
),

observed as (
    select
        typed.grp,
        typed.cluster_key as cluster,
        kinds.type,
        position_band(typed.position) as positions,
        list_contains(typed.types, kinds.type)::integer as value
    from typed
    cross join (select distinct unnest(types) as type from typed) as kinds
)

select * exclude (clusters, sd)
from estimate('observed', maximum := 1)
order by grp, type, positions
