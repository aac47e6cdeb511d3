-- The summary sentences of each part, with the link method that the part is scored by.
select
    summary_parts.summary_id,
    selected.summary_position,
    summary_parts.set_number,
    summary_parts.cluster_key,
    summary_parts._part,
    if(summary_parts._part > 0, $links, 'manual') as method
from summary_parts
inner join selected_summary_sentences as selected
    on
        summary_parts.summary_id = selected.summary_id
        and summary_parts._group is not distinct from selected._group
