-- Each chosen summary with each document that it summarizes.
select
    chosen_summaries.summary_id,
    chosen_summaries.set_number,
    stored.document_id,
    stored.document_key
from chosen_summaries
inner join _store.documents as stored using (cluster_key)
where coalesce(chosen_summaries.document_key = stored.document_key, true)
