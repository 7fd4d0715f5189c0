"""Convert a classic scorer to and from the files and manifest options of a model directory."""

import gzip
import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from opinor.classic.config import ScorerConfig
from opinor.classic.lexicon import CountTable
from opinor.classic.linear_model import LinearModel
from opinor.classic.scorer import ClassicScorer
from opinor.classic.syntax import spacy_parser
from opinor.errors import ModelError
from opinor.models.manifest import SHIPPED_MODELS_DIRECTORY, ModelBundle

ROLE_LABELLER_PATH = SHIPPED_MODELS_DIRECTORY / "classic" / "roles.npz"
# Weights are valid only with the feature set and the parser that they were trained with.
_REQUIRED_VERSIONS = {"features": 1, "parser": f"{spacy_parser.MODEL_NAME} {spacy_parser.MODEL_VERSION}"}


@cache
def load_role_labeller() -> LinearModel:
    """Load the shipped `classic` model's role labeller, which training copies into every new classic model."""
    return LinearModel.from_bytes(ROLE_LABELLER_PATH.read_bytes())


def serialize_options(scorer: ClassicScorer) -> dict[str, Any]:
    return asdict(scorer.config) | _REQUIRED_VERSIONS


def serialize_files(scorer: ClassicScorer) -> dict[str, bytes]:
    optional_files = {"rescorer.npz": scorer.reranker.to_bytes()} if scorer.reranker else {}
    return optional_files | {
        "expressions.npz": scorer.expression_tagger.to_bytes(),
        "sources.npz": scorer.source_tagger.to_bytes(),
        "links.npz": scorer.link_classifier.to_bytes(),
        "roles.npz": scorer.role_labeller.to_bytes(),
        "wording.npz": scorer.subjectivity_classifier.to_bytes(),
        "lexicon.json.gz": gzip.compress(json.dumps(scorer.lexicon).encode(), mtime=0),
        "patterns.json.gz": gzip.compress(json.dumps(scorer.patterns).encode(), mtime=0),
    }


def load_count_table(model: ModelBundle, name: str) -> CountTable:
    table: CountTable = json.loads(gzip.decompress(model.files[f"{name}.json.gz"]))
    return table


def load_scorer(model: ModelBundle, model_directory: Path) -> ClassicScorer:
    for name, required_version in _REQUIRED_VERSIONS.items():
        if model.options[name] != required_version:
            raise ModelError(
                f"The model in {model_directory} was trained with {name} {model.options[name]}, but this version of "
                f"Opinor requires {required_version}. Use the version that trained it, or retrain it."
            )
    spacy_parser.load_pipeline()  # a missing parser should fail at load time, not on the first document
    options = {name: value for name, value in model.options.items() if name not in _REQUIRED_VERSIONS}
    return ClassicScorer(
        config=ScorerConfig(**options),
        lexicon=load_count_table(model, "lexicon"),
        patterns=load_count_table(model, "patterns"),
        expression_tagger=LinearModel.from_bytes(model.files["expressions.npz"]),
        source_tagger=LinearModel.from_bytes(model.files["sources.npz"]),
        link_classifier=LinearModel.from_bytes(model.files["links.npz"]),
        role_labeller=LinearModel.from_bytes(model.files["roles.npz"]),
        subjectivity_classifier=LinearModel.from_bytes(model.files["wording.npz"]),
        reranker=LinearModel.from_bytes(model.files["rescorer.npz"]) if "rescorer.npz" in model.files else None,
    )
