import pytest
from helpers.parsing import get_span_text, parse_sentence

from opinor.classic.autoslog import PatternStatistics, extract_pattern_features, find_pattern_matches

PATTERN_CASES = [
    ("The mayor was angered by the delay.", "<subj> PassVp(anger)", "The mayor"),
    ("The mayor complained loudly.", "<subj> ActVp(complain)", "The mayor"),
    ("The mayor voiced her doubts.", "<subj> ActVp(voice) Dobj(doubt)", "The mayor"),
    ("The mayor refused to sign the order.", "<subj> ActInfVp(refuse to sign)", "The mayor"),
    ("The mayor was forced to resign.", "<subj> PassInfVp(force to resign)", "The mayor"),
    ("The mayor is a critic of the toll.", "<subj> AuxVp(be) Dobj(critic)", "The mayor"),
    ("The mayor is angry.", "<subj> AuxVp(be) Adjp(angry)", "The mayor"),
    ("The delay angered the mayor.", "ActVp(anger) <dobj>", "the mayor"),
    ("They built it to please the mayor.", "InfVp(to please) <dobj>", "the mayor"),
    ("The plan failed to impress the mayor.", "ActInfVp(fail to impress) <dobj>", "the mayor"),
    ("The plan was expected to please the mayor.", "PassInfVp(expect to please) <dobj>", "the mayor"),
    ("The loudest critic was the mayor.", "Subj(critic) AuxVp(be) <dobj>", "the mayor"),
    ("We read a complaint from the mayor.", "Np(complaint) Prep(from) <np>", "the mayor"),
    ("The warning came from the mayor.", "ActVp(come) Prep(from) <np>", "the mayor"),
    ("The toll was condemned by the mayor.", "PassVp(condemn) Prep(by) <np>", "the mayor"),
    ("We hope to hear from the mayor.", "InfVp(to hear) Prep(from) <np>", "the mayor"),
    ("We noticed the mayor's anger.", "<possessive> Np(anger)", "the mayor"),
]


def list_extractions(text):
    sentence = parse_sentence(text)
    return [(match.pattern, get_span_text(sentence, match.span)) for match in find_pattern_matches(sentence)]


@pytest.mark.parametrize(("text", "pattern", "phrase"), PATTERN_CASES, ids=[row[1] for row in PATTERN_CASES])
def test_each_of_the_17_pattern_types_matches(text, pattern, phrase):
    assert (pattern, phrase) in list_extractions(text)


def test_selectional_restriction_excludes_non_source_classes():
    assert list_extractions("The truck hit the mayor.") == [("ActVp(hit) <dobj>", "the mayor")]


def test_coordinated_subjects_are_each_extracted():
    assert [phrase for _, phrase in list_extractions("The mayor and the teachers complained.")] == [
        "The mayor",
        "the teachers",
    ]


@pytest.mark.parametrize(("counts", "is_reliable"), [((1, 1), False), ((2, 1), False), ((2, 2), True), ((5, 3), True)])
def test_reliable_pattern_needs_frequency_above_1_and_precision_above_half(counts, is_reliable):
    assert PatternStatistics(*counts).is_reliable == is_reliable


@pytest.mark.parametrize(("counts", "frequency", "probability_bin"), [((1, 1), 1, 4), ((10, 5), 2, 2), ((10, 1), 2, 0)])
def test_pattern_features_are_binned(counts, frequency, probability_bin):
    _, mayor, complained, _ = extract_pattern_features(
        parse_sentence("The mayor complained."), {"<subj> ActVp(complain)": counts}
    )
    assert mayor == [
        "SourcePatt-Freq=0",
        "SourcePatt-Prob=0",
        f"SourceExtr-Freq={frequency}",
        f"SourceExtr-Prob={probability_bin}",
    ]
    assert complained[:3] == [f"SourcePatt-Freq={frequency}", f"SourcePatt-Prob={probability_bin}", "SourceExtr-Freq=0"]
