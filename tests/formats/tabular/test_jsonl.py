import gzip
import json
from datetime import date

import pytest
from helpers.input_files import convert_content, read_documents

from opinor.document import Document, Opinion, Span
from opinor.errors import InputError
from opinor.formats.records import read_records
from opinor.formats.tabular.jsonl import serialize_record

ROWS = [{"id": "007", "text": "Inés\u2028praised it."}, {"id": "8", "text": "No."}]
LINES = [json.dumps(row, ensure_ascii=False) for row in ROWS]
FILES = {
    "plain.jsonl": "\n".join(LINES).encode(),
    "windows.JSONL": ("\r\n \r\n".join(LINES) + "\r\n").encode("utf-8-sig"),
    "mac.ndjson": "\r".join(LINES).encode(),
    "powershell.jsonl": "\r\n".join(LINES).encode("utf-16"),
    "packed.jsonl.gz": gzip.compress("\n".join(LINES).encode()),
    "array.json": json.dumps(ROWS).encode(),
    "indented.jsonl": json.dumps(ROWS, indent=2).encode(),
    "jq.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_json_layouts_yield_the_same_documents_and_records(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert read_documents(tmp_path / name) == list(read_records(tmp_path / name)) == [Document(**row) for row in ROWS]


def test_each_invalid_line_is_a_failed_document(tmp_path):
    path = tmp_path / "in.jsonl"
    lines = ['{"text": "a"', "[1]", '{"id": "k"}', '{"text": 5}', '{"text": null}', '{"text": NaN}', '{"Text": "b"}']
    path.write_text("\n".join(lines))
    documents = read_documents(path)
    assert [document.id for document in documents] == ["1", "2", "k", "4", "5", "6", "7"]
    for index, expected in enumerate(["not valid JSON", "instead of an object", "has no", "must be a string"]):
        assert f"in.jsonl, line {index + 1}" in documents[index].error and expected in documents[index].error
    assert [(document.text, document.error) for document in documents[4:]] == [("", None), ("", None), ("b", None)]


def test_records_stream_until_an_invalid_line(tmp_path):
    (tmp_path / "in.jsonl").write_text(f"{LINES[1]}\n\n{{oops\n")
    records = read_records(tmp_path / "in.jsonl")
    assert next(records).id == "8"
    with pytest.raises(InputError, match=r"in\.jsonl:3: not valid JSON"):
        next(records)


def test_output_records_are_valid_input(tmp_path):
    succeeded = Document("a", "No.", (Opinion(Span(0, 2, "No")),), {"day": 3})
    failed = Document("b", "", error="A scan.")
    content = json.dumps([succeeded.to_dict(), failed.to_dict(), {"text": "x", "error": "mine"}])
    assert convert_content(tmp_path / "in.json", content) == [
        Document("a", "No.", meta={"day": 3}),
        failed,
        Document("3", "x", meta={"error": "mine"}),
    ]


def test_record_is_one_line_of_strict_json():
    text = "é \ud83d \0 \u2028 \\"
    line = serialize_record(
        Document("1", text, meta={"n": [float("nan"), float("inf")], "day": date(2026, 3, 2)})
    ).decode()
    record = json.loads(line, parse_constant=pytest.fail)
    assert len(line.splitlines()) == 1
    assert (record["text"], record["meta"]) == (text, {"n": [None, "Infinity"], "day": "2026-03-02"})


@pytest.mark.parametrize(
    "envelopes",
    [
        [{"message": "The request was completed without errors", "data": ROWS}],
        [{"response": {"docs": ROWS, "facets": [{"name": "toll", "count": 2}]}}],
        [{"train": ROWS[:1], "test": ROWS[1:]}],
        [{"page": 1, "data": ROWS[:1]}, {"page": 2, "data": ROWS[1:]}],
    ],
)
def test_documents_are_unwrapped_from_envelopes(tmp_path, envelopes):
    content = "\n".join(map(json.dumps, envelopes))
    assert convert_content(tmp_path / "in.json", content) == [Document(**row) for row in ROWS]


def test_document_with_nested_texts_is_not_an_envelope(tmp_path):
    documents = convert_content(tmp_path / "in.json", json.dumps({"body": "A post.", "replies": ROWS}))
    assert documents == [Document("1", "A post.", meta={"replies": ROWS})]
