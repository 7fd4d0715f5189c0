"""Feature induction (McCallum 2003): greedily add the feature conjunctions that most increase the likelihood."""

from collections.abc import Sequence
from itertools import chain
from sys import intern
from typing import NamedTuple

import numpy as np

from opinor.classic.linear_model import FeatureRows, LinearModel
from opinor.classic.tagging import build_tagger_chains
from opinor.classic.train.crf import CrfDataset
from opinor.classic.train.maxent import build_design_matrix

_ROUND_COUNT = 2
_CONJUNCTIONS_PER_ROUND = 200
_BASE_FEATURE_COUNT = 600  # only the most frequent features are conjoined
_MIN_RESIDUAL = 0.01  # tokens with a smaller one contribute almost nothing to any gain

Conjunctions = dict[str, list[str]]
"""For each feature, the features that it is conjoined with."""


class InducedTagger(NamedTuple):
    rounds: list[Conjunctions]  # a later round may conjoin the conjunctions of an earlier one
    tagger: LinearModel

    def expand_features(self, rows: FeatureRows) -> FeatureRows:
        for conjunctions in self.rounds:
            rows = _add_conjunctions(rows, conjunctions)
        return rows


def induce_features(
    sentence_features: Sequence[FeatureRows], tags: Sequence[Sequence[int]], tagger: LinearModel, *, variance: float
) -> InducedTagger:
    """Starting from `tagger`, trained on the base features, alternately add conjunctions and retrain."""
    rounds, tag_count = [], len(tagger.transitions)
    for _ in range(_ROUND_COUNT):
        conjunctions = _select_conjunctions(sentence_features, tags, tagger, variance=variance)
        rounds.append(conjunctions)
        sentence_features = [_add_conjunctions(rows, conjunctions) for rows in sentence_features]
        tagger = CrfDataset(sentence_features).train_tagger(enumerate(tags), tag_count, variance=variance)
    return InducedTagger(rounds, tagger)


def _select_conjunctions(
    sentence_features: Sequence[FeatureRows], tags: Sequence[Sequence[int]], tagger: LinearModel, *, variance: float
) -> Conjunctions:
    """Rank conjunctions by the gain of one Newton step on their own weights, with the token marginals fixed."""
    marginals = build_tagger_chains(tagger, sentence_features).compute_marginals()
    residuals = np.eye(marginals.shape[1])[np.concatenate(tags)] - marginals
    feature_names, matrix = build_design_matrix(chain.from_iterable(sentence_features))
    base_columns = np.argsort(-matrix.sum(axis=0), kind="stable")[:_BASE_FEATURE_COUNT]
    tokens = np.flatnonzero(np.abs(residuals).max(axis=1) > _MIN_RESIDUAL)
    indicators = matrix[tokens][:, base_columns]
    gains = np.zeros((len(base_columns), len(base_columns)))
    for residual, probability in zip(residuals[tokens].T, marginals[tokens].T, strict=True):
        gradient = (indicators.T @ indicators.multiply(residual[:, None])).toarray()
        curvature = (indicators.T @ indicators.multiply((probability * (1 - probability))[:, None])).toarray()
        gains += gradient**2 / (2 * (curvature + 1 / variance))
    gains = np.triu(gains, 1)
    best_pairs = np.argsort(-gains, axis=None, kind="stable")[: min(_CONJUNCTIONS_PER_ROUND, np.count_nonzero(gains))]
    conjunctions: Conjunctions = {}
    for common, rare in zip(*np.unravel_index(best_pairs, gains.shape), strict=True):
        conjunctions.setdefault(feature_names[base_columns[rare]], []).append(feature_names[base_columns[common]])
    return conjunctions


def _add_conjunctions(rows: FeatureRows, conjunctions: Conjunctions) -> FeatureRows:
    expanded_rows = []
    for row in rows:
        active_features = set(row)
        # Interned, because a few hundred distinct names occur millions of times.
        names = [
            intern(f"({first} & {second})")
            for first in row
            if first in conjunctions
            for second in conjunctions[first]
            if second in active_features
        ]
        expanded_rows.append([*row, *(name for name in names if name not in active_features)])
    return expanded_rows
