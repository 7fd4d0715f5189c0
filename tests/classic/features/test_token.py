from helpers.parsing import parse_sentence

from opinor.classic.features.token import extract_2005_features, extract_2006_features
from opinor.classic.lexicon import match_lexicon

TEXT = "The mayor strongly condemned the toll."


def test_2005_features_of_a_single_token():
    sentence = parse_sentence(TEXT)
    assert set(extract_2005_features(sentence, match_lexicon(sentence, {}))[0]) == {
        *("pos-2=<start>", "pos-1=<start>", "pos+0=DET", "pos+1=NOUN", "pos+2=ADV"),
        *("opinion-1=<start>", "opinion+0=False", "opinion+1=False"),
        *("initial-capital", "role=subject", "role-1=None", "argument", "boundary"),
        *("opinion-parent", "parent-subclass=judgment"),
    }


def test_2006_features_add_words_tags_dictionary_and_hypernyms():
    sentence = parse_sentence(TEXT)
    matches = match_lexicon(sentence, {})
    features_of_2005, features_of_2006 = (
        set(extract_2005_features(sentence, matches)[1]),
        set(extract_2006_features(sentence, matches)[1]),
    )
    assert features_of_2005 < features_of_2006
    assert {
        "word-4=<start>",
        "word+2=condemn",
        "word+4=toll",
        "tag+2=VBD",
        "dictionary-parent",
    } <= features_of_2006 - features_of_2005
    assert "hypernym=civil_authority" in features_of_2006
