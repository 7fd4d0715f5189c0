import re
from datetime import date
from zipfile import ZipFile

import openpyxl
import pytest
from helpers.input_files import build_zip, convert_content, read_documents, read_with_warnings

from opinor.document import Document
from opinor.errors import InputError

ANSWERS = [
    ["id", "Answer"],
    [1, "She praised the new toll."],
    [2, "He blamed the old council."],
    [3, "They fear a strike."],
]


def write_workbook(path, merged_ranges=(), stray_cells=(), **rows_by_sheet):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cell_range in merged_ranges:
        sheet.merge_cells(cell_range)
    for reference in stray_cells:
        sheet[reference] = "x"
    workbook.save(path)
    return path


def test_table_is_found_after_notes_a_title_and_a_margin(tmp_path):
    rows = [
        [],
        [None, "Press cuttings"],
        [None, "ID", "Text", "day"],
        [None, "007", "Inés\npraised it.", date(2026, 3, 2)],
        [],
        [None, 8, 42, "#N/A"],
        [None, None, None, 1.5],
    ]
    path = write_workbook(tmp_path / "in.XLSX", notes=[["Read this first, it matters."]], empty=[], data=rows)
    documents, warnings = read_with_warnings(path)
    assert documents == [
        Document("007", "Inés\npraised it.", meta={"day": date(2026, 3, 2)}),
        Document("8", "42", meta={"day": "#N/A"}),
        Document("3", "", meta={"day": 1.5}),
    ]
    assert "'notes' was skipped" in warnings[0] and "the header is row 3" in warnings[1]


def test_every_sheet_with_a_text_column_is_read(tmp_path):
    path = write_workbook(tmp_path / "in.xlsx", March=[["text"], ["One."]], April=[["text"], ["Two."]])
    assert read_documents(path) == [
        Document("1", "One.", meta={"sheet": "March"}),
        Document("2", "Two.", meta={"sheet": "April"}),
    ]


def test_smaller_sheet_with_a_text_like_name_requires_a_selection(tmp_path):
    path = write_workbook(tmp_path / "in.xlsx", Data=ANSWERS, Log=[["by", "Comment"], ["MV", "Checked all the rows."]])
    with pytest.raises(InputError, match=r"--text-column: 'Answer \(Data\)', 'Comment \(Log\)'"):
        read_documents(path)
    assert len(read_documents(path, text="Answer")) == 3


@pytest.mark.parametrize("stray_cells", [(), ("H9",), ("XFD1048576",)])
def test_merged_cells_are_filled_and_stray_cells_are_skipped(tmp_path, stray_cells):
    rows = [
        [None, "Cuttings"],
        [None, "outlet", "text"],
        [None, "Post", "One."],
        [None, None, "Two."],
        [None, None, "3."],
    ]
    path = write_workbook(tmp_path / "in.xlsx", ["B1:C1", "B3:B4"], stray_cells, data=rows)
    documents, warnings = read_with_warnings(path)
    assert [(document.text, document.meta["outlet"]) for document in documents] == [
        ("One.", "Post"),
        ("Two.", "Post"),
        ("3.", None),
    ]
    assert ("outside the table" in warnings[-1]) == bool(stray_cells)


def test_stray_cell_in_a_sheet_without_a_dimension(tmp_path):
    with ZipFile(write_workbook(tmp_path / "a.xlsx", stray_cells=["XFD1048576"], data=ANSWERS)) as package:
        members = {name: re.sub(rb"<dimension [^>]*>", b"", package.read(name)) for name in package.namelist()}
    assert [document.id for document in convert_content(tmp_path / "b.xlsx", build_zip(members))] == ["1", "2", "3"]


def test_merged_cells_are_filled_in_opendocument(tmp_path):
    def format_cell(text, attributes=""):
        return f'<table:table-cell office:value-type="string" {attributes}><text:p>{text}</text:p></table:table-cell>'

    rows = [
        format_cell("outlet") + format_cell("text"),
        format_cell("Post", 'table:number-rows-spanned="2"') + format_cell("One."),
        "<table:covered-table-cell/>" + format_cell("Two."),
    ]
    prefixes = ("office", "table", "text")
    namespaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in prefixes)
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="data">{table}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>",
    }
    documents = convert_content(tmp_path / "in.ods", build_zip(members))
    assert [document.meta["outlet"] for document in documents] == ["Post", "Post"]


def test_file_that_is_not_a_workbook_is_rejected(tmp_path):
    with pytest.raises(InputError, match=r"in\.xlsx cannot be read"):
        convert_content(tmp_path / "in.xlsx", "id,text")
