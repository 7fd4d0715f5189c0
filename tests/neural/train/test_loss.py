import numpy as np
import pytest
import torch
from helpers import tiny_model
from helpers.span_enumeration import PADDED_LENGTH, generate_span_cases
from hypothesis import given

from opinor import Document
from opinor.neural.tokenization import SubwordTokenizer
from opinor.neural.train.dataset import build_gold_examples
from opinor.neural.train.loss import compute_loss, compute_span_cross_entropy
from opinor.neural.train.torch_model import TorchNetwork

BEGIN_OPINION, BEGIN_JUDGMENT = 1, 5


@given(generate_span_cases())
def test_the_span_loss_is_the_negative_log_probability_of_the_gold_span(case):
    outputs, mask, probabilities = case
    logits = torch.tensor(outputs.boundary_logits), torch.tensor(outputs.null_logits), torch.tensor(mask)
    targets, null_targets = torch.zeros(1, 1, 2, PADDED_LENGTH, dtype=torch.float64), torch.zeros(1, 1)
    assert compute_span_cross_entropy(*logits, targets, null_targets).item() == 0, "masked gold has no loss"
    start, end = min(probabilities, key=probabilities.get)
    targets[0, 0, 0, start] = targets[0, 0, 1, end - 1] = 1
    loss = compute_span_cross_entropy(*logits, targets, null_targets).item()
    assert loss == pytest.approx(-np.log(probabilities[start, end]))


@pytest.mark.parametrize("annotates_judgments", [True, False])
def test_only_gold_that_annotates_judgments_penalizes_them(encoder, annotates_judgments):
    examples = list(build_gold_examples(Document("1", tiny_model.FACT), annotates_judgments=annotates_judgments))
    network, tokenizer = TorchNetwork(encoder), SubwordTokenizer(encoder.tokenizer_path)
    inputs = tokenizer.build_inputs(tokenizer.tokenize_sentences([examples[0].words]), [0])
    compute_loss(network, inputs, examples).backward()
    gradient = network.tags.bias.grad
    assert gradient[BEGIN_OPINION] > 0
    assert (gradient[BEGIN_JUDGMENT] > 0) == annotates_judgments
