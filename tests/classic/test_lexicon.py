import pytest
from helpers.parsing import parse_sentence

from opinor.classic.features.token import extract_2006_features
from opinor.classic.lexicon import match_lexicon

TEXT = "The mayor strongly condemned the toll."


def test_opinion_word_propagates_to_its_chunk():
    matches = match_lexicon(parse_sentence(TEXT), {})
    assert matches.is_opinion_word[:6] == [False, False, False, True, False, False]
    assert matches.in_opinion_chunk[:6] == [False, False, True, True, False, False]


@pytest.mark.parametrize(
    ("counts", "in_lexicon", "in_dictionary"), [((4, 2, 2), 1, 1), ((4, 2, 1), 1, 0), ((5, 2, 2), 0, 0)]
)
def test_learned_word_must_be_subjective_in_half_of_its_occurrences(counts, in_lexicon, in_dictionary):
    sentence = parse_sentence(TEXT)
    features = extract_2006_features(sentence, match_lexicon(sentence, {"toll": counts}))[5]
    assert ("opinion+0=True" in features, "dictionary+0=True" in features) == (in_lexicon, in_dictionary)
