"""The expected calibration error of predicted confidences."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from opinor.document import Opinion

_BIN_COUNT = 10


def summarize_calibration(judged_rows: Iterable[tuple[Opinion, bool]], *, unit: str) -> dict[str, Any] | None:
    """Summarize (prediction, is correct) pairs in equal-width confidence bins. Return None if none has a confidence.

    `ece` is the absolute difference between a bin's mean confidence and its accuracy, weighted by the bin's size.
    `unit` names what was judged: a whole "row" or a "link".
    """
    bins: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for row, is_correct in judged_rows:
        if row.confidence is not None:
            bins[min(int(row.confidence * _BIN_COUNT), _BIN_COUNT - 1)].append((row.confidence, is_correct))
    if not bins:
        return None
    total_error = 0.0
    bin_summaries = []
    for bin_index, members in sorted(bins.items()):
        confidence_sum = sum(confidence for confidence, _ in members)
        correct_count = sum(is_correct for _, is_correct in members)
        total_error += abs(confidence_sum - correct_count)
        bin_summaries.append(
            {
                "from": bin_index / _BIN_COUNT,
                "of": len(members),
                "confidence": round(confidence_sum / len(members), 3),
                "right": round(correct_count / len(members), 3),
            }
        )
    row_count = sum(map(len, bins.values()))
    return {"ece": round(total_error / row_count, 3), "unit": unit, "of": row_count, "bins": bin_summaries}
