-- kind: aligner
-- purpose: Each summary sentence's best match, as position-bias studies take it (a baseline)
-- method: yes
-- row: a link, with the F-measure of shared stems. Sentences that tie are all linked.
-- parameters: first = 1, last = 2000000000
select
    summary_id,
    summary_position,
    document_key,
    position,
    round(2 * len(stems) / (summary_words + source_words), 6) as score
from _store.shared_stems
where summary_id between $first and $last
qualify score = max(score) over (partition by summary_id, summary_position)
