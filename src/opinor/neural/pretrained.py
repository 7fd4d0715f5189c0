"""Download a pretrained encoder, verify it, and convert its weights to the stored names."""

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from opinor.errors import ModelError, SetupError
from opinor.neural.types import MAX_POSITIONS, EncoderWeights


class PretrainedEncoder(NamedTuple):
    repository: str
    revision: str
    licence: str
    sha256: dict[str, str]


PRETRAINED_ENCODERS = {
    "roberta": PretrainedEncoder(
        "FacebookAI/roberta-base",
        "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
        "MIT",
        {
            "config.json": "ef0185e2aae6e06c5f105a285006952c340e20c7dbf43c86ec82601b13fc45e9",
            "tokenizer.json": "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
            "model.safetensors": "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
        },
    ),
    "minilm": PretrainedEncoder(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "Apache-2.0",
        {
            "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
            "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
            "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        },
    ),
}
_TRANSFORMERS_LAYER_NAMES = {
    "out": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "norm2": "output.LayerNorm",
}


def fetch_pretrained(name: str) -> EncoderWeights:
    """Read it from the directory in OPINOR_<NAME>, or else from the Hugging Face hub, whose client caches the files."""
    pretrained, variable = PRETRAINED_ENCODERS[name], f"OPINOR_{name.upper()}"
    advice = (
        f"Run this once with a network. Or copy {', '.join(pretrained.sha256)} from "
        f"https://huggingface.co/{pretrained.repository}/tree/{pretrained.revision} into a directory, "
        f"and set {variable} to it."
    )
    for filename, expected_digest in pretrained.sha256.items():
        try:
            path = (
                Path(os.environ[variable], filename)
                if os.environ.get(variable)
                else _download_file(pretrained, filename)
            )
            with path.open("rb") as content:
                actual_digest = hashlib.file_digest(content, "sha256").hexdigest()
        except Exception as error:  # the hub's client does not wrap its HTTP library's errors
            reason = str(error).partition("\n")[0] if os.environ.get(variable) else type(error).__name__
            raise SetupError(f"{filename} of {pretrained.repository} could not be read ({reason}). {advice}") from error
        if actual_digest != expected_digest:
            raise ModelError(
                f"{path} is not the {filename} that Opinor expects: its checksum differs. Delete it. {advice}"
            )
    return read_pretrained(path.parent)


def _download_file(pretrained: PretrainedEncoder, filename: str) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(pretrained.repository, filename, revision=pretrained.revision, token=False))


def read_pretrained(directory: Path) -> EncoderWeights:
    """Read a BERT or RoBERTa encoder, as the Transformers library saves it."""
    try:
        config = json.loads((directory / "config.json").read_bytes())
        if config["model_type"] not in ("bert", "roberta") or config["hidden_act"] != "gelu":
            raise ValueError(f"it is a {config['model_type']} model with {config['hidden_act']}")
        arrays = {
            name.removeprefix(f"{config['model_type']}.").replace(".gamma", ".weight").replace(".beta", ".bias"): array
            for name, array in load_file(directory / "model.safetensors").items()
        }
        first_position = config["pad_token_id"] + 1 if config["model_type"] == "roberta" else 0
        positions = arrays["embeddings.position_embeddings.weight"][first_position : first_position + MAX_POSITIONS]
        if len(positions) < MAX_POSITIONS:
            raise ValueError(f"it has {len(positions)} positions, not {MAX_POSITIONS}")
        weights = {
            "pieces.weight": arrays["embeddings.word_embeddings.weight"],
            "positions.weight": positions + arrays["embeddings.token_type_embeddings.weight"][0],
        }
        for parameter in ("weight", "bias"):
            weights[f"norm.{parameter}"] = arrays[f"embeddings.LayerNorm.{parameter}"]
            for index in range(config["num_hidden_layers"]):
                layer, source_layer = f"layers.{index}", f"encoder.layer.{index}"
                parts = [
                    arrays[f"{source_layer}.attention.self.{part}.{parameter}"] for part in ("query", "key", "value")
                ]
                weights[f"{layer}.qkv.{parameter}"] = np.concatenate(parts)
                weights |= {
                    f"{layer}.{name}.{parameter}": arrays[f"{source_layer}.{source_name}.{parameter}"]
                    for name, source_name in _TRANSFORMERS_LAYER_NAMES.items()
                }
        Tokenizer.from_file(directory / "tokenizer.json")  # fail here, where the message can name the directory
        return EncoderWeights(
            {name: array.astype(np.float32, copy=False) for name, array in weights.items()},
            config["num_attention_heads"],
            config["layer_norm_eps"],
            directory / "tokenizer.json",
        )
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ModelError(
            f"{directory} is not an encoder that Opinor can use ({type(error).__name__}: {error}). "
            "Pass a BERT or RoBERTa directory with config.json, tokenizer.json and model.safetensors."
        ) from error
