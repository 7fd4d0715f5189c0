"""Output one row for each stance: remove the judgments that repeat another row."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from opinor.document import Opinion
from opinor.pipeline.rows import Row
from opinor.spans import overlaps


def deduplicate_stances(rows: Sequence[Row]) -> list[Row]:
    """Remove from each judgment the targets that an opinion, or a more probable judgment, already has in its window.

    A judgment that loses all its targets is removed, and counts as evidence for the row that it repeats.
    """
    kept_rows = []
    for _, group in groupby(rows, key=lambda row: id(row.window)):
        window_rows = list(group)
        kept_rows += window_rows if len(window_rows) == 1 else _deduplicate_window(window_rows)
    return kept_rows


def _deduplicate_window(rows: list[Row]) -> list[Row]:
    judgments = [row for row in rows if row.opinion.kind == "judgment" and row.opinion.targets]
    stance_rows, removed_ids = [row for row in rows if row.opinion.kind == "opinion"], set()
    for judgment in sorted(judgments, key=lambda row: -row.joint_probability):
        targets = remaining_targets = judgment.opinion.targets or ()
        for row in stance_rows:
            if not _has_same_holder_and_polarity(row.opinion, judgment.opinion):
                continue
            ranges = [target.range for target in row.opinion.targets or ()]
            distinct = tuple(span for span in remaining_targets if not any(overlaps(span.range, r) for r in ranges))
            if len(distinct) < len(remaining_targets):
                row.duplicate_probability = max(row.duplicate_probability, judgment.joint_probability)
                remaining_targets = distinct
        if not remaining_targets:
            removed_ids.add(id(judgment))
            continue
        if len(remaining_targets) < len(targets):
            judgment.opinion = replace(judgment.opinion, targets=remaining_targets)
        stance_rows.append(judgment)
    return [row for row in rows if id(row) not in removed_ids]


def _has_same_holder_and_polarity(first: Opinion, second: Opinion) -> bool:
    return first.polarity == second.polarity and first.holder == second.holder and first.by_author == second.by_author
