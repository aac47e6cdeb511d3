-- From format 1. store.sql has already added the new tables.
alter table _store.summaries add column order_key integer;
alter table _store.sentences add column extent integer;
alter table _store.summary_sentences add column extent integer;

-- Format 1 had one version of each aligner, and this order of methods, which keeps each default.
insert into _store.link_methods by name
select distinct
    summary_set,
    method,
    case when method = 'extract' then 1 when method in ('auto', 'best-match') then 3 else 2 end
        as arrival,
    if(method in ('auto', 'best-match'), method || '@1', null) as aligner
from examined
inner join _store.summaries using (summary_id);

-- Of its inputs it knew only the first one's name, and whether anything had changed since.
insert into _store.inputs (is_addition, name)
select
    count(distinct value) > 1,
    ''
from metadata
where key in ('source', 'fingerprint')
union all
select
    false,
    value
from metadata
where key = 'corpus';

-- Its fingerprint missed the order of the files, so the content is folded in.
update metadata set
    value = md5(concat_ws(
        ' ',
        value,
        (select sum(hash(document_key, position, words)) from _store.sentences),
        (select sum(hash(summary_id, cluster_key, summary_set)) from _store.summaries),
        (select sum(hash(summary_id, position, text)) from _store.summary_sentences),
        (select sum(hash(method, summary_id, document_key, position)) from _store.links)
    ))[:12]
where key = 'fingerprint';
