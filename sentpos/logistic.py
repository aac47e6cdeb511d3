"""Ridge logistic regression, for the summarizer and for refitting the aligner."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
MANY_ROWS, STRIDE = 20_000, 8
DIGITS = 4  # rounding hides the order in which rows were added up


def chance(log_odds: Floats) -> Floats:
    """Probabilities."""
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))


def fit(
    features: Floats, labels: Floats, importance: Floats | None = None, ridge: float = 1.0
) -> Floats:
    """Weights by Newton's method, intercept first."""
    design = np.vstack([np.ones(len(labels)), features.T]).T
    importance = np.ones(len(labels)) if importance is None else importance
    weights = np.zeros(design.shape[1])
    if len(labels) > MANY_ROWS:  # some of them lead most of the way
        weights = fit(features[::STRIDE], labels[::STRIDE], STRIDE * importance[::STRIDE], ridge)

    def loss(candidate: Floats) -> float:
        odds = design @ candidate
        return float(
            importance @ (np.logaddexp(0, odds) - labels * odds) + ridge / 2 * candidate @ candidate
        )

    current = loss(weights)
    for _ in range(50):
        chances = chance(design @ weights)
        gradient = design.T @ (importance * (labels - chances)) - ridge * weights
        scaled = design * np.sqrt(importance * chances * (1 - chances))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + ridge * np.eye(len(weights)), gradient)
        while (lower := loss(weights + step)) > current + 1e-6:  # a full step can overshoot
            step /= 2
        weights, current = weights + step, lower
        if np.abs(step).max() < 1e-4:
            break
    return np.asarray(np.round(weights, DIGITS))
