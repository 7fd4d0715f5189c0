"""A run must not read its own or earlier outputs, or mix two versions of an input."""

import json
import os
import sys

import pytest
from helpers.batch import NEGATIVE_TEXT, POSITIVE_TEXT, build_article_rows, cache_models  # noqa: F401
from helpers.input_files import write_jsonl
from helpers.output_files import read_output

from opinor.batch.processor import ExtractionOptions
from opinor.batch.resumable_job import extract_to_file
from opinor.errors import InputError
from opinor.formats.collection import Collection, read_file
from opinor.formats.tabular.column_detection import ColumnSelection


@pytest.fixture
def input_directory(tmp_path):
    directory = tmp_path / "inputs"
    directory.mkdir()
    (directory / "a.txt").write_text(POSITIVE_TEXT)
    (directory / "b.csv").write_text(f"holder,text\nNobody,{NEGATIVE_TEXT}\n")
    return directory


def parse_ids(records_text):
    return [json.loads(line)["id"] for line in records_text.splitlines()]


@pytest.mark.parametrize("output_name", ["results.jsonl", "results.txt", "results"])
def test_stdout_redirected_into_the_input_directory_is_not_read(run, input_directory, monkeypatch, output_name):
    output_path = input_directory / output_name
    with output_path.open("w") as output_file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", output_file)
        assert run("extract", input_directory).status == 0
        assert "also this run's output" in run("extract", output_path).err
    assert parse_ids(output_path.read_text()) == ["a.txt", "1"]


def test_a_file_that_tee_fills_during_the_run_is_not_read(input_directory):
    (input_directory / "results.jsonl").touch()
    collection = Collection([input_directory], ColumnSelection())
    write_jsonl(input_directory / "results.jsonl", build_article_rows(3))
    assert len(list(collection)) == 2


@pytest.mark.parametrize("suffix", ["jsonl", "jsonl.gz", "csv", "tsv.gz", "xlsx", "parquet"])
def test_an_earlier_output_is_skipped_and_can_be_replaced(run, input_directory, suffix):
    output_path = input_directory / f"out.{suffix}"
    assert run("extract", input_directory, "-o", output_path).status == 0
    status, stdout, stderr = run("extract", input_directory)
    assert (status, parse_ids(stdout)) == (0, ["a.txt", "1"]) and f"out.{suffix} was skipped" in stderr
    assert run("extract", input_directory, "-o", output_path, "--overwrite").status == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_earlier_redirected_records_are_skipped_under_any_name(run, input_directory, encoding):
    (input_directory / "results.txt").write_text(run("extract", input_directory).out, encoding=encoding)
    assert parse_ids(run("extract", input_directory).out) == ["a.txt", "1"]


@pytest.mark.parametrize(("command", "name"), [("report", "out.html"), ("report", "out.csv"), ("stances", "out.csv")])
def test_reports_and_summary_tables_are_skipped(run, input_directory, tmp_path, command, name):
    run("extract", input_directory, "-o", tmp_path / "results.jsonl")
    assert run(command, tmp_path / "results.jsonl", "-o", input_directory / name).status == 0
    assert parse_ids(run("extract", input_directory).out) == ["a.txt", "1"]


def test_records_are_read_if_named_or_alone_in_their_directory(run, input_directory, tmp_path):
    records_path = tmp_path / "records" / "out.jsonl"
    run("extract", input_directory, "-o", records_path)
    for argument in (records_path, records_path.parent):
        assert parse_ids(run("extract", argument).out) == ["a.txt", "1"]


def reverse_lines(path):
    path.write_text("".join(reversed(path.read_text().splitlines(keepends=True))))
    os.utime(path, (0, 0))  # differs from the original even on a file system with coarse timestamps


def append_line(path):
    with path.open("a") as file:
        file.write('{"text": ""}\n')


@pytest.mark.parametrize("modify_file", [reverse_lines, append_line, lambda path: path.write_text(""), os.unlink])
@pytest.mark.parametrize("rows_read", [1, 200])
def test_a_table_that_changes_while_it_is_read_raises(tmp_path, modify_file, rows_read):
    input_path = write_jsonl(tmp_path / "in.jsonl", build_article_rows(200))
    documents = iter(Collection([input_path], ColumnSelection()))
    for _ in range(rows_read):
        next(documents)
    modify_file(input_path)
    with pytest.raises(InputError, match=r"in\.jsonl changed during the run"):
        next(documents)


def test_a_single_document_file_that_changes_fails(input_directory):
    (input_file,) = Collection([input_directory / "a.txt"], ColumnSelection())
    append_line(input_file.path)
    assert "a.txt changed during the run" in read_file(input_file).error


def test_a_changed_input_writes_no_output_and_resumes_once_restored(run, tmp_path):
    rows = [{"id": str(index), "text": ""} for index in range(600)]
    input_path, output_path = write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "out.jsonl"

    def rewrite_input(stage, completed, total):
        if (stage, completed) == ("Reading", 1):
            reverse_lines(input_path)

    collection = Collection([input_path], ColumnSelection())
    with pytest.raises(InputError, match=r"changed during the run.*--overwrite"):
        extract_to_file(collection, output_path, ExtractionOptions(), workers=1, progress=rewrite_input)
    assert not output_path.exists()
    write_jsonl(input_path, rows)
    assert run("extract", input_path, "-o", output_path, "--resume").status == 0
    assert [record["id"] for record in read_output(output_path)] == [row["id"] for row in rows]
