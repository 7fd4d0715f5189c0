import pytest
from helpers.parsing import get_span_text, parse_sentence, predict_roles


@pytest.mark.parametrize(
    ("text", "verb"),
    [
        ("The mayor praised the toll.", "praised"),
        ("The toll was praised by the mayor.", "praised"),
        ("The mayor wants to cut the toll.", "cut"),
        ("We met the mayor, who praised the toll.", "praised"),
    ],
)
def test_roles_are_labelled_across_syntactic_constructions(text, verb):
    sentence = parse_sentence(text)
    arguments = predict_roles(sentence)
    roles = {
        argument.label: get_span_text(sentence, argument.span).lower()
        for argument in arguments
        if sentence.words[argument.verb] == verb
    }
    assert roles == {"A0": "the mayor", "A1": "the toll"}


def test_sentence_without_a_verb_has_no_roles():
    assert predict_roles(parse_sentence("A fine morning.")) == []
