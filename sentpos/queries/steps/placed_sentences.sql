-- What an axis knows of each scored sentence.
select
    set_number,
    grp,
    cluster_key,
    document_key,
    document_order,
    document_sentences,
    position,
    word_count,
    paragraph,
    paragraph_sentence,
    policy_score,
    _chance,
    _cluster_chance,
    -- A lone document is its own cluster, which estimate() handles without grouping.
    if(cluster_documents > 1 or _is_audited, cluster_key, null) as cluster,
    document_sentences - position + 1 as from_end
from scored_sentences
