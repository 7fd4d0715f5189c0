import math

import pytest
from helpers.rule_scorer import build_rule_extractor

from opinor import Opinion, Span
from opinor.decoding.attributes import OpinionAttributes
from opinor.pipeline.row_confidence import UNFITTED_ROW_WEIGHTS, RowCalibration, score_rows
from opinor.pipeline.rows import Row


def get_confidences(text, **thresholds):
    opinions = build_rule_extractor(row_calibration=RowCalibration(**thresholds))(text).opinions
    return {opinion.expression.text: opinion.confidence for opinion in opinions}


def test_a_removed_duplicate_raises_the_confidence_of_its_row():
    alone, repeated = get_confidences("Ito doubts the tolls."), get_confidences("Ito doubts the awful tolls.")
    assert alone["doubts"] <= 0.6 < repeated["doubts"]


def test_rows_under_the_threshold_are_dropped():
    text = "Ito doubts the tolls. Ito fears queues."
    assert list(get_confidences(text)) == ["doubts", "fears"]
    assert list(get_confidences(text, min_confidence=0.7)) == ["fears"]


def test_an_unresolved_pronoun_lowers_the_confidence_but_does_not_drop_the_row():
    confidences = get_confidences("She fears the tolls. She doubts queues.", min_confidence=0.8)
    assert list(confidences) == ["fears"]
    assert confidences["fears"] < 0.8


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (Span(0, 3, "Ito"), 0.1),
        (Span(11, 14, "him", entity="Ito"), 0.1),
        (Span(11, 14, "him", entity="Ben Mora"), 0.5),
        (Span(11, 14, "him"), 0.5),
    ],
)
def test_a_row_whose_target_is_its_holder_has_its_own_weight(target, expected):
    opinion = Opinion(Span(4, 10, "doubts"), Span(0, 3, "Ito"), targets=(target,), holder="Ito")
    row = Row(opinion, None, (), OpinionAttributes(), link_probability=0.5)
    (scored,) = score_rows([row], RowCalibration((*UNFITTED_ROW_WEIGHTS[:-1], -math.log(9))))
    assert scored.confidence == expected
