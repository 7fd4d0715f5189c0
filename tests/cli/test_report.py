import csv
import json

import pytest
from helpers.documents import NEWS, make_document, make_sentence, write_records

from opinor import Document


def test_several_files_produce_the_same_report_as_one(run, tmp_path):
    assert run("report", write_records(tmp_path, NEWS), "-o", tmp_path / "single.html").status == 0
    run(
        "report",
        write_records(tmp_path, NEWS[:2], "a.jsonl"),
        write_records(tmp_path, NEWS[2:], "b.jsonl"),
        "-o",
        tmp_path / "split.HTML",
    )
    page = (tmp_path / "single.html").read_text("utf-8")
    assert page == (tmp_path / "split.HTML").read_text("utf-8")
    assert "9 opinions and 1 statement in 4 documents, 2 Mar 2026 to 5 Apr 2026" in page


def test_the_csv_escapes_formulas(run, tmp_path):
    documents = [*NEWS, make_document("a5", make_sentence("=SUM(1)", "praised"), make_sentence("Zoë \ud800", "fears"))]
    run("report", write_records(tmp_path, documents), "-o", tmp_path / "holders.csv", "--alias", "Ms Brandt=Ines Varga")
    rows = list(csv.DictReader((tmp_path / "holders.csv").read_text("utf-8-sig").splitlines()))
    assert [row["holder"] for row in rows[3:]] == ["(author)", "'=SUM(1)", "Zoë", ""]
    assert (rows[0]["opinions"], rows[0]["positive_share"], rows[4]["positive_share"]) == ("5", "0.6", "")
    assert json.loads(rows[0]["main_targets"]) == ["the toll", "the ferry", "a vote"]


def test_an_output_is_replaced_only_with_overwrite(run, tmp_path):
    output = tmp_path / "report.html"
    output.write_text("existing")
    outcome = run("report", write_records(tmp_path, NEWS), "-o", output)
    assert (outcome.status, output.read_text()) == (2, "existing")
    assert "--overwrite" in outcome.err
    assert run("report", write_records(tmp_path, NEWS), "-o", output, "--overwrite").status == 0
    assert output.read_text("utf-8").startswith("<!doctype html>")


def test_an_input_is_never_replaced(run, tmp_path):
    results = write_records(tmp_path, NEWS)
    original_bytes = results.read_bytes()
    (tmp_path / "link.html").symlink_to(results)
    outcome = run("report", results, "-o", tmp_path / "link.html", "--overwrite")
    assert (outcome.status, results.read_bytes()) == (2, original_bytes)
    assert "also an input" in outcome.err


def test_an_ambiguous_date_is_an_error_and_keeps_the_old_report(run, tmp_path):
    results, output = (
        write_records(tmp_path, [make_document("a1", make_sentence("Fishermen", "oppose"), Date="01/02/2026")]),
        tmp_path / "r.html",
    )
    assert run("report", results, "-o", output, "--no-dates").status == 0
    original_bytes = output.read_bytes()
    outcome = run("report", results, "-o", output, "--overwrite")
    assert (outcome.status, output.read_bytes()) == (2, original_bytes)
    assert "1 Feb 2026 (dmy) or 2 Jan 2026 (mdy)" in outcome.err
    assert "read as day, month, year" in run("report", results, "-o", output, "--overwrite", "--date-order", "DMY").err


def test_excluded_data_is_reported(run, tmp_path):
    documents = [*NEWS, Document("a5", "", meta={"date": "soon"}, error="Not text.")]
    outcome = run(
        "report", write_records(tmp_path, documents), "-o", tmp_path / "r.html", "--alias", "Mr Nobody=Ines Varga"
    )
    assert outcome.status == 0
    for note in "1 of 5 documents failed", "such as 'soon'", "leave out 1 document", "match no holder":
        assert note in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["results.jsonl", "-o", "r.pdf"], "ends in .html"),
        (["results.csv", "-o", "r.html"], "opinor extract INPUT -o RESULTS.jsonl"),
        (["missing.jsonl", "-o", "r.html"], "missing.jsonl"),
        (["results.jsonl", "./results.jsonl", "-o", "r.html"], "listed twice"),
        (["results.jsonl", "-o", "r.html", "--date-column", "day"], "The columns are: 'date', 'outlet', 'title'"),
        (["results.jsonl", "-o", "r.html", "--min-confidence", "80"], "from 0 to 1"),
    ],
)
def test_invalid_arguments_write_nothing(run, tmp_path, monkeypatch, arguments, message):
    write_records(tmp_path, NEWS)
    monkeypatch.chdir(tmp_path)
    outcome = run("report", *arguments)
    assert outcome.status == 2
    assert message in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["results.jsonl"]


def test_context_and_columns_are_reported(run, tmp_path):
    arguments = "report", write_records(tmp_path, NEWS), "-o", tmp_path / "r.html", "--overwrite"
    assert "no other text, with these fields of its document: id, title, date, outlet." in run(*arguments).err
    messages = run(*arguments, "--context", "all", "--no-columns", "--no-dates").err
    assert "the full text of each document with an opinion, with these fields of its document: id, title." in messages
