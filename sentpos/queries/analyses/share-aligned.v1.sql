-- kind: analysis
-- purpose: Share of source sentences that are aligned
-- citation: Nóbrega, Agostini, Camargo, Di Felippo and Pardo, "Alignment-based Sentence Position
--   Policy in a News Corpus for Multi-document Summarization"
-- row: the corpus or a group; mean is the share of its n sentences, and total their number
-- audited: yes
with observed as (
    select
        grp,
        cluster_key as cluster,
        policy_score as value
    from scored_sentences
)

select
    grp,
    n,
    round(mean * n, 2) as total,
    mean,
    low,
    high,
    * exclude (grp, n, clusters, mean, sd, low, high)
from estimate('observed', maximum := $maximum)
order by grp
