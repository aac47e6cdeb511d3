-- Each part of a summary once for each group that has sentences of its sources, with how many of
-- its own sentences have a link.
with selected_documents as (
    select distinct
        grp,
        _part,
        cluster_key,
        document_key
    from selected_sentences
),

grouped as (
    select distinct
        summary_parts.*,
        selected_documents.grp
    from summary_parts
    inner join selected_documents
        on
            abs(summary_parts.cluster_key) = selected_documents.cluster_key
            and summary_parts._part = selected_documents._part
    where coalesce(summary_parts.document_key = selected_documents.document_key, true)
)

select
    grouped.*,
    linked_parts.sentences,
    linked_parts.linked
from grouped
inner join linked_parts using (summary_id, _part)
