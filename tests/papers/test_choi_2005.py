import pytest
from helpers.parsing import find_phrase_tokens, make_parsed_document

from opinor.papers.choi_2005 import score_sources


@pytest.mark.parametrize(
    ("prediction", "expected_matches"),
    [("The mayor of Lisbon", [1, 1, 1]), ("mayor", [1, 1, 0]), ("Lisbon", [1, 0, 0]), ("the toll", [0, 0, 0])],
)
def test_overlap_head_and_exact_matches_are_counted(prediction, expected_matches):
    [example] = make_parsed_document("The mayor of Lisbon praised the toll.").examples
    scores = score_sources(example, [find_phrase_tokens(example.sentence, prediction)], [(0, 19)])
    assert [(counts.precision, counts.recall, counts.gold) for counts in scores.values()] == [
        (100 * matched, 100 * matched, 1) for matched in expected_matches
    ]
