-- The rules that key constraints would hold. Each row is a rule, with how many rows break it.
select
    'cluster ids are unique' as rule,
    count(*) - count(distinct cluster_id) as violations
from clusters
union all
select
    'document ids are unique',
    count(*) - count(distinct document_id)
from _store.documents
union all
select
    'summary ids are unique',
    count(*) - count(distinct summary_id)
from _store.summaries
union all
select
    'every document has a cluster',
    count(*)
from _store.documents
anti join _store.clusters using (cluster_key)
union all
select
    'every summary has a cluster',
    count(*)
from _store.summaries
anti join _store.clusters using (cluster_key)
union all
select
    'sentence positions run from 1 without gaps',
    count(*)
from _store.documents
full join (
    select
        document_key,
        count(*) as found,
        sum(position) as total
    from _store.sentences
    group by document_key
) as counted using (document_key)
where
    counted.found is distinct from documents.document_sentences
    or counted.total != counted.found * (counted.found + 1) // 2
union all
select
    'every link has its source sentence',
    count(*)
from _store.links
anti join _store.sentences using (document_key, position)
union all
select
    'every link has its summary sentence',
    count(*)
from _store.links
anti join _store.summary_sentences
    on
        links.summary_id = summary_sentences.summary_id
        and links.summary_position = summary_sentences.position
union all
select
    'every link stays within what its summary covers',
    count(*)
from _store.links
inner join _store.summaries using (summary_id)
inner join _store.documents on links.document_key = documents.document_key
where
    summaries.cluster_key != documents.cluster_key or summaries.document_key != links.document_key
union all
select
    'every linked summary is marked as examined',
    count(*)
from _store.links
anti join examined using (method, summary_id)
union all
select
    'links are unique',
    count(*) - count(distinct row(method, summary_id, summary_position, document_key, position))
from _store.links
union all
select
    'no set mixes shuffled copies with the original order',
    count(distinct summary_set)
from (
    select summary_set from _store.summaries
    group by summary_set
    having count(order_key) between 1 and count(*) - 1
);
