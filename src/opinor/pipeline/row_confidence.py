"""Estimate the probability that a whole row is correct: its holder, a target and its polarity."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from opinor.decoding.calibration import compute_logit, predict_probability
from opinor.document import Opinion
from opinor.pipeline.rows import Row
from opinor.spans import overlaps

UNFITTED_ROW_WEIGHTS = (0.0, 1.0, *[0.0] * 10)
"""Weights that output a row's joint probability."""


@dataclass(frozen=True)
class RowCalibration:
    """A logistic regression on `compute_row_features`, and the model's operating point."""

    weights: tuple[float, ...] = UNFITTED_ROW_WEIGHTS
    min_confidence: float = 0.0


def compute_row_features(row: Row) -> list[float]:
    opinion, attributes = row.opinion, row.attributes
    return [
        1.0,
        compute_logit(max(row.joint_probability, row.duplicate_probability)),
        compute_logit(row.link_probability),
        compute_logit(attributes.target_probability),
        compute_logit(attributes.polarity_probability),
        compute_logit(row.holder_probability),
        row.duplicate_probability,
        float(opinion.kind == "judgment"),
        float(opinion.kind == "statement"),
        float(opinion.polarity == "neutral"),
        float(opinion.targets == ()),
        float(_targets_own_holder(opinion)),
    ]


def _targets_own_holder(opinion: Opinion) -> bool:
    """The network scores sources and targets independently, and a row in which they coincide is rarely correct."""
    source, holder = opinion.source, opinion.holder
    return any(
        (source and overlaps(target.range, source.range)) or (holder and target.entity == holder)
        for target in opinion.targets or ()
    )


def score_rows(rows: Iterable[Row], calibration: RowCalibration | None) -> Iterator[Opinion]:
    """Yield the opinions at or above the operating point, with their confidence."""
    for row in rows:
        confidence = row.link_probability
        if calibration:
            confidence = predict_probability(compute_row_features(row), calibration.weights)
            if confidence < calibration.min_confidence and not _lacks_only_a_name(row, calibration):
                continue
        yield replace(row.opinion, confidence=round(confidence, 3))


def _lacks_only_a_name(row: Row, calibration: RowCalibration) -> bool:
    """A clear opinion whose source is an unresolved pronoun is still output, with its null holder."""
    opinion = row.opinion
    if opinion.source is None or opinion.holder is not None or opinion.by_author:
        return False
    features = compute_row_features(replace(row, holder_probability=1.0))
    return predict_probability(features, calibration.weights) >= calibration.min_confidence
