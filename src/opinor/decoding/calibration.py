"""Estimate the probability that a selected expression and its source are both correct, from the scorer's scores."""

import math
from collections.abc import Sequence

import numpy as np

from opinor.decoding.candidates import Candidates, SelectedLink

IDENTITY_CALIBRATION = (0.0, 1.0, 0.0, 0.0, 0.0, 0.0)
"""Weights that output the tagger's probability for the expression."""

_EPSILON = 1e-4  # probabilities are clipped to this distance from 0 and 1
_MAX_LOGIT = math.log((1 - _EPSILON) / _EPSILON)
_NEWTON_STEP_COUNT = 25


def compute_confidence_features(candidates: Candidates, link: SelectedLink) -> list[float]:
    expression_logit = compute_logit(1 - candidates.expressions[link.expression].discard)
    if link.source is None:
        return [1.0, expression_logit, 0.0, 0.0, 1.0, compute_logit(candidates.no_source.item(link.expression))]
    source_logit = compute_logit(1 - candidates.sources[link.source].discard)
    link_logit = compute_logit(candidates.link.item(link.expression, link.source))
    return [1.0, expression_logit, source_logit, link_logit, 0.0, 0.0]


def compute_confidence(candidates: Candidates, link: SelectedLink, weights: Sequence[float]) -> float:
    return predict_probability(compute_confidence_features(candidates, link), weights)


def predict_probability(features: Sequence[float], weights: Sequence[float]) -> float:
    return 0.5 + 0.5 * math.tanh(math.sumprod(features, weights) / 2)


def fit_calibration(
    feature_rows: Sequence[Sequence[float]], labels: Sequence[bool], prior_mean: Sequence[float] = IDENTITY_CALIBRATION
) -> tuple[float, ...]:
    """Fit a logistic regression. With few rows, a Gaussian prior keeps the weights near `prior_mean`."""
    prior = np.array(prior_mean)
    features, weights = np.reshape(feature_rows, (-1, len(prior))), np.zeros(len(prior))
    for _ in range(_NEWTON_STEP_COUNT):
        probabilities = 0.5 + 0.5 * np.tanh(features @ weights / 2)
        hessian = (features.T * probabilities * (1 - probabilities)) @ features + np.eye(len(prior))
        gradient = features.T @ (np.array(labels) - probabilities) - (weights - prior)
        weights += np.linalg.solve(hessian, gradient)
    return tuple(weights.round(4).tolist())


def compute_logit(probability: float) -> float:
    if _EPSILON < probability < 1 - _EPSILON:
        return math.log(probability / (1 - probability))
    return _MAX_LOGIT if probability > 0.5 else -_MAX_LOGIT
