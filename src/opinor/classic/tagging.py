"""The classic scorer's first stage: token features in, n-best span candidates out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from opinor.classic.autoslog import extract_pattern_features
from opinor.classic.config import CLASSIC_KINDS, ScorerConfig
from opinor.classic.features.extended_token import extract_extended_features, extract_subjectivity_features
from opinor.classic.features.token import extract_2006_features
from opinor.classic.lexicon import CountTable, match_lexicon
from opinor.classic.linear_model import FeatureRows, LinearModel
from opinor.classic.srl import SemanticArgument
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.decoding.bio_spans import build_bio_chains, find_span_candidates
from opinor.decoding.candidates import Floats, SpanCandidate
from opinor.decoding.linear_chain_crf import ChainBatch
from opinor.spans import overlaps


class TokenFeatures(NamedTuple):
    """One sentence's feature rows for each token-level model."""

    expression: FeatureRows
    source: FeatureRows
    subjectivity: FeatureRows


class TaggedSentence(NamedTuple):
    """A sentence with its candidates as token spans, before links are scored."""

    sentence: ParsedSentence
    expressions: list[SpanCandidate]
    sources: list[SpanCandidate]
    arguments: list[SemanticArgument]
    subjectivity: Floats  # per token, the probability of being in an expressive subjective element

    def list_pairs(self) -> list[tuple[int, int]]:
        """Return the (expression index, source index) pairs whose spans do not overlap."""
        return [
            (i, j)
            for i, expression in enumerate(self.expressions)
            for j, source in enumerate(self.sources)
            if not overlaps(expression.span, source.span)
        ]


def extract_token_features(
    sentence: ParsedSentence, lexicon: CountTable, patterns: CountTable, config: ScorerConfig
) -> TokenFeatures:
    matches = match_lexicon(sentence, lexicon)
    if config.extended:
        expression_rows, source_rows = extract_extended_features(sentence, matches)
        subjectivity_rows = extract_subjectivity_features(sentence, matches)
    else:
        expression_rows = source_rows = extract_2006_features(sentence, matches)
        subjectivity_rows = [["bias"]] * len(sentence)
    if config.patterns:
        pattern_rows = extract_pattern_features(sentence, patterns)
        source_rows = [row + pattern_row for row, pattern_row in zip(source_rows, pattern_rows, strict=True)]
    return TokenFeatures(expression_rows, source_rows, subjectivity_rows)


def build_tagger_chains(tagger: LinearModel, sentence_features: Sequence[FeatureRows]) -> ChainBatch:
    emissions = np.concatenate([tagger.compute_scores(rows) for rows in sentence_features])
    return build_bio_chains(emissions, tagger.transitions, [len(rows) for rows in sentence_features])


def predict_spans(
    tagger: LinearModel, sentence_features: Sequence[FeatureRows], config: ScorerConfig
) -> list[list[SpanCandidate]]:
    """Return each sentence's n-best spans: those of the best path, and others that reach `config.floor`."""
    chains = build_tagger_chains(tagger, sentence_features)
    return [
        [candidate for candidate in candidates if candidate.keep >= config.floor or candidate.rank == 1]
        for candidates in find_span_candidates(chains, CLASSIC_KINDS, n=config.n_best, conditional=config.conditional)
    ]
