"""Steps that the scripts for the shipped models share."""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import opinor
from opinor.cli.progress import show_progress
from opinor.corpora.mpqa import read_corpus
from opinor.corpora.mpqa_splits import split_train_dev
from opinor.document import Document
from opinor.evaluation.evaluate import evaluate_documents
from opinor.evaluation.markdown import render_metrics
from opinor.models.manifest import CARD_FILENAME, MANIFEST_FILENAME, SHIPPED_MODELS_DIRECTORY, read_model
from opinor.neural.train.config import NeuralTrainingConfig
from opinor.progress import ProgressCallback
from opinor.training.train import train_model

_LOG_INTERVAL_SECONDS = 30


def build_parser(name: str, description: str, corpus_metavar: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, metavar=corpus_metavar)
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED_MODELS_DIRECTORY / name, metavar="DIR")
    return parser


def train_shipped_model(
    gold: Sequence[Document],
    development: Sequence[Document],
    output_directory: Path,
    *,
    command: str,
    scorer: Literal["classic", "neural"] = "neural",
    config: NeuralTrainingConfig | None = None,
) -> None:
    with show_progress() if sys.stderr.isatty() else _log_progress() as progress:
        train_model(
            [gold],
            output_directory,
            command=command,
            scorer=scorer,
            config=config,
            development=development,
            overwrite=True,
            calibrates_rows=False,  # calibrate_model.py does, since it must also follow any change to the holder model
            progress=progress,
        )


def train_first_stage(
    gold: Sequence[Document],
    development: Sequence[Document],
    output_directory: Path,
    *,
    command: str,
    config: NeuralTrainingConfig,
) -> None:
    """Train unless the same `command` has already written a model to `output_directory`."""
    is_finished = (output_directory / MANIFEST_FILENAME).exists()
    if not is_finished or read_model(output_directory).training["command"] != command:
        train_shipped_model(gold, development, output_directory, command=command, config=config)


@contextmanager
def _log_progress() -> Iterator[ProgressCallback]:
    """For a run whose standard error is a log file."""
    start_time = next_time = time.monotonic()

    def log_step(stage: str, done: int, total: int) -> None:
        nonlocal next_time
        if (now := time.monotonic()) >= next_time or done == total:
            print(f"{now - start_time:6.0f} s  {stage}: {done:,} of {total:,}", file=sys.stderr, flush=True)
            next_time = now + _LOG_INTERVAL_SECONDS

    yield log_step


def train_mpqa_model(
    name: str, description: str, *, scorer: Literal["classic", "neural"], config: NeuralTrainingConfig | None = None
) -> None:
    """Run a script `train_NAME.py` whose only data is MPQA. The card ends with the model's scores."""
    args = build_parser(name, description, "MPQA_DIR").parse_args()
    gold, development = split_train_dev(read_corpus(args.corpus))
    command = f"python scripts/train_{name}.py MPQA_DIR"
    train_shipped_model(gold, development, args.output, command=command, scorer=scorer, config=config)
    metrics = evaluate_documents(list(opinor.load(args.output, statements=True).pipe(development)), development)
    with (args.output / CARD_FILENAME).open("a", encoding="utf-8") as card:
        card.write(
            f"\n## Scores\n\nOn the raw text of {len(development)} development documents of the MPQA Opinion Corpus "
            "2.0, by Wiebe, Wilson, Cardie and their annotators.\nThe model was tuned on them, but not trained.\n\n"
            f"{render_metrics(metrics)}\n\nSignature: `{metrics['signature']}`\n"
        )
