"""The training loss of a batch of examples."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from opinor.decoding.bio_spans import OUTSIDE_TAG
from opinor.decoding.candidates import Ints
from opinor.document import KINDS
from opinor.neural.batching import compute_offsets
from opinor.neural.train.dataset import SoftTargets, TrainingExample
from opinor.neural.train.torch_model import TorchNetwork
from opinor.neural.types import ROLE_COUNT, TARGET, EncoderInputs, HeadInputs

_ROLE_WEIGHTS = np.array([0.6, 0.8, 0.2], np.float32)  # source, target, reporter
_POLARITY_WEIGHT = 1.2
_TARGET_COUNT_WEIGHT = 0.5
_SUBJECTIVITY_WEIGHT = 0.15
_TEACHER_STATE_WEIGHT = 0.3
_MASKED_LOGIT = -1e4
_JUDGMENT_TAGS = slice(2 * KINDS.index("judgment") + 1, 2 * KINDS.index("judgment") + 3)


def compute_loss(
    network: TorchNetwork, inputs: EncoderInputs, examples: Sequence[TrainingExample], auxiliary_scale: float = 1.0
) -> Tensor:
    """Return a sum over words and expressions, so that a sentence has the same weight in a batch of any size."""
    hidden_states = network.compute_hidden_states(inputs)
    word_counts = np.array([len(example.words) for example in examples])
    loss = _compute_tag_loss(network, hidden_states, examples, word_counts)
    loss = loss + auxiliary_scale * _compute_auxiliary_loss(network, hidden_states, examples, word_counts)
    if any(len(example.spans) for example in examples):
        loss = loss + _compute_head_loss(network, hidden_states, examples, word_counts)
    return loss


def _concatenate_targets(network: TorchNetwork, arrays: Sequence[SoftTargets | None]) -> Tensor:
    return network.to_tensor(np.concatenate([array for array in arrays if array is not None])).float()


def _compute_tag_loss(
    network: TorchNetwork, hidden_states: Tensor, examples: Sequence[TrainingExample], word_counts: Ints
) -> Tensor:
    log_probabilities = network.tags(hidden_states).log_softmax(dim=1)
    targets = _concatenate_targets(network, [example.tags for example in examples])
    loss: Tensor = -(targets * log_probabilities).sum()
    may_be_judgment = np.repeat([not example.annotates_judgments for example in examples], word_counts)
    if may_be_judgment.any():  # there, the label O stands for "O or a judgment"
        outside = log_probabilities[:, OUTSIDE_TAG]
        either = torch.logaddexp(outside, log_probabilities[:, _JUDGMENT_TAGS].logsumexp(dim=1))
        loss = loss - (network.to_tensor(may_be_judgment) * targets[:, OUTSIDE_TAG] * (either - outside)).sum()
    return loss


def _compute_auxiliary_loss(
    network: TorchNetwork, hidden_states: Tensor, examples: Sequence[TrainingExample], word_counts: Ints
) -> Tensor:
    loss = hidden_states.new_zeros(())
    for name in ("subjectivity", "teacher_states"):
        arrays = [getattr(example, name) for example in examples]
        rows = np.flatnonzero(np.repeat([array is not None for array in arrays], word_counts))
        if not len(rows):
            continue
        with network.enable_autocast():
            predicted = network.auxiliary_heads[name](hidden_states)
        predicted, targets = (
            predicted.float().index_select(0, network.to_tensor(rows)),
            _concatenate_targets(network, arrays),
        )
        if name == "subjectivity":
            cross_entropy = functional.binary_cross_entropy_with_logits(predicted[:, 0], targets, reduction="sum")
            loss = loss + _SUBJECTIVITY_WEIGHT * cross_entropy
        else:
            loss = loss + _TEACHER_STATE_WEIGHT * (predicted - targets).square().mean(dim=1).sum()
    return loss


def _compute_head_loss(
    network: TorchNetwork, hidden_states: Tensor, examples: Sequence[TrainingExample], word_counts: Ints
) -> Tensor:
    example_indices = np.repeat(np.arange(len(examples)), [len(example.spans) for example in examples])
    examples = [example for example in examples if len(example.spans)]
    spans = np.concatenate([example.spans for example in examples])
    inputs = HeadInputs.from_spans(spans, compute_offsets(word_counts)[example_indices], word_counts[example_indices])
    boundary_logits, null_logits, polarity_logits, extra_logits = network.compute_head_logits(hidden_states, inputs)

    padded, row = np.zeros((len(spans), ROLE_COUNT, 2, inputs.mask.shape[1]), np.float16), 0
    for example in examples:
        padded[row : (row := row + len(example.spans)), :, :, : len(example.words)] = example.boundaries
    boundaries = network.to_tensor(padded).float()
    null_roles = _concatenate_targets(network, [example.null_roles for example in examples])
    polarities = _concatenate_targets(network, [example.polarities for example in examples])
    extra_counts = _concatenate_targets(network, [example.extra_target_counts for example in examples])

    mask = network.to_tensor(inputs.mask)
    span_losses = compute_span_cross_entropy(boundary_logits, null_logits, mask, boundaries, null_roles)
    polarity_loss = functional.cross_entropy(polarity_logits, polarities, reduction="sum")
    count_losses = functional.poisson_nll_loss(extra_logits[:, 0], extra_counts, reduction="none")
    return (
        span_losses.sum(dim=0) @ network.to_tensor(_ROLE_WEIGHTS)
        + _POLARITY_WEIGHT * polarity_loss
        + _TARGET_COUNT_WEIGHT * count_losses @ boundaries[:, TARGET, 0].sum(dim=1)
    )


def compute_span_cross_entropy(
    boundary_logits: Tensor, null_logits: Tensor, mask: Tensor, boundary_targets: Tensor, null_targets: Tensor
) -> Tensor:
    """Return [expressions, roles]. A span's logit is a sum over its boundaries, so only their marginals matter."""
    end_logits = boundary_logits[:, :, 0].logcumsumexp(dim=2) + boundary_logits[:, :, 1]
    end_logits = end_logits.masked_fill(~mask[:, None], _MASKED_LOGIT)
    log_partition = torch.cat([end_logits, null_logits[:, :, None]], dim=2).logsumexp(dim=2)
    # Half-precision targets do not sum exactly, and unequal start and end mass would make the loss unbounded.
    start_mass, end_mass = boundary_targets.sum(dim=3).unbind(dim=2)
    start_score, end_score = (boundary_targets * boundary_logits).sum(dim=3).unbind(dim=2)
    expected_logit = start_score + end_score * start_mass / end_mass.clamp(min=1e-9) + null_targets * null_logits
    return (start_mass + null_targets) * log_partition - expected_logit
