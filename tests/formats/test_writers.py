import csv
import errno
import gc
import io
from contextlib import closing
from functools import partial

import pandas
import pytest

from opinor.document import Document, Opinion, Span
from opinor.formats import writers
from opinor.formats.tabular.opinion_table import ColumnProfile, OpinionTable, build_opinion_rows
from opinor.formats.writers import write_table


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("out.tsv", "\t")])
def test_csv_escapes_formulas_reports_them_and_keeps_line_breaks(tmp_path, name, delimiter):
    text, warnings = "=She hates it", []
    rows = build_opinion_rows(Document("", text, (Opinion(Span.of(text, (5, 10)), Span.of(text, (0, 4))),)))
    table = OpinionTable({"=h": ColumnProfile()}, [("-abc", {"=h": "=a\r\nb\ud83d"}, rows)])
    write_table(tmp_path / name, table, tmp_path, warnings.append)
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file, delimiter=delimiter)
    assert [row[key] for key in ("id", "'=h", "sentence", "source")] == ["'-abc", "'=a\r\nb\ufffd", "'" + text, "'=She"]
    assert "apostrophe: 2 in '=h', 1 in 'id', 1 in 'sentence', 1 in 'source'." in warnings[0]


@pytest.mark.parametrize(
    ("name", "read_table"),
    [
        ("out.csv", pandas.read_csv),
        ("out.xlsx", partial(pandas.read_excel, engine="openpyxl")),
        ("out.parquet", pandas.read_parquet),
    ],
)
def test_author_and_entity_columns_round_trip(tmp_path, name, read_table):
    opinion = Opinion(Span(6, 12, "a liar"), targets=(Span(0, 2, "He", "Piers Lund"),), by_author=True)
    rows = build_opinion_rows(Document("1", "He is a liar.", (opinion,)))
    write_table(tmp_path / name, OpinionTable({}, [("1", {}, rows)]), tmp_path)
    table = read_table(tmp_path / name)
    assert table["by_author"].dtype == bool
    assert table[["by_author", "target_entity"]].to_numpy().tolist() == [[True, '["Piers Lund"]']]


class FullDiskFile(io.BytesIO):
    def write(self, data):
        if self.tell() + len(data) > 100:
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().write(data)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_full_disk_raises_one_oserror(tmp_path, monkeypatch, name):
    monkeypatch.setattr(writers, "open_output", lambda *_: closing(FullDiskFile()))
    with pytest.raises(OSError, match="No space left"):
        write_table(tmp_path / name, OpinionTable({}, [("1", {}, build_opinion_rows(Document("1", "")))]), tmp_path)
    gc.collect()
