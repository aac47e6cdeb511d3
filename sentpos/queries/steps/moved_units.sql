-- The sentences, paragraphs or documents that a shuffle moved, in each copy whose summary scores:
-- each one's share of the score, and its place as shown and originally.
with units as (
    select
        set_number,
        grp,
        cluster_key,
        cluster,
        unit,
        order_key,
        document_key,
        moved_piece(unit, position, paragraph) as piece,
        min(shown) as start,
        sum(greatest(policy_score, 0)) as score,
        avg(greatest(policy_score, 0)) as rate
    from shown_sentences
    group by all
)

select
    * exclude (start, score, rate),
    score / sum(score) over copy as share,
    rate / sum(rate) over copy as rate_share,
    row_number() over (copy order by start) as shown,
    count(*) over copy as size,
    -- A sentence or paragraph has its original place in its document, a document in its cluster.
    row_number() over (home order by document_key, piece) as original,
    count(*) over home as home_size
from units
window
    copy as (partition by set_number, grp, cluster_key, order_key),
    home as (
        partition by set_number, grp, cluster_key, order_key, if(unit = 'document', 0, document_key)
    )
qualify sum(score) over copy > 0
