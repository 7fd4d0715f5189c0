"""Join the rows of overlapping windows on one long sentence."""

from collections.abc import Iterable
from dataclasses import replace

from opinor.pipeline.rows import Row
from opinor.spans import overlaps

_MAX_COMPARED_ROWS = 30  # more than the overlap of two windows can hold


def merge_window_rows(rows: list[Row], later_rows: Iterable[Row]) -> None:
    """Append `later_rows` to `rows`. Where two windows disagree about a span, the earlier one's is kept."""
    for row in later_rows:
        if rows and overlaps(rows[-1].opinion.expression.range, row.opinion.expression.range):
            continue
        if source := row.opinion.source:
            recent_sources = filter(None, (earlier.opinion.source for earlier in rows[-_MAX_COMPARED_ROWS:]))
            merged_source = next((span for span in recent_sources if overlaps(span.range, source.range)), source)
            row.opinion = replace(row.opinion, source=merged_source)
        rows.append(row)
