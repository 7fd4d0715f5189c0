"""Read Excel and OpenDocument workbooks: choose the sheets that hold texts, and convert their rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.input_file import InputFile, WarningCallback
from opinor.formats.tabular.cell_values import format_cell, is_blank
from opinor.formats.tabular.column_detection import SAMPLE_ROWS, ColumnSelection, format_names, normalize_name
from opinor.formats.tabular.header_detection import Cells, Header, find_header, find_named_header
from opinor.formats.tabular.worksheets import NumberedRow, VerticalMerge, Worksheet, load_worksheets


@dataclass(frozen=True, slots=True)
class _SheetTable:
    sheet: Worksheet
    header: Header
    sample: Sequence[Cells]
    is_named: bool  # the header names the text column; otherwise it was detected from the values

    @property
    def text_column(self) -> str:
        return normalize_name(self.header.mapping.text)


def read_documents(input_file: InputFile, selection: ColumnSelection, warn: WarningCallback) -> Iterator[Document]:
    sheets = [sheet for sheet in load_worksheets(input_file, warn) if any(islice(sheet.iterate_rows(), 1))]
    tables = _select_tables(sheets, selection) if sheets else []
    selected_names = {table.sheet.name for table in tables}
    for sheet in sheets:
        if sheet.name not in selected_names:
            warn(f"{input_file.name}: the sheet {sheet.name!r} was skipped. To read it, use --text-column.")
    for table in tables:
        for document in _read_table(table, f"{input_file.name}, sheet {table.sheet.name!r}", selection, warn):
            yield replace(document, meta={"sheet": table.sheet.name, **document.meta}) if len(tables) > 1 else document


def _select_tables(sheets: Sequence[Worksheet], selection: ColumnSelection) -> list[_SheetTable]:
    """Return the sheets that name a text column or, if none does, those with the largest sheet's text column."""
    tables, errors = [], {}
    for sheet in sheets:
        sample = [cells for _, cells in islice(sheet.iterate_rows(), SAMPLE_ROWS)]
        is_named = find_named_header(sample, selection) is not None
        try:
            tables.append(_SheetTable(sheet, find_header(sample, selection), sample, is_named))
        except InputError as error:
            errors[sheet.name] = type(error)(f"sheet {sheet.name!r}: {error}")
            if is_named:
                raise errors[sheet.name] from None
    codebook_names = set() if selection.text else _find_codebooks(sheets, tables)
    tables = [table for table in tables if table.sheet.name not in codebook_names]
    largest_sheet = max((sheet for sheet in sheets if sheet.name not in codebook_names), key=_get_cell_count)
    largest_table = next((table for table in tables if table.sheet is largest_sheet), None)
    named_tables = [table for table in tables if table.is_named]
    if not named_tables:
        if largest_table is None:
            raise errors[largest_sheet.name]
        return [table for table in tables if table.text_column == largest_table.text_column]
    text_columns = {table.text_column for table in named_tables}
    is_ambiguous = not selection.text and "text" not in text_columns
    if is_ambiguous and largest_table and largest_table.text_column not in text_columns:
        choices = [f"{table.header.mapping.text} ({table.sheet.name})" for table in [largest_table, *named_tables]]
        option = selection.option_template.format("text")
        raise InputError(f"Which sheet holds the texts? Name its text column with {option}: {format_names(choices)}.")
    return [table for table in tables if table.text_column in text_columns]


def _get_cell_count(sheet: Worksheet) -> int:
    return sheet.cell_count


def _find_codebooks(sheets: Sequence[Worksheet], tables: Sequence[_SheetTable]) -> set[str]:
    """Return the sheets that describe another sheet: most values in one of their columns are its column names."""
    labels_by_sheet = {sheet.name: next(sheet.iterate_rows())[1] for sheet in sheets}
    labels_by_sheet |= {table.sheet.name: list(table.header.names) for table in tables}
    sheets_by_label = defaultdict[str, set[str]](set)
    for sheet_name, labels in labels_by_sheet.items():
        for label in labels:
            sheets_by_label[normalize_name(format_cell(label))].add(sheet_name)
    codebook_names = set()
    for table in tables:
        for column in zip(*table.sample[table.header.index + 1 :], strict=True):
            values = {normalize_name(value) for value in column if isinstance(value, str) and not is_blank(value)}
            label_count = sum(bool(sheets_by_label.get(value, set()) - {table.sheet.name}) for value in values)
            if label_count > 1 and 2 * label_count > len(values):
                codebook_names.add(table.sheet.name)
    return codebook_names if len(codebook_names) < len(sheets) else set()


def _read_table(
    table: _SheetTable, table_name: str, selection: ColumnSelection, warn: WarningCallback
) -> Iterator[Document]:
    header = table.header
    rows = islice(table.sheet.iterate_rows(), header.index, None)
    header.warn_if_detected(table_name, f"row {next(rows)[0]}", selection, warn)
    text_index = header.names.index(header.mapping.text)
    table_columns = [
        index for index, name in enumerate(header.names) if name not in header.generated_names or index == text_index
    ]
    # A merged text is one document. Repeating it would count its opinions more than once.
    merges = [merge for merge in table.sheet.merges if merge.column != text_index]
    stray_row_numbers = []
    for row_number, cells in _fill_merged_cells(rows, merges):
        if all(is_blank(cells[index]) for index in table_columns):
            stray_row_numbers.append(row_number)
            continue
        cells[text_index] = format_cell(cells[text_index])
        yield header.build_document(cells, f"{table_name}, row {row_number}")
    if stray_row_numbers:
        warn(f"{table_name}: rows with values only outside the table were skipped, first row {stray_row_numbers[0]}.")


def _fill_merged_cells(rows: Iterable[NumberedRow], merges: Iterable[VerticalMerge]) -> Iterator[NumberedRow]:
    """Copy the value of a merged cell, which is stored in its first row only, to its other rows."""
    merges_by_row = defaultdict[int, list[VerticalMerge]](list)
    for merge in merges:
        merges_by_row[merge.first_row_number].append(merge)
    active_merges: dict[int, tuple[int, Any]] = {}
    for row_number, cells in rows:
        for merge in merges_by_row.get(row_number, ()):
            if 0 <= merge.column < len(cells):
                active_merges[merge.column] = merge.last_row_number, cells[merge.column]
        for column, (last_row_number, value) in active_merges.items():
            if row_number <= last_row_number:
                cells[column] = value
        yield row_number, cells
