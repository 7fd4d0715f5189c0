"""Train a maximum-entropy classifier with scikit-learn."""

import warnings
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from opinor.classic.linear_model import LinearModel

_MAX_ITERATIONS = 50
_UNSEEN_LABEL_WEIGHT = -30.0


def build_design_matrix(rows: Iterable[Collection[str]]) -> tuple[list[str], csr_array[np.float64]]:
    """Return the feature names and a [rows, features] matrix of their values."""
    column_by_name: dict[str, int] = defaultdict(count().__next__)
    column_indices, row_offsets, values = array("i"), array("i", [0]), array("d")
    for row in rows:
        column_indices.extend(map(column_by_name.__getitem__, row))
        row_offsets.append(len(column_indices))
        if isinstance(row, dict):
            values.extend(row.values())
    data = np.asarray(values) if values else np.ones(len(column_indices))
    shape = len(row_offsets) - 1, len(column_by_name)
    return list(column_by_name), csr_array((data, np.asarray(column_indices), np.asarray(row_offsets)), shape=shape)


def train_maxent(
    rows: Iterable[Collection[str]],
    labels: Sequence[int],
    label_count: int,
    *,
    variance: float,
    sample_weights: Sequence[float] | None = None,
) -> LinearModel:
    """Every row must have the feature "bias". Features that occur only once are dropped."""
    feature_names, matrix = build_design_matrix(rows)
    transitions = np.zeros((label_count, label_count))
    label_frequencies = np.bincount(np.array(labels, dtype=int), minlength=label_count)
    if np.count_nonzero(label_frequencies) < 2:  # nothing to discriminate: predict the add-one smoothed prior
        return LinearModel(["bias"], np.log(label_frequencies + 1.0)[None, :], transitions)
    columns = np.flatnonzero(np.bincount(matrix.indices) > 1)
    classifier = LogisticRegression(
        alpha=1 / variance, fit_intercept=False, solver="newton-cg", max_iter=_MAX_ITERATIONS
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # held-out scores converge long before the gradient does
        classifier.fit(matrix[:, columns], labels, sample_weight=sample_weights)
    feature_names = [feature_names[column] for column in columns]
    weights = np.zeros((len(columns), label_count))
    # With two labels, scikit-learn stores the weights of only the second.
    weights[:, classifier.classes_[-len(classifier.coef_) :]] = classifier.coef_.T
    weights[feature_names.index("bias"), label_frequencies == 0] = _UNSEEN_LABEL_WEIGHT
    return LinearModel(feature_names, weights, transitions)
