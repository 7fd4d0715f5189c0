"""Collect the metadata columns of a collection. Column names are matched without regard to letter case."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from opinor.errors import InputError
from opinor.formats.tabular.cell_values import format_cell, replace_surrogates


@dataclass(slots=True)
class MetadataColumn:
    name: str  # as the first document spells it
    values: dict[int, str] = field(default_factory=dict)  # the non-empty values, by document index


class MetadataCollector:
    """Records the name of every column, and the values of those for which `should_keep(name, value)` is true."""

    def __init__(self, should_keep: Callable[[str, str], bool]) -> None:
        self._should_keep = should_keep
        self._columns_by_key: dict[str, MetadataColumn] = {}
        self._discarded_keys: set[str] = set()
        self.document_count = 0

    def add_document(self, meta: Mapping[str, Any]) -> None:
        for name, raw_value in meta.items():
            key = compute_column_key(name)
            if key not in self._columns_by_key:
                self._columns_by_key[key] = MetadataColumn(replace_surrogates(name))
            if key in self._discarded_keys or not (value := replace_surrogates(format_cell(raw_value).strip())):
                continue
            if self._should_keep(name, value):
                self._columns_by_key[key].values[self.document_count] = value
            else:
                self._discarded_keys.add(key)
                self._columns_by_key[key].values.clear()
        self.document_count += 1

    def list_columns(self) -> list[MetadataColumn]:
        """Return the columns that have values, in order of first occurrence."""
        return [column for column in self._columns_by_key.values() if column.values]

    def find_column(self, name: str) -> MetadataColumn | None:
        column = self._columns_by_key.get(compute_column_key(name))
        return column if column and column.values else None

    def require_column(self, name: str) -> MetadataColumn:
        if column := self.find_column(name):
            return column
        raise InputError(f"No document has a value in a column {name!r}. {self.describe_columns()}")

    def describe_columns(self) -> str:
        names = [column.name for column in self._columns_by_key.values()]
        if names:
            return f"The columns are: {', '.join(map(repr, names))}."
        return "The records have no columns. Attach some with: opinor extract INPUT --metadata TABLE"


def compute_column_key(name: str) -> str:
    return name.strip().casefold()
