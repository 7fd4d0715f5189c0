"""The table of who supports and opposes whom: one row for each holder, target and group."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from opinor.aggregation.date_parsing import PERIOD_UNITS, DateOrder, DateParser
from opinor.aggregation.metadata import MetadataCollector, compute_column_key
from opinor.aggregation.name_groups import NameGroups
from opinor.aggregation.opinion_index import IndexBuilder, OpinionIndex
from opinor.aggregation.summary_table import SummaryTable
from opinor.document import STANCE_POLARITIES, Document
from opinor.errors import InputError
from opinor.formats.tabular.opinion_table import rename_colliding_columns
from opinor.formatting import format_count

if TYPE_CHECKING:
    import pandas

_NAME_COLUMNS = ("holder", "target")
_COUNT_COLUMNS = ("positive", "negative", "documents")

_GroupValues = tuple[str | None, ...]
_RowKey = tuple[int, int, _GroupValues]  # holder, target and group


@dataclass(frozen=True, kw_only=True)
class Stances:
    table: SummaryTable
    names: NameGroups
    notes: list[str]


@dataclass(slots=True)
class _StanceCounts:
    positive: int = 0
    negative: int = 0
    document_count: int = 0
    last_document_index: int = -1


def stance_table(
    documents: Iterable[Document],
    *,
    by: str | Sequence[str] = (),
    holder: str | Sequence[str] = (),
    target: str | Sequence[str] = (),
    min_confidence: float = 0.0,
    aliases: Mapping[str, str] | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
) -> pandas.DataFrame:
    """Return the rows of `opinor stances`. `by`, `holder` and `target` each take one name or several.

    The warnings that the command prints are in the data frame's `attrs["notes"]`.
    """
    stances = count_stances(
        documents,
        group_by=_wrap_in_list(by),
        holders=_wrap_in_list(holder),
        targets=_wrap_in_list(target),
        min_confidence=min_confidence,
        aliases=aliases,
        date_parser=DateParser(column_name=date_column, order=date_order),
    )
    data_frame = stances.table.to_data_frame()
    data_frame.attrs["notes"] = stances.notes
    return data_frame


def count_stances(
    documents: Iterable[Document],
    *,
    group_by: Sequence[str],
    holders: Sequence[str],
    targets: Sequence[str],
    min_confidence: float,
    aliases: Mapping[str, str] | None,
    date_parser: DateParser,
) -> Stances:
    """Count positive and negative opinions and judgments. Empty `holders` and `targets` select all."""
    group_names = {compute_column_key(name): name for name in group_by}
    needs_dates = not group_names.keys().isdisjoint(PERIOD_UNITS)
    metadata = MetadataCollector(
        lambda name, _: compute_column_key(name) in group_names or (needs_dates and date_parser.is_candidate(name))
    )
    builder = IndexBuilder(min_confidence=min_confidence, aliases=aliases)
    for document in documents:
        metadata.add_document(builder.add_document(document).meta)
    index = builder.build_index()
    notes = list(index.iter_warnings())
    group_values = _get_group_values(list(group_names.values()), index, metadata, date_parser, notes)
    selected_holders = _select_groups(holders, index.names, notes)
    selected_targets = _select_groups(targets, index.names, notes)

    counts_by_key = _count_pairs(index, group_values, selected_holders, selected_targets, notes)
    rows = _build_sorted_rows(counts_by_key, index.names.labels)
    group_columns = rename_colliding_columns(list(group_names.values()), {*_NAME_COLUMNS, *_COUNT_COLUMNS})
    column_types = dict.fromkeys([*_NAME_COLUMNS, *group_columns], str) | dict.fromkeys(_COUNT_COLUMNS, int)
    return Stances(table=SummaryTable("stances", column_types, rows), names=index.names, notes=notes)


def _wrap_in_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _get_group_values(
    group_names: list[str], index: OpinionIndex, metadata: MetadataCollector, date_parser: DateParser, notes: list[str]
) -> list[_GroupValues]:
    """Return each document's value for each of `group_names`. A column takes precedence over a period of its name."""
    document_indices = range(len(index.document_ids))
    if not group_names or not document_indices:
        return [()] * len(document_indices)
    date_column = None
    value_lists: list[Sequence[str | None]] = []
    for name in group_names:
        key = compute_column_key(name)
        if key == "id" and not metadata.find_column(name):
            value_lists.append(index.document_ids)
        elif key in PERIOD_UNITS and (date_parser.column_name or not metadata.find_column(name)):
            if date_column is None:
                date_column = date_parser.parse_dates(metadata, index.document_ids)
                if date_column is None:
                    raise InputError(
                        f"Grouping by {key} needs a date column. Select one with --date-column. "
                        f"{metadata.describe_columns()}"
                    )
                notes += date_column.iter_warnings()
            value_lists.append([parsed and parsed.format_period(key) for parsed in date_column.dates])
        else:
            value_lists.append(list(map(metadata.require_column(name).values.get, document_indices)))
        if missing_count := value_lists[-1].count(None):
            notes.append(f"{name!r} is empty for {format_count(missing_count, 'document')}.")
    return list(zip(*value_lists, strict=True))


def _select_groups(requested_names: Sequence[str], names: NameGroups, notes: list[str]) -> set[int]:
    group_indices = set()
    for name in requested_names:
        group_index = names.find_group(name)
        group_indices.add(group_index)
        if names.labels[group_index] != name:
            notes.append(f"{name!r} is counted as {names.labels[group_index]!r}.")
    return group_indices


def _count_pairs(
    index: OpinionIndex,
    group_values: list[_GroupValues],
    selected_holders: set[int],
    selected_targets: set[int],
    notes: list[str],
) -> dict[_RowKey, _StanceCounts]:
    counts_by_key: dict[_RowKey, _StanceCounts] = {}
    incomplete_count = 0
    for document_index, holder, targets, polarity, kind, _ in index.entries:
        if polarity not in STANCE_POLARITIES or kind == "statement":
            continue
        if selected_holders and holder not in selected_holders:
            continue
        if selected_targets and not (targets := tuple(selected_targets.intersection(targets))):
            continue
        if holder is None or not targets:
            incomplete_count += 1
            continue
        for target in targets:
            key = holder, target, group_values[document_index]
            counts = counts_by_key.get(key) or counts_by_key.setdefault(key, _StanceCounts())
            if polarity == "positive":
                counts.positive += 1
            else:
                counts.negative += 1
            counts.document_count += counts.last_document_index != document_index
            counts.last_document_index = document_index
    if incomplete_count:
        incomplete = format_count(incomplete_count, "positive or negative opinion")
        notes.append(f"Not counted: {incomplete} with no named holder or target.")
    if index.entries and not any(entry.polarity for entry in index.entries):
        notes.append("These records have no polarity, so they contain no stances. Extract with a model that has it.")
    return counts_by_key


def _build_sorted_rows(counts_by_key: Mapping[_RowKey, _StanceCounts], labels: list[str]) -> list[tuple[object, ...]]:
    """Sort by descending total of the pair, and keep the groups of a pair together."""
    pair_totals = Counter[tuple[int, int]]()
    for (holder, target, _), counts in counts_by_key.items():
        pair_totals[holder, target] += counts.positive + counts.negative

    def get_sort_key(item: tuple[_RowKey, _StanceCounts]) -> tuple[int, str, str, list[str]]:
        holder, target, values = item[0]
        return -pair_totals[holder, target], labels[holder], labels[target], [value or "" for value in values]

    return [
        (labels[holder], labels[target], *values, counts.positive, counts.negative, counts.document_count)
        for (holder, target, values), counts in sorted(counts_by_key.items(), key=get_sort_key)
    ]
