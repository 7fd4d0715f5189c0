"""The table with one row for each holder."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from opinor.aggregation.name_groups import NameGroups
from opinor.aggregation.opinion_index import IndexEntry, OpinionIndex, build_index
from opinor.aggregation.summary_table import SummaryTable
from opinor.document import POLARITIES, Document

if TYPE_CHECKING:
    import pandas

_MAIN_TARGET_COUNT = 3
_COLUMN_TYPES: dict[str, object] = {
    "holder": str,
    "opinions": int,
    "statements": int,
    "documents": int,
    **dict.fromkeys(POLARITIES, int | None),
    "positive_share": float,
    "negative_share": float,
    "main_targets": list,
    "variants": list,
    "caution": str,
}


def holder_table(
    documents: Iterable[Document], *, min_confidence: float = 0.0, aliases: Mapping[str, str] | None = None
) -> pandas.DataFrame:
    """Return one row for each holder, by descending opinion count. A last row counts opinions with no holder."""
    return build_holder_table(build_index(documents, min_confidence=min_confidence, aliases=aliases)).to_data_frame()


def build_holder_table(index: OpinionIndex) -> SummaryTable:
    entries_by_holder: dict[int | None, list[IndexEntry]] = defaultdict(list)
    for entry in index.entries:
        entries_by_holder[entry.holder].append(entry)
    rows = [_build_row(holder, entries, index.names) for holder, entries in entries_by_holder.items()]
    rows.sort(key=lambda row: (row["holder"] is None, -row["opinions"], -row["documents"]))
    return SummaryTable("holders", _COLUMN_TYPES, [[row[column] for column in _COLUMN_TYPES] for row in rows])


def _build_row(holder: int | None, entries: list[IndexEntry], names: NameGroups) -> dict[str, Any]:
    opinions = [entry for entry in entries if entry.kind != "statement"]
    polarity_counts = Counter(entry.polarity for entry in opinions if entry.polarity)
    target_counts = Counter(target for entry in opinions for target in entry.targets)
    polarity_total = polarity_counts.total()
    return {
        "holder": None if holder is None else names.labels[holder],
        "opinions": len(opinions),
        "statements": len(entries) - len(opinions),
        "documents": len({entry.document_index for entry in opinions}),
        # If the model predicts no polarity, a zero would claim that no opinion is positive.
        **{polarity: polarity_counts[polarity] if polarity_total else None for polarity in POLARITIES},
        "positive_share": round(polarity_counts["positive"] / polarity_total, 4) if polarity_total else None,
        "negative_share": round(polarity_counts["negative"] / polarity_total, 4) if polarity_total else None,
        "main_targets": [names.labels[target] for target, _ in target_counts.most_common(_MAIN_TARGET_COUNT)],
        "variants": [] if holder is None else [variant.wording for variant in names.variants[holder]],
        "caution": None if holder is None else names.get_caution(holder),
    }
