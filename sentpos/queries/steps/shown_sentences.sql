-- Each scored sentence once for each shuffled copy that was summarized, with its place in it.
with copies as (
    select distinct
        set_number,
        cluster_key,
        _part,
        order_key
    from summary_parts
),

places as materialized (
    select
        copies.*,
        unit,
        len(shown) as size,
        unnest(shown, recursive := true),
        generate_subscripts(shown, 1) as shown
    from _store.orders
    inner join copies using (order_key)
)

select
    scored_sentences.set_number,
    scored_sentences.grp,
    scored_sentences.cluster_key,
    if(scored_sentences._is_audited, scored_sentences.cluster_key, null) as cluster,
    scored_sentences.document_key,
    scored_sentences.position,
    scored_sentences.paragraph,
    scored_sentences.policy_score,
    scored_sentences._cluster_chance as _chance,
    places.order_key,
    places.unit,
    places.size,
    places.shown
from scored_sentences
inner join places using (set_number, cluster_key, _part, document_key, position)
