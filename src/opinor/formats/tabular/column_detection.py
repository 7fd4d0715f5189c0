"""Detect a table's text and id columns, and convert a row to a document."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.input_file import WarningCallback
from opinor.formats.tabular.cell_values import format_cell, is_blank, is_missing

SAMPLE_ROWS = 100
MIN_PROSE_WORDS = 4
_TEXT_COLUMN_NAMES = frozenset(
    "text texts body content contents article fulltext articletext articlebody bodytext maintext story document "
    "message comment review tweet post transcript speech paragraph sentence".split()
)
_MAX_LISTED_NAMES = 60
_MAX_COUNTED_CHARACTERS = 5000


class MissingColumnError(InputError):
    """The table has no column with the name that the caller selected."""


@dataclass(frozen=True, slots=True)
class ColumnSelection:
    """The column names that the user passed. None requests detection."""

    text: str | None = None
    id: str | None = None
    option_template: str = "--{}-column"  # how the calling interface spells these options, for messages


@dataclass(frozen=True, slots=True)
class ColumnMapping:
    """The names of a table's text and id columns."""

    text: str
    id: str | None

    def build_document(self, row: Mapping[str, Any], location: str) -> Document:
        """Convert `row`. A missing id or text value becomes ''. `location` starts any error message."""
        document_id = format_id(row.get(self.id)) if self.id is not None else ""
        meta = {name: value for name, value in row.items() if name != self.text and name != self.id}
        if self.text not in row:
            return Document(document_id, "", meta=meta, error=f"{location} has no {self.text!r}. Add it.")
        text = row[self.text]
        if isinstance(text, str) or is_missing(text):
            return Document(document_id, format_cell(text), meta=meta)
        error = f"{location}: {self.text!r} must be a string, but is {format_cell(text):.60}."
        return Document(document_id, "", meta=meta, error=error)

    def warn_if_detected(self, table_name: str, selection: ColumnSelection, warn: WarningCallback) -> None:
        if not selection.text and normalize_name(self.text) != "text":
            warn(f"{table_name}: the text is in the column {self.text!r}. To read another, use --text-column.")


def detect_columns(
    names: Sequence[str], sample: Sequence[Mapping[str, Any]], selection: ColumnSelection
) -> ColumnMapping:
    """Choose among the columns `names`, given the first rows. Raise `InputError` if the text column is ambiguous."""
    id_column = _require_column(selection.id, names) if selection.id is not None else find_column("id", names)
    if selection.text is not None:
        return ColumnMapping(_require_column(selection.text, names), id_column)
    other_names = [name for name in names if name != id_column]
    text_column = find_column("text", names) or _detect_text_column(other_names, sample)
    if text_column is None:
        option = selection.option_template.format("text")
        raise InputError(f"Which column holds the text? Name it with {option}. The columns are: {format_names(names)}.")
    return ColumnMapping(text_column, id_column)


def find_column(name: str, names: Sequence[str]) -> str | None:
    """Return the member of `names` that equals `name`, exactly or else after normalization."""
    if name in names:
        return name
    return next((candidate for candidate in names if normalize_name(candidate) == normalize_name(name)), None)


def format_id(value: object) -> str:
    if isinstance(value, float) and value.is_integer():  # pandas stores an integer column with nulls as floats
        return str(int(value))
    return "" if is_blank(value) else format_cell(value)


def format_names(names: Sequence[str], max_count: int = _MAX_LISTED_NAMES) -> str:
    ellipsis = ", ..." if len(names) > max_count else ""
    return ", ".join(repr(name[:60]) for name in names[:max_count]) + ellipsis


def normalize_name(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def is_text_column_name(name: str) -> bool:
    return re.sub(r"[\s_.-]", "", normalize_name(name)) in _TEXT_COLUMN_NAMES


def compute_mean_word_count(values: Iterable[object]) -> float:
    """Average over the non-blank values. A value that is not a string counts as zero words."""
    word_counts = [
        len(value[:_MAX_COUNTED_CHARACTERS].split()) if isinstance(value, str) else 0
        for value in values
        if not is_blank(value)
    ]
    return sum(word_counts) / max(len(word_counts), 1)


def _require_column(name: str, names: Sequence[str]) -> str:
    column = find_column(name, names)
    if column is None:
        raise MissingColumnError(f"There is no column {name!r}. The columns are: {format_names(names)}.")
    return column


def _detect_text_column(names: Sequence[str], sample: Sequence[Mapping[str, Any]]) -> str | None:
    """Return the only prose column or, among several, the longest if it alone has a name such as 'body'."""
    word_counts = {name: compute_mean_word_count(row.get(name) for row in sample) for name in names}
    prose_columns = [name for name in names if word_counts[name] >= MIN_PROSE_WORDS]
    if len(prose_columns) == 1:
        return prose_columns[0]
    candidates = [name for name in prose_columns or names if is_text_column_name(name)]
    if len(candidates) == 1 and (not prose_columns or word_counts[candidates[0]] == max(word_counts.values())):
        return candidates[0]
    return None
