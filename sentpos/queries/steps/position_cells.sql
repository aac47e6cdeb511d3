-- One value for each document at each place on the axis: the mean score of its sentences there.
with placed as not materialized (
    select
        set_number,
        grp,
        document_key,
        document_order,
        document_sentences,
        position,
        paragraph,
        paragraph_sentence,
        policy_score,
        -- A lone document is its own cluster, which estimate() handles without grouping.
        if(cluster_documents > 1, cluster_key, null) as cluster,
        document_sentences - position + 1 as from_end
    from scored_sentences
),

-- Sentence i of n covers ((i - 1) / n, i / n], and counts in each bin by how much they overlap.
binned as (
    select
        *,
        unnest(range(
            (position - 1) * $bins // document_sentences + 1,
            (position * $bins - 1) // document_sentences + 2
        )) as place
    from placed
)

select
    set_number,
    grp,
    cluster,
    case $axis
        when 'absolute' then position
        when 'from-end' then from_end
        else paragraph::bigint * 1000000 + paragraph_sentence
    end as place,
    policy_score as value
from placed
where $axis in ('absolute', 'from-end', 'paragraph-sentence')
union all
select * exclude (document_key)
from (
    select
        set_number,
        grp,
        cluster,
        case $axis
            when 'paragraph' then paragraph
            when 'document-order' then document_order
            else if(position <= 20, position, if(from_end <= 15, 37 - from_end, 21))
        end as place,
        avg(policy_score) as value,
        document_key
    from placed
    where $axis in ('paragraph', 'document-order', 'head-tail')
    group by all
    union all
    select
        set_number,
        grp,
        cluster,
        place,
        weighted_avg(
            policy_score,
            least(position * $bins, place * document_sentences)
            - greatest((position - 1) * $bins, (place - 1) * document_sentences)
        ) as value,
        document_key
    from binned
    where $axis = 'normalized'
    group by all
)
