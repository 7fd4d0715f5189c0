import json

import pytest
from helpers.annotations import TEXT, summarize_opinions

from opinor import InputError


def make_region(region_id, phrase, label, result_type="labels", control="label"):
    start = TEXT.index(phrase)
    value = {"start": start, "end": start + len(phrase), "text": phrase.replace("\n", "\\n"), result_type: [label]}
    return {"id": region_id, "type": result_type, "from_name": control, "to_name": "text", "value": value}


def make_relation(from_id, to_id, direction="right", labels=()):
    return {"type": "relation", "from_id": from_id, "to_id": to_id, "direction": direction, "labels": list(labels)}


RESULTS = [
    make_region("e", "love", "Positive", "choices", "polarity"),
    make_region("e", "love", "Opinion"),
    make_region("s", "Guests", "Holder"),
    make_region("t", "the quiet\nrooms", "Thing"),
    make_relation("s", "e"),
    make_relation("t", "e", "left", ["target"]),
]
EXPECTED_OPINIONS = [("love", "Guests", ["the quiet\nrooms"], "positive")]


def make_task(*annotations, **data):
    return {"id": 7, "data": data or {"text": TEXT}, "annotations": list(annotations), "predictions": [3]}


def test_a_label_studio_export_gives_its_regions_relations_and_other_data(read_json):
    (document,), issues = read_json([make_task({"result": RESULTS}, review=TEXT, html="x" * 99, stars=4)])
    assert (summarize_opinions(document), issues) == (EXPECTED_OPINIONS, [])
    assert (document.id, document.text, document.meta) == ("7", TEXT, {"html": "x" * 99, "stars": 4})


@pytest.mark.parametrize(
    "annotations",
    [
        [{"result": RESULTS, "updated_at": "2026-03-02"}, {"result": [], "updated_at": "2026-03-01"}],
        [{"result": RESULTS, "ground_truth": True}, {"result": [], "updated_at": "2026-03-01"}],
    ],
)
def test_of_several_annotations_the_ground_truth_or_the_latest_is_kept(read_json, annotations):
    (document,), issues = read_json([make_task(*annotations)])
    assert (summarize_opinions(document), issues) == (EXPECTED_OPINIONS, ["further annotations of one text"])


def test_unannotated_tasks_are_not_read_as_gold(read_json):
    unannotated = make_task() | {"predictions": [{"result": RESULTS}]}
    documents, issues = read_json(
        [unannotated, make_task({"result": [], "was_cancelled": True}), make_task({"result": []})]
    )
    assert [document.opinions for document in documents] == [()]
    assert issues == ["tasks that were skipped or are not annotated yet"] * 2


@pytest.mark.parametrize("offset_type", [float, str])
def test_float_and_string_offsets_are_read_as_integers(read_json, offset_type):
    results = json.loads(json.dumps(RESULTS), parse_int=offset_type)
    (document,), issues = read_json([make_task({"result": results})])
    assert (summarize_opinions(document), issues) == (EXPECTED_OPINIONS, [])


def test_results_without_offsets_are_reported(read_json):
    rating = {"type": "rating", "from_name": "stars", "value": {"rating": 3}}
    assert "'stars'" in read_json([make_task({"result": [*RESULTS, rating]})])[1][0]
    assert read_json([make_task({"result": [*RESULTS, rating]})], labels={"stars": "ignore"})[1] == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([{"text": TEXT, "label": [], "annotation_id": 1}], "item 1: .*JSON-MIN"),
        ([make_task({"result": RESULTS}), make_task({})], "item 2 .*lacks the field 'result'"),
        ([make_task({"result": RESULTS}), 5], "item 2: expected an object"),
        ([make_task({"result": RESULTS}, text="/data/upload/1.txt")], "no usable document"),
    ],
)
def test_unusable_file_raises_with_the_cause(read_json, content, message):
    with pytest.raises(InputError, match=message):
        read_json(content)
