"""Write the network as int8 ONNX graphs, without PyTorch, and read its weights back."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

from opinor.document import POLARITIES
from opinor.errors import ModelError
from opinor.neural.onnx_graph import SCALE_SUFFIX, ActivationRanges, GraphBuilder
from opinor.neural.onnx_runtime import ENCODER_FILENAME, HEADS_FILENAME
from opinor.neural.types import (
    MAX_RELATIVE_POSITION,
    PAIR_WIDTH,
    POOLED_SUBWORD_COUNT,
    ROLE_COUNT,
    EncoderWeights,
    Weights,
)

_FLOAT, _INT32, _INT64, _BOOL = TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64, TensorProto.BOOL
_SUBWORD_EMBEDDING = "pieces.weight"
_MASKED_LOGIT = np.float32(-1e9)


def write_graphs(encoder: EncoderWeights, activation_ranges: ActivationRanges | None = None) -> dict[str, bytes]:
    """Raise `ModelError` if a weight is missing or unused."""
    encoder_graph, heads_graph = (
        GraphBuilder(encoder.weights, activation_ranges or {}),
        GraphBuilder(encoder.weights, {}),
    )
    try:
        files = {ENCODER_FILENAME: _build_encoder(encoder_graph, encoder), HEADS_FILENAME: _build_heads(heads_graph)}
    except KeyError as error:
        raise ModelError(f"The network lacks the weight {error}.") from error
    if unused_names := encoder.weights.keys() - encoder_graph.initializer_names - heads_graph.initializer_names:
        raise ModelError(f"The network has unexpected weights: {', '.join(sorted(unused_names))}.")
    return files


def read_weights(files: Mapping[str, bytes]) -> Weights:
    """Return the dequantized weights of graphs that `write_graphs` made."""
    graphs = [onnx.load_from_string(files[name]).graph for name in (ENCODER_FILENAME, HEADS_FILENAME)]
    arrays = {tensor.name: numpy_helper.to_array(tensor) for graph in graphs for tensor in graph.initializer}
    weights = {name: array for name, array in arrays.items() if name.endswith((".weight", ".bias"))}
    for name, array in weights.items():
        if name + SCALE_SUFFIX in arrays:
            dequantized = array * arrays[name + SCALE_SUFFIX]
            weights[name] = dequantized if name == _SUBWORD_EMBEDDING else dequantized.T
    return {name: np.array(array, np.float32, order="C") for name, array in weights.items()}


class _PaddingIndices(NamedTuple):
    """Only attention sees padding. All other nodes have one row for each real position. These map between the two."""

    batch_indices: str  # [rows]: each row's index in the flattened batch
    positions: str  # [rows]: each row's index in its sentence
    word_rows: str  # [words]: each word's first row
    qkv_indices: list[str]  # three of [sentences, heads, length]: the rows of the queries, keys and values
    output_indices: str  # [rows, heads]: each row's entries in the attention output
    attention_mask: str  # [sentences, heads, length, length]: added to the attention logits
    relative_positions: str  # [length, length]


def _build_padding_indices(graph: GraphBuilder, head_count: int) -> _PaddingIndices:
    node, heads = graph.add_node, np.arange(head_count)
    flat_mask, length = node("Reshape", "mask", [-1]), node("Shape", "mask", start=1)
    batch_indices = node("Reshape", node("NonZero", flat_mask), [-1])
    positions = node("Mod", batch_indices, length)
    # A padding position repeats the previous row, and the attention mask hides it.
    rows = node("Sub", node("CumSum", node("Cast", flat_mask, to=_INT64), np.int64(0)), [1])
    row_grid = node("Mul", node("Reshape", rows, node("Concat", [-1, 1], length, axis=0)), [3 * head_count])
    qkv_indices = [node("Add", row_grid, graph.add_constant(heads[:, None] + part * head_count)) for part in range(3)]
    first_head = node("Add", node("Mul", node("Sub", batch_indices, positions), [head_count]), positions)
    output_indices = node("Add", node("Unsqueeze", first_head, [1]), node("Mul", length, heads.tolist()))
    # Broadcasting over short rows is slow, so the mask is expanded once for all layers.
    key_mask = node("Unsqueeze", node("Where", "mask", np.float32(0), _MASKED_LOGIT), [1, 2])
    attention_mask = node("Expand", key_mask, node("Concat", [1, head_count], length, length, axis=0))
    columns = node("Range", np.int64(0), node("Squeeze", length), np.int64(1))
    offsets = node("Sub", node("Add", columns, [MAX_RELATIVE_POSITION]), node("Unsqueeze", columns, [1]))
    relative_positions = node("Clip", offsets, np.int64(0), np.int64(2 * MAX_RELATIVE_POSITION))
    word_rows = node("Gather", rows, "firsts")
    return _PaddingIndices(
        batch_indices, positions, word_rows, qkv_indices, output_indices, attention_mask, relative_positions
    )


def _build_embeddings(graph: GraphBuilder, encoder: EncoderWeights, padding: _PaddingIndices) -> str:
    node = graph.add_node
    integers, scales = graph.quantize_weight(_SUBWORD_EMBEDDING, 127)
    table = graph.add_constant(integers, _SUBWORD_EMBEDDING)
    table_scales = graph.add_constant(scales, _SUBWORD_EMBEDDING + SCALE_SUFFIX)
    id_shape = [-1, POOLED_SUBWORD_COUNT] if encoder.is_compact else [-1]
    subword_ids = node("Gather", node("Reshape", "pieces", id_shape), padding.batch_indices)
    casing_ids = node("Gather", node("Reshape", "shapes", [-1]), padding.batch_indices)
    id_columns = [subword_ids]
    if encoder.is_compact:
        id_columns = [node("Gather", subword_ids, np.int64(column), axis=1) for column in range(POOLED_SUBWORD_COUNT)]
    total = node("Gather", graph.add_weight("positions.weight"), padding.positions)
    for ids in id_columns:
        vectors = node("Mul", node("Cast", node("Gather", table, ids), to=_FLOAT), node("Gather", table_scales, ids))
        total = node("Add", vectors, total)
    casings = node("Gather", graph.add_weight("shapes.weight"), casing_ids)
    return graph.add_residual_norm(total, casings, "norm", encoder.epsilon)


def _build_attention(
    graph: GraphBuilder, hidden: str, layer: str, encoder: EncoderWeights, padding: _PaddingIndices
) -> str:
    """Return [sentences * heads * length, head width]. The fused operators are no faster on sentences."""
    node, head_width = graph.add_node, len(graph.weights[f"{layer}.qkv.bias"]) // (3 * encoder.head_count)
    qkv = node("Reshape", graph.add_int8_linear(hidden, f"{layer}.qkv"), [-1, head_width])
    queries, keys, values = (node("Gather", qkv, indices) for indices in padding.qkv_indices)
    logits = node("Add", node("FusedMatMul", queries, keys, transB=1, alpha=head_width**-0.5), padding.attention_mask)
    if encoder.is_compact:
        bias_table = graph.add_weight(f"{layer}.relative.bias")
        logits = node("Add", logits, node("Gather", bias_table, padding.relative_positions, axis=1))
    return node("Flatten", node("MatMul", node("Softmax", logits), values), axis=3)


def _build_encoder(graph: GraphBuilder, encoder: EncoderWeights) -> bytes:
    node, padding = graph.add_node, _build_padding_indices(graph, encoder.head_count)
    hidden = _build_embeddings(graph, encoder, padding)
    for index in range(encoder.layer_count):
        layer, output_indices = f"layers.{index}", padding.output_indices
        attended = _build_attention(graph, hidden, layer, encoder, padding)
        if index == encoder.layer_count - 1 and not encoder.is_compact:  # only each word's first subword is output
            hidden, output_indices = (node("Gather", rows, padding.word_rows) for rows in (hidden, output_indices))
        attended = graph.add_int8_linear(node("Flatten", node("Gather", attended, output_indices)), f"{layer}.out")
        if encoder.is_compact:
            hidden = node("Add", attended, hidden)
            update = graph.add_relu_feed_forward(hidden, f"{layer}.up", f"{layer}.down")
        else:
            hidden = graph.add_residual_norm(attended, hidden, f"{layer}.norm1", encoder.epsilon)
            update = graph.add_int8_linear(node("Gelu", graph.add_int8_linear(hidden, f"{layer}.up")), f"{layer}.down")
        hidden = graph.add_residual_norm(update, hidden, f"{layer}.norm2", encoder.epsilon)
    subword_rank = 3 if encoder.is_compact else 2
    inputs = {"pieces": (_INT32, subword_rank), "shapes": (_INT32, 2), "mask": (_BOOL, 2), "firsts": (_INT64, 1)}
    return graph.to_bytes(
        inputs, [graph.add_float_linear(hidden, "tags"), hidden, graph.add_int8_linear(hidden, "keys")]
    )


def _build_heads(graph: GraphBuilder) -> bytes:
    node = graph.add_node
    gate, shift, summary = graph.add_split(graph.add_int8_linear("expressions", "query"), 3, axis=1)
    # Gathering each half of the keys is faster than splitting the gathered rows.
    key_halves, first_halves = node("Reshape", "keys", [-1, PAIR_WIDTH]), node("Mul", "words", [2])
    gated_keys = node("Gather", key_halves, first_halves)
    additive_keys = node("Gather", key_halves, node("Add", first_halves, [1]))
    modulated = node("Add", node("Mul", gated_keys, node("Unsqueeze", gate, [1])), node("Unsqueeze", shift, [1]))
    distances = node("Gather", graph.add_weight("distances.weight"), "distances")
    pairs = node("Relu", node("Sum", modulated, additive_keys, distances))
    flat_pairs, pair_shape = node("Reshape", pairs, [-1, PAIR_WIDTH]), node("Shape", "words")

    logit_shape = node("Concat", pair_shape, [ROLE_COUNT, 3], axis=0)
    word_logits = node("Reshape", graph.add_float_linear(flat_pairs, "pointers"), logit_shape)
    start, end, inside = graph.add_split(node("Transpose", word_logits, perm=[0, 2, 3, 1]), 3, axis=2)
    cumulative = node("CumSum", inside, np.int64(3))
    start_logits, end_logits = node("Sub", node("Add", start, inside), cumulative), node("Add", end, cumulative)
    boundary_logits = node("Concat", start_logits, end_logits, axis=2)

    pooling_logits = node("Reshape", graph.add_float_linear(flat_pairs, "pooling"), pair_shape)
    pooling_weights = node("Softmax", node("Where", "mask", pooling_logits, _MASKED_LOGIT))
    context = node("Squeeze", node("MatMul", node("Unsqueeze", pooling_weights, [1]), pairs), [1])
    summary = node("Relu", node("Add", summary, graph.add_float_linear(context, "context")))
    split_sizes = graph.add_constant([ROLE_COUNT, len(POLARITIES)])
    class_logits = graph.add_float_linear(summary, "verdicts")
    null_logits, polarity_logits = graph.add_node_with_outputs("Split", [class_logits, split_sizes], 2, axis=1)
    outputs = [boundary_logits, null_logits, polarity_logits, graph.add_float_linear(summary, "extra_targets")]
    dtypes = {"expressions": _FLOAT, "keys": _FLOAT, "words": _INT64, "distances": _INT64, "mask": _BOOL}
    return graph.to_bytes({name: (dtype, 2) for name, dtype in dtypes.items()}, outputs)
