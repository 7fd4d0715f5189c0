"""Record the inputs of each linear layer on a sample of sentences."""

from collections.abc import Sequence

import numpy as np
import torch

from opinor.neural.batching import group_by_length
from opinor.neural.tokenization import SubwordTokenizer, Words
from opinor.neural.train.torch_model import LoraLinear, TorchNetwork
from opinor.neural.types import EncoderWeights, Float32Array

_CLIPPED_FRACTION = 1e-6


def record_layer_inputs(encoder: EncoderWeights, sample: Sequence[Words]) -> dict[str, Float32Array]:
    """Return [positions, inputs] for each layer's name."""
    network = TorchNetwork(encoder).eval()
    network.uses_bfloat16 = False
    tokenizer = SubwordTokenizer(encoder.tokenizer_path, is_compact=encoder.is_compact)
    layer_names = {module: name for name, module in network.named_modules() if isinstance(module, LoraLinear)}
    inputs: dict[str, list[torch.Tensor]] = {name: [] for name in layer_names.values()}
    for module in layer_names:
        module.register_forward_pre_hook(lambda layer, arguments: inputs[layer_names[layer]].append(arguments[0]))
    tokenized = tokenizer.tokenize_sentences(sample)
    for group in group_by_length(tokenized.position_counts.tolist(), batch_size=network.batch_positions, max_padding=0):
        network.run_encoder(tokenizer.build_inputs(tokenized, group))
    return {name: torch.cat(tensors).cpu().numpy() for name, tensors in inputs.items()}


def measure_activation_ranges(encoder: EncoderWeights, sample: Sequence[Words]) -> dict[str, tuple[float, float]]:
    """Return for each layer a range that contains zero and all but the most extreme inputs."""
    ranges = {}
    for name, inputs in record_layer_inputs(encoder, sample).items():
        minimum, maximum = np.quantile(inputs, [_CLIPPED_FRACTION, 1 - _CLIPPED_FRACTION]).tolist()
        ranges[name] = min(minimum, 0.0), max(maximum, 1e-6)
    return ranges
