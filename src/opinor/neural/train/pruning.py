"""Prune an encoder to a compact one, keeping as much of its function as fits."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from opinor.decoding.candidates import Floats, Ints
from opinor.neural.tokenization import POOLED_PADDING_ID, Words
from opinor.neural.train.activation_statistics import record_layer_inputs
from opinor.neural.train.config import EncoderShape
from opinor.neural.types import MAX_RELATIVE_POSITION, EncoderWeights, Weights

_EMBEDDING_MODULES = ("pieces", "positions", "shapes", "norm")


def prune_encoder(
    encoder: EncoderWeights, shape: EncoderShape, sample: Sequence[Words], output_directory: Path
) -> EncoderWeights:
    """Keep the first layers, and the dimensions, attention heads and feed-forward units that vary most on `sample`.

    The result has no task heads. Its tokenizer is written to `output_directory`.
    """
    weights = {
        name: array
        for name, array in encoder.weights.items()
        if name.startswith(_EMBEDDING_MODULES)
        or (name.startswith("layers.") and int(name.split(".")[1]) < shape.layer_count)
    }
    encoder = encoder._replace(weights=weights)
    layer_inputs = record_layer_inputs(encoder, sample)
    variances = sum(inputs.var(axis=0) for name, inputs in layer_inputs.items() if name.endswith(".qkv"))
    dimensions = _find_largest(np.asarray(variances), shape.width)
    for name, recorded_inputs in layer_inputs.items():
        inputs, (layer, _, sublayer) = recorded_inputs.astype(np.float64), name.rpartition(".")
        importance = inputs.var(axis=0) * np.square(weights[f"{name}.weight"]).sum(axis=0)
        kept_inputs = dimensions
        if sublayer == "out":
            head_columns = np.arange(len(importance)).reshape(encoder.head_count, -1)
            ranked_heads = np.argsort(-importance[head_columns].sum(axis=1), kind="stable")
            kept_inputs = head_columns[ranked_heads].ravel()[: shape.attention_width]
            qkv_rows = np.concatenate([kept_inputs + part * len(importance) for part in range(3)])
            weights |= _select_outputs(weights, f"{layer}.qkv", qkv_rows)
        elif sublayer == "down":
            kept_inputs = _find_largest(importance, shape.feed_forward_width)
            weights |= _select_outputs(weights, f"{layer}.up", kept_inputs)
        weights |= _refit_layer(weights, name, inputs, kept_inputs)
    for name, array in weights.items():
        if name.startswith(_EMBEDDING_MODULES):
            weights[name] = np.ascontiguousarray(array[..., dimensions])
        elif name.split(".")[2] not in ("qkv", "up", "relative"):
            weights[name] = array[dimensions]
    return _convert_to_compact(encoder, shape.head_count, output_directory)


def _convert_to_compact(encoder: EncoderWeights, head_count: int, output_directory: Path) -> EncoderWeights:
    weights = {name: array for name, array in encoder.weights.items() if ".norm1." not in name}
    weights["pieces.weight"][POOLED_PADDING_ID] = 0
    # The first head starts by attending to neighbouring words, and later heads ever more widely.
    distances = np.abs(np.arange(-MAX_RELATIVE_POSITION, MAX_RELATIVE_POSITION + 1))
    slopes = np.geomspace(0.6, 0.08, head_count)
    for index in range(encoder.layer_count):
        weights[f"layers.{index}.relative.bias"] = -np.outer(slopes, distances).astype(np.float32)
    tokenizer, tokenizer_path = Tokenizer.from_file(encoder.tokenizer_path), output_directory / "tokenizer.json"
    tokenizer.post_processor = None  # a compact encoder has no BOS and EOS tokens
    tokenizer.save(tokenizer_path, pretty=False)
    return EncoderWeights(weights, head_count, encoder.epsilon, tokenizer_path, is_compact=True)


def _find_largest(values: Floats, count: int) -> Ints:
    return np.sort(np.argsort(-values, kind="stable")[:count])


def _select_outputs(weights: Weights, layer: str, rows: Ints) -> Weights:
    return {name: weights[name][rows] for name in (f"{layer}.weight", f"{layer}.bias")}


def _refit_layer(weights: Weights, layer: str, inputs: Floats, kept: Ints) -> Weights:
    """Predict the dropped inputs from the kept ones by ridge regression, and fold that into the layer."""
    mean, weight = inputs.mean(axis=0), weights[f"{layer}.weight"]
    dropped = np.setdiff1d(np.arange(len(mean)), kept)
    covariance = (inputs - mean)[:, kept].T @ (inputs - mean)
    ridge = np.eye(len(kept)) * (0.01 * covariance[:, kept].diagonal().mean() + 1e-6)
    coefficients = np.linalg.solve(covariance[:, kept] + ridge, covariance[:, dropped])
    refitted = weight[:, kept] + weight[:, dropped] @ coefficients.T
    bias = weights[f"{layer}.bias"] + weight @ mean - refitted @ mean[kept]
    return {f"{layer}.weight": refitted.astype(np.float32, order="C"), f"{layer}.bias": bias.astype(np.float32)}
