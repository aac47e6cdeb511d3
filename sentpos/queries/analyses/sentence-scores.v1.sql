-- kind: analysis
-- purpose: What each source sentence scores under a policy
-- row: a source sentence, with its mean score over the set's summaries of its document
select
    grp,
    document_id,
    position,
    round(policy_score, 9) as score
from scored_sentences
order by document_key, position, grp
