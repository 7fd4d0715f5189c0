"""The weights that training starts from: a pretrained encoder, or an Opinor model to fine-tune."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from opinor.errors import InputError
from opinor.models.manifest import MANIFEST_FILENAME, ModelBundle, locate_model, read_model
from opinor.neural.pretrained import PRETRAINED_ENCODERS, fetch_pretrained, read_pretrained
from opinor.neural.scorer import NeuralScorer
from opinor.neural.serialization import build_scorer, load_encoder_weights, load_scorer, merge_adapter
from opinor.neural.train.torch_model import TorchNetwork
from opinor.neural.types import TAG_COUNT, EncoderWeights

# Fully fine-tuned, RoBERTa would take 125 MB for each model; its adapter takes 10 MB.
_LORA_ENCODER = "roberta"
_UNTRAINED_TAG_LOGIT = -12.0
_MIN_EXTRA_TARGET_BIAS = -4.0


class BaseModel(NamedTuple):
    """An Opinor model that a new one learns from."""

    model: ModelBundle
    directory: Path
    scorer: NeuralScorer

    @classmethod
    def load(cls, name: str) -> BaseModel:
        directory = locate_model(name)
        model = read_model(directory)
        if model.scorer != "neural":
            raise InputError(f"'{name}' is a {model.scorer} model, but this needs a neural one, such as 'accurate'.")
        if not torch.cuda.is_available():
            return cls(model, directory, load_scorer(model, directory))
        encoder = merge_adapter(_add_missing_tags(load_encoder_weights(model, directory)))
        return cls(model, directory, build_scorer(model, encoder.tokenizer_path, TorchNetwork(encoder).eval()))


class Initialization(NamedTuple):
    encoder: EncoderWeights
    frozen_encoder_name: str | None  # the pretrained encoder under a LoRA adapter
    base_model: BaseModel | None
    licence_terms: list[str]

    @classmethod
    def load(cls, name: str) -> Initialization:
        if name in PRETRAINED_ENCODERS:
            pretrained = PRETRAINED_ENCODERS[name]
            terms = f"It builds on {pretrained.repository}, whose licence is {pretrained.licence}."
            return cls(fetch_pretrained(name), name if name == _LORA_ENCODER else None, None, [terms])
        if Path(name, "config.json").is_file() and not Path(name, MANIFEST_FILENAME).exists():
            return cls(read_pretrained(Path(name)), None, None, ["The licence of its pretrained encoder applies."])
        base = BaseModel.load(name)
        encoder = _add_missing_tags(load_encoder_weights(base.model, base.directory))
        # A version 1 network has this bias so low that training could not raise it.
        encoder.weights["extra_targets.bias"] = encoder.weights["extra_targets.bias"].clip(_MIN_EXTRA_TARGET_BIAS)
        return cls(encoder, base.model.options["pretrained"], base, base.model.training["terms"])


def _add_missing_tags(encoder: EncoderWeights) -> EncoderWeights:
    """A version 1 network has no judgment tags."""
    weight, bias = encoder.weights["tags.weight"], encoder.weights["tags.bias"]
    missing_count = TAG_COUNT - len(bias)
    padded = {
        "tags.weight": np.pad(weight, ((0, missing_count), (0, 0))),
        "tags.bias": np.pad(bias, (0, missing_count), constant_values=_UNTRAINED_TAG_LOGIT),
    }
    return encoder._replace(weights=encoder.weights | padded)
