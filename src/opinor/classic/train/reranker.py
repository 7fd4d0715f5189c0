"""Train the expression reranker on out-of-fold tagger output."""

from collections.abc import Iterable, Sequence

from opinor.classic.config import CLASSIC_KINDS, ScorerConfig
from opinor.classic.linear_model import LinearModel
from opinor.classic.reranker import extract_span_features
from opinor.classic.tagging import TaggedSentence
from opinor.classic.train.dataset import GoldLink
from opinor.classic.train.maxent import train_maxent
from opinor.spans import overlaps

_MIN_BOUNDARY_PROBABILITY = 0.15
_MIN_EXAMPLES_PER_LABEL = 300  # for "no expression" and for "opinion"
_MIN_WEIGHT_RANGE = 0.01


def train_reranker(
    examples: Iterable[tuple[TaggedSentence, Sequence[GoldLink]]], config: ScorerConfig
) -> LinearModel | None:
    """Return None if there are too few examples to improve on the tagger."""
    rows, labels, sample_weights = [], [], []
    for tagged, gold_links in examples:
        for candidate in extract_span_features(tagged, config):
            if candidate.boundary_probability > _MIN_BOUNDARY_PROBABILITY:
                gold_kinds = (link.kind for link in gold_links if overlaps(link.expression, candidate.span))
                rows.append(candidate.features)
                labels.append(min((CLASSIC_KINDS.index(kind) + 1 for kind in gold_kinds), default=0))
                sample_weights.append(candidate.boundary_probability)
    if min(labels.count(0), labels.count(1)) < _MIN_EXAMPLES_PER_LABEL:
        return None
    reranker = train_maxent(rows, labels, len(CLASSIC_KINDS) + 1, variance=1.0, sample_weights=sample_weights)
    return reranker.prune_features(_MIN_WEIGHT_RANGE)
