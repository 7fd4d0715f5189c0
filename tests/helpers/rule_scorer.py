"""A scorer made of rules, for tests of the pipeline that must not depend on a trained model."""

import re

import numpy as np

from opinor import Extractor, ModelError
from opinor.decoding.attributes import AttributedCandidates, OpinionAttributes
from opinor.decoding.calibration import IDENTITY_CALIBRATION
from opinor.decoding.candidates import SpanCandidate
from opinor.decoding.objective import DecoderConfig
from opinor.holders.mention_ranker import load_holder_model

# Each expression's kind, polarity and probability.
EXPRESSIONS = {
    "fears": ("opinion", "negative", 0.9),
    "doubts": ("opinion", "negative", 0.6),
    "expects": ("opinion", "neutral", 0.6),
    "said": ("statement", None, 0.9),
    "awful": ("judgment", "negative", 0.95),
    "dreadful": ("judgment", "negative", 0.8),
    "splendid": ("judgment", "positive", 0.9),
}


class RuleScorer:
    """An expression's source is the last name before it. Its targets are all topics, or for `fears` the first."""

    def propose_candidates(self, sentences):
        return list(map(self._build_candidates, sentences))

    def _build_candidates(self, sentence):
        if "poison" in sentence:
            raise ValueError("cannot read this")
        if "fatal" in sentence:
            raise ModelError("the model broke")
        topics = tuple(match.span() for match in re.finditer("tolls|queues", sentence))
        expressions, attributes = [], []
        for match in re.finditer("|".join(EXPRESSIONS), sentence):
            kind, polarity, probability = EXPRESSIONS[match[0]]
            expressions.append(SpanCandidate(match.span(), probability, 1 - probability, 1, kind))
            attributes.append(OpinionAttributes(polarity and (topics[:1] if match[0] == "fears" else topics), polarity))
        names = [SpanCandidate(match.span(), 0.0, 0.0, 1) for match in re.finditer("Ines Mora|Ito|She", sentence)]
        link = np.zeros((len(expressions), len(names)))
        for row, expression in enumerate(expressions):
            link[row, [column for column, name in enumerate(names) if name.span < expression.span][-1:]] = 1
        return AttributedCandidates(expressions, names, link, 1 - link.sum(axis=1), attributes=attributes)


def build_rule_extractor(**options):
    return Extractor(
        scorer=RuleScorer(),
        decoder_config=DecoderConfig(),
        calibration=IDENTITY_CALIBRATION,
        holder_model=load_holder_model(),
        **options,
    )
