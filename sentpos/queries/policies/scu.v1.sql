-- kind: policy
-- purpose: Summed weights of the content units in the sentence
-- unit: Weight of content units per sentence
-- citation: Katragadda, Pingali and Varma 2009, "Sentence Position Revisited"
-- row: a summary and a source sentence. The score is null in a cluster that the layer never names.
-- needs: a layer of document_id, position, unit and weight: `sentpos add layer scu FILE`
-- parameters: layer = scu
-- axis: head-tail
-- by: document_class
with units as (
    select
        document_id,
        position,
        unit,
        max(weight::double) as weight
    from query_table($layer)
    group by all
),

annotated as (
    select distinct documents.cluster_id
    from units
    inner join documents using (document_id)
)

select
    summary_documents.summary_id,
    sentences.document_id,
    sentences.position,
    if(annotated.cluster_id is null, null, coalesce(units.weight, 0)) as score
from sentences
inner join documents using (document_id)
inner join summary_documents using (document_id)
left join annotated using (cluster_id)
left join units using (document_id, position)
