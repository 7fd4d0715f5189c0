"""Group sequences into batches of similar length."""

from collections.abc import Iterator, Sequence

import numpy as np

from opinor.decoding.candidates import Ints


def group_by_length(
    lengths: Sequence[int], *, batch_size: int, max_padding: float, row_counts: Sequence[int] | None = None
) -> Iterator[list[int]]:
    """Yield lists of indices. A group has about `batch_size` positions, of which at most `max_padding` are padding.

    Item i takes `row_counts[i]` rows of its batch, one by default. Items with no rows are left out.
    """
    row_counts = row_counts or [1] * len(lengths)
    group: list[int] = []
    group_rows = used_positions = 0
    for index in sorted(filter(row_counts.__getitem__, range(len(lengths))), key=lengths.__getitem__):
        length, row_count = lengths[index], row_counts[index]
        is_full = length * (group_rows + row_count) > batch_size
        if group and (is_full or length * group_rows - used_positions > max_padding):
            yield group
            group, group_rows, used_positions = [], 0, 0
        group.append(index)
        group_rows += row_count
        used_positions += length * row_count
    if group:
        yield group


def compute_offsets(lengths: Ints) -> Ints:
    """Return the start of each sequence when all are concatenated."""
    return lengths.cumsum() - lengths


def expand_ranges(starts: Ints, lengths: Ints) -> Ints:
    """Return the concatenation of `range(start, start + length)` for each pair."""
    return np.repeat(starts - compute_offsets(lengths), lengths) + np.arange(lengths.sum())
