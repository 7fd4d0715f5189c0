from dataclasses import replace

import numpy as np

from opinor.classic.scorer import build_candidates
from opinor.classic.srl import SemanticArgument
from opinor.classic.tagging import TaggedSentence
from opinor.decoding.candidates import SpanCandidate
from opinor.decoding.objective import NO_CONF
from opinor.papers.choi_2006 import classify_pairs, find_forced_links, truncate_n_best, union_spans
from opinor.training.decoder_tuning import decode_opinion_links

EXPRESSIONS = [SpanCandidate((2, 3), 0.9, 0.1, 1), SpanCandidate((7, 8), 0.1, 0.9, 3)]
SOURCES = [SpanCandidate((0, 2), 0.9, 0.1, 1), SpanCandidate((6, 7), 0.1, 0.9, 2)]
CANDIDATES = build_candidates(EXPRESSIONS, SOURCES, np.array([[0.6, 0.8], [np.nan, 0.2]]))


def test_truncation_keeps_the_candidates_of_the_n_best_sequences():
    best = truncate_n_best(CANDIDATES, 1)
    assert (best.expressions, best.sources, best.link.tolist()) == (EXPRESSIONS[:1], SOURCES[:1], [[0.6]])
    assert best.no_source.tolist() == [0.4]
    assert truncate_n_best(CANDIDATES, 2).link.tolist() == [[0.6, 0.8]]


def test_classifier_alone_may_link_an_expression_to_two_sources():
    assert classify_pairs(CANDIDATES) == [((2, 3), (0, 2)), ((2, 3), (6, 7))]


def test_verb_and_a0_pair_is_forced_into_the_solution():
    arguments = [
        SemanticArgument(7, "A0", 6, (6, 7)),
        SemanticArgument(2, "A1", 6, (6, 7)),
        SemanticArgument(2, "A0", 1, (1, 2)),
    ]
    forced = find_forced_links(TaggedSentence(None, EXPRESSIONS, SOURCES, arguments, None))
    assert forced.tolist() == [[False, False], [False, True]]
    assert decode_opinion_links(CANDIDATES, NO_CONF) == [((2, 3), (0, 2))]
    assert decode_opinion_links(replace(CANDIDATES, forced=forced), NO_CONF) == [((2, 3), (0, 2)), ((7, 8), (6, 7))]


def test_union_adds_only_spans_disjoint_from_the_ilp_output():
    assert union_spans([(0, 2), (0, 2)], [(1, 3), (5, 6)]) == [(0, 2), (5, 6)]
