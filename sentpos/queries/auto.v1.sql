-- kind: aligner
-- purpose: Many-to-many links, from a logistic model over link-features@1
-- row: a link, with the model's probability. scripts/fit_aligner.py fits the weights.
with predicted as (
    select
        *,
        1 / (1 + exp(-(
            -4.5909
            + 9.9194 * similarity
            + 0.4294 * mutual
            + 0.7265 * exclusive
            - 1.2168 * best_coverage
            - 2.0631 * best_use
            + 1.3606 * twin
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
