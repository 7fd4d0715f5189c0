"""What `opinor extract` writes and reports for particular input formats."""

from pathlib import Path

from helpers.input_files import write_files
from helpers.output_files import read_output

FAILING_INPUTS = Path(__file__).parents[1] / "formats" / "failing_inputs"


def test_metadata_table_adds_columns_and_is_never_overwritten(run, tmp_path):
    write_files(tmp_path, {"news/a.txt": "", "news/b.txt": "", "table.csv": "file,outlet\nb.txt,Post\n"})
    arguments = ["extract", tmp_path / "news", "--metadata", tmp_path / "table.csv", "--overwrite", "-o"]
    result = run(*arguments, tmp_path / "out.csv")
    assert [(row["id"], row["outlet"]) for row in read_output(tmp_path / "out.csv")] == [
        ("a.txt", ""),
        ("b.txt", "Post"),
    ]
    assert result.status == 0 and "no row for 1 of the input files: 'a.txt'" in result.err
    assert "is also an input" in run(*arguments, tmp_path / "table.csv").err


def test_summary_and_table_name_the_scanned_page(run, tmp_path):
    result = run("extract", FAILING_INPUTS / "onescan.pdf", "-o", tmp_path / "out.csv")
    assert "onescan.pdf: page 2" in result.err
    assert {row["pages_without_text"] for row in read_output(tmp_path / "out.csv")} == {"2"}


def test_summary_names_the_escaped_columns(run, tmp_path):
    result = run("extract", FAILING_INPUTS / "apostrophe.csv", "-o", tmp_path / "out.csv")
    assert "leading apostrophe: 1 in 'id', 1 in 'user'." in result.err


def test_deeply_nested_row_is_one_failed_document(run, tmp_path):
    result = run("extract", FAILING_INPUTS / "deep2000.jsonl", "-o", tmp_path / "out.csv")
    assert result.status == 1 and "1 document failed" in result.err
    assert {row["id"] for row in read_output(tmp_path / "out.csv")} == {"1", "2", "3"}
