import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinor import Document, InputError, Opinion, Span
from opinor.spans import compute_gap, contains, overlaps

TEXT = "😀 Zoë hates it."
HATES = {"start": 6, "end": 11, "text": "hates"}
RANGES = st.builds(lambda start, length: (start, start + length), st.integers(0, 8), st.integers(1, 5))
SPANS = RANGES.map(lambda where: Span.of(TEXT, where))
NAMES = st.none() | st.lists(st.text(max_size=3), max_size=2).map(tuple)
OPINIONS = st.builds(
    Opinion,
    expression=SPANS,
    source=st.none() | SPANS,
    kind=st.sampled_from(["opinion", "statement"]),
    targets=st.none() | st.lists(SPANS, max_size=2).map(tuple),
    polarity=st.sampled_from([None, "positive", "negative", "neutral", "mixed"]),
    holder=st.none() | st.text(max_size=3),
    via=NAMES,
    confidence=st.none() | st.floats(0, 1),
    agents=NAMES,
)


def build_record(**opinion):
    return {"id": "a", "text": TEXT, "opinions": [{"expression": HATES} | opinion]}


@given(st.lists(OPINIONS, max_size=3), st.sampled_from([None, (), ((0, 5), (6, 15))]), st.sampled_from([None, "lost"]))
def test_a_document_survives_json(opinions, sentences, error):
    ordered = tuple(sorted(opinions, key=lambda opinion: opinion.expression.range))
    document = Document("a", TEXT, ordered, {"year": 2026}, error, sentences)
    assert Document.from_dict(json.loads(json.dumps(document.to_dict()))) == document


@given(RANGES, RANGES)
def test_ranges_behave_as_sets_of_positions(a, b):
    in_a, in_b = set(range(*a)), set(range(*b))
    assert overlaps(a, b) == bool(in_a & in_b)
    assert contains(a, b) == (in_a >= in_b)
    assert compute_gap(a, b) == len(set(range(min(in_a | in_b), max(in_a | in_b))) - in_a - in_b)


def test_a_typed_record_may_be_short_unsorted_and_in_any_letter_case():
    opinions = [{"expression": HATES, "polarity": " Negative", "note": "?"}, {"expression": {"start": 2, "end": 5}}]
    expected = Opinion(Span(2, 5, "Zoë")), Opinion(Span(6, 11, "hates"), polarity="negative")
    assert Document.from_dict({"id": 7, "text": TEXT, "opinions": opinions, "x": 1}) == Document("7", TEXT, expected)


@pytest.mark.parametrize(
    ("given_record", "message"),
    [
        ([], "A record must be an object"),
        ({"id": "a"}, "document 'a': 'text' must be a string, but is missing"),
        (build_record(source={"start": 3, "end": 6, "text": "Zoë"}), "source says 'Zoë', but the text at 3:6 is 'oë '"),
        (
            build_record(targets=[{"start": 16, "end": 18}]),
            "target ends at 18, but the text has 15 characters. If these",
        ),
        (build_record(expression={"start": 6, "end": 6}), "opinion 1, expression runs from 6 to 6"),
        (build_record(expression={"start": "6", "end": 11}), "Use integers"),
        (build_record(polarity="angry"), "Use one of: positive, negative, neutral, mixed"),
        (build_record(confidence=97), "Use a number from 0 to 1"),
        (build_record(via="Mora"), "via' must be a list"),
        (build_record() | {"sentences": [0, 15]}, "must be a list of [start, end] pairs"),
    ],
)
def test_a_wrong_record_says_where_and_what(given_record, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Document.from_dict(given_record)
