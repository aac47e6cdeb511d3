-- The public tables. features.py adds documents and sentence_features, whose columns vary.

-- A group of documents on one topic. A lone article is a cluster of one.
create view clusters as
select
    cluster_id,
    category,
    split
from _store.clusters;

-- A source sentence. A title is not one.
create view sentences as
select
    documents.document_id,
    sentences.position,
    sentences.paragraph,
    sentences.text,
    sentences.word_count,
    sentences.start
from _store.sentences
inner join _store.documents using (document_key);

-- A summary of a cluster, or of one document in it.
create view summaries as
select
    summaries.summary_id,
    clusters.cluster_id,
    documents.document_id,  -- The one document summarized; null for a summary of the cluster.
    summaries.summary_set,
    summaries.summary_number,
    summaries.label,
    summaries.word_count
from _store.summaries
inner join _store.clusters using (cluster_key)
left join _store.documents using (document_key);

-- A sentence of a summary.
create view summary_sentences as
select
    summary_id,
    position,  -- The sentence's place in its summary, from 1.
    text
from _store.summary_sentences;

-- A link from a summary sentence to a source sentence. Filter by method and by summary set.
create view alignments as
select
    links.method,
    links.summary_id,
    links.summary_position,
    documents.document_id,
    links.position,
    links.score
from _store.links
inner join _store.documents using (document_key);

-- A word of a source sentence.
create view tokens as
with unnested as (
    select
        document_key,
        position,
        unnest(words) as word_key,
        generate_subscripts(words, 1) as token
    from _store.sentences
)

select
    documents.document_id,
    unnested.position,
    unnested.token,  -- The word's place in its sentence, from 1.
    vocabulary.word,
    vocabulary.stem,
    vocabulary.is_stop_word
from unnested
inner join _store.documents using (document_key)
inner join _store.vocabulary using (word_key);

-- A topic keyword of a document: from its subtopic labels or keywords field, else its title.
create view keywords as
with unnested as (
    select
        document_id,
        unnest(keyword_keys) as word_key
    from _store.documents
)

select
    unnested.document_id,
    vocabulary.word
from unnested
inner join _store.vocabulary using (word_key);

-- A summary and a source sentence that have a word in common.
create view word_overlaps as
select
    shared.summary_id,
    documents.document_id,
    shared.position,
    shared.shared_words
from _store.shared_words as shared
inner join _store.documents using (document_key);

-- A summary set.
create view summary_sets as
with sizes as (
    select
        summary_set,
        count(*) as size,
        min(summary_id) as first_summary
    from _store.summaries
    group by summary_set
),

methods as (
    select
        summaries.summary_set,
        examined.method,
        count(*) as size,
        case examined.method
            when 'manual' then 1
            when 'extract' then 2
            when 'auto' then 4
            when 'best-match' then 5
            else 3
        end as preference
    from examined
    inner join _store.summaries using (summary_id)
    group by all
),

listed as (
    select
        summary_set,
        list(method order by preference, method) as methods,
        list(size order by preference, method) as examined
    from methods
    group by summary_set
)

select
    sizes.summary_set,
    sizes.size,  -- How many summaries it has.
    coalesce(listed.methods, []) as methods,  -- Its link methods; the first is the default.
    coalesce(listed.examined, []) as examined  -- How many summaries each method has examined.
from sizes
left join listed using (summary_set)
order by sizes.summary_set != 'reference', sizes.first_summary;
