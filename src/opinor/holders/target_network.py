"""A network with one hidden layer, which ranks the candidate entities of all of a document's targets in one batch."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle, repeat
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from opinor.spans import Range

type FeatureValue = str | int
type Vocabularies = Sequence[dict[FeatureValue, int]]
"""For each feature, the embedding index of each of its values. Index 0 is for unknown values."""


@dataclass(slots=True)
class TargetBatch:
    """Categorical features, in row-major order. A target's candidates are consecutive, and the first one is null."""

    target_features: list[FeatureValue] = field(default_factory=list)
    candidate_features: list[FeatureValue] = field(default_factory=list)
    candidate_counts: list[int] = field(default_factory=list)
    candidate_names: list[str | None] = field(default_factory=list)
    target_ranges: list[Range] = field(default_factory=list)


@dataclass(frozen=True, slots=True, eq=False)
class TargetNetwork:
    """The hidden layer is the sum of the embeddings of a target's and a candidate's features, after a ReLU."""

    target_vocabularies: Vocabularies
    candidate_vocabularies: Vocabularies
    embeddings: NDArray[np.float32]  # [values, hidden units]
    output_weights: NDArray[np.float32]  # [hidden units]

    def compute_odds(self, batch: TargetBatch) -> list[float]:
        """Return each candidate's probability, up to a factor for each target."""
        target_indices = encode_features(batch.target_features, self.target_vocabularies)
        candidate_indices = encode_features(batch.candidate_features, self.candidate_vocabularies)
        hidden = self.embeddings.take(candidate_indices.T, axis=0).sum(axis=0)
        hidden += self.embeddings.take(target_indices.T, axis=0).sum(axis=0).repeat(batch.candidate_counts, axis=0)
        odds: list[float] = np.exp(np.maximum(hidden, 0) @ self.output_weights, dtype=np.float64).tolist()
        return odds

    def write_npz(self, path: Path) -> None:
        """`embeddings` are stored as 8-bit integers with one scale."""
        scale = np.abs(self.embeddings).max() / 127
        vocabularies = [
            [(list(vocabulary), list(vocabulary.values())) for vocabulary in group]
            for group in (self.target_vocabularies, self.candidate_vocabularies)
        ]
        np.savez_compressed(
            path,
            vocabularies=np.frombuffer(json.dumps(vocabularies).encode(), np.uint8),
            embeddings=(self.embeddings / scale).round().astype(np.int8),
            scale=scale,
            output_weights=self.output_weights,
        )

    @classmethod
    def read_npz(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            target_vocabularies, candidate_vocabularies = (
                [dict(zip(values, indices, strict=True)) for values, indices in group]
                for group in json.loads(arrays["vocabularies"].tobytes())
            )
            embeddings = arrays["embeddings"] * arrays["scale"]
            return cls(target_vocabularies, candidate_vocabularies, embeddings, arrays["output_weights"])


def encode_features(values: Sequence[FeatureValue], vocabularies: Vocabularies) -> NDArray[np.intp]:
    """Return the embedding indices of the row-major `values`, with shape [rows, features]."""
    indices = map(dict.get, cycle(vocabularies), values, repeat(0))
    return np.fromiter(indices, np.intp, len(values)).reshape(-1, len(vocabularies))
