"""Fit the confidence of whole rows, and the operating point, by running the full pipeline on development documents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from opinor.decoding.calibration import fit_calibration
from opinor.document import Document
from opinor.evaluation.stance_metrics import StanceCounts, count_stance_matches, judge_rows
from opinor.pipeline.extractor import Extractor, run_steps
from opinor.pipeline.inputs import batch_documents
from opinor.pipeline.row_confidence import UNFITTED_ROW_WEIGHTS, RowCalibration, compute_row_features, score_rows
from opinor.pipeline.rows import Row
from opinor.training.decoder_tuning import MIN_TUNING_OPINIONS

_THRESHOLD_GRID = np.arange(0, 0.5, 0.025).round(3).tolist()


def has_row_annotations(documents: Sequence[Document]) -> bool:
    """Return whether enough opinions have a holder, a target and a polarity to calibrate on."""
    opinions = (opinion for document in documents for opinion in document.opinions)
    complete_count = sum(bool(o.targets and o.polarity and (o.holder or o.by_author)) for o in opinions)
    return complete_count >= MIN_TUNING_OPINIONS


def fit_row_calibration(extractor: Extractor, development: Sequence[Document]) -> RowCalibration:
    """Return the fitted weights, with the threshold that maximizes stance F1."""
    rows_by_document = [
        rows for batch in batch_documents(development) for rows in run_steps(extractor.extract_rows(batch))
    ]
    feature_rows, labels = [], []
    for gold, rows in zip(development, rows_by_document, strict=True):
        predicted = replace(gold, opinions=tuple(row.opinion for row in rows))
        for row, is_correct in zip(rows, judge_rows(predicted, gold), strict=True):
            if is_correct is not None:
                feature_rows.append(compute_row_features(row))
                labels.append(is_correct)
    weights = fit_calibration(feature_rows, labels, UNFITTED_ROW_WEIGHTS)
    calibrations = [RowCalibration(weights, threshold) for threshold in _THRESHOLD_GRID]
    return max(calibrations, key=lambda calibration: _score_stances(rows_by_document, development, calibration))


def _score_stances(
    rows_by_document: Sequence[Sequence[Row]], development: Sequence[Document], calibration: RowCalibration
) -> float:
    counts = StanceCounts()
    for gold, rows in zip(development, rows_by_document, strict=True):
        counts += count_stance_matches(replace(gold, opinions=tuple(score_rows(rows, calibration))), gold)
    return counts.holder.f1
