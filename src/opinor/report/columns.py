"""Select the metadata that the report stores: a citation for each document, and columns to filter by."""

import re
from collections.abc import Sequence

from opinor.aggregation.date_parsing import DateParser
from opinor.aggregation.metadata import MetadataCollector, MetadataColumn, compute_column_key
from opinor.document import Document

# The report is made to be shared, so by default it stores only columns that look like categories.
_MAX_CATEGORY_COUNT = 50
_MAX_CATEGORY_LENGTH = 60
_MAX_DISTINCT_FRACTION = 2 / 3
_MAX_DEFAULT_COLUMNS = 6
_EMAIL_ADDRESS = re.compile(r"\w@\w")
_WEB_ADDRESS = re.compile(r"(?i)https?://\S+")
_EMPTY_VALUE_LABEL = "(empty)"


class ColumnSelector:
    """Selects the columns in `requested_names`, or the categorical ones if that is None."""

    def __init__(self, requested_names: Sequence[str] | None, date_parser: DateParser) -> None:
        self._requested_names = requested_names
        self._requested_keys = set(map(compute_column_key, requested_names or ()))
        self._date_parser = date_parser
        self.metadata = MetadataCollector(self._should_keep)

    def select_columns(self) -> list[MetadataColumn]:
        if self._requested_names is not None:
            unique_names = {compute_column_key(name): name for name in self._requested_names}
            return list(map(self.metadata.require_column, unique_names.values()))
        columns = (column for column in self.metadata.list_columns() if not self._date_parser.is_candidate(column.name))
        return list(filter(_is_categorical, columns))[:_MAX_DEFAULT_COLUMNS]

    def _should_keep(self, name: str, value: str) -> bool:
        if self._date_parser.is_candidate(name) or compute_column_key(name) in self._requested_keys:
            return True
        is_category = len(value) <= _MAX_CATEGORY_LENGTH and not _EMAIL_ADDRESS.search(value)
        return self._requested_names is None and is_category


def encode_column(column: MetadataColumn, document_indices: Sequence[int]) -> dict[str, object]:
    """Dictionary-encode the values that `column` has in the given documents."""
    values = [column.values.get(index, _EMPTY_VALUE_LABEL) for index in document_indices]
    codes = {value: code for code, value in enumerate(sorted(set(values)))}
    return {"name": column.name, "values": list(codes), "codes": [codes[value] for value in values]}


def build_citation(document: Document) -> dict[str, str]:
    meta = {compute_column_key(name): value for name, value in document.meta.items() if isinstance(value, str)}
    url = (meta.get("url") or meta.get("link") or "").strip()
    optional_fields = {"title": meta.get("title") or meta.get("headline"), "url": _WEB_ADDRESS.fullmatch(url) and url}
    return {"id": document.id} | {name: value for name, value in optional_fields.items() if value}


def _is_categorical(column: MetadataColumn) -> bool:
    distinct_count = len(set(column.values.values()))
    return 1 < distinct_count <= min(_MAX_CATEGORY_COUNT, _MAX_DISTINCT_FRACTION * len(column.values))
