"""Align character offsets with tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter

from opinor.spans import Range


def find_token_range(token_ranges: Sequence[Range], char_range: Range) -> Range | None:
    """Return the indices of the tokens that overlap `char_range`, or None. `token_ranges` are sorted and disjoint."""
    start = bisect_right(token_ranges, char_range[0], key=itemgetter(1))
    end = bisect_left(token_ranges, char_range[1], key=itemgetter(0))
    return (start, end) if start < end else None
