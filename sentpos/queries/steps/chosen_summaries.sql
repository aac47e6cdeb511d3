-- The chosen sets' summaries; with links, only those that the link method has examined.
select
    stored.summary_id,
    stored.cluster_key,
    stored.document_key,
    stored.word_count,
    stored.order_key,
    list_position($summaries, stored.summary_set) as set_number
from _store.summaries as stored
where
    list_contains($summaries, stored.summary_set)
    and ($links is null or stored.summary_id in (
        select examined.summary_id from examined
        where examined.method = $links
    ))
