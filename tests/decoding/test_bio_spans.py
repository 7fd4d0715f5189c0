"""Span candidates and their probabilities, checked against exhaustive enumeration of tag paths."""

import numpy as np
import pytest
from helpers.brute_force import compute_probability, draw_score_batch, enumerate_paths
from hypothesis import given
from hypothesis import strategies as st

from opinor.decoding.bio_spans import build_bio_chains, encode_bio_tags, find_span_candidates, merge_n_best
from opinor.decoding.candidates import SpanCandidate

KINDS = ("opinion", "statement")


def decode_spans(path):
    for start, tag in enumerate(path):
        if tag % 2:
            yield (start, next(end for end in range(start + 1, len(path) + 1) if path[end:][:1] != (tag + 1,))), tag


def compute_span_probabilities(scores, span, begin_tag, best_path, conditional):
    start, end = span
    neighbours = [i for i in (start - 1, end) if conditional and 0 <= i < len(best_path)]

    def has_same_neighbours(path):
        return all(path[i] == best_path[i] for i in neighbours)

    def is_absent(path):
        return not any(path[start:end]) if conditional else not {begin_tag, begin_tag + 1} & set(path[start:end])

    return compute_probability(
        scores, lambda path: (span, begin_tag) in decode_spans(path), has_same_neighbours
    ), compute_probability(scores, is_absent, has_same_neighbours)


@pytest.mark.parametrize("conditional", [True, False])
@given(draw_score_batch(), st.sampled_from([1, 3, 10]))
def test_candidates_and_probabilities_match_brute_force(conditional, batch, n):
    sentence_candidates = find_span_candidates(build_bio_chains(*batch), KINDS, n=n, conditional=conditional)
    for candidates, scores in zip(sentence_candidates, enumerate_paths(*batch), strict=True):
        expected = {}
        for rank, path in enumerate(list(scores)[:n], 1):
            for span, begin_tag in decode_spans(path):
                if (span, begin_tag) not in expected:
                    probabilities = compute_span_probabilities(scores, span, begin_tag, path, conditional)
                    keep, discard = (pytest.approx(probability, abs=1e-9) for probability in probabilities)
                    expected[span, begin_tag] = SpanCandidate(span, keep, discard, rank, KINDS[begin_tag // 2])
        assert candidates == list(expected.values())


def test_empty_batch_yields_no_candidates():
    assert (
        find_span_candidates(build_bio_chains(np.zeros((0, 3)), np.zeros((3, 3)), []), KINDS, n=3, conditional=False)
        == []
    )


def test_long_sentence_with_large_scores_does_not_overflow():
    emissions = np.tile([[200.0, 0, 0], [0, 200, 0], [0, 0, 200]], (300, 1))
    [candidates] = find_span_candidates(
        build_bio_chains(emissions, np.ones((3, 3)), [900]), KINDS, n=1, conditional=False
    )
    assert candidates == [((i, i + 2), pytest.approx(1), pytest.approx(0), 1, "opinion") for i in range(1, 900, 3)]


def test_first_of_two_overlapping_spans_is_encoded():
    assert encode_bio_tags(6, [((1, 3), 0), ((2, 4), 1), ((3, 5), 1)]) == [0, 1, 2, 3, 4, 0]


def test_merged_n_best_prefers_lower_ranks():
    best, overlapping, disjoint = (
        SpanCandidate((1, 3), 0.1, 0, 1),
        SpanCandidate((2, 5), 0.9, 0, 2),
        SpanCandidate((4, 6), 0.1, 0, 3),
    )
    assert merge_n_best([disjoint, overlapping, best]) == [best, disjoint]
