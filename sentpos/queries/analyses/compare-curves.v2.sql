-- kind: analysis
-- purpose: Share of each summary set's content by position in the document
-- row: a set and a bin of the normalized axis, over the n clusters that `compare` tests it on.
--   `baseline` is what it is compared with, in those same clusters. A set's means add up to 1.
-- policy: aligned-all
-- links: optional
-- sets: all
-- audited: yes
-- chart: position, summary_set
-- unit: Share of content
with binned as (
    select
        *,
        unnest(bins_touched((position - 1) * $bins, position * $bins, document_sentences)) as place,
        (position - 1) * $bins as low
    from compared_sentences
),

-- Every cluster counts in every bin, with 0 where it has no score.
shares as (
    select
        set_number,
        grp,
        cluster_key,
        cluster,
        place,
        own * bin_overlap(low, low + $bins, place, document_sentences) / $bins as own,
        base * bin_overlap(low, low + $bins, place, document_sentences) / $bins as base
    from binned
    union all
    select
        *,
        unnest(range(1, $bins + 1)),
        0,
        0
    from (
        select distinct
            set_number,
            grp,
            cluster_key,
            cluster
        from compared_sentences
    )
),

observed as (
    select
        set_number,
        grp,
        cluster,
        place,
        unnest(['own', 'base']) as line,
        unnest([sum(own), sum(base)]) as value
    from shares
    group by set_number, grp, cluster_key, cluster, place
),

lines as (
    select
        *,
        min(if(line = 'base', mean, null)) over (partition by set_number, grp, place) as baseline
    from estimate('observed', maximum := 1)
    qualify line = 'own'
)

select
    grp,
    if($pool = 1, 'all', list_extract($summaries, set_number)) as summary_set,
    round(place / $bins, 9) as position,
    n,
    mean,
    low,
    high,
    baseline,
    * exclude (grp, set_number, place, line, n, clusters, mean, sd, low, high, baseline)
from lines
order by grp, set_number, place
