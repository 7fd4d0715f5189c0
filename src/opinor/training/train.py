"""Validate annotated documents, train a model on them, and write it with its card."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from opinor.document import LICENCE_TERMS_KEY, Document
from opinor.errors import InputError, require_extra
from opinor.models.loader import load
from opinor.models.manifest import ModelBundle, write_model
from opinor.models.model_card import render_model_card
from opinor.neural.train.config import NeuralTrainingConfig
from opinor.progress import ProgressCallback, ignore_progress
from opinor.training.confidence_calibration import fit_row_calibration, has_row_annotations

_SRL_TERMS = "Its role labeller was trained on PropBank and the English Web Treebank, which are under CC BY-SA 4.0."
_UNSTATED_TERMS = "The terms of the training data apply to this model."
_CHECKPOINT_DIRECTORY_NAME = "unfinished"
_MAX_DUPLICATE_FRACTION = 0.1


def train_model(
    gold_sets: Sequence[Sequence[Document]],
    output_directory: Path,
    *,
    command: str,
    scorer: Literal["classic", "neural"] = "neural",
    config: NeuralTrainingConfig | None = None,
    development: Sequence[Document] = (),
    seed: int = 0,
    overwrite: bool = False,
    calibrates_rows: bool = True,
    progress: ProgressCallback = ignore_progress,
) -> ModelBundle:
    """Write a model to `output_directory`, with `command` on its card. The same call resumes an interrupted neural run.

    Each of `gold_sets` follows one annotation scheme. A set with no judgment does not teach that its texts have none.
    """
    gold = [document for documents in gold_sets for document in documents]
    development = _remove_duplicates(development, gold)
    _validate_documents(gold, development)
    if config and scorer == "classic":
        raise InputError("The classic scorer trains from scratch, and has no epochs or teacher. Use --scorer neural.")
    config = config or NeuralTrainingConfig()
    data_digest = _hash_documents((*gold, *development))
    options = replace(config, unlabelled=())
    run_key = (
        f"{scorer} {seed} {list(map(len, gold_sets))} {data_digest} {options} {_hash_documents(config.unlabelled)}"
    )
    checkpoint_directory = (
        output_directory / _CHECKPOINT_DIRECTORY_NAME / hashlib.sha256(run_key.encode()).hexdigest()[:16]
    )
    _prepare_directories(output_directory, checkpoint_directory, overwrite=overwrite)
    dev_split: Sequence[Document] = development
    try:
        if scorer == "classic":
            with require_extra("classic", "Training a classic model"):
                from opinor.classic.train.trainer import train_classic
            model = train_classic(gold, development, seed=seed, progress=progress)
            inherited_terms = [_SRL_TERMS]
        else:
            with require_extra("train", "Training a neural model"):
                from opinor.neural.train.trainer import split_held_out, train_neural
            train_split, dev_split = (gold, development) if development else split_held_out(gold, seed)
            model = train_neural(
                train_split,
                dev_split,
                config,
                checkpoint_directory=checkpoint_directory,
                texts_without_judgments=_find_texts_without_judgments(gold_sets),
                seed=seed,
                progress=progress,
            )
            inherited_terms = model.training["terms"]
        provenance = {"seed": seed, "data_sha256": data_digest, "command": command}
        model = replace(
            model, training={**model.training, **_describe_data(gold, development, inherited_terms), **provenance}
        )
        write_model(output_directory, model, render_model_card(model))
        if calibrates_rows and model.row_calibration and has_row_annotations(dev_split):
            model = replace(model, row_calibration=fit_row_calibration(load(output_directory), dev_split))
            write_model(output_directory, model, render_model_card(model))
        shutil.rmtree(checkpoint_directory.parent)
    finally:
        # With nothing to resume, no directory should block the next run.
        if checkpoint_directory.exists() and not any(checkpoint_directory.iterdir()):
            checkpoint_directory.rmdir()
            if not any(checkpoint_directory.parent.iterdir()):
                checkpoint_directory.parent.rmdir()
    return model


def _find_texts_without_judgments(gold_sets: Sequence[Sequence[Document]]) -> set[str]:
    return {
        document.text
        for documents in gold_sets
        if not any(opinion.kind == "judgment" for document in documents for opinion in document.opinions)
        for document in documents
    }


def _remove_duplicates(development: Sequence[Document], gold: Sequence[Document]) -> list[Document]:
    """Real corpora repeat a few texts across splits, and those are dropped. Many duplicates are an error."""
    gold_texts = {document.text for document in gold if document.text.strip()}
    duplicate_ids = [document.id for document in development if document.text in gold_texts]
    if len(duplicate_ids) > _MAX_DUPLICATE_FRACTION * len(development):
        raise InputError(
            f"{len(duplicate_ids):,} of the {len(development):,} development documents, such as {duplicate_ids[0]!r}, "
            "are also in the training data. Keep each in only one of them."
        )
    return [document for document in development if document.text not in gold_texts]


def _validate_documents(gold: Sequence[Document], development: Sequence[Document]) -> None:
    for split_name, documents in (("training", gold), ("development", development or gold)):
        if all(opinion.kind == "statement" for document in documents for opinion in document.opinions):
            raise InputError(f"The {split_name} data has no opinions. Each record lists its own under 'opinions'.")
    for document in (*gold, *development):
        if document.error:
            raise InputError(
                f"Document {document.id!r} has an error, so its lack of opinions is not a label: {document.error} "
                "Remove it, or annotate it and set 'error' to null."
            )


def _prepare_directories(output_directory: Path, checkpoint_directory: Path, *, overwrite: bool) -> None:
    """Fail before training, not after it, if the output directory is in use or cannot be created."""
    if output_directory.exists() and not output_directory.is_dir():
        raise InputError(f"{output_directory} is a file, but a model is a directory. Choose another name.")
    is_in_use = output_directory.exists() and any(output_directory.iterdir())
    if is_in_use and not overwrite and not checkpoint_directory.exists():
        has_other_run = checkpoint_directory.parent.exists()
        problem = "holds an unfinished run on other data or options" if has_other_run else "is not empty"
        raise InputError(
            f"{output_directory} {problem}. Choose a new directory, or pass --overwrite to replace its model."
        )
    checkpoint_directory.mkdir(parents=True, exist_ok=True)


def _describe_data(
    gold: Sequence[Document], development: Sequence[Document], inherited_terms: Sequence[str]
) -> dict[str, object]:
    kinds = [opinion.kind for document in gold for opinion in document.opinions]
    data_terms = (str(document.meta.get(LICENCE_TERMS_KEY) or _UNSTATED_TERMS) for document in (*gold, *development))
    return {
        "documents": len(gold),
        "opinions": kinds.count("opinion"),
        "judgments": kinds.count("judgment"),
        "statements": kinds.count("statement"),
        "development_documents": len(development),
        "terms": list(dict.fromkeys([*data_terms, *inherited_terms])),
    }


def _hash_documents(documents: Iterable[Document]) -> str:
    digest = hashlib.sha256()
    for document in documents:
        digest.update(json.dumps(document.to_dict(), default=str).encode())
    return digest.hexdigest()
