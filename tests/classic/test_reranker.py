import numpy as np
import pytest
from helpers.parsing import parse_sentence

from opinor.classic.config import ScorerConfig
from opinor.classic.reranker import extract_span_features, rerank_expressions
from opinor.classic.tagging import TaggedSentence
from opinor.classic.train.dataset import GoldLink
from opinor.classic.train.reranker import train_reranker
from opinor.decoding.candidates import SpanCandidate

CONFIG = ScorerConfig()
EXPRESSIONS = [
    SpanCandidate((1, 2), 0.3, 0.6, 2),
    SpanCandidate((1, 2), 0.5, 0.5, 1, "statement"),
    SpanCandidate((1, 3), 0.1, 0.6, 3),
]


def make_tagged_sentence(predicate):
    sentence = parse_sentence(f"She said it was {predicate}.")
    return TaggedSentence(sentence, EXPRESSIONS, [], [], np.zeros(len(sentence)))


def test_candidates_of_both_kinds_with_the_same_span_are_pooled():
    short, long = extract_span_features(make_tagged_sentence("late"), CONFIG)
    assert (short.span, short.rank, long.span, long.rank) == ((1, 2), 1, (1, 3), 3)
    assert (short.boundary_probability, long.boundary_probability) == pytest.approx((0.8 / 0.9, 0.1 / 0.9))


def test_reranker_learns_the_kind_from_distant_words():
    gold = {"awful": [GoldLink("opinion", (1, 2), None)], "late": [GoldLink("statement", (1, 2), None)], "raining": []}
    examples = [(make_tagged_sentence(word), gold_links) for word, gold_links in gold.items()]
    assert train_reranker(examples * 20, CONFIG) is None
    reranker = train_reranker(examples * 300, CONFIG)
    awful, late, raining = (
        max(rerank_expressions(tagged, reranker, CONFIG), key=lambda candidate: candidate.keep)
        for tagged, _ in examples
    )
    assert (awful.span, awful.kind, late.span, late.kind) == ((1, 2), "opinion", (1, 2), "statement")
    assert raining.discard > 0.5
