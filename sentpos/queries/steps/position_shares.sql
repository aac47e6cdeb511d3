-- The share of a cluster's total score that lies in each bin of the normalized axis. Every
-- cluster's shares add up to 1, so a longer summary does not count for more.
with masses as (
    select
        set_number,
        cluster_key,
        place,
        sum(policy_score * overlap) as mass
    from binned_sentences
    where policy_score > 0
    group by all
)

select
    set_number,
    cluster_key,
    place,
    mass / sum(mass) over (partition by set_number, cluster_key) as share
from masses
