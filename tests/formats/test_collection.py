import gzip
import json
import os
import sys

import pytest
from helpers.input_files import convert_content, read_documents, write_files

from opinor.errors import SetupError
from opinor.formats import collection
from opinor.formats.collection import Collection
from opinor.formats.file_types import READER_MODULES
from opinor.formats.tabular.column_detection import ColumnSelection


def test_generated_ids_are_unique_across_inputs(tmp_path):
    write_files(tmp_path, {"a/1.txt": "", "b/1.txt": "", "x.csv": "text\nHi", "y.csv": "text\nHo"})
    rows = read_documents(tmp_path / "x.csv", tmp_path / "y.csv")
    files = read_documents(tmp_path / "a", tmp_path / "b")
    assert [row.id for row in rows] == ["x.csv:1", "y.csv:1"]
    assert [file.id for file in files] == [f"{tmp_path}/a/1.txt", f"{tmp_path}/b/1.txt"]


def test_invalid_table_in_a_directory_is_one_failed_document(tmp_path):
    table, text_file = read_documents(write_files(tmp_path, {"a.csv": "x,y\n1,2", "b.txt": "Fine."}))
    assert "Which column" in table.error and text_file.text == "Fine."


def test_truncated_file_keeps_its_rows_and_reports_the_rest(tmp_path):
    data = gzip.compress("".join(json.dumps({"text": f"Row {index}."}) + "\n" for index in range(9000)).encode())
    *rows, failure = convert_content(tmp_path / "in.jsonl.gz", data[: len(data) // 2])
    assert len(rows) > 1000 and not any(row.error for row in rows)
    assert f"The rows after row {len(rows):,} were not read" in failure.error


@pytest.mark.parametrize(("char_count", "expected"), [(101, "limit is 100"), (401, "limit of 400 bytes")])
def test_text_over_the_limit_fails_and_is_not_truncated(tmp_path, monkeypatch, char_count, expected):
    monkeypatch.setattr(collection, "MAX_CHARACTERS", 100)
    monkeypatch.setattr("opinor.document.MAX_CHARACTERS", 100)
    at_limit, over_limit = read_documents(write_files(tmp_path, {"a.txt": "x" * 100, "b.txt": "x" * char_count}))
    assert (len(at_limit.text), at_limit.error, over_limit.text) == (100, None, "")
    assert expected in over_limit.error


def test_pipe_is_read_once_and_can_be_iterated_twice(tmp_path):
    read_descriptor, write_descriptor = os.pipe()
    os.write(write_descriptor, b"Piped.")
    os.close(write_descriptor)
    documents = Collection([tmp_path / f"/dev/fd/{read_descriptor}"], ColumnSelection())
    os.close(read_descriptor)
    assert [document.text for document in documents] == [document.text for document in documents] == ["Piped."]


@pytest.mark.parametrize(
    ("suffix", "library", "extra"), [(".pdf", "pypdfium2", "documents"), (".parquet", "pyarrow", "parquet")]
)
def test_missing_extra_names_its_install_command(tmp_path, monkeypatch, suffix, library, extra):
    monkeypatch.delitem(sys.modules, f"opinor.formats.{READER_MODULES[suffix]}", raising=False)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(SetupError, match=rf"pip install '\.\[{extra}\]'"):
        Collection([write_files(tmp_path, {f"a{suffix}": ""})], ColumnSelection())
