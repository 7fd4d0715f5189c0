import pytest
from helpers.parsing import find_phrase_tokens, parse_sentence, predict_roles

from opinor.classic.features.link import (
    LinkEndpoint,
    bin_distance,
    extract_paper_link_features,
    extract_srl_link_features,
)

FRAME_CASES = [
    ("The mayor praised the toll.", "praised", "The mayor", "frame1=SO subject adjacent main"),
    ("The mayor has never praised the toll.", "praised", "The mayor", "frame2=SO NP very-near VP"),
    ("The mayor praised the toll.", "praised", "The mayor", "frame3=SO NP praise"),
    ("The toll angered the mayor.", "angered", "the mayor", "frame4=OS object anger"),
    ("The mayor gave the council a warning.", "a warning", "The mayor", "frame5=SO NP NP NP"),
    ("The mayor issued a warning.", "a warning", "The mayor", "frame6=SO NP VP NP"),
    ("We met the mayor, who praised the toll.", "praised", "the mayor", "frame7=SO NP who VP"),
    ("The toll was praised by the mayor.", "praised", "the mayor", "frame8=OS adjacent by adjacent"),
]


def make_feature_arguments(text, expression, source):
    sentence = parse_sentence(text)
    arguments = predict_roles(sentence)
    return (
        sentence,
        *(
            LinkEndpoint.from_span(sentence, find_phrase_tokens(sentence, phrase), arguments)
            for phrase in (expression, source)
        ),
        arguments,
    )


@pytest.mark.parametrize(
    ("text", "expression", "source", "frame"), FRAME_CASES, ids=[row[3][:6] for row in FRAME_CASES]
)
def test_each_of_the_eight_frames_is_extracted(text, expression, source, frame):
    assert frame in extract_paper_link_features(*make_feature_arguments(text, expression, source)[:3])


def test_adjacent_spans_have_only_the_first_four_frames():
    features = extract_paper_link_features(
        *make_feature_arguments("The mayor praised the toll.", "praised", "The mayor")[:3]
    )
    assert [name[:6] for name in features if name.startswith("frame")] == ["frame1", "frame2", "frame3", "frame4"]


def test_non_frame_features_are_extracted():
    features = extract_paper_link_features(
        *make_feature_arguments("The toll was praised by the mayor.", "was praised", "the mayor")[:3]
    )
    assert [name for name in features if not name.startswith("frame")] == [
        "word=was",
        "word=praised",
        "opinion-phrase=VP",
        "source-phrase=PP",
        "opinion-role=main",
        "source-role=by-pp",
        "position=OS",
        "distance=very-near",
        "path=pobj<agent^",
        "voice=passive",
    ]


def test_distance_has_four_bins():
    assert list(map(bin_distance, (0, 1, 2, 3, 6, 7))) == ["adjacent", "very-near", "very-near", "near", "near", "far"]


def test_srl_features_are_extracted():
    assert extract_srl_link_features(*make_feature_arguments("The mayor praised the toll.", "praised", "mayor")) == [
        "srl-opinion-exact=True",
        "srl-source-exact=False",
        "srl-frame1=V A0 A0",
        "srl-frame2=V praise A0",
    ]
