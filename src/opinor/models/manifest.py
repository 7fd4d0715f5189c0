"""Read and write a model directory: data files, and a manifest that is validated before any of them is used."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from opinor.decoding.calibration import IDENTITY_CALIBRATION
from opinor.decoding.objective import DecoderConfig
from opinor.errors import ModelError
from opinor.pipeline.row_confidence import UNFITTED_ROW_WEIGHTS, RowCalibration

FORMAT_VERSION = 1
MANIFEST_FILENAME = "manifest.json"
CARD_FILENAME = "CARD.md"
SHIPPED_MODELS_DIRECTORY = Path(__file__).parent
_DEFAULT_HOLDER_MODEL = "holders"
_REPAIR_ADVICE = "Copy or train the model again; for a shipped model, reinstall Opinor."


@dataclass(frozen=True, kw_only=True)
class ModelBundle:
    scorer: str
    options: Mapping[str, Any]  # specific to the scorer
    decoder_config: DecoderConfig
    calibration: tuple[float, ...]  # of a link's confidence
    row_calibration: RowCalibration | None = None  # without one, a row's confidence is that of its link
    holder_model: str = _DEFAULT_HOLDER_MODEL  # a directory among the shipped models
    training: Mapping[str, Any]  # the training data and the licence terms
    files: Mapping[str, bytes]


def list_shipped_models() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED_MODELS_DIRECTORY.glob(f"*/{MANIFEST_FILENAME}"))


def locate_model(name_or_path: str | Path) -> Path:
    """Return a model's directory. A string that names a shipped model means that model."""
    shipped_names = list_shipped_models()
    directory = SHIPPED_MODELS_DIRECTORY / name_or_path if name_or_path in shipped_names else Path(name_or_path)
    if not (directory / MANIFEST_FILENAME).is_file():
        raise ModelError(
            f"No model at '{name_or_path}': there is no {directory / MANIFEST_FILENAME}. "
            f"Pass one of the names {', '.join(shipped_names)}, or a directory made by `opinor train`."
        )
    return directory


def read_model(directory: Path) -> ModelBundle:
    path = directory / MANIFEST_FILENAME
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] != FORMAT_VERSION:
            raise ModelError(
                f"{path} has model format {manifest['format']}, but this Opinor reads format {FORMAT_VERSION}. "
                "Upgrade Opinor."
            )
        return ModelBundle(
            scorer=manifest["scorer"],
            options=dict(manifest["options"]),
            decoder_config=DecoderConfig(**manifest["decoder"]),
            calibration=_parse_weights(manifest["calibration"], "calibration", len(IDENTITY_CALIBRATION)),
            row_calibration=_parse_row_calibration(manifest.get("row_calibration")),
            holder_model=Path(manifest.get("holder_model", _DEFAULT_HOLDER_MODEL)).name,
            training=manifest["training"],
            files={
                name: _read_verified(directory / Path(name).name, digest) for name, digest in manifest["sha256"].items()
            },
        )
    except (OSError, ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise build_corrupt_model_error(directory, error) from error


def build_corrupt_model_error(directory: Path, cause: Exception) -> ModelError:
    return ModelError(f"The model in {directory} is damaged ({type(cause).__name__}: {cause}). {_REPAIR_ADVICE}")


def write_model(directory: Path, model: ModelBundle, card: str) -> None:
    """The manifest is written last, so an incomplete directory does not load."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, content in model.files.items():
        (directory / name).write_bytes(content)
    (directory / CARD_FILENAME).write_text(card, encoding="utf-8")
    manifest = {
        "format": FORMAT_VERSION,
        "scorer": model.scorer,
        "options": model.options,
        "decoder": asdict(model.decoder_config),
        "calibration": model.calibration,
        "row_calibration": model.row_calibration and asdict(model.row_calibration),
        "holder_model": model.holder_model,
        "training": model.training,
        "sha256": {name: hashlib.sha256(content).hexdigest() for name, content in model.files.items()},
    }
    (directory / MANIFEST_FILENAME).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def _parse_weights(values: Sequence[Any], key: str, expected_count: int) -> tuple[float, ...]:
    weights = tuple(map(float, values))
    if len(weights) != expected_count or not all(map(math.isfinite, weights)):
        raise ValueError(f"{key!r} must have {expected_count} numbers")
    return weights


def _parse_row_calibration(record: Mapping[str, Any] | None) -> RowCalibration | None:
    if record is None:
        return None
    weights = _parse_weights(record["weights"], "row_calibration.weights", len(UNFITTED_ROW_WEIGHTS))
    return RowCalibration(weights, float(record["min_confidence"]))


def _read_verified(path: Path, expected_digest: str) -> bytes:
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != expected_digest:
        raise ModelError(
            f"{path} is damaged: its checksum differs from the one in {MANIFEST_FILENAME}. {_REPAIR_ADVICE}"
        )
    return content
