-- purpose: Paragraph
-- places: max(paragraph)
-- needs: paragraphs, which text that came already split lacks
select
    set_number,
    grp,
    cluster,
    paragraph as place,
    avg(policy_score) as value,
    min(_chance) as _chance
from placed_sentences
group by set_number, grp, cluster, document_key, place
