-- kind: analysis
-- purpose: How many source sentences each summary sentence is linked to
-- citation: Nóbrega, Agostini, Camargo, Di Felippo and Pardo, "Alignment-based Sentence Position
--   Policy in a News Corpus for Multi-document Summarization"
-- row: a number of links; n summary sentences have it, and mean is their share of all
-- chart: links
-- unit: Share of summary sentences
with counted as (
    select
        chosen_summaries.cluster_key,
        count(alignments.position) as links
    from chosen_summaries
    inner join summary_sentences using (summary_id)
    left join alignments
        on
            summary_sentences.summary_id = alignments.summary_id
            and summary_sentences.position = alignments.summary_position
    group by chosen_summaries.cluster_key, summary_sentences.summary_id, summary_sentences.position
),

kinds as (
    select
        links,
        count(*) as n
    from counted
    group by links
),

observed as (
    select
        counted.cluster_key as cluster,
        kinds.links,
        (counted.links = kinds.links)::integer as value
    from counted
    cross join kinds
)

select
    kinds.links,
    kinds.n,
    shares.mean,
    shares.low,
    shares.high
from estimate('observed', maximum := 1) as shares
inner join kinds using (links)
order by kinds.links
