"""Convert the rows of a pandas, Polars or Spark frame to documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from opinor.batch.author_column import resolve_author_column
from opinor.document import Document
from opinor.formats.tabular.column_detection import ColumnMapping, ColumnSelection, detect_columns


@dataclass(frozen=True, slots=True)
class FrameColumns:
    """The columns of a frame that the extractor reads."""

    mapping: ColumnMapping
    author: str | None

    @classmethod
    def detect_in_frame(
        cls,
        names: Sequence[str],
        sample_rows: Sequence[Mapping[str, Any]],
        selection: ColumnSelection,
        author_column: str | None,
    ) -> Self:
        mapping = detect_columns(names, sample_rows, selection)
        metadata_names = [name for name in names if name != mapping.text]
        return cls(mapping, resolve_author_column(metadata_names, author_column, "author_column="))

    @property
    def input_names(self) -> tuple[str, str | None, str | None]:
        """The names of the text, id and author columns."""
        return self.mapping.text, self.mapping.id, self.author

    def is_passthrough(self, name: str) -> bool:
        """Return whether the column `name` is copied to the output."""
        return name not in (self.mapping.text, self.mapping.id)

    def build_document(self, row_number: int, text: object, document_id: object, author: object) -> Document:
        """Convert one row's values. A row without an id gets its `row_number`."""
        row = {self.mapping.text: text}
        if self.mapping.id is not None:
            row[self.mapping.id] = document_id
        document = self.mapping.build_document(row, "The row")
        if isinstance(author, float) and author.is_integer():  # pandas stores integers with gaps as floats
            author = int(author)
        meta = {} if self.author is None else {self.author: author}
        return replace(document, id=document.id or str(row_number), meta=meta)
