-- kind: analysis
-- purpose: Precision, recall and coverage of the summary as the k best positions are taken
-- citation: Lin and Hovy 1997, "Identifying Topics by Position", with a window of one word
-- row: a k, with means over n pairs of a summary and a document. Positions are (paragraph,
--   sentence) pairs, ranked on four fifths of the clusters and applied to the other fifth.
--   Precision is the share of the extract's distinct content words that are in the summary, recall
--   the reverse, and coverage the share of summary sentences that share a word with the extract.
-- policy: keywords
-- parameters: most = 15
-- chart: k, measure
-- unit: Precision, recall or coverage
with fifths as (
    select
        cluster_key,
        row_number() over (order by md5('fold:' || cluster_id)) % 5 as fifth
    from _store.clusters
    semi join scored_sentences using (cluster_key)
),

placed as (
    select
        cluster_key,
        fifth,
        document_key,
        position,
        policy_score,
        [coalesce(paragraph, 1), coalesce(paragraph_sentence, position)] as place
    from scored_sentences
    inner join fifths using (cluster_key)
),

training as (
    select
        cluster_key as cluster,
        place,
        unnest(list_filter(range(5), lambda other: other != fifth)) as fold,
        policy_score as value
    from placed
),

ranked as (
    select
        fold,
        place,
        row_number() over (
            partition by fold order by clusters < 10, low desc nulls last, mean desc, place asc
        ) as step
    from estimate('training', maximum := $maximum)
    qualify step <= $most
),

content as (
    select word_key from _store.vocabulary
    where not is_stop_word
),

-- The step at which each word first enters a document's extract.
taken as (
    select
        document_key,
        word_key,
        min(step) as step
    from (
        select
            placed.document_key,
            ranked.step,
            unnest(stored.words) as word_key
        from placed
        inner join ranked on placed.place = ranked.place and placed.fifth = ranked.fold
        inner join _store.sentences as stored using (document_key, position)
    )
    semi join content using (word_key)
    group by all
),

wanted as (
    select
        summary_documents.summary_id,
        summary_documents.document_key,
        words.position,
        words.word_key,
        taken.step
    from (
        select distinct
            summary_id,
            position,
            unnest(words) as word_key
        from _store.summary_sentences
    ) as words
    inner join summary_documents using (summary_id)
    semi join content using (word_key)
    semi join placed using (document_key)
    left join taken using (document_key, word_key)
),

steps as (
    select unnest(range(1, $most + 1)) as k
),

hits as (
    select
        wanted.document_key,
        steps.k,
        count(distinct wanted.word_key) as words,
        count(distinct wanted.word_key) filter (where wanted.step <= steps.k) as found,
        count(distinct wanted.position) filter (where wanted.step <= steps.k)
        / count(distinct wanted.position) as coverage
    from wanted
    cross join steps
    group by wanted.summary_id, wanted.document_key, steps.k
),

sizes as (
    select
        taken.document_key,
        steps.k,
        count(*) as size
    from taken
    inner join steps on taken.step <= steps.k
    group by all
),

observed as (
    select
        documents.cluster_key as cluster,
        hits.k,
        unnest(['precision', 'recall', 'coverage']) as measure,
        unnest([hits.found / sizes.size, hits.found / hits.words, hits.coverage]) as value
    from hits
    left join sizes using (document_key, k)
    inner join _store.documents using (document_key)
)

select * exclude (clusters, sd)
from estimate('observed', maximum := 1)
order by k, measure
