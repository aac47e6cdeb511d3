-- kind: aligner
-- purpose: Features of candidate links, for the summaries numbered first to last
-- row: a summary sentence and a source sentence that share stems. No feature knows a position,
--   equal sentences get equal features, and nothing depends on other clusters.
-- parameters: first = 1, last = 2000000000
with weighed as (
    select
        summary_id,
        summary_position,
        document_key,
        position,
        summary_words,
        stems,
        in_document,
        in_summary,
        -- A stem weighs less the more sentences hold it, which past 60 sentences is partly down
        -- to length. The weights are whole numbers, so they add up alike in any order.
        list_transform(in_document, lambda n: (
            1e6 / sqrt(1 + (n - 1) * least(1, sqrt(60 / document_sentences)))
        )::integer) as weights,
        list_sum(weights)::double / 1e6 / sqrt(summary_words * source_words::double) as cosine
    from _store.shared_stems
    inner join _store.documents using (document_key)
    where summary_id between $first and $last and (len(stems) > 1 or summary_words <= 4)
),

bests as (
    select
        summary_id,
        summary_position,
        document_key,
        max(cosine) as best_in_document
    from weighed
    group by all
),

candidates as (
    select
        row_number() over () as pair,
        weighed.*,
        bests.best_in_document
    from weighed
    inner join bests using (summary_id, summary_position, document_key)
    where weighed.cosine >= 0.3 * bests.best_in_document
),

shared as (
    select
        pair,
        summary_id,
        summary_position,
        document_key,
        position,
        cosine,
        unnest(stems) as stem,
        unnest(weights) as weight,
        unnest(in_document) as in_document,
        unnest(in_summary) as in_summary
    from candidates
),

-- A stem belongs to the most similar of the sentences that compete for it, on either side.
-- Grouping is several times as fast as a window here.
best_sources as (
    select
        summary_id,
        summary_position,
        document_key,
        stem,
        max(cosine) as best_source
    from shared
    where in_document > 1
    group by all
),

best_uses as (
    select
        summary_id,
        document_key,
        position,
        stem,
        max(cosine) as best_use
    from shared
    where in_summary > 1
    group by all
),

counted as (
    select
        pair,
        count(*) filter (where cosine = greatest(cosine, best_source, best_use)) as mutual,
        sum(weight // in_summary)::double / 1e6 as exclusive
    from shared
    left join best_sources using (summary_id, summary_position, document_key, stem)
    left join best_uses using (summary_id, document_key, position, stem)
    group by pair
),

best_of_sentences as (
    select
        summary_id,
        summary_position,
        max(len(stems) / summary_words) as best_coverage
    from candidates
    group by all
),

best_of_sources as (
    select
        summary_id,
        document_key,
        position,
        max(cosine) as best_use
    from candidates
    group by all
),

leaders as (
    select
        *,
        cosine / max(cosine) over (partition by summary_id, summary_position) as strength
    from candidates
    semi join (
        select document_key from _store.documents
        where cluster_documents > 1
    )
        using (document_key)
    where cosine = best_in_document
    qualify dense_rank() over (partition by summary_id, summary_position order by cosine desc) <= 4
),

-- A sentence much like another document's best match is probably a match too.
twins as (
    select
        candidates.pair,
        max(
            leaders.strength * len(list_intersect(ours.words, theirs.words))
            / sqrt(ours.word_count * theirs.word_count::double)
        ) as twin
    from leaders
    inner join candidates using (summary_id, summary_position)
    inner join _store.sentences as ours
        on candidates.document_key = ours.document_key and candidates.position = ours.position
    inner join _store.sentences as theirs
        on leaders.document_key = theirs.document_key and leaders.position = theirs.position
    where candidates.document_key != leaders.document_key
    group by candidates.pair
)

select
    candidates.summary_id,
    candidates.summary_position,
    candidates.document_key,
    candidates.position,
    sqrt(candidates.cosine) as similarity,
    ln(1 + counted.mutual) as mutual,
    ln(counted.exclusive) as exclusive,
    best_of_sentences.best_coverage,
    best_of_sources.best_use,
    coalesce(twins.twin, 0) as twin
from candidates
inner join counted using (pair)
inner join best_of_sentences using (summary_id, summary_position)
inner join best_of_sources using (summary_id, document_key, position)
left join twins using (pair)
