"""Label text with a teacher in worker processes. Chunks are cached on disk, so that a resumed run reuses them."""

import hashlib
import math
import pickle
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import loky
import numpy as np
from filelock import FileLock

from opinor.formats.atomic_write import write_atomically
from opinor.neural.scorer import NeuralScorer
from opinor.neural.tokenization import Words, split_words
from opinor.neural.train.augmentation import Augmenter
from opinor.neural.train.config import NeuralTrainingConfig
from opinor.neural.train.dataset import EXPRESSION_FIELDS, TrainingExample
from opinor.neural.train.initialization import BaseModel
from opinor.neural.train.soft_labels import StateProjection, label_sentences
from opinor.progress import ProgressCallback
from opinor.worker_environment import SINGLE_THREAD_ENVIRONMENT

_CHUNK_SENTENCE_COUNT = 2048
_MAX_WORKER_COUNT = 12  # each holds its own copy of the teacher
_MIN_CHUNKS_PER_WORKER = 2
_STORED_FIELDS = ("tags", "teacher_states", *EXPRESSION_FIELDS)
_WORD_SEPARATOR, _SENTENCE_SEPARATOR = "\t", "\n"  # normalized text contains neither


class _Chunk(NamedTuple):
    path: Path
    copy_index: int  # 0 labels the sentences unchanged
    sentences: Sequence[str]
    gold_indices: Sequence[int]  # of gold examples to recombine


@dataclass
class _Labeller:
    """All that a worker needs. It is pickled without the teacher, which each worker loads for itself."""

    teacher_directory: Path
    projection: StateProjection
    augmenter: Augmenter
    gold_examples: Sequence[TrainingExample]

    @cached_property
    def teacher(self) -> NeuralScorer:
        return BaseModel.load(str(self.teacher_directory)).scorer

    def write_chunk(self, chunk: _Chunk) -> None:
        rng, sentences = random.Random(chunk.path.name), list(map(split_words, chunk.sentences))
        if chunk.copy_index:
            sentences = [self.augmenter.augment_sentence(words, rng) for words in sentences]
        sentences += [self.augmenter.recombine_spans(self.gold_examples[index], rng) for index in chunk.gold_indices]
        _write_examples(label_sentences(self.teacher, sentences, self.projection), chunk.path)


@cache
def _load_labeller(path: Path) -> _Labeller:
    labeller: _Labeller = pickle.loads(path.read_bytes())
    return labeller


def _write_chunk_in_worker(labeller_path: Path, chunk: _Chunk) -> None:
    _load_labeller(labeller_path).write_chunk(chunk)


def distil_examples(
    teacher: BaseModel,
    sentences: Sequence[str],
    gold_examples: Sequence[TrainingExample],
    config: NeuralTrainingConfig,
    *,
    seed: int,
    cache_directory: Path,
    progress: ProgressCallback,
) -> list[TrainingExample]:
    """Return the teacher's labels for `sentences`, their augmented copies and the recombined `gold_examples`."""
    digest = hashlib.sha256(f"{seed} {len(gold_examples)} {_SENTENCE_SEPARATOR.join(sentences)}".encode())
    for content in teacher.model.files.values():
        digest.update(content)
    directory = cache_directory / digest.hexdigest()[:16]
    directory.mkdir(parents=True, exist_ok=True)
    chunks = [
        _Chunk(directory / f"text-{copy_index}-{index}.npz", copy_index, texts, ())
        for copy_index in range(config.copies + 1)
        for index, texts in enumerate(batched(sentences, _CHUNK_SENTENCE_COUNT, strict=False))
    ]
    recombinable = [index for index, example in enumerate(gold_examples) if len(example.spans)]
    chunks += [
        _Chunk(directory / f"gold-{copy_index}-{index}.npz", copy_index, (), indices)
        for copy_index in range(config.recombined_copies)
        for index, indices in enumerate(batched(recombinable, _CHUNK_SENTENCE_COUNT, strict=False))
    ]
    with FileLock(directory / "lock"):
        if pending := [chunk for chunk in chunks if not chunk.path.exists()]:
            sample = list(map(split_words, sentences[:: 1 + len(sentences) // _CHUNK_SENTENCE_COUNT]))
            augmenter = Augmenter(map(split_words, sentences), gold_examples)
            projection = StateProjection.fit(teacher.scorer, sample)
            labeller = _Labeller(teacher.directory, projection, augmenter, gold_examples)
            for done_count, _ in enumerate(_write_chunks(labeller, pending), 1):
                progress("Labelling with the teacher", done_count, len(pending))
    annotates_judgments = "judgments" in teacher.scorer.outputs
    return [example for chunk in chunks for example in _read_examples(chunk.path, annotates_judgments)]


def _write_chunks(labeller: _Labeller, chunks: Sequence[_Chunk]) -> Iterator[None]:
    worker_count = min(loky.cpu_count(), _MAX_WORKER_COUNT, len(chunks) // _MIN_CHUNKS_PER_WORKER)
    if worker_count <= 1:
        yield from map(labeller.write_chunk, chunks)
        return
    # As an initializer's argument, the labeller would fill each worker's pipe and make them start one by one.
    with (
        TemporaryDirectory() as directory,
        loky.ProcessPoolExecutor(worker_count, env=SINGLE_THREAD_ENVIRONMENT) as executor,
    ):
        labeller_path = Path(directory, "labeller")
        labeller_path.write_bytes(pickle.dumps(labeller))
        yield from executor.map(partial(_write_chunk_in_worker, labeller_path), chunks)


def _write_examples(examples: Sequence[TrainingExample], path: Path) -> None:
    text = _SENTENCE_SEPARATOR.join(_WORD_SEPARATOR.join(example.words) for example in examples)
    arrays = {"text": np.frombuffer(text.encode(), np.uint8)}
    for name in _STORED_FIELDS:
        values = [getattr(example, name) for example in examples]
        arrays[name] = np.concatenate(values, axis=None)
        arrays[f"{name}_shapes"] = np.array([value.shape for value in values])
    with write_atomically(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def _read_examples(path: Path, annotates_judgments: bool) -> Iterator[TrainingExample]:
    columns = []
    with np.load(path, allow_pickle=False) as arrays:
        lines = arrays["text"].tobytes().decode().split(_SENTENCE_SEPARATOR)
        for name in _STORED_FIELDS:
            values, shapes, end = arrays[name], arrays[f"{name}_shapes"].tolist(), 0
            columns.append([values[end : (end := end + math.prod(shape))].reshape(shape) for shape in shapes])
    for line, (tags, states, spans, *heads) in zip(lines, zip(*columns, strict=True), strict=True):
        words: Words = list(map(sys.intern, line.split(_WORD_SEPARATOR)))
        boundaries, null_roles, polarities, extra_counts = heads
        yield TrainingExample(
            words, tags, spans, boundaries, null_roles, polarities, extra_counts, None, states, annotates_judgments
        )
