"""Convert the heads' boundary logits to probability distributions over all spans of a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from opinor.decoding.candidates import Bools, Floats, Ints
from opinor.neural.types import HeadOutputs
from opinor.spans import Range

_MIN_LOGIT = -300.0  # keeps the product of two exponentials above zero


@dataclass(frozen=True)
class SpanDistribution:
    """A span's probability is `start_factors[first] * end_factors[last]`, so sums over spans take linear time.

    All arrays have the same leading axes, such as [expressions, roles]. All but the last end with an axis of words.
    """

    start_factors: Floats
    end_factors: Floats
    start_probabilities: Floats  # the marginal probability that the span starts at each word
    end_probabilities: Floats  # the marginal probability that each word is the span's last
    null_probabilities: Floats

    @classmethod
    def from_logits(cls, outputs: HeadOutputs, mask: Bools) -> SpanDistribution:
        word_mask = mask[:, None, None]
        logits = np.where(word_mask, outputs.boundary_logits.astype(np.float64), -np.inf)
        max_logits = logits.max(axis=3, keepdims=True)
        factors = np.exp(np.maximum(logits - max_logits, _MIN_LOGIT)) * word_mask
        start_factors, end_factors = factors[:, :, 0], factors[:, :, 1]
        null_mass = np.exp((outputs.null_logits - max_logits.sum(axis=(2, 3))).clip(_MIN_LOGIT, -_MIN_LOGIT))
        end_mass = end_factors * start_factors.cumsum(axis=2)
        start_mass = start_factors * end_factors[:, :, ::-1].cumsum(axis=2)[:, :, ::-1]
        # A cumulative sum, unlike NumPy's pairwise sum, is the same with and without padding.
        total = end_mass.cumsum(axis=2)[:, :, -1:] + null_mass[:, :, None]
        return cls(start_factors / total, end_factors, start_mass / total, end_mass / total, null_mass / total[:, :, 0])

    def flatten_roles(self) -> SpanDistribution:
        """Return one row for each pair of an expression and a role, so that one search serves all roles."""
        arrays = (getattr(self, field.name) for field in fields(self))
        return SpanDistribution(*(array.reshape(-1, *array.shape[2:]) for array in arrays))

    def find_best_spans(self) -> Ints:
        """Return [rows, 2]: the most probable span of each row."""
        return _find_best_spans(self.start_factors, self.end_factors)

    def find_next_spans(self, rows: Ints, selected_spans: Sequence[Sequence[Range]]) -> tuple[Ints, Floats]:
        """For each of `rows`, return the most probable span that overlaps none of its `selected_spans`.

        Each row has the same number of selected spans. Also return the probability of overlapping the new span,
        which is zero if no word is left. The later span wins a tie.
        """
        word_count, row_indices = self.start_factors.shape[1], np.arange(len(rows))
        boundaries = np.array([[0, *sum(sorted(spans), ()), word_count] for spans in selected_spans])
        gaps = boundaries.reshape(len(rows), -1, 2)[:, ::-1].reshape(-1, 2)
        gap_rows, words = np.repeat(rows, len(gaps) // len(rows)), np.arange(word_count)
        gap_words = (gaps[:, :1] <= words) & (words < gaps[:, 1:])
        spans = _find_best_spans(self.start_factors[gap_rows] * gap_words, self.end_factors[gap_rows] * gap_words)
        is_in_gap = (gaps[:, 0] <= spans[:, 0]) & (spans[:, 1] <= gaps[:, 1])
        probabilities = (self.compute_exact_probabilities(gap_rows, spans) * is_in_gap).reshape(len(rows), -1)
        best_gaps = probabilities.argmax(axis=1)
        best_spans = spans.reshape(len(rows), -1, 2)[row_indices, best_gaps]
        has_span = probabilities[row_indices, best_gaps] > 0
        return best_spans, self.compute_overlap_probabilities(rows, best_spans) * has_span

    def compute_exact_probabilities(self, rows: Ints, spans: Ints) -> Floats:
        return self.start_factors[rows, spans[:, 0]] * self.end_factors[rows, spans[:, 1] - 1]

    def compute_overlap_probabilities(self, rows: Ints, spans: Ints) -> Floats:
        """For each row and span, return the total probability of the spans that overlap it."""
        started, ended_before = self._cumulative_probabilities
        overlaps = started[rows, spans[:, 1] - 1] - ended_before[rows, spans[:, 0]]
        return np.minimum(np.maximum(overlaps, 0), 1)  # `clip` has several times the call overhead

    @cached_property
    def _cumulative_probabilities(self) -> tuple[Floats, Floats]:
        """The probabilities that the span starts at or before each word, and that it ends before each word."""
        return self.start_probabilities.cumsum(axis=1), self.end_probabilities.cumsum(axis=1) - self.end_probabilities


def _find_best_spans(start_factors: Floats, end_factors: Floats) -> Ints:
    last = (np.maximum.accumulate(start_factors, axis=1) * end_factors).argmax(axis=1)
    first = (start_factors * (np.arange(start_factors.shape[1]) <= last[:, None])).argmax(axis=1)
    return np.array([first, last + 1]).T
