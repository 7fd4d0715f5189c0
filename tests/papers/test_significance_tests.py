import math

import pytest

from opinor.evaluation.counts import MatchCounts
from opinor.papers.results import CrossValidationResults, deserialize_results, serialize_results
from opinor.papers.significance_tests import Claim, evaluate_claim, run_paired_t_test


def make_results(**correct_by_system):
    folds = zip(*correct_by_system.values(), strict=True)
    scores = ([[{"link/overlap": MatchCounts(correct, 100, correct, 100)}] for correct in fold] for fold in folds)
    return CrossValidationResults(
        [deserialize_results(serialize_results(dict(zip(correct_by_system, fold, strict=True)))) for fold in scores]
    )


def test_t_test_matches_the_closed_form_for_three_pairs():
    t = 2 / (1 / math.sqrt(3))  # the differences are 1, 2 and 3
    assert run_paired_t_test([11, 52, 33], [10, 50, 30]) == pytest.approx(1 - t / math.sqrt(2 + t**2))


def test_t_test_handles_zero_variance_and_a_single_pair():
    assert [run_paired_t_test(*pair) for pair in (([1, 2], [1, 2]), ([2, 3], [1, 2]), ([2], [1]))] == [1, 0, None]


@pytest.mark.parametrize(
    ("system", "gain", "is_better"),
    [([60, 71, 82], "+11.0", True), ([61, 52, 70], "+1.0", False), ([40, 49, 58], "-11.0", False)],
)
def test_only_a_significant_gain_supports_a_claim(system, gain, is_better):
    results = make_results(system=system, baseline=[50, 60, 70])
    assert evaluate_claim(Claim("", "system", "baseline"), results)[::2] == [gain, "yes" if is_better else "no"]
    assert evaluate_claim(Claim("", "system", "baseline", expects_gain=False), results)[2] == (
        "no" if is_better else "yes"
    )
