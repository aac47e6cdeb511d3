-- kind: analysis
-- purpose: Alignment rate by how many other documents repeat the sentence's content
-- row: a number of documents, with the mean score of its n sentences
-- features: cst_redundancy
-- needs: the CST layer of CSTNews
-- chart: other_documents
-- audited: yes
with observed as (
    select
        grp,
        cluster_key as cluster,
        cst_redundancy as other_documents,
        policy_score as value
    from scored_sentences
)

select * exclude (clusters)
from estimate('observed', maximum := $maximum)
where other_documents is not null
order by grp, other_documents
