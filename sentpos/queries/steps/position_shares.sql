-- The share of a cluster's total score that lies in each bin of the normalized axis. Every
-- cluster's shares add up to 1, so a longer summary does not count for more.
with binned as (
    select
        set_number,
        cluster_key,
        position,
        document_sentences,
        policy_score,
        unnest(range(
            (position - 1) * $bins // document_sentences + 1,
            (position * $bins - 1) // document_sentences + 2
        )) as place
    from scored_sentences
    where policy_score > 0
),

masses as (
    select
        set_number,
        cluster_key,
        place,
        sum(policy_score * (
            least(position * $bins, place * document_sentences)
            - greatest((position - 1) * $bins, (place - 1) * document_sentences)
        )) as mass
    from binned
    group by all
)

select
    set_number,
    cluster_key,
    place,
    mass / sum(mass) over (partition by set_number, cluster_key) as share
from masses
