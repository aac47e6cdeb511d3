-- kind: analysis
-- purpose: Summary sentences for which the link method found no source
-- row: such a sentence, of a summary that the method has examined
-- empty: yes
select
    selected_summaries.grp,
    summaries.summary_set,
    summaries.cluster_id,
    summaries.summary_id,
    part_sentences.summary_position,
    summary_sentences.text
from part_sentences
inner join selected_summaries using (summary_id, _part)
inner join summaries using (summary_id)
anti join part_links using (summary_id, summary_position, _part)
inner join summary_sentences
    on
        part_sentences.summary_id = summary_sentences.summary_id
        and part_sentences.summary_position = summary_sentences.position
order by
    selected_summaries.set_number, summaries.summary_id, part_sentences.summary_position,
    selected_summaries.grp
