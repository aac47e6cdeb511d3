-- purpose: Words from the start of the document (each stretch's end)
-- label: place * $width
-- places: max(document_sentences) // 4 * (max(document_sentences) > 60)::integer
select
    set_number,
    grp,
    cluster,
    place,
    weighted_avg(policy_score, overlap / word_count) as value,
    min(_chance) as _chance
from offset_sentences
group by set_number, grp, cluster, document_key, place
