"""Convert a model's predictions to training targets: for unlabelled text, and for what gold does not annotate."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from opinor.decoding.bio_spans import OUTSIDE_TAG, merge_n_best
from opinor.decoding.candidates import Floats
from opinor.decoding.linear_chain_crf import compute_softmax
from opinor.document import KINDS, Kind
from opinor.neural.inference import EncodedBatch
from opinor.neural.scorer import NeuralScorer
from opinor.neural.tokenization import Words
from opinor.neural.train.dataset import EXPRESSION_FIELDS, TrainingExample
from opinor.neural.types import TAG_COUNT, TARGET, Float32Array

DISTILLED_WIDTH = 96


class StateProjection(NamedTuple):
    """The principal components of a teacher's hidden states. Full states of millions of words would exhaust memory."""

    mean: Float32Array
    components: Float32Array  # [width, DISTILLED_WIDTH]

    @classmethod
    def fit(cls, teacher: NeuralScorer, sentences: Sequence[Words]) -> StateProjection:
        states = teacher.encode_sentences(sentences).output.hidden_states
        variances, components = np.linalg.eigh(np.cov(states.T.astype(np.float64), bias=True))
        variances, components = variances[-DISTILLED_WIDTH:].clip(1e-6), components[:, -DISTILLED_WIDTH:]
        # Half-way whitening: otherwise the few largest components would dominate the student's loss.
        scaled = components / variances**0.25 / np.sqrt(np.sqrt(variances).mean())
        padded = np.pad(scaled, ((0, 0), (0, DISTILLED_WIDTH - len(variances))))
        return cls(states.mean(axis=0), padded.astype(np.float32))


def label_sentences(
    teacher: NeuralScorer, sentences: Sequence[Words], projection: StateProjection
) -> list[TrainingExample]:
    batch = teacher.encode_sentences(sentences)
    expressions = list(map(merge_n_best, teacher.find_expressions(batch)))
    tags = compute_softmax(_get_tag_logits(batch)).astype(np.float16)
    states = ((batch.output.hidden_states - projection.mean) @ projection.components).astype(np.float16)
    examples = []
    for index, (words, candidates) in enumerate(zip(sentences, expressions, strict=True)):
        example, rows = TrainingExample.create_masked(words, [span for span, *_ in candidates]), batch.get_rows(index)
        example.tags, example.teacher_states = tags[rows], states[rows]
        example.annotates_judgments = "judgments" in teacher.outputs
        examples.append(example)
    _fill_masked_heads(batch, examples, teacher.outputs)
    for example, candidates in zip(examples, expressions, strict=True):
        for row, candidate in enumerate(candidates):
            if candidate.kind == "statement":  # it has neither a target nor a polarity
                example.polarities[row] = example.boundaries[row, TARGET] = example.null_roles[row, TARGET] = 0
    return examples


def fill_unannotated(examples: Sequence[TrainingExample], model: NeuralScorer, missing_kinds: Sequence[Kind]) -> None:
    """Fill the masked rows of gold examples with `model`'s predictions, so that fine-tuning does not erase those.

    The gold does not annotate `missing_kinds`, so `model` also decides which untagged words belong to them.
    """
    batch = model.encode_sentences([example.words for example in examples])
    if missing_kinds:
        open_tags = [OUTSIDE_TAG, *(2 * KINDS.index(kind) + offset for kind in missing_kinds for offset in (1, 2))]
        probabilities = compute_softmax(_get_tag_logits(batch)[:, open_tags])
        for index, (example, candidates) in enumerate(zip(examples, model.find_expressions(batch), strict=True)):
            untagged = np.flatnonzero(example.tags[:, OUTSIDE_TAG])
            example.tags[untagged[:, None], open_tags] = probabilities[batch.get_rows(index)][untagged]
            example.annotates_judgments |= "judgment" in missing_kinds
            spans = [
                span for span, *_, kind in merge_n_best(candidates) if kind in missing_kinds and span[0] in untagged
            ]
            added = TrainingExample.create_masked(example.words, spans)
            for name in EXPRESSION_FIELDS:
                setattr(example, name, np.concatenate([getattr(example, name), getattr(added, name)]))
    _fill_masked_heads(batch, examples, model.outputs)


def _get_tag_logits(batch: EncodedBatch) -> Floats:
    """A version 1 network has no judgment tags, which then get zero probability."""
    logits = batch.output.tag_logits.astype(np.float64)
    return np.pad(logits, ((0, 0), (0, TAG_COUNT - logits.shape[1])), constant_values=-np.inf)


def _fill_masked_heads(batch: EncodedBatch, examples: Sequence[TrainingExample], outputs: Collection[str]) -> None:
    """Only the `outputs` that the network was trained for are filled."""
    for example, predicted in _predict_heads(batch, examples, outputs):
        is_masked = example.find_masked_roles()
        example.boundaries[is_masked] = predicted.boundaries[is_masked]
        example.null_roles[is_masked] = predicted.null_roles[is_masked]
        example.extra_target_counts[is_masked[:, TARGET]] = predicted.extra_target_counts[is_masked[:, TARGET]]
        lacks_polarity = ~example.polarities.any(axis=1)
        example.polarities[lacks_polarity] = predicted.polarities[lacks_polarity]


class _HeadTargets(NamedTuple):
    boundaries: Float32Array
    null_roles: Float32Array
    polarities: Float32Array
    extra_target_counts: Float32Array


def _predict_heads(
    batch: EncodedBatch, examples: Sequence[TrainingExample], outputs: Collection[str]
) -> Iterator[tuple[TrainingExample, _HeadTargets]]:
    is_trained_role = np.array([True, "targets" in outputs, "via" in outputs])
    for indices, spans, polarities, extra_counts in batch.run_heads([example.spans.tolist() for example in examples]):
        boundaries = np.stack([spans.start_probabilities, spans.end_probabilities], axis=2)
        arrays = (
            boundaries * is_trained_role[:, None, None],
            spans.null_probabilities * is_trained_role,
            polarities * ("polarity" in outputs),
            extra_counts,
        )
        group, row = _HeadTargets(*(array.astype(np.float32) for array in arrays)), 0
        for example in map(examples.__getitem__, indices):
            rows = slice(row, row := row + len(example.spans))
            yield (
                example,
                _HeadTargets(group.boundaries[rows, :, :, : len(example.words)], *(array[rows] for array in group[1:])),
            )
