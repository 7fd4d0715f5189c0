from datetime import datetime

import openpyxl
import pytest

from opinor.document import Document
from opinor.formats.tabular import excel_writer
from opinor.formats.tabular.opinion_table import ColumnProfile, OpinionTable, build_opinion_rows
from opinor.formats.writers import write_table


def write_values(path, values):
    """Write one document per value, with the value in column B, and load the workbook."""
    rows = build_opinion_rows(Document("", ""))
    table = OpinionTable({"v": ColumnProfile()}, [("007", {"v": value}, rows) for value in values])
    write_table(path, table, path.parent)
    return openpyxl.load_workbook(path)


def test_strings_are_never_formulas_and_values_keep_their_types(tmp_path):
    values = ["=1+1", "{=A1}", "http://example.org", "<r>a & b</r>", "007", 1.5, True, datetime(2026, 3, 2, 9, 30)]
    cells = write_values(tmp_path / "out.xlsx", [*values, 2**60, float("nan"), "a\ud83d"]).active["B"][1:]
    assert [cell.value for cell in cells] == [*values, str(2**60), None, "a\ufffd"]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_rows_over_the_limit_continue_in_a_new_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(excel_writer, "MAX_ROWS", 3)
    workbook = write_values(tmp_path / "out.xlsx", range(5))
    columns = {sheet.title: [cell.value for cell in sheet["B"]] for sheet in workbook}
    assert columns == {"opinions": ["v", 0, 1], "opinions 2": ["v", 2, 3], "opinions 3": ["v", 4]}


@pytest.mark.parametrize("text", ["word," * 9000, "😀" * 17_000], ids=["letters", "emoji"])
def test_cell_over_the_limit_is_stored_in_the_overflow_sheet(tmp_path, text):
    workbook = write_values(tmp_path / "out.xlsx", [text, "x" * 32_767])
    assert workbook["opinions"]["B2"].value.endswith("are in the sheet 'long cells']")
    assert workbook["opinions"]["B3"].value == "x" * 32_767
    _, *chunks = workbook["long cells"].values
    assert {chunk[:2] for chunk in chunks} == {("opinions", "B2")}
    assert "".join(chunk[3] for chunk in chunks) == text
