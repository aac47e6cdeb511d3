-- Each chosen summary once for each part that it is scored in. A part is a group of the summary
-- sentences that --by and --where select. An audited summary is scored again by its manual links,
-- under the negatives of its part and its cluster's key.
-- parameters: audit_draws = 0
with members as (
    select distinct
        summary_id,
        _group,
        dense_rank() over (order by _group) as number
    from selected_summary_sentences
),

sides as (
    select
        chosen_summaries.*,
        members._group,
        members.number,
        drawn.draw is not null as _is_audited,
        unnest(if(_is_audited, [1, -1], [1])) as side
    from chosen_summaries
    inner join members using (summary_id)
    left join _store.audit_sample as drawn
        on chosen_summaries.cluster_key = drawn.cluster_key and drawn.draw <= $audit_draws
)

select
    * exclude (number, side) replace (cluster_key * side as cluster_key),
    number * side as _part
from sides
