"""The network in PyTorch. `neural/onnx_export.py` writes the same computation for ONNX Runtime."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from opinor.document import POLARITIES
from opinor.errors import ModelError
from opinor.neural.tokenization import POOLED_PADDING_ID
from opinor.neural.train.soft_labels import DISTILLED_WIDTH
from opinor.neural.train.subword_features import SubwordProjection
from opinor.neural.types import (
    CASING_COUNT,
    DISTANCE_BUCKET_COUNT,
    MAX_POSITIONS,
    MAX_RELATIVE_POSITION,
    PAIR_WIDTH,
    ROLE_COUNT,
    TAG_COUNT,
    EncoderInputs,
    EncoderOutput,
    EncoderWeights,
    Float32Array,
    HeadInputs,
    HeadOutputs,
    Weights,
)

HEAD_MODULES = frozenset(
    "tags keys query distances boundaries pooling context classifier extra_targets auxiliary_heads".split()
)
_STORED_NAME_BY_ATTRIBUTE = {
    "subwords": "pieces",
    "casings": "shapes",
    "boundaries": "pointers",
    "classifier": "verdicts",
    "lora_a": "reader",
    "lora_b": "writer",
    "relative_bias": "relative.bias",
}
_MASKED_LOGIT = -1e9


class LoraLinear(nn.Linear):
    """With a rank, the weight is frozen and adapted by the low-rank product `lora_b @ lora_a`."""

    def __init__(self, input_count: int, output_count: int, rank: int) -> None:
        super().__init__(input_count, output_count)
        self.rank = rank
        if rank:
            self.weight.requires_grad_(False)
            self.lora_a = nn.Parameter(torch.randn(rank, input_count) / input_count**0.5)
            self.lora_b = nn.Parameter(torch.zeros(output_count, rank))

    def forward(self, input: Tensor) -> Tensor:
        output = super().forward(input)
        return torch.addmm(output, input @ self.lora_a.T, self.lora_b.T) if self.rank else output


class EncoderLayer(nn.Module):
    def __init__(self, encoder: EncoderWeights, index: int, rank: int, dropout: float) -> None:
        super().__init__()
        feed_forward_width, width = encoder.weights[f"layers.{index}.up.weight"].shape
        attention_width = encoder.weights[f"layers.{index}.out.weight"].shape[1]
        self.head_count, self.dropout = encoder.head_count, nn.Dropout(dropout)
        self.qkv, self.out = LoraLinear(width, 3 * attention_width, rank), LoraLinear(attention_width, width, rank)
        self.up, self.down = LoraLinear(width, feed_forward_width, rank), LoraLinear(feed_forward_width, width, rank)
        self.norm1 = nn.Identity() if encoder.is_compact else nn.LayerNorm(width, encoder.epsilon)
        self.norm2 = nn.LayerNorm(width, encoder.epsilon)
        self.activation = nn.ReLU() if encoder.is_compact else nn.GELU()
        bias_shape = encoder.head_count, 2 * MAX_RELATIVE_POSITION + 1
        self.relative_bias = nn.Parameter(torch.zeros(bias_shape)) if encoder.is_compact else None

    def forward(
        self, hidden: Tensor, attention_mask: Tensor, relative_positions: Tensor, rows: Tensor | None
    ) -> Tensor:
        """`hidden` is [sentences * length, width]. If `rows` is passed, only those rows are returned."""
        sentence_count, length = len(attention_mask), len(relative_positions)
        qkv = self.qkv(_cast_for_autocast(hidden)).view(sentence_count, length, 3, self.head_count, -1)
        if self.relative_bias is not None:
            bias = self.relative_bias.index_select(1, relative_positions.flatten())
            attention_mask = attention_mask + bias.view(-1, length, length)
        # On a CPU, the backward pass of PyTorch's fused attention takes as long as all the linear layers.
        with torch.autocast(hidden.device.type, enabled=False):
            queries, keys, values = qkv.permute(2, 0, 3, 1, 4).to(torch.float32, memory_format=torch.contiguous_format)
            logits = torch.add(attention_mask, queries @ keys.transpose(2, 3), alpha=queries.shape[3] ** -0.5)
            attended = logits.softmax(dim=3) @ values
        attended = _cast_for_autocast(attended).transpose(1, 2).reshape(len(hidden), -1)
        if rows is not None:
            hidden, attended = hidden.index_select(0, rows), attended.index_select(0, rows)
        hidden = self.norm1(hidden + self.dropout(self.out(attended)))
        update = self.down(self.activation(self.up(_cast_for_autocast(hidden))))
        return cast(Tensor, self.norm2(hidden + self.dropout(update)))


class TorchNetwork(nn.Module):
    def __init__(
        self,
        encoder: EncoderWeights,
        *,
        lora_rank: int = 0,
        dropout: float = 0.0,
        trains_embeddings: bool = False,
        subword_features: Float32Array | None = None,
    ) -> None:
        super().__init__()
        subword_count, width = encoder.weights["pieces.weight"].shape
        padding_id = POOLED_PADDING_ID if encoder.is_compact else None
        self.subwords = nn.Embedding(subword_count, width, padding_id).requires_grad_(trains_embeddings)
        self.positions = nn.Embedding(MAX_POSITIONS, width).requires_grad_(False)
        self.casings = nn.Embedding(CASING_COUNT, width)
        self.norm, self.dropout = nn.LayerNorm(width, encoder.epsilon), nn.Dropout(dropout)
        self.layers = nn.ModuleList(EncoderLayer(encoder, i, lora_rank, dropout) for i in range(encoder.layer_count))
        self.tags, self.keys = nn.Linear(width, TAG_COUNT), nn.Linear(width, 2 * PAIR_WIDTH)
        self.query, self.distances = nn.Linear(width, 3 * PAIR_WIDTH), nn.Embedding(DISTANCE_BUCKET_COUNT, PAIR_WIDTH)
        self.boundaries = nn.Linear(PAIR_WIDTH, 3 * ROLE_COUNT)
        self.pooling, self.context = nn.Linear(PAIR_WIDTH, 1), nn.Linear(PAIR_WIDTH, PAIR_WIDTH)
        self.classifier = nn.Linear(PAIR_WIDTH, ROLE_COUNT + len(POLARITIES))
        self.extra_targets = nn.Linear(PAIR_WIDTH, 1)
        # These only shape the hidden states during training, and are not stored.
        self.auxiliary_heads = nn.ModuleDict(
            {"subjectivity": nn.Linear(width, 1), "teacher_states": nn.Linear(width, DISTILLED_WIDTH)}
        )
        nn.init.zeros_(self.casings.weight)
        nn.init.normal_(self.distances.weight, std=0.3)
        nn.init.zeros_(self.boundaries.weight)
        nn.init.constant_(self.extra_targets.bias, -2.0)
        self._load_weights(encoder.weights)
        self.subword_projection = None if subword_features is None else SubwordProjection(subword_features, width)

        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.batch_positions = 16384 if self.device.type == "cuda" else 1024
        self.uses_bfloat16 = _has_bfloat16(self.device)
        self.to(self.device)
        for module in self.modules():
            if self.uses_bfloat16 and isinstance(module, LoraLinear) and module.rank:
                module.weight.data = module.weight.data.bfloat16()  # otherwise every step would convert it

    def _load_weights(self, weights: Weights) -> None:
        """The heads, the adapter and the casing embedding may each be wholly absent. Any other mismatch is an error."""
        parameters = {
            _to_stored_name(name): (name, parameter)
            for name, parameter in self.named_parameters()
            if not name.startswith("auxiliary_heads.")
        }
        optional_groups = [
            {stored for stored, (name, _) in parameters.items() if name.partition(".")[0] in HEAD_MODULES},
            {stored for stored, (name, _) in parameters.items() if ".lora_" in name},
            {"shapes.weight"},
        ]
        expected_names = parameters.keys() - set().union(*(g for g in optional_groups if g.isdisjoint(weights)))
        for problem, names in (
            ("lacks", expected_names - weights.keys()),
            ("has unexpected", weights.keys() - expected_names),
        ):
            if names:
                raise ModelError(f"The network {problem} weights: {', '.join(sorted(names))}.")
        for stored_name, array in weights.items():
            parameters[stored_name][1].data.copy_(torch.from_numpy(array))

    def to_tensor(self, array: np.ndarray[Any, Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def enable_autocast(self) -> AbstractContextManager[Any]:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.uses_bfloat16)

    def compute_hidden_states(self, inputs: EncoderInputs) -> Tensor:
        """Return [words, width]."""
        casing_ids, mask, word_positions = map(self.to_tensor, inputs[1:])
        length, embeddings = mask.shape[1], self._embed_subwords(inputs.subword_ids)
        if embeddings.dim() == 4:
            embeddings = embeddings.sum(dim=2)
        hidden = self.norm(embeddings + self.positions.weight[:length] + self.casings(casing_ids))
        hidden = self.dropout(hidden).flatten(0, 1)
        attention_mask = (~mask[:, None, None]).float() * _MASKED_LOGIT
        positions = torch.arange(length, device=self.device)
        relative_positions = (positions - positions[:, None] + MAX_RELATIVE_POSITION).clamp(
            0, 2 * MAX_RELATIVE_POSITION
        )
        with self.enable_autocast():
            for layer in self.layers:
                rows = word_positions if layer is self.layers[-1] else None
                hidden = layer(hidden, attention_mask, relative_positions, rows)
        return cast(Tensor, self.dropout(hidden))

    def _embed_subwords(self, subword_ids: NDArray[np.int32]) -> Tensor:
        if self.subword_projection is None:
            return cast(Tensor, self.subwords(self.to_tensor(subword_ids)))
        unique_ids, inverse_indices = np.unique(subword_ids, return_inverse=True)
        distinct_ids, indices = self.to_tensor(unique_ids), self.to_tensor(inverse_indices)
        return nn.functional.embedding(indices, self.subwords(distinct_ids) + self.subword_projection(distinct_ids))

    def compute_head_logits(self, hidden_states: Tensor, inputs: HeadInputs) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the fields of `HeadOutputs`."""
        expression_rows, lengths, sentence_rows, distance_buckets, mask = map(self.to_tensor, inputs)
        expression_indices = self.to_tensor(np.repeat(np.arange(len(lengths)), inputs.expression_lengths))
        state_sums = hidden_states.new_zeros(len(lengths), hidden_states.shape[1])
        state_sums = state_sums.index_add(0, expression_indices, hidden_states.index_select(0, expression_rows))
        with self.enable_autocast():
            query, keys = self.query(state_sums / lengths[:, None]), self.keys(hidden_states)
        gate, shift, summary = query.float().chunk(3, dim=1)
        sentence_keys = keys.float().index_select(0, sentence_rows.flatten()).view(*mask.shape, -1)
        gated_keys, additive_keys = sentence_keys.chunk(2, dim=2)
        pairs = (gated_keys * gate[:, None] + shift[:, None] + additive_keys + self.distances(distance_buckets)).relu()

        start, end, inside = self.boundaries(pairs).view(*mask.shape, ROLE_COUNT, 3).permute(3, 0, 2, 1)
        # A span also scores each word inside it, which a cumulative sum turns into scores for its two boundaries.
        cumulative = inside.cumsum(dim=2)
        boundary_logits = torch.stack([start + inside - cumulative, end + cumulative], dim=2)
        # Attention over the sentence lets the polarity depend on words far from the expression.
        pooling_weights = self.pooling(pairs).squeeze(2).masked_fill(~mask, _MASKED_LOGIT).softmax(dim=1)
        summary = (summary + self.context((pooling_weights[:, None] @ pairs).squeeze(1))).relu()
        class_logits = self.classifier(summary)
        return boundary_logits, class_logits[:, :ROLE_COUNT], class_logits[:, ROLE_COUNT:], self.extra_targets(summary)

    @torch.inference_mode()
    def run_encoder(self, inputs: EncoderInputs) -> EncoderOutput:
        hidden_states = self.compute_hidden_states(inputs)
        tensors = self.tags(hidden_states), hidden_states, self.keys(hidden_states)
        return EncoderOutput(*(tensor.cpu().numpy() for tensor in tensors))

    @torch.inference_mode()
    def run_heads(self, encoder_output: EncoderOutput, inputs: HeadInputs) -> HeadOutputs:
        logits = self.compute_head_logits(self.to_tensor(encoder_output.hidden_states), inputs)
        return HeadOutputs(*(tensor.cpu().numpy() for tensor in logits))

    def get_trainable_parameters(self) -> Iterator[tuple[str, nn.Parameter]]:
        return ((name, parameter) for name, parameter in self.named_parameters() if parameter.requires_grad)

    def export_trained_weights(self) -> Weights:
        """Return the weights that training changes and inference needs, by their stored names."""
        tensors: dict[str, Tensor] = {
            name: parameter
            for name, parameter in self.get_trainable_parameters()
            if not name.startswith(("auxiliary_heads.", "subword_projection."))
        }
        if self.subword_projection is not None:
            tensors["subwords.weight"] = self._embed_subwords(np.arange(len(self.subwords.weight), dtype=np.int32))
        return {_to_stored_name(name): tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}


def _to_stored_name(parameter_name: str) -> str:
    return ".".join(_STORED_NAME_BY_ATTRIBUTE.get(part, part) for part in parameter_name.split("."))


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware, bfloat16 is several times as fast as float32. Emulated, it is slower."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _cast_for_autocast(tensor: Tensor) -> Tensor:
    """Convert once for both products of a `LoraLinear`."""
    return tensor.bfloat16() if torch.is_autocast_enabled(tensor.device.type) else tensor
