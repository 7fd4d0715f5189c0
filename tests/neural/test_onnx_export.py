import numpy as np
import pytest
import torch
from helpers import tiny_model

from opinor import ModelError
from opinor.neural.inference import EncodedBatch
from opinor.neural.onnx_export import read_weights, write_graphs
from opinor.neural.onnx_runtime import OnnxNetwork
from opinor.neural.serialization import merge_adapter
from opinor.neural.tokenization import SubwordTokenizer, split_words
from opinor.neural.train.activation_statistics import measure_activation_ranges
from opinor.neural.train.config import EncoderShape
from opinor.neural.train.pruning import prune_encoder
from opinor.neural.train.torch_model import TorchNetwork

SENTENCES = [split_words(document.text) for document in tiny_model.build_corpus()[::4]] + [["Yes"], [" toll", "s"] * 20]
SPANS = [[(0, 1), (1, 4)]] * (len(SENTENCES) - 2) + [[(0, 1)]] * 2


@pytest.fixture(scope="module", params=["full", "adapter", "static", "compact", "compact static"])
def networks(request, encoder, tmp_path_factory):
    """One network in PyTorch and in ONNX, with no weight left at its initial zero, and its merged weights."""
    torch.manual_seed(0)
    if "compact" in request.param:
        encoder = prune_encoder(encoder, EncoderShape(2, 24, 2, 16, 48), SENTENCES, tmp_path_factory.mktemp("pruned"))
    network = TorchNetwork(encoder, lora_rank=4 * (request.param == "adapter")).float().eval()
    network.uses_bfloat16 = False
    for _, parameter in network.get_trainable_parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    merged = merge_adapter(encoder._replace(weights=encoder.weights | network.export_trained_weights()))
    ranges = measure_activation_ranges(merged, SENTENCES) if "static" in request.param else None
    return network, OnnxNetwork(write_graphs(merged, ranges)), merged


def predict_arrays(network, encoder, sentences, spans):
    """Return each sentence's tag logits, and then all of its heads' probabilities."""
    tokenizer = SubwordTokenizer(encoder.tokenizer_path, is_compact=encoder.is_compact)
    batch, arrays = EncodedBatch.from_sentences(sentences, tokenizer, network), {}
    for indices, distribution, polarities, extra_counts in batch.run_heads(spans):
        row = 0
        for index in indices:
            rows, length = slice(row, row := row + len(spans[index])), len(sentences[index])
            arrays[index] = (
                batch.output.tag_logits[batch.get_rows(index)],
                distribution.start_probabilities[rows, :, :length],
                distribution.end_probabilities[rows, :, :length],
                distribution.null_probabilities[rows],
                polarities[rows],
                extra_counts[rows],
            )
    return [arrays[index] for index in range(len(sentences))]


def test_onnx_agrees_with_pytorch(networks):
    predictions = [predict_arrays(network, networks[2], SENTENCES, SPANS) for network in networks[:2]]
    for expected_arrays, actual_arrays in zip(*predictions, strict=True):
        for expected, actual, tolerance in zip(expected_arrays, actual_arrays, (0.1, *[0.03] * 5), strict=True):
            np.testing.assert_allclose(actual, expected, atol=tolerance)


def test_a_sentence_alone_equals_the_sentence_in_a_batch(networks):
    _, network, encoder = networks
    for words, spans, batched in zip(SENTENCES, SPANS, predict_arrays(network, encoder, SENTENCES, SPANS), strict=True):
        for actual, expected in zip(predict_arrays(network, encoder, [words], [spans])[0], batched, strict=True):
            np.testing.assert_allclose(actual, expected, atol=1e-6)


def test_weights_round_trip_within_quantization_error(networks):
    weights = networks[2].weights
    restored = read_weights(write_graphs(networks[2]))
    assert restored.keys() == weights.keys()
    for name, array in weights.items():
        np.testing.assert_allclose(restored[name], array, atol=np.abs(array).max() / 125)


@pytest.mark.parametrize("load_network", [write_graphs, TorchNetwork])
def test_a_missing_or_unexpected_weight_is_an_error(networks, load_network):
    encoder = networks[2]
    incomplete = {name: array for name, array in encoder.weights.items() if name != "verdicts.bias"}
    with pytest.raises(ModelError, match=r"lacks.*verdicts\.bias"):
        load_network(encoder._replace(weights=incomplete))
    with pytest.raises(ModelError, match=r"unexpected weights: renamed\.bias"):
        load_network(encoder._replace(weights=encoder.weights | {"renamed.bias": np.zeros(1, np.float32)}))
