from helpers.parsing import make_parsed_document

from opinor.classic.train.config import ClassicTrainingConfig
from opinor.classic.train.lexicon_counts import count_patterns, count_words, pool_counts


def test_content_words_are_counted_in_expressions_and_subjective_elements():
    counts = count_words(
        make_parsed_document("She slammed the silly toll.", ("slammed the", "She"), subjective=["silly"])
    )
    assert counts == {"slam": (1, 1, 1), "silly": (1, 1, 0), "toll": (1, 0, 0)}


def test_pattern_counts_all_matches_and_those_on_a_gold_source():
    document = make_parsed_document("The old mayor complained. The teacher complained too.", ("complained", "mayor"))
    assert count_patterns(document, ClassicTrainingConfig().select_gold_sources) == {"<subj> ActVp(complain)": (2, 1)}


def test_leave_one_out_counts_exclude_the_document_itself():
    total, leave_one_out = pool_counts([{"a": (2, 1), "b": (1, 1)}, {"a": (3, 0)}])
    assert total == {"a": (5, 1), "b": (1, 1)}
    assert leave_one_out == [{"a": (3, 0), "b": (0, 0)}, {"a": (2, 1)}]
