-- What the CSTNews layers add to sentence_features. A column is null where its layer is missing.

-- A sentence's features from the CSTNews layers.
create table _store.features_cstnews as
with covered as (
    select
        document_id,
        list(layer) as layers
    from layer_coverage
    group by document_id
),

cst_ends as (
    select
        document_id,
        position,
        target_document_id,
        relation
    from cst_relations
    union all
    select
        target_document_id,
        target_position,
        document_id,
        relation
    from cst_relations
),

cst as (
    select
        document_id,
        position,
        list_sort(list_distinct(list(relation))) as relations,
        count(distinct target_document_id) filter (
            where relation in ('Identity', 'Equivalence', 'Summary', 'Subsumption', 'Overlap')
        ) as redundancy
    from cst_ends
    group by all
),

topics as (
    select
        sentences.document_id,
        sentences.position,
        arg_max(subtopics, subtopics.segment) as subtopic
    from subtopics
    inner join (
        select
            document_id,
            position
        from _store.sentences
        inner join _store.documents using (document_key)
    ) as sentences
        on
            subtopics.document_id = sentences.document_id
            and sentences.position between subtopics.position and subtopics.last_position
    group by all
),

times as (
    select
        document_id,
        position,
        count(*) as expressions
    from temporal_expressions
    group by all
),

senses as (
    select
        document_id,
        position,
        count(*) filter (where part_of_speech = 'noun') as nouns,
        count(*) filter (where part_of_speech = 'verb') as verbs
    from word_senses
    group by all
),

syntax as (
    select
        document_id,
        position,
        count(*) filter (where part_of_speech = 'prop') as names,
        count(*) filter (where part_of_speech = 'v-fin') as verbs
    from syntax_tokens
    group by all
)

select
    sentences.document_key,
    sentences.position,
    rst.nuclearity as rst_nuclearity,  -- nucleus or satellite, towards other sentences.
    rst.relation as rst_relation,  -- The relation that ties it to them; span for a lone nucleus.
    rst.depth as rst_depth,  -- Its levels below the root of the RST tree.
    rst.satellite_depth as rst_satellite_depth,  -- Satellites on its way to that root.
    if(
        list_contains(covered.layers, 'cst'), coalesce(cst.relations, ['none']), null
    ) as cst_relation,  -- The CST relations it takes part in, or [none].
    if(
        list_contains(covered.layers, 'cst'), coalesce(cst.redundancy, 0), null
    ) as cst_redundancy,  -- How many other documents repeat its content.
    topics.subtopic.topic as subtopic,  -- Its subtopic's number in the cluster.
    topics.subtopic.label as subtopic_label,  -- The keywords of its subtopic segment.
    sentences.position - topics.subtopic.position
    + 1 as subtopic_position,  -- Its place in that segment, from 1.
    if(
        list_contains(covered.layers, 'temporal'), times.expressions is not null, null
    ) as has_temporal,  -- Whether it holds a temporal expression.
    if(
        list_contains(covered.layers, 'noun senses'), coalesce(senses.nouns, 0), null
    ) as noun_senses,  -- How many of its nouns have a sense.
    if(
        list_contains(covered.layers, 'verb senses'), coalesce(senses.verbs, 0), null
    ) as verb_senses,  -- How many of its verbs have a sense.
    syntax.names as proper_names,  -- How many proper names PALAVRAS found in it.
    syntax.verbs as finite_verbs  -- How many finite verbs PALAVRAS found in it.
from _store.sentences
inner join _store.documents using (document_key)
left join covered using (document_id)
left join rst_sentences as rst using (document_id, position)
left join cst using (document_id, position)
left join topics using (document_id, position)
left join times using (document_id, position)
left join senses using (document_id, position)
left join syntax using (document_id, position);

insert into layers
select distinct
    layer,
    'corpus' as kind,
    null as feature_table
from layer_coverage
union all
select
    'cstnews',
    'corpus',
    'features_cstnews';
