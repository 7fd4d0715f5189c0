"""Half-open ranges, and an index that finds them by overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate

Range = tuple[int, int]
"""Half-open: the start, and the position after the last."""

_INITIAL_SEARCH_RADIUS = 256


def overlaps(a: Range, b: Range) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def contains(outer: Range, inner: Range) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def compute_gap(a: Range, b: Range) -> int:
    """Return the number of positions between two ranges; zero if they touch or overlap."""
    return max(a[0] - b[1], b[0] - a[1], 0)


def compute_iou(a: Range, b: Range) -> float:
    """Return the intersection over the union of two overlapping ranges."""
    return (min(a[1], b[1]) - max(a[0], b[0])) / (max(a[1], b[1]) - min(a[0], b[0]))


def is_inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()


class SpanIndex[T]:
    """Values, each keyed by a span."""

    def __init__(self, entries: Iterable[tuple[Range, T]]) -> None:
        self._entries = sorted((span, order, value) for order, (span, value) in enumerate(entries))
        self._starts = [span[0] for span, _, _ in self._entries]
        self._running_max_ends = list(accumulate((span[1] for span, _, _ in self._entries), max))

    def find_overlapping(self, span: Range) -> list[T]:
        """Return the values whose spans overlap `span`, sorted by start."""
        return [value for _, _, value in self._find_entries(span)]

    def find_closest(self, span: Range) -> T | None:
        """Return the value whose span has the highest IoU with `span`. The first inserted wins a tie."""
        best = max(self._find_entries(span), key=lambda entry: (compute_iou(span, entry[0]), -entry[1]), default=None)
        return best[2] if best else None

    def find_nearest(self, span: Range, within: Range) -> T | None:
        """Of the values whose spans overlap `within`, return the one nearest to `span`. The earlier wins a tie."""
        radius = _INITIAL_SEARCH_RADIUS
        while True:
            window = max(span[0] - radius, within[0]), min(span[1] + radius, within[1])
            if entries := self._find_entries(window):
                return min(entries, key=lambda entry: compute_gap(entry[0], span))[2]
            if window == within:
                return None
            radius *= 2

    def _find_entries(self, span: Range) -> list[tuple[Range, int, T]]:
        first, last = bisect_right(self._running_max_ends, span[0]), bisect_left(self._starts, span[1])
        return [entry for entry in self._entries[first:last] if entry[0][1] > span[0]]
