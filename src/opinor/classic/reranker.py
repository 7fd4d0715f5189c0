"""Rerank the expression tagger's spans with sentence-level features.

The tagger's features cover a window of a few tokens, but whether "said" introduces an opinion or a statement depends
on the whole reported clause. Feature names are stored in the weights; `loaded-*` refers to the token probabilities of
the subjectivity classifier.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opinor.classic.config import CLASSIC_KINDS, ScorerConfig
from opinor.classic.linear_model import LinearModel
from opinor.classic.tagging import TaggedSentence
from opinor.decoding.candidates import SpanCandidate
from opinor.document import Kind
from opinor.spans import Range, overlaps

# All weights share one Gaussian prior, so a small feature value regularizes the many bag-of-words features more.
_WORD_FEATURE_VALUE = 0.12


class SpanFeatures(NamedTuple):
    """The reranker's input for one span, pooled over the kinds for which the tagger proposed it."""

    span: Range
    rank: int
    boundary_probability: float  # the probability of these exact boundaries, given an expression at this position
    features: dict[str, float]


def rerank_expressions(tagged: TaggedSentence, reranker: LinearModel, config: ScorerConfig) -> list[SpanCandidate]:
    """Return rescored expression candidates. The reranker's labels are "no expression", then `CLASSIC_KINDS`."""
    spans = list(extract_span_features(tagged, config))
    label_probabilities = reranker.predict_probabilities([span.features for span in spans]).tolist()
    return [
        SpanCandidate(span.span, probability * span.boundary_probability, 1 - probability, span.rank, kind)
        for span, (_, *kind_probabilities) in zip(spans, label_probabilities, strict=True)
        for kind, probability in zip(CLASSIC_KINDS, kind_probabilities, strict=True)
        if probability > config.reranker_threshold
    ]


def extract_span_features(tagged: TaggedSentence, config: ScorerConfig) -> Iterator[SpanFeatures]:
    """Yield the features of each distinct expression span."""
    sentence, expressions, sources = tagged.sentence, tagged.expressions, tagged.sources
    subjectivity = tagged.subjectivity.tolist()
    word_features = {f"word={lemma}": _WORD_FEATURE_VALUE for lemma in sentence.lemmas}
    sentence_features = {
        "loaded-most": max(subjectivity),
        "loaded-mean": 4 * sum(subjectivity) / len(subjectivity),
        "loaded-sum": math.log1p(sum(subjectivity)),
        "any-source": max((1 - source.discard for source in sources), default=0.0),
    }
    for span in dict.fromkeys(candidate.span for candidate in expressions):
        overlapping = [candidate for candidate in expressions if overlaps(candidate.span, span)]
        disjoint = [candidate for candidate in expressions if not overlaps(candidate.span, span)]
        identical = [candidate for candidate in overlapping if candidate.span == span]
        kind_probabilities = {kind: min(_sum_probabilities(overlapping, kind), 1.0) for kind in CLASSIC_KINDS}
        kind_probabilities |= {candidate.kind: 1 - candidate.discard for candidate in identical}
        expression_probability = sum(kind_probabilities.values())

        head = sentence.find_head(span)
        subtree = sentence.subtrees[head]
        in_subtree = [candidate for candidate in disjoint if overlaps(candidate.span, subtree)]
        subtree_subjectivity = subjectivity[slice(*subtree)]
        holder_tokens = sentence.subjects[head], sentence.find_child(head, "poss")
        holder_spans = [(token, token + 1) for token in holder_tokens if token is not None]
        holder_sources = [source for source in sources if any(overlaps(source.span, other) for other in holder_spans)]
        context_features = sentence_features | {
            "here": 1.0,
            **{f"odds-{kind}": _compute_log_odds(probability) for kind, probability in kind_probabilities.items()},
            "odds-either": _compute_log_odds(expression_probability),
            **{f"other-{kind}s": min(_sum_probabilities(disjoint, kind), 2.0) for kind in CLASSIC_KINDS},
            "opinions-below": min(_sum_probabilities(in_subtree, "opinion"), 2.0),
            "root": float(sentence.heads[head] == head),
            "holder-is-source": max((1 - source.discard for source in holder_sources), default=0.0),
            "loaded-head": subjectivity[head],
            "loaded-most-below": max(subtree_subjectivity),
            "loaded-sum-below": math.log1p(sum(subtree_subjectivity)),
        }

        is_speech = kind_probabilities["statement"] > config.speech_threshold
        features = {f"{name}|{is_speech}": value for name, value in context_features.items()}
        features |= {"bias": 1.0, "has-holder": float(bool(holder_spans))}
        features |= {f"p-{kind}": probability for kind, probability in kind_probabilities.items()}
        if is_speech:
            features |= word_features
        span_probability = sum(candidate.keep for candidate in identical)
        boundary_probability = min(span_probability / max(expression_probability, 1e-3), 1.0)
        yield SpanFeatures(span, min(candidate.rank for candidate in identical), boundary_probability, features)


def _sum_probabilities(candidates: Sequence[SpanCandidate], kind: Kind) -> float:
    return sum(candidate.keep for candidate in candidates if candidate.kind == kind)


def _compute_log_odds(probability: float) -> float:
    clipped = min(max(probability, 0.001), 0.999)
    return math.log(clipped / (1 - clipped))
