-- kind: aligner
-- purpose: Many-to-many links, from a logistic model over link-features@1
-- row: a link, with the model's probability. scripts/fit_aligner.py fits the weights.
with predicted as (
    select
        *,
        1 / (1 + exp(-(
            -4.2
            + 7.4 * similarity
            + 0.5 * mutual
            + 0.6 * exclusive
            + 1.5 * used
            - 1.5 * best_coverage
            - 0.9 * best_use
            + 1.5 * twin
        ))) as probability
    from link_features_v1
)

select
    summary_id,
    summary_position,
    document_key,
    position,
    round(probability, 6) as score
from predicted
where probability >= 0.3
