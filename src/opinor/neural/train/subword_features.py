"""Let a pruned encoder's embeddings draw on all that the full encoder knows about each subword.

Training updates only the embeddings of the subwords that it sees. A learned function of fixed features also moves
the rare and unseen ones. Its output is added to the embedding table afterwards, so inference does no more work.
"""

from itertools import batched

import numpy as np
import torch
from torch import Tensor, nn

from opinor.neural.tokenization import POOLED_PADDING_ID
from opinor.neural.types import EncoderInputs, Float32Array, Network

_HIDDEN_WIDTH = 256
_BATCH_SIZE = 512
_OUTPUT_SCALE = 0.1  # about the magnitude of a pretrained embedding's entries


def compute_subword_features(network: Network, embeddings: Float32Array, special_ids: list[int]) -> Float32Array:
    """Return each subword's embedding, and its hidden state as a sentence of its own, both standardized."""
    states = []
    for ids in batched(range(len(embeddings)), _BATCH_SIZE, strict=False):
        subword_ids = np.array([[special_ids[0], subword_id, special_ids[1]] for subword_id in ids], np.int32)
        positions = np.arange(1, subword_ids.size, 3)
        inputs = EncoderInputs(subword_ids, np.zeros_like(subword_ids), np.ones(subword_ids.shape, bool), positions)
        states.append(network.run_encoder(inputs).hidden_states)
    features = np.hstack([embeddings, np.concatenate(states)])
    standardized: Float32Array = (features - features.mean(axis=0)) / features.std(axis=0).clip(1e-6)
    return standardized


class SubwordProjection(nn.Module):
    """Maps subword ids to an addition to their embeddings, which is initially zero."""

    features: Tensor

    def __init__(self, features: Float32Array, width: int) -> None:
        super().__init__()
        self.register_buffer("features", torch.from_numpy(features))
        self.up, self.down = nn.Linear(features.shape[1], _HIDDEN_WIDTH), nn.Linear(_HIDDEN_WIDTH, width, bias=False)
        nn.init.zeros_(self.down.weight)

    def forward(self, subword_ids: Tensor) -> Tensor:
        scales = _OUTPUT_SCALE * (subword_ids != POOLED_PADDING_ID)
        output: Tensor = self.down(nn.functional.gelu(self.up(self.features[subword_ids]))) * scales[:, None]
        return output
