"""Write the opinion table as an Excel workbook."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell

from opinor.errors import InputError
from opinor.formats.tabular.cell_values import format_cell, is_missing, replace_surrogates
from opinor.formats.tabular.opinion_table import OpinionTable

MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_MAX_CELL_UTF16_UNITS = 32_767
_CHUNK_LENGTH = 16_000  # characters, each of up to two UTF-16 units
_MAX_EXACT_INTEGER = 10**15 - 1  # Excel keeps 15 significant digits
_OVERFLOW_SHEET = "long cells"
_DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}


def write_workbook(file: IO[bytes], table: OpinionTable, *, temp_directory: Path) -> None:
    write_sheet(file, "opinions", table.header, _iter_rows(table), temp_directory=temp_directory)


def write_sheet(
    file: IO[bytes], name: str, header: Sequence[str], rows: Iterable[Sequence[object]], *, temp_directory: Path
) -> None:
    """Write a workbook with one table, whose cells must be values that Excel represents exactly."""
    if len(header) > _MAX_COLUMNS:
        raise InputError(f"The table has {len(header):,} columns; Excel's limit is {_MAX_COLUMNS:,}. Use .csv.")
    proxy = _FileProxy(file)
    workbook_writer = _WorkbookWriter(proxy, temp_directory)
    sheet_writer = _SheetWriter(workbook_writer, name, header)
    for row in rows:
        sheet_writer.append_row(row)
    try:
        workbook_writer.workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the wrapped OSError
    finally:
        proxy.file = BytesIO()


def _iter_rows(table: OpinionTable) -> Iterator[list[object]]:
    for document_values, rows in table:
        document_cells = [_convert_value(value) for value in document_values]
        yield from (document_cells + row for row in rows)


def _convert_value(value: object) -> object:
    """Return `value` unchanged if Excel represents it exactly, and otherwise as text."""
    if is_missing(value):
        return None
    if isinstance(value, Decimal) and Decimal(f"{value:.15g}") == value:
        value = float(value)
    if isinstance(value, int) and abs(value) <= _MAX_EXACT_INTEGER:
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, date | time) and not getattr(value, "tzinfo", None) and getattr(value, "year", 2000) > 1900:
        return value
    return replace_surrogates(format_cell(value))


class _FileProxy:
    """After an error, XlsxWriter's archive writes again when it is garbage-collected. Replacing `file` absorbs that."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)


class _WorkbookWriter:
    def __init__(self, file: _FileProxy, temp_directory: Path) -> None:
        options = {"constant_memory": True, "tmpdir": str(temp_directory), "use_zip64": True}
        self.workbook = xlsxwriter.Workbook(file, options)
        self.header_format = self.workbook.add_format({"bold": True})
        self.date_formats = {
            value_type: self.workbook.add_format({"num_format": pattern})
            for value_type, pattern in _DATE_FORMATS.items()
        }
        self._overflow_writer: _SheetWriter | None = None

    def write_overflow(self, text: str, sheet_name: str, cell_reference: str) -> str:
        """Write an overlong `text` in chunks to the overflow sheet, and return the placeholder for its cell."""
        if self._overflow_writer is None:
            self._overflow_writer = _SheetWriter(self, _OVERFLOW_SHEET, ["sheet", "cell", "part", "text"])
        for chunk_number, start in enumerate(range(0, len(text), _CHUNK_LENGTH), 1):
            chunk = text[start : start + _CHUNK_LENGTH]
            self._overflow_writer.append_row([sheet_name, cell_reference, chunk_number, chunk])
        notice = f"too long for Excel: all {len(text):,} characters are in the sheet '{_OVERFLOW_SHEET}'"
        return f"{text[:_CHUNK_LENGTH]} [{notice}]"


class _SheetWriter:
    """Appends rows under a header, and continues in a new sheet after `MAX_ROWS`."""

    def __init__(self, workbook_writer: _WorkbookWriter, name: str, header: Sequence[str]) -> None:
        self._workbook_writer, self._name, self._header = workbook_writer, name, header
        self._sheet_count = 0
        self._start_sheet()

    def append_row(self, values: Sequence[object]) -> None:
        if self._row_count == MAX_ROWS:
            self._start_sheet()
        sheet, row = self._sheet, self._row_count
        self._row_count += 1
        for column, value in enumerate(values):
            if isinstance(value, str):
                if len(value) > _CHUNK_LENGTH and len(value.encode("utf-16-le")) > 2 * _MAX_CELL_UTF16_UNITS:
                    value = self._workbook_writer.write_overflow(value, sheet.name, xl_rowcol_to_cell(row, column))
                sheet.write_string(row, column, value)  # never as a formula or a hyperlink
            elif isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, int | float):
                sheet.write_number(row, column, value)
            elif value is not None:
                date_formats = self._workbook_writer.date_formats
                sheet.write_datetime(row, column, value, date_formats.get(type(value), date_formats[datetime]))

    def _start_sheet(self) -> None:
        self._sheet_count += 1
        sheet_name = f"{self._name} {self._sheet_count}" if self._sheet_count > 1 else self._name
        self._sheet = self._workbook_writer.workbook.add_worksheet(sheet_name)
        self._sheet.freeze_panes(1, 0)
        for column, name in enumerate(self._header):
            self._sheet.set_column(column, column, 80 if name in ("sentence", "text") else 18)
        self._sheet.set_row(0, None, self._workbook_writer.header_format)
        self._row_count = 0
        self.append_row(self._header)
