import pytest
from helpers.parsing import get_span_text, parse_sentence

from opinor.classic.lexicon import match_lexicon
from opinor.classic.srl import SemanticArgument
from opinor.papers import baselines


def get_span_texts(sentence, spans):
    return {get_span_text(sentence, span) for span in spans}


def test_baseline_1_selects_every_phrase_of_a_source_class():
    sentence = parse_sentence("The mayor sold a truck to the company.")
    assert get_span_texts(sentence, baselines.find_sources_by_class(sentence)) == {"The mayor", "the company"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The mayor condemned the teacher.", {"The mayor"}),
        ("According to the mayor, the ferry left.", {"the mayor"}),
        ("The mayor's anger grew.", {"The mayor"}),
        ("The teacher was condemned by the mayor.", {"the mayor"}),
        ("The mayor's truck was sold by the teacher.", set()),
    ],
)
def test_baseline_2_selects_four_relations_to_an_opinion_word(text, expected):
    sentence = parse_sentence(text)
    assert get_span_texts(sentence, baselines.find_sources_by_syntax(sentence, match_lexicon(sentence, {}))) == expected


def test_pattern_baseline_uses_only_reliable_patterns():
    sentence = parse_sentence("The mayor condemned the teacher.")
    patterns = {"<subj> ActVp(condemn)": (3, 2), "ActVp(condemn) <dobj>": (4, 2)}
    assert get_span_texts(sentence, baselines.find_sources_by_patterns(sentence, patterns)) == {"The mayor"}


def test_nearest_skips_overlapping_sources_and_prefers_the_earlier():
    assert baselines.link_nearest_sources([(3, 4)], [(5, 6), (3, 5), (1, 2), (9, 10)]) == [((3, 4), (1, 2))]
    assert baselines.link_nearest_sources([(3, 4)], []) == [((3, 4), None)]


def test_srl_baselines_link_verbs_to_their_a0():
    arguments = [
        SemanticArgument(2, "A0", 1, (0, 2)),
        SemanticArgument(2, "A1", 4, (3, 5)),
        SemanticArgument(7, "A0", 6, (6, 7)),
    ]
    assert baselines.link_verbs_to_agents(arguments) == [((2, 3), (0, 2)), ((7, 8), (6, 7))]
    assert baselines.link_opinion_verbs_to_agents(arguments, [(7, 9)]) == [((7, 8), (6, 7))]
