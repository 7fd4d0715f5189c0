import json

import pytest

from opinor import InputError
from opinor.formats.annotations import read_annotations


@pytest.mark.parametrize(
    "content", ['{"id": "a", "text": "x"}\n{"id": "b", "text": "y"}', '[{"id": "a", "text": "x"}]']
)
def test_records_with_the_suffix_json_are_detected(read_json, content):
    assert read_json(content)[0][0].id == "a"


def test_the_semeval_and_mpqa_corpora_are_detected(data):
    issues = []
    hotels = read_annotations(
        data / "semeval22/opener_en/dev.json", labels={"Intensity": "ignore"}, report=issues.extend
    )
    assert len(hotels) == 249
    assert [issue.reason for issue in issues] == ["later fragments of a split expression or source"] * 24
    assert len(read_annotations(data / "mpqa-2.0", report=issues.extend)) == 643
    assert len(issues) == 26


@pytest.mark.parametrize(
    ("content", "message"), [('[{"data": {"text": "cut', "not valid JSON"), ([{"name": "x"}], "not a record")]
)
def test_unknown_format_raises_with_the_cause(read_json, content, message):
    with pytest.raises(InputError, match=message):
        read_json(content)


@pytest.mark.parametrize(("start", "end", "expected"), [(1, 3, ["'we'"]), (5, 8, []), (12, 16, [])])
def test_span_inside_a_word_is_kept_and_reported(tmp_path, start, end, expected):
    record = {"id": "1", "text": "Owen didn't like it.", "opinions": [{"expression": {"start": start, "end": end}}]}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    issues = []
    (document,) = read_annotations(tmp_path / "a.jsonl", report=issues.extend)
    assert document.opinions[0].expression.range == (start, end)
    assert [issue.invalid_value for issue in issues if issue.is_kept] == expected
