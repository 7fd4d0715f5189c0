"""Load the visible worksheets of an Excel or OpenDocument workbook."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from opinor.errors import InputError
from opinor.formats.input_file import InputFile, WarningCallback, check_unpacked_size
from opinor.formats.tabular.cell_values import is_blank
from opinor.formats.tabular.header_detection import is_empty_row

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,7})"')
_MIN_SPARSE_CELL_COUNT = 500_000
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

NumberedRow = tuple[int, list[Any]]


class VerticalMerge(NamedTuple):
    column: int  # an index into a row's cells
    first_row_number: int
    last_row_number: int


@dataclass(frozen=True, slots=True)
class Worksheet:
    name: str
    cell_count: int
    iterate_rows: Callable[[], Iterator[NumberedRow]]  # the non-empty rows, numbered from 1, all of the same length
    merges: Sequence[VerticalMerge]


def load_worksheets(input_file: InputFile, warn: WarningCallback) -> list[Worksheet]:
    source = input_file.get_random_access_source()
    is_sparse = False
    if is_zipfile(source):
        with ZipFile(source) as archive:
            check_unpacked_size(archive)
            is_sparse = _has_sparse_sheet(archive)
    if isinstance(source, BytesIO):
        source.seek(0)
    with CalamineWorkbook.from_object(source) as workbook:
        names = []
        for metadata in workbook.sheets_metadata:
            if metadata.visible != SheetVisibleEnum.Visible:
                warn(f"{input_file.name}: the hidden sheet {metadata.name!r} was skipped.")
            elif metadata.typ == SheetTypeEnum.WorkSheet:
                names.append(metadata.name)
        if is_sparse:
            return _load_sparse_sheets(source, names)
        is_ods = input_file.suffix == ".ods"
        ods_merges = _read_ods_merges(source) if is_ods else {}
        worksheets = []
        for name in names:
            try:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
            except CalamineError as error:
                if "Cell limit exceeded" not in str(error):
                    raise
                if input_file.suffix in (".xlsx", ".xlsm"):  # a sparse sheet without the optional <dimension>
                    return _load_sparse_sheets(source, names)
                raise InputError(
                    f"The sheet {name!r} spans too many cells. Delete the cells outside its table."
                ) from error
            merges = ods_merges.get(name, []) if is_ods else _get_calamine_merges(sheet)
            first_column = sheet.start[1] if sheet.start else 0  # calamine omits leading empty columns
            merges = [merge._replace(column=merge.column - first_column) for merge in merges]
            worksheets.append(Worksheet(name, sheet.height * sheet.width, partial(_iterate_rows, sheet), merges))
        return worksheets


def _has_sparse_sheet(archive: ZipFile) -> bool:
    """Return whether an .xlsx sheet spans far more cells than it stores, as one stray cell at the bottom causes."""
    for member in archive.infolist():
        if member.filename.startswith("xl/worksheets/") and member.filename.endswith(".xml"):
            with archive.open(member) as stream:
                dimension = _DIMENSION.search(stream.read(4096))
            if dimension:
                column_count = sum(26**power * (letter - 64) for power, letter in enumerate(dimension[1][::-1]))
                if column_count * int(dimension[2]) > max(_MIN_SPARSE_CELL_COUNT, member.file_size):
                    return True
    return False


def _load_sparse_sheets(source: Path | BytesIO, names: Iterable[str]) -> list[Worksheet]:
    """Load with openpyxl, which is slower than calamine but does not allocate every cell of the used range."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about formatting features that openpyxl does not support
        workbook = openpyxl.load_workbook(source, data_only=True, keep_links=False)
    worksheets = []
    for name in names:
        sheet = workbook[name]
        # Every public iterator of openpyxl creates the missing cells.
        values = {position: cell.value for position, cell in sheet._cells.items() if not is_blank(cell.value)}
        columns = sorted({column for _, column in values})
        rows = [
            (row_number, [_convert_cell(values.get((row_number, column))) for column in columns])
            for row_number in sorted({row_number for row_number, _ in values})
        ]
        merges = [
            VerticalMerge(columns.index(merged.min_col), merged.min_row, merged.max_row)
            for merged in sheet.merged_cells.ranges
            if merged.min_col in columns
        ]
        worksheets.append(Worksheet(name, len(values), partial(iter, rows), merges))
    return worksheets


def _get_calamine_merges(sheet: CalamineSheet) -> list[VerticalMerge]:
    return [VerticalMerge(left, top + 1, bottom + 1) for (top, left), (bottom, _) in sheet.merged_cell_ranges]


def _read_ods_merges(source: Path | BytesIO) -> dict[str, list[VerticalMerge]]:
    """Read each sheet's merged cells from the XML, since calamine reports none for OpenDocument."""
    with ZipFile(source) as archive:
        content = archive.read("content.xml")
    merges: dict[str, list[VerticalMerge]] = {}
    if b"number-rows-spanned" in content:
        for table in ElementTree.fromstring(content).iter(f"{_ODS_TABLE}table"):
            sheet_merges = merges.setdefault(table.get(f"{_ODS_TABLE}name", ""), [])
            row_number = 1
            for row in table.iter(f"{_ODS_TABLE}table-row"):
                column = 0
                for cell in row:
                    if (row_span := int(cell.get(f"{_ODS_TABLE}number-rows-spanned", 1))) > 1:
                        sheet_merges.append(VerticalMerge(column, row_number, row_number + row_span - 1))
                    column += int(cell.get(f"{_ODS_TABLE}number-columns-repeated", 1))
                row_number += int(row.get(f"{_ODS_TABLE}number-rows-repeated", 1))
    return merges


def _iterate_rows(sheet: CalamineSheet) -> Iterator[NumberedRow]:
    if sheet.height:
        for row_number, cells in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True), 1):
            if not is_empty_row(cells):
                yield row_number, [_convert_cell(cell) for cell in cells]


def _convert_cell(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**63:  # a workbook stores integers as floats
        return int(cell)
    return cell.value if isinstance(cell, CellError) else cell
