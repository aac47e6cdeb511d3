-- The links of each part.
select
    links.*,
    part_sentences.set_number,
    part_sentences.cluster_key,
    part_sentences._part
from _store.links
inner join part_sentences using (method, summary_id, summary_position)
