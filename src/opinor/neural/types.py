"""Tensor types and dimensions that the PyTorch network and the ONNX graphs share.

The encoder outputs a hidden state and tag logits for each word. For one expression at a time, the heads then score
every span of the sentence as its source, as a target and as its nearest reporter.
"""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from opinor.decoding.candidates import Bools, Ints
from opinor.document import KINDS

Float32Array = NDArray[np.float32]
Weights = dict[str, Float32Array]
"""Arrays by their stored names. Model directories hold these names, so they never change."""

TAG_COUNT = 2 * len(KINDS) + 1
SOURCE, TARGET, REPORTER = range(ROLE_COUNT := 3)
CASING_COUNT = 6
MAX_POSITIONS = 512
PAIR_WIDTH = 128
POOLED_SUBWORD_COUNT = 3
MAX_RELATIVE_POSITION = 24

_DISTANCE_BOUNDARIES = np.array([1, 2, 3, 4, 5, 7, 10, 14, 20, 30])
DISTANCE_BUCKET_COUNT = 2 * len(_DISTANCE_BOUNDARIES) + 1
_ZERO_DISTANCE_BUCKET = len(_DISTANCE_BOUNDARIES)
_BUCKET_BY_DISTANCE = np.searchsorted(_DISTANCE_BOUNDARIES, np.arange(MAX_POSITIONS), side="right")


class EncoderWeights(NamedTuple):
    """Weights, with the hyperparameters that their shapes do not determine."""

    weights: Weights
    head_count: int
    epsilon: float
    tokenizer_path: Path
    # A compact encoder has one position for each word, relative position biases, ReLU, and one norm in each layer.
    is_compact: bool = False

    @property
    def layer_count(self) -> int:
        return sum(name.endswith("qkv.weight") for name in self.weights)


class EncoderInputs(NamedTuple):
    """Sentences, padded to one length. A position is a subword, or a word in a compact encoder."""

    subword_ids: NDArray[np.int32]  # [sentences, length]; compact: [sentences, length, POOLED_SUBWORD_COUNT]
    casing_ids: NDArray[np.int32]  # [sentences, length]
    mask: Bools  # [sentences, length]: false on padding
    word_positions: Ints  # [words]: the index of each word's first position in the flattened batch


class EncoderOutput(NamedTuple):
    tag_logits: Float32Array  # [words, tags]
    hidden_states: Float32Array  # [words, width]
    keys: Float32Array  # [words, 2 * PAIR_WIDTH]


class HeadInputs(NamedTuple):
    """Expressions, each with the words of its sentence, padded to one length. Rows index `EncoderOutput`."""

    expression_rows: Ints  # the words of all expressions, concatenated
    expression_lengths: Ints  # [expressions]
    sentence_rows: Ints  # [expressions, length]
    distance_buckets: Ints  # [expressions, length]: each word's signed distance from the expression
    mask: Bools  # [expressions, length]: false on padding

    @classmethod
    def from_spans(cls, spans: Ints, first_rows: Ints, word_counts: Ints) -> HeadInputs:
        """Each argument has one entry for each expression: its word range, and its sentence's first row and length."""
        positions = np.arange(word_counts.max())
        distance_before = np.maximum(spans[:, :1] - positions, 0)
        distance_after = np.maximum(positions - spans[:, 1:] + 1, 0)
        buckets = _ZERO_DISTANCE_BUCKET + _BUCKET_BY_DISTANCE[distance_after] - _BUCKET_BY_DISTANCE[distance_before]
        sentence_rows = first_rows[:, None] + np.minimum(positions, word_counts[:, None] - 1)
        return cls(
            expression_rows=sentence_rows[buckets == _ZERO_DISTANCE_BUCKET],
            expression_lengths=spans[:, 1] - spans[:, 0],
            sentence_rows=sentence_rows,
            distance_buckets=buckets,
            mask=positions < word_counts[:, None],
        )


class HeadOutputs(NamedTuple):
    """The logit of the span from word s to word t is `boundary_logits[..., 0, s] + boundary_logits[..., 1, t]`."""

    boundary_logits: Float32Array  # [expressions, ROLE_COUNT, 2, length]
    null_logits: Float32Array  # [expressions, ROLE_COUNT]: for a role that no span fills
    polarity_logits: Float32Array  # [expressions, polarities]
    # [expressions, 1]: the log of the expected number of targets after the first. Version 1 graphs lack it.
    extra_target_logits: Float32Array | None = None


class Network(Protocol):
    batch_positions: int  # the batch size, in positions, at which it runs fastest

    def run_encoder(self, inputs: EncoderInputs) -> EncoderOutput: ...

    def run_heads(self, encoder_output: EncoderOutput, inputs: HeadInputs) -> HeadOutputs: ...
