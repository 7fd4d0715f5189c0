import json

import pytest
from helpers.annotations import TEXT, find_span, summarize_opinions

from opinor import Document, InputError, Opinion
from opinor.formats.annotations import write_annotations


def make_field(*texts):
    return [list(texts), [f"{TEXT.index(text)}:{TEXT.index(text) + len(text)}" for text in texts]]


def test_semeval_tuples_of_one_expression_become_one_opinion(read_json):
    shared = {"Source": make_field("Guests"), "Polar_expression": make_field("love"), "Polarity": "Positive"}
    tuples = [
        shared | {"Target": make_field("the bar"), "Intensity": "Strong"},
        shared | {"Target": make_field("rooms")},
        {
            "Source": make_field(),
            "Target": make_field("rooms"),
            "Polar_expression": make_field("quiet"),
            "Polarity": None,
        },
        {
            "Source": make_field(),
            "Target": make_field(),
            "Polar_expression": [["loud"], ["16:20"]],
            "Polarity": "Negative",
        },
    ]
    (document,), issues = read_json([{"sent_id": "r1", "text": TEXT, "opinions": tuples}])
    assert document.id == "r1"
    assert summarize_opinions(document) == [
        ("love", "Guests", ["rooms", "the bar"], "positive"),
        ("quiet", None, ["rooms"], None),
    ]
    assert len(issues) == 2 and "do not fit" in issues[0] and "'Intensity'" in issues[1]


def test_malformed_offsets_are_rejected(read_json):
    with pytest.raises(InputError, match="item 1 is not in the format"):
        read_json([{"sent_id": "a", "text": "x", "opinions": [{"Source": [["x"], ["0-1"]]}]}])


@pytest.mark.parametrize(
    ("sources", "expected"),
    [([(), (), ("Guests",)], [True, True, False]), ([(), ("Guests",), ("Guests",)], [False, False, False])],
)
def test_sourceless_opinions_are_the_authors_only_where_they_predominate(read_json, sources, expected):
    tuples = [{"Source": make_field(*source), "Polar_expression": make_field("love")} for source in sources]
    items = [{"sent_id": str(index), "text": TEXT, "opinions": [opinion]} for index, opinion in enumerate(tuples)]
    documents, _ = read_json(items)
    assert [document.opinions[0].by_author for document in documents] == expected


def test_export_has_one_item_per_document_and_one_tuple_per_target(tmp_path):
    targets = find_span(TEXT, "rooms"), find_span(TEXT, "the bar")
    opinions = (
        Opinion(find_span(TEXT, "love"), find_span(TEXT, "Guests"), targets=targets, polarity="positive"),
        Opinion(find_span(TEXT, "quiet"), kind="judgment", targets=(), polarity="neutral"),
        Opinion(find_span(TEXT, "and"), kind="statement"),
    )
    documents, issues = [Document("r1", TEXT, opinions), Document("r2", "", error="unreadable")], []
    write_annotations(documents, tmp_path / "out.json", format="semeval", report=issues.extend)
    expected_tuples = [
        {"Source": source, "Target": target, "Polar_expression": expression, "Polarity": polarity, "Intensity": None}
        for source, target, expression, polarity in [
            (make_field("Guests"), make_field("rooms"), make_field("love"), "Positive"),
            (make_field("Guests"), make_field("the bar"), make_field("love"), "Positive"),
            ([[], []], [[], []], make_field("quiet"), "Neutral"),
        ]
    ]
    assert json.loads((tmp_path / "out.json").read_text()) == [
        {"sent_id": "r1", "text": TEXT, "opinions": expected_tuples},
        {"sent_id": "r2", "text": "", "opinions": []},
    ]
    assert [(issue.where, issue.is_failure) for issue in issues] == [("document 'r1'", False), ("document 'r2'", True)]
    assert [path.name for path in tmp_path.iterdir()] == ["out.json"]
