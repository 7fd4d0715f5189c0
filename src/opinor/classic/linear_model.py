"""A linear model over named features. Every tagger and classifier of the classic scorer is one."""

import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Self

import numpy as np

from opinor.decoding.candidates import Floats
from opinor.decoding.linear_chain_crf import compute_softmax

FeatureRows = Sequence[Collection[str]]
"""The feature names of each token or pair. A row is non-empty, and no name contains a line break.

Features are binary, unless the rows are dicts from names to values.
"""


@dataclass(frozen=True)
class LinearModel:
    feature_names: list[str]
    weights: Floats  # [features, labels]
    transitions: Floats  # [labels, labels]; zero for a classifier

    @cached_property
    def _feature_indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.feature_names, 1)}

    @cached_property
    def _padded_weights(self) -> Floats:
        """`weights` with a zero row at index 0 for unknown features."""
        return np.vstack([np.zeros(len(self.transitions)), self.weights])

    def compute_scores(self, rows: FeatureRows) -> Floats:
        """Return scores [rows, labels]. Unknown features have weight zero."""
        row_lengths = np.fromiter(map(len, rows), np.intp, len(rows))
        names = chain.from_iterable(rows)
        indices = np.fromiter(map(self._feature_indices.get, names, repeat(0)), np.intp, row_lengths.sum())
        weights = self._padded_weights.take(indices, axis=0)
        if values := [value for row in rows if isinstance(row, dict) for value in row.values()]:
            weights *= np.array(values)[:, None]
        return np.add.reduceat(weights, np.cumsum(row_lengths) - row_lengths)

    def predict_probabilities(self, rows: FeatureRows) -> Floats:
        return compute_softmax(self.compute_scores(rows))

    def prune_features(self, min_weight_range: float) -> Self:
        """Drop features whose weights differ by less than `min_weight_range`, and round to the stored float16."""
        indices = np.flatnonzero(np.ptp(self.weights, axis=1) >= min_weight_range)
        weights = self.weights[indices].astype(np.float16).astype(np.float64)
        return type(self)([self.feature_names[index] for index in indices], weights, self.transitions)

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        names = np.frombuffer("\n".join(self.feature_names).encode(), np.uint8)
        np.savez_compressed(buffer, names=names, weights=self.weights.astype(np.float16), transitions=self.transitions)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            weights = arrays["weights"].astype(np.float64)
            feature_names = arrays["names"].tobytes().decode().split("\n")[: len(weights)]
            return cls(feature_names, weights, arrays["transitions"])
