"""Store a neural scorer in a model directory: as complete graphs, or as a LoRA adapter for a pretrained encoder."""

import hashlib
import io
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from opinor.errors import ModelError, SetupError, require_extra
from opinor.models.manifest import ModelBundle, read_model, write_model
from opinor.neural.onnx_runtime import OnnxNetwork
from opinor.neural.scorer import NeuralScorer, ScorerThresholds
from opinor.neural.tokenization import SubwordTokenizer
from opinor.neural.types import PAIR_WIDTH, EncoderWeights, Network, Weights
from opinor.progress import ProgressCallback, ignore_progress

NETWORK_VERSION = 2
"""The version of the architecture and of word splitting. Version 2 added heads and the compact encoder."""
ADAPTER_FILENAME, TOKENIZER_FILENAME = "adapter.npz", "tokenizer.json"
_GRAPH_CACHE_VERSION = 3  # increase it when onnx_export.py writes different graphs
_LORA_A_SUFFIX, _LORA_B_SUFFIX = ".reader", ".writer"


def load_scorer(
    model: ModelBundle, model_directory: Path, progress: ProgressCallback = ignore_progress
) -> NeuralScorer:
    _check_network_version(model, model_directory)
    if ADAPTER_FILENAME in model.files:
        model, model_directory = _get_cached_graphs(model, progress)
    return build_scorer(model, model_directory / TOKENIZER_FILENAME, OnnxNetwork(model.files))


def build_scorer(model: ModelBundle, tokenizer_path: Path, network: Network) -> NeuralScorer:
    options = model.options
    tokenizer = SubwordTokenizer(tokenizer_path, is_compact=options.get("compact", False))
    return NeuralScorer(tokenizer, network, set(options["outputs"]), ScorerThresholds(**options.get("thresholds", {})))


def serialize_graphs(
    encoder: EncoderWeights, activation_ranges: Mapping[str, tuple[float, float]] | None = None
) -> dict[str, bytes]:
    from opinor.neural.onnx_export import write_graphs  # running a stored graph does not need `onnx`

    return write_graphs(encoder, activation_ranges) | {TOKENIZER_FILENAME: encoder.tokenizer_path.read_bytes()}


def serialize_adapter(adapter: Weights) -> dict[str, bytes]:
    buffer = io.BytesIO()
    half_precision = {name: array.astype(np.float16) for name, array in adapter.items()}
    np.savez_compressed(buffer, allow_pickle=False, **half_precision)
    return {ADAPTER_FILENAME: buffer.getvalue()}


def load_encoder_weights(model: ModelBundle, model_directory: Path) -> EncoderWeights:
    """Return a model's float weights: dequantized from its graphs, or its adapter beside the pretrained weights."""
    from opinor.neural.onnx_export import read_weights
    from opinor.neural.pretrained import fetch_pretrained

    _check_network_version(model, model_directory)
    options = model.options
    if ADAPTER_FILENAME in model.files:
        encoder = attach_adapter(fetch_pretrained(options["pretrained"]), model.files)
    else:
        tokenizer_path, is_compact = model_directory / TOKENIZER_FILENAME, options.get("compact", False)
        weights = read_weights(model.files)
        encoder = EncoderWeights(weights, options["heads"], options["epsilon"], tokenizer_path, is_compact)
    return encoder._replace(weights=encoder.weights | _build_inert_heads()) if options["network"] == 1 else encoder


def _build_inert_heads() -> Weights:
    """Return the heads that version 2 added, with weights that leave a version 1 network's output unchanged."""
    weights: Weights = {}
    for layer, output_count in {"pooling": 1, "context": PAIR_WIDTH, "extra_targets": 1}.items():
        weights[f"{layer}.weight"] = np.zeros((output_count, PAIR_WIDTH), np.float32)
        weights[f"{layer}.bias"] = np.zeros(output_count, np.float32)
    weights["extra_targets.bias"] -= 40
    return weights


def attach_adapter(pretrained: EncoderWeights, files: Mapping[str, bytes]) -> EncoderWeights:
    with np.load(io.BytesIO(files[ADAPTER_FILENAME]), allow_pickle=False) as arrays:
        adapter = {name: arrays[name].astype(np.float32) for name in arrays}
    return pretrained._replace(weights=pretrained.weights | adapter)


def merge_adapter(encoder: EncoderWeights) -> EncoderWeights:
    """Add each low-rank product to the weight that it adapts."""
    weights = dict(encoder.weights)
    for layer in [name.removesuffix(_LORA_A_SUFFIX) for name in weights if name.endswith(_LORA_A_SUFFIX)]:
        # In float64, the BLAS library cannot change how a weight is quantized.
        update = weights.pop(layer + _LORA_B_SUFFIX).astype(np.float64) @ weights.pop(layer + _LORA_A_SUFFIX)
        weights[f"{layer}.weight"] = (weights[f"{layer}.weight"] + update).astype(np.float32)
    return encoder._replace(weights=weights)


def _check_network_version(model: ModelBundle, model_directory: Path) -> None:
    if model.options["network"] not in range(1, NETWORK_VERSION + 1):
        raise ModelError(
            f"The model in {model_directory} has network version {model.options['network']}, "
            f"but this Opinor reads versions up to {NETWORK_VERSION}. Upgrade Opinor."
        )


def _get_cached_graphs(model: ModelBundle, progress: ProgressCallback) -> tuple[ModelBundle, Path]:
    """A cache entry is itself a model directory, so it has checksums, and it is rebuilt if it is corrupt."""
    with require_extra("accurate", "This model"):
        from platformdirs import user_cache_path

    adapter_digest = hashlib.sha256(model.files[ADAPTER_FILENAME]).hexdigest()[:24]
    entry = user_cache_path("opinor") / f"{adapter_digest}-{_GRAPH_CACHE_VERSION}"
    with suppress(ModelError):
        return replace(model, files=read_model(entry).files), entry
    shutil.rmtree(entry, ignore_errors=True)
    with require_extra("accurate", "This model"):
        encoder = load_encoder_weights(model, entry)
        progress("Building the model, once", 0, 1)
        built_model = replace(model, files=serialize_graphs(merge_adapter(encoder)))
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=entry.parent) as temp_directory:
            write_model(Path(temp_directory, "model"), built_model, "A cache. It is safe to delete.\n")
            with suppress(OSError):  # another process created the entry first
                Path(temp_directory, "model").rename(entry)
    except OSError as error:
        raise SetupError(f"The model cannot be cached in {entry.parent}: {error}. Free some space there.") from error
    progress("Building the model, once", 1, 1)
    return built_model, entry
