"""Seeded bootstrap confidence intervals, resampling documents."""

from collections.abc import Callable, Sequence

import numpy as np

from opinor.evaluation.counts import MatchCounts

_RESAMPLE_COUNT = 1000


def bootstrap_interval(
    document_counts: Sequence[Sequence[float]], compute_metric: Callable[..., float]
) -> tuple[float, float]:
    """Return the 95% percentile interval of a metric. `compute_metric` receives the column sums of each resample."""
    counts = np.array(document_counts, dtype=float)
    rng = np.random.default_rng(0)
    values = []
    for _ in range(_RESAMPLE_COUNT):
        sampled_rows = rng.integers(len(counts), size=len(counts))
        row_weights = np.bincount(sampled_rows, minlength=len(counts))
        values.append(compute_metric(*(row_weights @ counts).tolist()))
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def bootstrap_f1_interval(document_counts: Sequence[MatchCounts]) -> tuple[float, float]:
    rows = [
        (counts.matched_predicted, counts.predicted, counts.matched_gold, counts.gold) for counts in document_counts
    ]
    return bootstrap_interval(rows, lambda *sums: MatchCounts(*sums).f1)
