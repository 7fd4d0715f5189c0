import numpy as np
import pytest
from helpers.span_enumeration import PADDED_LENGTH, generate_span_cases
from hypothesis import given

from opinor.neural.span_distribution import SpanDistribution
from opinor.spans import overlaps

ROWS = np.array([0])


@given(generate_span_cases())
def test_probabilities_equal_enumeration(case):
    outputs, mask, expected = case
    distribution = SpanDistribution.from_logits(outputs, mask).flatten_roles()
    assert distribution.null_probabilities[0] == pytest.approx(1 - sum(expected.values()))
    for span, probability in expected.items():
        assert distribution.compute_exact_probabilities(ROWS, np.array([span]))[0] == pytest.approx(probability)
        overlap = sum(p for other, p in expected.items() if overlaps(span, other))
        assert distribution.compute_overlap_probabilities(ROWS, np.array([span]))[0] == pytest.approx(overlap, abs=1e-9)


@given(generate_span_cases())
def test_successive_disjoint_spans_equal_enumeration(case):
    outputs, mask, expected = case
    distribution = SpanDistribution.from_logits(outputs, mask).flatten_roles()
    selected = [tuple(distribution.find_best_spans()[0].tolist())]
    assert selected == [max(expected, key=expected.get)]
    for _ in range(PADDED_LENGTH):
        spans, probabilities = distribution.find_next_spans(ROWS, [selected])
        remaining = [span for span in expected if not any(overlaps(span, other) for other in selected)]
        if not remaining:
            break
        selected.append(tuple(spans[0].tolist()))
        assert selected[-1] == max(remaining, key=expected.get)
    assert probabilities[0] == 0
