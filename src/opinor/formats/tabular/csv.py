"""Read CSV and TSV files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from opinor.document import Document
from opinor.formats.encoding import read_lines
from opinor.formats.input_file import InputFile, WarningCallback
from opinor.formats.tabular.column_detection import SAMPLE_ROWS, ColumnSelection
from opinor.formats.tabular.csv_records import CsvRecord, parse_records
from opinor.formats.tabular.header_detection import Header, find_header, is_empty_row

_KEY = re.compile(r"[^\s\d]*\d\S*")
_SENTENCE_END = tuple('.!?"”)')
_LINE_BREAK_ADVICE = "Quote a text that contains line breaks."


def read_documents(input_file: InputFile, selection: ColumnSelection, warn: WarningCallback) -> Iterator[Document]:
    delimiters = ",\t;|" if input_file.suffix == ".csv" else "\t,;|"
    with input_file.open() as stream:
        records = parse_records(read_lines(stream), delimiters, selection)
        sample = list(islice(records, SAMPLE_ROWS))
        if not sample:
            return
        header = find_header([record.cells for record in sample], selection)
        header.warn_if_detected(input_file.name, f"line {sample[header.index].line_number}", selection, warn)
        data_sample = sample[header.index + 1 :]
        validator = _RowValidator.from_sample(header, data_sample, input_file.name)
        yield from validator.build_documents(chain(data_sample, records))


@dataclass(frozen=True, slots=True)
class _RowValidator:
    """Converts records to documents, and fails those whose cells do not line up with the header."""

    header: Header
    file_name: str
    max_cell_count: int
    has_key_column: bool  # the first column holds values such as 17 or A-17

    @classmethod
    def from_sample(cls, header: Header, records: Sequence[CsvRecord], file_name: str) -> _RowValidator:
        column_count = len(header.names)
        has_trailing_delimiter = all(len(record.cells) > column_count and not record.cells[-1] for record in records)
        key_count = sum(_is_key(record.cells[0]) for record in records)
        has_key_column = header.names[0] != header.mapping.text and 2 * key_count >= len(records)
        return cls(header, file_name, column_count + has_trailing_delimiter, has_key_column)

    def build_documents(self, records: Iterable[CsvRecord]) -> Iterator[Document]:
        """Yield one document per row. A row with unquoted line breaks spans several records, and fails once."""
        row_records: list[CsvRecord] = []
        cell_count = 0
        for record in records:
            if row_records and cell_count < len(self.header.names) and self._continues_row(row_records[-1], record):
                cell_count += len(record.cells) - 1
                row_records.append(record)
                continue
            if row_records:
                yield self._build_document(row_records)
            row_records, cell_count = [record], len(record.cells)
        if row_records:
            yield self._build_document(row_records)

    def _continues_row(self, short_record: CsvRecord, record: CsvRecord) -> bool:
        """Distinguish a row that a line break split from one whose trailing empty cells were omitted."""
        first_cell, last_cell = record.cells[0].strip(), short_record.cells[-1].rstrip()
        if self.has_key_column:
            is_short = len(record.cells) < len(self.header.names)
            return bool(first_cell) and not _is_key(first_cell) and (is_short or " " in first_cell)
        if first_cell[:1].islower() and " " in first_cell:
            return not last_cell.endswith(_SENTENCE_END)
        completes_row = len(short_record.cells) + len(record.cells) - 1 == len(self.header.names)
        return completes_row and self.header.names[0] != self.header.mapping.text and first_cell.endswith(_SENTENCE_END)

    def _build_document(self, row_records: Sequence[CsvRecord]) -> Document:
        record, names = row_records[0], self.header.names
        location, cells = f"{self.file_name}, line {record.line_number}", record.cells
        document = self.header.build_document(cells, location)
        if record.has_unclosed_quote:
            reason = 'opens a quote and does not close it. Close it, and write a quote inside a cell as "".'
        elif len(row_records) > 1:
            reason = f"continues to line {row_records[-1].line_number} without quotes. {_LINE_BREAK_ADVICE}"
        elif len(cells) > self.max_cell_count or not is_empty_row(cells[len(names) :]):
            reason = f"has {len(cells)} cells, but the header has {len(names)}. Quote a text that contains delimiters."
        elif document.error:
            reason = f"has {len(cells)} of the header's {len(names)} cells. {_LINE_BREAK_ADVICE}"
        elif self._has_text_as_id(cells[0]):
            reason = f"starts with {cells[0][:40]!r} instead of an id. {_LINE_BREAK_ADVICE}"
            document = replace(document, id="")
        else:
            return document
        return replace(document, text="", error=f"{location} {reason}")

    def _has_text_as_id(self, first_cell: str) -> bool:
        """Detect the second line of an unquoted text in the last column, whose first line is a complete row."""
        mapping, names = self.header.mapping, self.header.names
        is_applicable = self.has_key_column and names[0] == mapping.id and names[-1] == mapping.text
        return is_applicable and " " in first_cell.strip() and not any(map(str.isdigit, first_cell))


def _is_key(cell: str) -> bool:
    return _KEY.fullmatch(cell.strip()) is not None
