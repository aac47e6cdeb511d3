-- purpose: Paragraph and sentence
-- scale: labels
-- label: format('P{}S{}', place // 1000000, place % 1000000)
-- places: if(max(paragraph) > 1,
--   least(max(paragraph)::bigint * max(paragraph_sentence), 2 * max(position)), 0)
-- needs: paragraphs, which text that came already split lacks
select
    set_number,
    grp,
    cluster,
    paragraph::bigint * 1000000 + paragraph_sentence as place,
    policy_score as value,
    _chance
from placed_sentences
