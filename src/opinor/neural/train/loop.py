"""The training loop. Each step has its own seed, so a resumed run ends with the weights of an uninterrupted one."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save

from opinor.errors import OpinorError
from opinor.formats.atomic_write import write_atomically
from opinor.neural.batching import group_by_length
from opinor.neural.tokenization import SubwordTokenizer
from opinor.neural.train.augmentation import randomize_casing
from opinor.neural.train.dataset import TrainingExample
from opinor.neural.train.loss import compute_loss
from opinor.neural.train.torch_model import HEAD_MODULES, TorchNetwork
from opinor.progress import ProgressCallback

_WARM_UP_FRACTION = 0.06
_CHECKPOINT_INTERVAL_SECONDS = 90.0
_DIVERGENCE_CHECK_INTERVAL = 100  # steps; a check waits for the GPU
_TOKENIZATION_CHUNK_SIZE = 10_000


@dataclass(frozen=True, kw_only=True)
class Schedule:
    epochs: int
    batch_positions: int
    learning_rate: float
    head_learning_rate: float
    embedding_learning_rate: float
    seed: int


def fit_network(
    network: TorchNetwork,
    tokenizer: SubwordTokenizer,
    examples: Sequence[TrainingExample],
    schedule: Schedule,
    *,
    score_network: Callable[[], float] | None,
    checkpoint_path: Path,
    progress: ProgressCallback,
) -> None:
    """Train in place. With `score_network`, keep the best-scoring epoch of the second half."""
    lengths = [
        length
        for chunk in batched(examples, _TOKENIZATION_CHUNK_SIZE, strict=False)
        for length in tokenizer.tokenize_sentences([example.words for example in chunk]).position_counts.tolist()
    ]
    epochs = [_build_batches(lengths, schedule, epoch) for epoch in range(schedule.epochs)]
    steps = [(epoch, batch, batch is batches[-1]) for epoch, batches in enumerate(epochs) for batch in batches]
    state = _TrainingState(network, schedule)
    if checkpoint_path.exists():
        state.load_checkpoint(checkpoint_path)
    last_checkpoint_time = time.monotonic()
    network.train()
    for step, (epoch, indices, ends_epoch) in enumerate(steps[state.step :], state.step):
        progress("Training", step, len(steps))
        torch.manual_seed(schedule.seed * len(steps) + step)
        rng, batch = random.Random(f"{schedule.seed} {step}"), [examples[index] for index in indices]
        tokenized = tokenizer.tokenize_sentences([randomize_casing(example.words, rng) for example in batch])
        remaining_fraction = 1 - step / len(steps)
        # The auxiliary tasks fade out, so that a small network ends with all its capacity on the real ones.
        loss = compute_loss(network, tokenizer.build_inputs(tokenized, range(len(batch))), batch, remaining_fraction)
        warm_up_scale = (step + 1) / (_WARM_UP_FRACTION * len(steps))
        rate_scale = min(warm_up_scale, remaining_fraction / (1 - _WARM_UP_FRACTION), 1)
        state.update_parameters(loss / schedule.batch_positions, rate_scale)
        if step % _DIVERGENCE_CHECK_INTERVAL == 0 or ends_epoch:
            state.check_divergence()
        if score_network and ends_epoch and 2 * (epoch + 1) > schedule.epochs > 1:
            network.eval()
            state.keep_if_best(score_network())
            network.train()
        if time.monotonic() - last_checkpoint_time > _CHECKPOINT_INTERVAL_SECONDS:
            state.save_checkpoint(checkpoint_path)
            last_checkpoint_time = time.monotonic()
    state.save_checkpoint(checkpoint_path)
    state.restore_best()
    network.eval()
    progress("Training", len(steps), len(steps))


def _build_batches(lengths: Sequence[int], schedule: Schedule, epoch: int) -> list[list[int]]:
    """Batch sentences of similar length, because padding costs as much as text."""
    rng = np.random.default_rng([abs(schedule.seed), epoch])
    shuffled = rng.permutation(len(lengths))
    order = shuffled[np.argsort(np.take(lengths, shuffled), kind="stable")]
    groups = list(group_by_length(sorted(lengths), batch_size=schedule.batch_positions, max_padding=np.inf))
    return [order[groups[index]].tolist() for index in rng.permutation(len(groups))]


class _TrainingState:
    """Everything that a checkpoint holds."""

    def __init__(self, network: TorchNetwork, schedule: Schedule) -> None:
        self.parameters = dict(network.get_trainable_parameters())
        self.step, self.best_score = 0, -1.0
        self.best_parameters: dict[str, torch.Tensor] = {}
        self.loss_sum = torch.zeros((), device=network.device)
        rate_by_module = dict.fromkeys([*HEAD_MODULES, "casings"], schedule.head_learning_rate)
        rate_by_module["subwords"] = schedule.embedding_learning_rate
        groups: dict[float, list[torch.nn.Parameter]] = {}
        for name, parameter in self.parameters.items():
            groups.setdefault(rate_by_module.get(name.partition(".")[0], schedule.learning_rate), []).append(parameter)
        self.peak_rates = list(groups)
        self.optimizer = torch.optim.AdamW(
            [{"params": group} for group in groups.values()], betas=(0.9, 0.98), fused=True
        )

    def update_parameters(self, loss: torch.Tensor, rate_scale: float) -> None:
        for group, peak_rate in zip(self.optimizer.param_groups, self.peak_rates, strict=True):
            group["lr"] = peak_rate * rate_scale
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.parameters.values(), 1.0, foreach=True)
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.loss_sum += loss.detach()
        self.step += 1

    def check_divergence(self) -> None:
        if not self.loss_sum.isfinite():
            raise OpinorError(f"Training diverged by step {self.step}. Try another --seed.")

    def keep_if_best(self, score: float) -> None:
        if score >= self.best_score:
            self.best_score = score
            self.best_parameters = {name: parameter.detach().clone() for name, parameter in self.parameters.items()}

    def restore_best(self) -> None:
        for name, tensor in self.best_parameters.items():
            self.parameters[name].data.copy_(tensor)

    def save_checkpoint(self, path: Path) -> None:
        self.check_divergence()
        tensors = {"counters": torch.tensor([self.step, self.best_score], dtype=torch.float64)}
        tensors |= {f"current/{name}": parameter.detach() for name, parameter in self.parameters.items()}
        tensors |= {f"best/{name}": tensor for name, tensor in self.best_parameters.items()}
        for index, moments in self.optimizer.state_dict()["state"].items():
            tensors |= {f"moments/{index}/{name}": tensor for name, tensor in moments.items()}
        with write_atomically(path) as file:
            file.write(save(tensors))

    def load_checkpoint(self, path: Path) -> None:
        optimizer_state = self.optimizer.state_dict()
        for key, tensor in load_file(path).items():
            match key.split("/"):
                case ["counters"]:
                    self.step, self.best_score = int(tensor[0]), float(tensor[1])
                case ["current", name]:
                    self.parameters[name].data.copy_(tensor)
                case ["best", name]:
                    self.best_parameters[name] = tensor.clone()
                case ["moments", index, name]:
                    optimizer_state["state"].setdefault(int(index), {})[name] = tensor.clone()
        self.optimizer.load_state_dict(optimizer_state)
