from opinor.classic.tagging import TaggedSentence
from opinor.classic.train.dataset import GoldLink
from opinor.classic.train.link_classifier import label_pairs
from opinor.decoding.candidates import SpanCandidate


def test_overlapping_pairs_and_pairs_without_a_gold_span_are_excluded():
    expressions, sources = (
        [SpanCandidate(span, 1, 0, 1) for span in spans] for spans in ([(2, 4), (8, 9)], [(0, 1), (3, 6)])
    )
    pairs = label_pairs(TaggedSentence(None, expressions, sources, [], None), [GoldLink("opinion", (2, 3), (0, 2))])
    assert pairs == {(0, 0): True, (1, 0): False}
