-- Each chosen summary once for each part that it is scored in. A part is a group of the summary
-- sentences that --by and --where select. An audited summary is scored again by its manual links,
-- under the negatives of its part and its cluster's key. With by_order, each shuffled copy of a
-- cluster is a part of its own.
-- parameters: audit_draws = 0, by_order = 0
with members as (
    select
        chosen_summaries.*,
        groups._group,
        $by_order * dense_rank() over (partition by cluster_key order by order_key) as copy
    from chosen_summaries
    inner join (
        select distinct
            summary_id,
            _group
        from selected_summary_sentences
    ) as groups using (summary_id)
),

sides as (
    select
        members.*,
        dense_rank() over (order by members._group, members.copy) as number,
        drawn.draw is not null as _is_audited,
        unnest(if(_is_audited, [1, -1], [1])) as side
    from members
    left join _store.audit_sample as drawn
        on members.cluster_key = drawn.cluster_key and drawn.draw <= $audit_draws
)

select
    * exclude (copy, number, side) replace (cluster_key * side as cluster_key),
    number * side as _part
from sides
