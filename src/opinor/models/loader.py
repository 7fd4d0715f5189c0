"""Load a model, by name or directory, as an extractor."""

from functools import cache
from pathlib import Path

from opinor.decoding.candidates import Scorer
from opinor.document import Document
from opinor.errors import InputError, ModelError, OpinorError
from opinor.holders.mention_ranker import load_holder_model
from opinor.models.manifest import ModelBundle, build_corrupt_model_error, locate_model, read_model
from opinor.pipeline.extractor import Extractor
from opinor.progress import ProgressCallback, ignore_progress

_SMOKE_TEST_SENTENCE = "The mayor praised the toll."


def load(
    name_or_folder: str | Path = "default",
    *,
    statements: bool = False,
    judgments: bool = True,
    min_confidence: float = 0.0,
    author_column: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Extractor:
    """Load a model.

    With `statements` it also outputs factual reported speech. Without `judgments` it omits evaluative wording.
    `author_column` is the key in a document's `meta` that names its author.
    """
    if not 0 <= min_confidence <= 1:
        raise InputError(f"The minimum confidence is {min_confidence}. Pass a probability from 0 to 1.")
    directory = locate_model(name_or_folder)
    model = read_model(directory)
    try:
        scorer = _load_scorer(model, directory, progress)
        scorer.propose_candidates([_SMOKE_TEST_SENTENCE])  # incompatible files fail here, not on each text
    except OpinorError, ImportError, MemoryError:
        raise
    except Exception as error:  # the native libraries' errors have no narrower base class
        raise build_corrupt_model_error(directory, error) from error
    return Extractor(
        scorer=scorer,
        decoder_config=model.decoder_config,
        calibration=model.calibration,
        row_calibration=model.row_calibration,
        holder_model=load_holder_model(model.holder_model),
        statements=statements,
        judgments=judgments,
        min_confidence=min_confidence,
        author_column=author_column,
    )


def _load_scorer(model: ModelBundle, directory: Path, progress: ProgressCallback) -> Scorer:
    """A scorer's libraries are imported only for its own models."""
    if model.scorer == "neural":
        from opinor.neural import serialization as neural

        return neural.load_scorer(model, directory, progress)
    if model.scorer == "classic":
        from opinor.classic import serialization as classic

        return classic.load_scorer(model, directory)
    raise ModelError(f"The model in {directory} needs the scorer {model.scorer!r}, which this Opinor lacks. Upgrade.")


def extract(text: str) -> Document:
    """Extract the opinions of one text with the default model, which is loaded on the first call."""
    return _load_default_model()(text)


@cache
def _load_default_model() -> Extractor:
    return load()
