"""Model directories and records that Opinor 0.1.0 wrote still load, and give what that release gave."""

import json
from pathlib import Path

import pytest

import opinor
from opinor.formats.records import read_records

RELEASE_DIRECTORY = Path(__file__).parent / "data" / "release_0_1_0"


def read_json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def select_release_fields(value, release_value):
    """Recursively drop the keys of `value` that `release_value` lacks, since later versions add keys."""
    if isinstance(value, dict) and isinstance(release_value, dict):
        return {key: select_release_fields(value[key], release_value[key]) for key in release_value if key in value}
    if isinstance(value, list) and isinstance(release_value, list) and len(value) == len(release_value):
        return list(map(select_release_fields, value, release_value, strict=True))
    return value


@pytest.mark.parametrize("scorer", ["neural", "classic"])
def test_release_model_predicts_the_same_opinions(scorer):
    expected = read_json_lines(RELEASE_DIRECTORY / f"{scorer}_output.jsonl")
    expected_opinions = [opinion for record in expected for opinion in record["opinions"]]
    assert {opinion["kind"] for opinion in expected_opinions} == {"opinion", "statement"}
    for opinion in expected_opinions:
        opinion["confidence"] = pytest.approx(opinion["confidence"], abs=0.02)  # int8 kernels differ between CPUs
    extractor = opinor.load(RELEASE_DIRECTORY / scorer, statements=True)
    documents = extractor.pipe(opinor.Document(record["id"], record["text"]) for record in expected)
    assert select_release_fields([document.to_dict() for document in documents], expected) == expected


@pytest.mark.parametrize("name", ["records.jsonl", "gold.jsonl", "neural_output.jsonl", "classic_output.jsonl"])
def test_release_records_load_with_every_field_intact(name):
    expected = read_json_lines(RELEASE_DIRECTORY / name)
    documents = list(read_records(RELEASE_DIRECTORY / name))
    assert select_release_fields([document.to_dict() for document in documents], expected) == expected
    assert not any(opinion.by_author for document in documents for opinion in document.opinions)


def test_report_accepts_release_records(run, tmp_path):
    status, _, stderr = run("report", RELEASE_DIRECTORY / "records.jsonl", "-o", tmp_path / "holders.csv")
    assert status == 0, stderr
    assert "Ines Varga" in (tmp_path / "holders.csv").read_text("utf-8-sig")
