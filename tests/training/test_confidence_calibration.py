from dataclasses import replace

import pytest
from helpers.rule_scorer import build_rule_extractor

from opinor.training.confidence_calibration import fit_row_calibration, has_row_annotations


def test_calibration_matches_observed_accuracy_and_drops_rows_that_lower_stance_f1():
    extractor = build_rule_extractor()
    development = []
    for text, correct_count in (("Ito fears the tolls.", 160), ("Ito doubts the tolls.", 20)):
        document = extractor(text)
        development += [document] * correct_count + [replace(document, opinions=())] * (200 - correct_count)
    assert has_row_annotations(development)
    assert not has_row_annotations(development[:20])
    calibrated = replace(extractor, row_calibration=fit_row_calibration(extractor, development))
    assert calibrated("Ito fears the tolls.").opinions[0].confidence == pytest.approx(0.8, abs=0.05)
    assert calibrated("Ito doubts the tolls.").opinions == ()
