-- kind: aligner
-- purpose: Many-to-many links, from a logistic model over link-features@2
-- method: yes
-- row: a link, with the model's probability. The weights are those of version 1, plus that of
--   doubt, so these are some of its links. scripts/fit_aligner.py fits them.
with predicted as (
    select
        *,
        1 / (1 + exp(-(
            -4.6133
            + 9.8571 * similarity
            + 0.4416 * mutual
            + 0.7373 * exclusive
            - 1.2040 * best_coverage
            - 1.9908 * best_use
            + 1.3126 * twin
            - 21.0000 * doubt
        ))) as probability
    from link_features_v2
)

select
    summary_id,
    summary_position,
    document_key,
    position,
    round(probability, 6) as score
from predicted
where probability >= 0.3
