-- The public tables. features.py adds those whose columns depend on the corpus.

-- A group of documents on one topic. A lone article is a cluster of one.
create or replace view clusters as
select
    cluster_id,
    category,
    split
from _store.clusters;

-- A source sentence. A title is not one.
create or replace view sentences as
select
    documents.document_id,
    sentences.position,
    sentences.paragraph,
    sentences.text,
    sentences.word_count,
    sentences.start
from _store.sentences
inner join _store.documents using (document_key);

-- A sentence of a summary.
create or replace view summary_sentences as
select
    summary_id,
    position,  -- The sentence's place in its summary, from 1.
    text
from _store.summary_sentences;

-- A piece of a document or of a summary that is not among its sentences.
create or replace view set_aside as
select
    documents.document_id,
    aside.summary_id,
    aside.kind,  -- headline, byline, date, caption, credit, preamble, heading, sign-off, ...
    aside.start,
    aside.stop as "end",  -- The offset of its end, excluded.
    aside.text
from _store.set_aside as aside
left join _store.documents using (document_key);

-- A link from a summary sentence to a source sentence. Filter by method and by summary set.
create or replace view alignments as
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
create or replace view tokens as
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
create or replace view keywords as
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
create or replace view word_overlaps as
select
    shared.summary_id,
    documents.document_id,
    shared.position,
    shared.shared_words
from _store.shared_words as shared
inner join _store.documents using (document_key);

-- A source sentence in a shuffled copy.
create or replace view shuffle_orders as
with unnested as (
    select
        order_id,
        unit,
        seed,
        unnest(shown, recursive := true),
        generate_subscripts(shown, 1) as place
    from _store.orders
)

select
    unnested.order_id,
    clusters.cluster_id,
    unnested.unit,
    unnested.seed,
    unnested.place as shown,  -- The sentence's place in the copy, from 1.
    documents.document_id,
    unnested.position
from unnested
inner join _store.documents using (document_key)
inner join _store.clusters using (cluster_key);

-- A summary of a shuffled copy.
create or replace view shuffled_summaries as
select
    summaries.summary_id,
    orders.order_id
from _store.summaries
inner join _store.orders using (order_key);

-- A cluster that was drawn at random to be linked by hand.
create or replace view audit_sample as
select
    clusters.cluster_id,
    drawn.draw,  -- Its place in the seeded order of all clusters, from 1.
    drawn.seed
from _store.audit_sample as drawn
inner join _store.clusters using (cluster_key)
order by drawn.draw;

-- The clusters that an audit of these sets draws from: if they are paired, those that have two.
create or replace macro _store.audit_order(seed, sets, are_paired) as table
    select
        draw,
        cluster_key
    from (
        select
            cluster_key,
            row_number() over (order by md5('audit:' || seed || ':' || cluster_id)) as draw
        from _store.clusters
    )
    semi join (
        select cluster_key from _store.summaries
        where list_contains(sets, summary_set)
        group by cluster_key
        having count(distinct summary_set) >= least(len(sets), 1 + are_paired::integer)
    ) using (cluster_key);

-- A summary set. The first is the default.
create or replace view summary_sets as
with sizes as (
    select
        summary_set,
        count(*) as size,
        min(summary_id) as first_summary,
        count(order_key) > 0 as is_shuffled
    from _store.summaries
    group by summary_set
),

counts as (
    select
        summaries.summary_set,
        examined.method,
        count(*) as size,
        bool_or(summaries.cluster_key in (select cluster_key from _store.audit_sample)) as is_drawn
    from examined
    inner join _store.summaries using (summary_id)
    group by all
),

-- Manual links come first, or last if they are an audit's sample. Otherwise a later method never
-- displaces an earlier one, except that the automatic ones count as arriving together.
methods as (
    select
        summary_set,
        method,
        counts.size,
        case
            when method = 'manual' and counts.is_drawn and counts.size < sizes.size then 1e9
            when method = 'manual' then 0
            when aligner is null then arrival
            else min(arrival) over (partition by summary_set, aligner is null)
        end as preference
    from _store.link_methods
    inner join counts using (summary_set, method)
    inner join sizes using (summary_set)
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
order by sizes.is_shuffled, sizes.summary_set != 'reference', sizes.first_summary;

-- The set of this name, or with null the default one, as a list.
create or replace macro _store.chosen_sets(wanted) as
[coalesce(
    (
        select first(summary_set) filter (where wanted is null or summary_set = wanted)
        from summary_sets
    ),
    error('no such summary set')
)];

-- The link method of this name, or with null the default one of the first of these sets.
create or replace macro _store.chosen_method(sets, wanted) as
coalesce(
    (
        select
            if(
                coalesce(wanted = 'audited', list_position(methods, 'manual') > 1, false)
                and not list_contains(methods, 'audited'),
                error('a macro cannot apply an audit: name other links, or see sentpos queries'),
                list_filter(methods, lambda one: wanted is null or one = wanted)[1]
            )
        from summary_sets
        where summary_set = sets[1]
    ),
    error('the summary set has no such links: run sentpos align')
);
