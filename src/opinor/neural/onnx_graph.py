"""Build an ONNX graph node by node, with int8 linear layers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from opinor.neural.types import Weights

SCALE_SUFFIX = ":scale"
_CONTRIB_OPERATORS = frozenset({"Gelu", "FusedMatMul", "MatMulIntegerToFloat", "QGemm"})
_MAX_WEIGHT_LEVEL = 63  # seven bits: with eight, sums saturate on processors without VNNI

ActivationRanges = Mapping[str, tuple[float, float]]
"""The minimum and maximum input of some linear layers. A static range makes quantization cheaper."""


class GraphBuilder:
    """Methods take and return the names of tensors."""

    def __init__(self, weights: Weights, activation_ranges: ActivationRanges) -> None:
        self.weights, self.activation_ranges = weights, activation_ranges
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: dict[str, TensorProto] = {}

    @property
    def initializer_names(self) -> set[str]:
        return set(self._initializers)

    def add_node_with_outputs(
        self, operator: str, inputs: Sequence[str], output_count: int, **attributes: Any
    ) -> list[str]:
        outputs = [f"{operator}{len(self._nodes)}_{index}" for index in range(output_count)]
        domain = "com.microsoft" if operator in _CONTRIB_OPERATORS else None
        self._nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **attributes))
        return outputs

    def add_node(self, operator: str, *inputs: str | list[int] | np.generic, **attributes: Any) -> str:
        """An input that is not a tensor's name becomes a constant."""
        names = [value if type(value) is str else self.add_constant(value) for value in inputs]
        return self.add_node_with_outputs(operator, names, 1, **attributes)[0]

    def add_split(self, tensor: str, count: int, *, axis: int) -> list[str]:
        return self.add_node_with_outputs("Split", [tensor], count, axis=axis, num_outputs=count)

    def add_constant(self, value: Any, name: str = "") -> str:
        name = name or f"constant{len(self._initializers)}"
        self._initializers[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def add_weight(self, name: str) -> str:
        return self.add_constant(self.weights[name], name)

    def quantize_weight(self, name: str, max_level: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
        """Return a matrix as integers, with a scale for each row."""
        matrix = self.weights[name]
        scales = np.abs(matrix).max(axis=1, keepdims=True).clip(1e-12) / max_level
        return np.rint(matrix / scales).astype(np.int8), scales

    def add_float_linear(self, tensor: str, layer: str) -> str:
        """For the small output layers, where quantization error would show in the scores."""
        return self.add_node(
            "Gemm", tensor, self.add_weight(f"{layer}.weight"), self.add_weight(f"{layer}.bias"), transB=1
        )

    def add_int8_linear(self, tensor: str, layer: str) -> str:
        """Apply a layer to [rows, inputs].

        A row's scale is static or its own, so that a sentence's output does not depend on the rest of its batch.
        """
        if layer in self.activation_ranges:
            quantized = self.add_node("QuantizeLinear", tensor, *self._get_quantization(layer))
            return self._add_static_product(quantized, layer)
        matrix, column_scales, bias = self._add_int8_parameters(layer)
        maximum, minimum = (self.add_node(operator, tensor, [1]) for operator in ("ReduceMax", "ReduceMin"))
        magnitude = self.add_node("Max", maximum, self.add_node("Neg", minimum), np.float32(1e-12))
        scale, zero_point = self.add_node("Div", magnitude, np.float32(127)), np.uint8(128)
        row_scales = self.add_node("Reshape", scale, [-1])
        zero_points = self.add_node("Expand", zero_point, self.add_node("Shape", row_scales))
        quantized = self.add_node("QuantizeLinear", tensor, row_scales, zero_points, axis=0)
        product = self.add_node("MatMulIntegerToFloat", quantized, matrix, np.float32(1), column_scales, zero_point)
        return self.add_node("Add", self.add_node("Mul", product, scale), bias)

    def add_relu_feed_forward(self, tensor: str, first_layer: str, second_layer: str) -> str:
        """With static ranges, the first product is requantized directly, and saturation at zero is the ReLU."""
        if first_layer not in self.activation_ranges:
            return self.add_int8_linear(self.add_node("Relu", self.add_int8_linear(tensor, first_layer)), second_layer)
        scale, zero_point = self._get_quantization(first_layer)
        matrix, column_scales, _ = self._add_int8_parameters(first_layer)
        product_scales = scale * numpy_helper.to_array(self._initializers[column_scales])
        int32_bias = np.rint(self.weights[f"{first_layer}.bias"] / product_scales).clip(-(2**30), 2**30)
        hidden = self.add_node(
            "QGemm",
            self.add_node("QuantizeLinear", tensor, scale, zero_point),
            scale,
            zero_point,
            matrix,
            column_scales,
            self.add_constant(np.zeros(len(product_scales), np.int8)),
            self.add_constant(int32_bias.astype(np.int32)),
            *self._get_quantization(second_layer),
        )
        return self._add_static_product(hidden, second_layer)

    def _get_quantization(self, layer: str) -> tuple[np.float32, np.uint8]:
        """Return the scale and the zero point of a layer's input."""
        minimum, maximum = self.activation_ranges[layer]
        scale = (maximum - minimum) / 255
        return np.float32(scale), np.uint8(round(-minimum / scale))

    def _add_static_product(self, quantized: str, layer: str) -> str:
        scale, zero_point = self._get_quantization(layer)
        matrix, column_scales, bias = self._add_int8_parameters(layer)
        return self.add_node("MatMulIntegerToFloat", quantized, matrix, scale, column_scales, zero_point, "", bias)

    def _add_int8_parameters(self, layer: str) -> tuple[str, str, str]:
        name = f"{layer}.weight"
        integers, scales = self.quantize_weight(name, _MAX_WEIGHT_LEVEL)
        matrix, column_scales = (
            self.add_constant(integers.T, name),
            self.add_constant(scales[:, 0], name + SCALE_SUFFIX),
        )
        return matrix, column_scales, self.add_weight(f"{layer}.bias")

    def add_residual_norm(self, tensor: str, residual: str, norm: str, epsilon: float) -> str:
        """The fused SkipLayerNormalization takes nine times as long as these two nodes."""
        parameters = self.add_weight(f"{norm}.weight"), self.add_weight(f"{norm}.bias")
        return self.add_node("LayerNormalization", self.add_node("Add", tensor, residual), *parameters, epsilon=epsilon)

    def to_bytes(self, inputs: Mapping[str, tuple[int, int]], outputs: Sequence[str]) -> bytes:
        """`inputs` maps each input's name to its element type and rank."""
        graph = helper.make_graph(
            self._nodes,
            "opinor",
            [helper.make_tensor_value_info(name, dtype, [None] * rank) for name, (dtype, rank) in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            list(self._initializers.values()),
        )
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())
