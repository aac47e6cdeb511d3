-- kind: policy
-- purpose: Summary sentences whose best link is to the sentence
-- unit: Best links per sentence
-- citation: none. Position-bias studies take the best match; this is that among the links.
-- row: a summary sentence's link of the highest score. Links that tie, or have no score, share 1.
with best as (
    select * from alignments
    qualify rank() over (partition by summary_id, summary_position order by score desc) = 1
)

select
    summary_id,
    document_id,
    position,
    1 / count(*) over (partition by summary_id, summary_position) as score
from best
