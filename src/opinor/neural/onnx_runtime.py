"""Run the network's two graphs in ONNX Runtime."""

import os
from collections.abc import Mapping

import numpy as np

from opinor.neural.batching import compute_offsets
from opinor.neural.types import EncoderInputs, EncoderOutput, HeadInputs, HeadOutputs

# ONNX Runtime sends telemetry unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

ENCODER_FILENAME, HEADS_FILENAME = "encoder.onnx", "heads.onnx"
# Stored graphs have these names for the fields of `EncoderInputs`.
_ENCODER_INPUT_NAMES = ("pieces", "shapes", "mask", "firsts")


class OnnxNetwork:
    """Runs on the calling thread only: worker processes use more cores better than threads do."""

    batch_positions = 512  # larger batches overflow the processor's cache

    def __init__(self, files: Mapping[str, bytes]) -> None:
        onnxruntime.disable_telemetry_events()  # in case the caller imported it first
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it would cache an allocation plan for every batch shape
        # A graph rewrite could introduce one quantization scale for a whole batch.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._encoder, self._heads = (
            onnxruntime.InferenceSession(files[name], options, providers=["CPUExecutionProvider"])
            for name in (ENCODER_FILENAME, HEADS_FILENAME)
        )
        self._head_input_names = [graph_input.name for graph_input in self._heads.get_inputs()]

    def run_encoder(self, inputs: EncoderInputs) -> EncoderOutput:
        return EncoderOutput(*self._encoder.run(None, dict(zip(_ENCODER_INPUT_NAMES, inputs, strict=True))))

    def run_heads(self, encoder_output: EncoderOutput, inputs: HeadInputs) -> HeadOutputs:
        lengths = inputs.expression_lengths
        state_sums = np.add.reduceat(encoder_output.hidden_states[inputs.expression_rows], compute_offsets(lengths))
        arrays = {
            "expressions": state_sums / lengths[:, None].astype(np.float32),
            "keys": encoder_output.keys,
            "words": inputs.sentence_rows,
            "distances": inputs.distance_buckets,
            "mask": inputs.mask,
        }
        return HeadOutputs(*self._heads.run(None, {name: arrays[name] for name in self._head_input_names}))
