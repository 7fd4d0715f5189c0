"""Find the header row in a grid of cells, which may start with a title and have empty rows or columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.input_file import WarningCallback
from opinor.formats.tabular.cell_values import format_cell, is_blank
from opinor.formats.tabular.column_detection import (
    MIN_PROSE_WORDS,
    ColumnMapping,
    ColumnSelection,
    compute_mean_word_count,
    detect_columns,
    format_names,
    is_text_column_name,
    normalize_name,
)

Cells = Sequence[Any]
_MAX_LABEL_WORDS = 4
_MAX_LABEL_LENGTH = 500
_CODE = re.compile(r"\A[A-Z]\Z|\d")


@dataclass(frozen=True, slots=True)
class Header:
    index: int  # of the header row in the sample
    names: tuple[str, ...]
    generated_names: frozenset[str]  # of the columns with a blank label, such as column_3
    mapping: ColumnMapping

    def build_document(self, cells: Cells, location: str) -> Document:
        row = dict(zip(self.names, cells, strict=False))
        for name in self.generated_names:
            if name != self.mapping.text and is_blank(row.get(name)):
                row.pop(name, None)
        return self.mapping.build_document(row, location)

    def warn_if_detected(
        self, table_name: str, location: str, selection: ColumnSelection, warn: WarningCallback
    ) -> None:
        if self.index:
            warn(f"{table_name}: the header is {location}; the rows above it were skipped.")
        self.mapping.warn_if_detected(table_name, selection, warn)


def is_empty_row(cells: Cells) -> bool:
    return all(map(is_blank, cells))


def find_header(sample: Sequence[Cells], selection: ColumnSelection) -> Header:
    """Find the header in `sample`, the first non-empty rows."""
    named_index = find_named_header(sample, selection)
    index = _find_first_full_row(sample) if named_index is None else named_index
    labels = [format_cell(cell).strip() for cell in sample[index]]
    if named_index is None and not selection.text and not _is_label_row(labels, sample[index + 1 :]):
        option = selection.option_template.format("text")
        raise InputError(
            f"The first row does not look like column names: {format_names(labels)}. "
            f"Add a header row with a column 'text', or name the text column with {option}."
        )
    names = _make_labels_unique([label or f"column_{number}" for number, label in enumerate(labels, 1)])
    generated_names = frozenset(name for name, label in zip(names, labels, strict=True) if not label)
    rows = [dict(zip(names, cells, strict=False)) for cells in sample[index + 1 :]]
    return Header(index, tuple(names), generated_names, detect_columns(names, rows, selection))


def find_named_header(sample: Sequence[Cells], selection: ColumnSelection) -> int | None:
    """Return the index of the first row that names the text column. A title or a value "Article" does not count."""
    for index, cells in enumerate(sample):
        labels = [normalize_name(format_cell(cell)[:_MAX_LABEL_LENGTH]) for cell in cells]
        if selection.text:
            if normalize_name(selection.text[:_MAX_LABEL_LENGTH]) in labels:
                return index
            continue
        if "text" in labels and (index == 0 or "id" in labels):
            return index
        column = _find_named_longest_column(labels, sample[index + 1 :])
        if column is not None and (labels == ["text"] or not _is_data_row(sample, index, column)):
            return index
    return None


def _get_column(rows: Sequence[Cells], column: int) -> list[Any]:
    return [row[column] for row in rows if column < len(row)]


def _get_filled_columns(cells: Cells) -> set[int]:
    return {column for column, cell in enumerate(cells) if not is_blank(cell)}


def _find_named_longest_column(labels: Sequence[str], rows_below: Sequence[Cells]) -> int | None:
    """Return the column that has both a label such as 'body' and the most words."""
    candidates = [column for column, label in enumerate(labels) if is_text_column_name(label)]
    if not candidates or not rows_below or any(map(str.isdigit, labels)):
        return None
    column_count = max(map(len, rows_below))
    word_counts = [compute_mean_word_count(_get_column(rows_below, column)) for column in range(column_count)]
    longest_columns = (column for column in candidates if column < column_count)
    return next((column for column in longest_columns if word_counts[column] == max(word_counts)), None)


def _is_data_row(sample: Sequence[Cells], index: int, text_column: int) -> bool:
    """Return whether row `index` continues a table that starts above it, so its "comment" is a value, not a label."""
    filled_columns = _get_filled_columns(sample[index])
    rows_above = [cells for cells in sample[:index] if filled_columns <= _get_filled_columns(cells)]
    if not rows_above:
        return False
    if any(compute_mean_word_count([cells[text_column]]) >= MIN_PROSE_WORDS for cells in rows_above[1:]):
        return True
    return any(
        _CODE.search(format_cell(sample[index][column]))
        or sample[index][column] in _get_column([*rows_above[1:], *sample[index + 1 :]], column)
        for column in filled_columns - {text_column}
    )


def _find_first_full_row(sample: Sequence[Cells]) -> int:
    """Return the first row that fills every commonly filled column but the leftmost, which may be pandas's index."""
    filled_columns = [_get_filled_columns(cells) for cells in sample]
    row_counts = Counter(column for columns in filled_columns for column in columns)
    common_columns = sorted(column for column, row_count in row_counts.items() if 2 * row_count >= len(sample))
    return next((index for index, columns in enumerate(filled_columns) if columns.issuperset(common_columns[1:])), 0)


def _is_label_row(labels: Sequence[str], rows_below: Sequence[Cells]) -> bool:
    """A label is short or, as in a survey, a question above values that are not questions."""
    for column, label in enumerate(labels):
        word_count = len(label.split())
        is_sentence = word_count > _MAX_LABEL_WORDS or (word_count > 2 and label[-1] in '.!"”')
        answers = [format_cell(cell) for cell in _get_column(rows_below, column)]
        is_question = len(labels) > 1 and "?" in label and 2 * sum("?" in answer for answer in answers) < len(answers)
        if label.isdigit() or (is_sentence and not is_question):
            return False
    return True


def _make_labels_unique(labels: Sequence[str]) -> list[str]:
    """Append to each repeated label the next number that yields an unused name."""
    original_labels = set(labels)
    counters = defaultdict[str, Iterator[int]](lambda: count(2))
    names: dict[str, None] = {}
    for label in labels:
        name = label
        while name in names or (name != label and name in original_labels):
            name = f"{label}_{next(counters[label])}"
        names[name] = None
    return list(names)
