"""The options of one neural training run. This module imports no training library, so a command can validate early."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from opinor.document import Document
from opinor.errors import InputError


class EncoderShape(NamedTuple):
    layer_count: int
    width: int
    head_count: int
    attention_width: int  # of all heads together
    feed_forward_width: int


DEFAULT_MODEL_SHAPE = EncoderShape(4, 160, 2, 80, 320)


@dataclass(frozen=True, kw_only=True)
class NeuralTrainingConfig:
    initial_model: str = "default"  # an Opinor model, "roberta", "minilm", or a pretrained encoder's directory
    epochs: int | None = None  # by default 4, and more for a small dataset
    teacher: str | None = None  # a neural model to distil
    unlabelled: Sequence[Document] = ()  # text for the teacher to label
    copies: int = 1  # augmented copies of each sentence, which the teacher labels too
    recombined_copies: int = 0  # further copies of each gold sentence, with spans swapped in from other sentences
    pruned_shape: EncoderShape | None = None  # prune the encoder to a compact one of this shape
    dropout: float | None = None  # by default 0.1, and none with a teacher
    learning_rate: float | None = None  # of the encoder; by default it depends on the initial model
    batch_positions: int | None = None  # by default it grows with the dataset
    label_cache_directory: Path | None = None  # keeps the teacher's labels, so that several runs can share them

    def __post_init__(self) -> None:
        if self.unlabelled and not self.teacher:
            raise InputError("Unlabelled text needs a teacher to label it. Name one, as in: --teacher accurate")
        if self.epochs is not None and self.epochs < 1:
            raise InputError(f"The number of epochs is {self.epochs}. Use 1 or more.")
        if self.copies < 0:
            raise InputError(f"The number of augmented copies is {self.copies}. Use 0 or more.")
