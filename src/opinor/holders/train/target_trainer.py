"""Fit the target network by Adam on the cross-entropy of the correct candidates."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from opinor.holders.target_features import HEAD_CLASS_COLUMN
from opinor.holders.target_network import FeatureValue, TargetBatch, TargetNetwork, encode_features
from opinor.text.word_lists import load_common_words
from opinor.text.wordnet import load_senses

_HIDDEN_SIZE = 32
_MIN_VALUE_COUNT = 20
_EPOCH_COUNT = 8
_MIN_STEP_COUNT = 100
_BATCH_SIZE = 256  # targets
_LEARNING_RATE = 0.01
_WEIGHT_DECAY = 1.0
_FEATURE_DROPOUT = 0.1
_INITIAL_SCALE = 0.05
_ADAM_BETAS, _ADAM_EPSILON = (0.9, 0.99), 1e-5

type _Floats = NDArray[np.float32]


def fit_target_network(batch: TargetBatch, is_correct: Sequence[bool]) -> TargetNetwork:
    """`is_correct` has a value for each candidate of `batch`, and is true for at least one of each target's."""
    counts, correct_mask = np.array(batch.candidate_counts), np.array(is_correct)
    target_vocabularies = _build_vocabularies(batch.target_features, len(counts))
    candidate_vocabularies = _build_vocabularies(batch.candidate_features, len(correct_mask))
    target_vocabularies[HEAD_CLASS_COLUMN] = _build_noun_class_vocabulary()
    value_count = _renumber_vocabularies(target_vocabularies + candidate_vocabularies)
    indices = np.hstack(
        [
            encode_features(batch.target_features, target_vocabularies).repeat(counts, 0),
            encode_features(batch.candidate_features, candidate_vocabularies),
        ]
    )
    generator = np.random.default_rng(0)
    # The last row holds the output weights, and row 0 stays zero.
    shape = value_count + 2, _HIDDEN_SIZE
    parameters = _INITIAL_SCALE * generator.standard_normal(shape, np.float32)
    parameters[0], parameters[-1] = 0, np.resize([0.3, -0.3], _HIDDEN_SIZE)
    first_moment, second_moment = np.zeros_like(parameters), np.zeros_like(parameters)
    target_width, first_rows = len(target_vocabularies), counts.cumsum() - counts
    step_count = max(_EPOCH_COUNT * len(counts) // _BATCH_SIZE, _MIN_STEP_COUNT)
    for step in range(step_count):
        targets = generator.integers(len(counts), size=_BATCH_SIZE)
        groups = np.arange(_BATCH_SIZE).repeat(counts[targets])
        rows = np.arange(len(groups)) + (first_rows[targets] - counts[targets].cumsum() + counts[targets])[groups]
        # A target's candidates share one dropout mask, or they would differ by noise alone.
        is_kept = generator.random((_BATCH_SIZE, indices.shape[1])) > _FEATURE_DROPOUT
        is_kept[:, target_width] = True  # the relation, which identifies the null candidate
        gradient = _compute_gradient(parameters, indices[rows] * is_kept[groups], groups, correct_mask[rows])
        first_moment += (1 - _ADAM_BETAS[0]) * (gradient - first_moment)
        second_moment += (1 - _ADAM_BETAS[1]) * (gradient * gradient - second_moment)
        learning_rate = _LEARNING_RATE * (1 - step / step_count)
        parameters *= 1 - learning_rate * _WEIGHT_DECAY
        parameters -= learning_rate * first_moment / (np.sqrt(second_moment) + _ADAM_EPSILON)
    return TargetNetwork(target_vocabularies, candidate_vocabularies, parameters[:-1], parameters[-1])


def _build_vocabularies(values: Sequence[FeatureValue], row_count: int) -> list[dict[FeatureValue, int]]:
    """Number the frequent values in each column of the row-major `values`, from 0."""
    width = len(values) // row_count
    columns = (Counter(values[column::width]) for column in range(width))
    frequent_values = ([value for value, count in column.items() if count >= _MIN_VALUE_COUNT] for column in columns)
    return [{value: index for index, value in enumerate(column)} for column in frequent_values]


def _build_noun_class_vocabulary() -> dict[FeatureValue, int]:
    """Map each common noun to its WordNet lexicographer file, so that inference need not load WordNet."""
    senses = load_senses()
    vocabulary: dict[FeatureValue, int] = {}
    for word in sorted(load_common_words()):
        lemmas = word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y"
        if sense := next(filter(None, (senses.get(f"{lemma}.n") for lemma in lemmas)), None):
            vocabulary[word] = int(sense.field)
    return vocabulary


def _renumber_vocabularies(vocabularies: list[dict[FeatureValue, int]]) -> int:
    """Give `vocabularies` disjoint indices from 1, in place. Returns the highest index."""
    offset = 1
    for vocabulary in vocabularies:
        size = max(vocabulary.values(), default=-1) + 1
        for value in vocabulary:
            vocabulary[value] += offset
        offset += size
    return offset - 1


def _compute_gradient(
    parameters: _Floats, indices: NDArray[np.intp], groups: NDArray[np.intp], correct_mask: NDArray[np.bool_]
) -> _Floats:
    """`indices` has shape [candidates, features], and `groups` gives each candidate's target."""
    row_pointers = np.arange(len(indices) + 1) * indices.shape[1]
    inputs = csr_array(
        (np.ones(indices.size, np.float32), indices.ravel(), row_pointers), shape=(len(indices), len(parameters))
    )
    hidden = np.maximum(inputs @ parameters, 0)
    odds = np.exp(hidden @ parameters[-1], dtype=np.float64)
    correct_odds = odds * correct_mask
    probabilities = odds / np.bincount(groups, odds)[groups]
    errors = ((probabilities - correct_odds / np.bincount(groups, correct_odds)[groups]) / _BATCH_SIZE).astype(
        np.float32
    )
    gradient: _Floats = inputs.T @ (np.outer(errors, parameters[-1]) * (hidden > 0))
    gradient[0], gradient[-1] = 0, errors @ hidden
    return gradient
