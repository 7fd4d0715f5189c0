import numpy as np
import pytest

from opinor.decoding.calibration import (
    IDENTITY_CALIBRATION,
    compute_confidence,
    compute_confidence_features,
    fit_calibration,
)
from opinor.decoding.candidates import Candidates, SelectedLink, SpanCandidate

LINKED, SOURCELESS = SelectedLink(0, 0), SelectedLink(0, None)


def build_candidates(probability, link):
    spans = [SpanCandidate((0, 1), probability, 1 - probability, 1)], [SpanCandidate((2, 3), 0.0, 0.0, 1)]
    return Candidates(*spans, np.array([[link]]), np.array([1 - link]))


@pytest.mark.parametrize("selected", [LINKED, SOURCELESS])
@pytest.mark.parametrize("probability", [0.0, 0.3, 1.0])
def test_unfitted_it_is_the_taggers_probability(selected, probability):
    assert compute_confidence(build_candidates(probability, 1.0), selected, IDENTITY_CALIBRATION) == pytest.approx(
        probability, abs=2e-4
    )


def test_with_no_examples_it_stays_unfitted():
    assert fit_calibration([], []) == IDENTITY_CALIBRATION


def test_fitting_corrects_an_overconfident_scorer():
    rng = np.random.default_rng(0)
    accuracies = {(0.99, 0.99, LINKED): 0.8, (0.99, 0.6, LINKED): 0.5, (0.7, 0.2, SOURCELESS): 0.2}
    cases = list(accuracies) * 1000
    examples = [
        compute_confidence_features(build_candidates(probability, link), selected)
        for probability, link, selected in cases
    ]
    weights = fit_calibration(examples, [rng.random() < accuracies[case] for case in cases])
    for (probability, link, selected), accuracy in accuracies.items():
        assert compute_confidence(build_candidates(probability, link), selected, weights) == pytest.approx(
            accuracy, abs=0.04
        )
