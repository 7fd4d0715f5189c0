import numpy as np

from opinor.decoding.attributes import AttributedCandidates, OpinionAttributes
from opinor.decoding.candidates import Candidates, SelectedLink
from opinor.pipeline.nested_sources import find_reporter_chains

EMPTY_FIELDS = (), (), np.empty((0, 0)), np.empty(0)


def find_chains(*rows):
    """Each row is an expression's source, and its score for each source as its reporter."""
    attributes = [OpinionAttributes(reporter_scores=scores) for _, scores in rows]
    links = [SelectedLink(index, source) for index, (source, _) in enumerate(rows)]
    return find_reporter_chains(AttributedCandidates(*EMPTY_FIELDS, attributes=attributes), links)


def test_reporters_are_ordered_outermost_first():
    assert find_chains((0, [0, 0, 0]), (1, [0.9, 0, 0]), (2, [0.2, 0.8, 0])) == [[], [0], [0, 1]]


def test_an_opinion_with_no_source_can_be_reported():
    assert find_chains((0, [0]), (None, [0.9])) == [[], [0]]


def test_no_source_reports_itself_even_in_a_cycle():
    assert find_chains((0, [0.9, 0.9]), (1, [0.9, 0.9])) == [[1], [0]]


def test_only_a_selected_source_with_a_nonzero_score_reports():
    assert find_chains((0, [0, 0, 0.9]), (1, [0, 0, 0])) == [[], []]


def test_a_scorer_without_attributes_gives_null():
    assert find_reporter_chains(Candidates(*EMPTY_FIELDS), [SelectedLink(0, 0)]) == [None]
