"""The classic scorer: two CRF taggers propose n-best spans, and a classifier scores each expression-source pair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from opinor.classic.config import ScorerConfig
from opinor.classic.features.link import (
    LinkEndpoint,
    extract_extended_link_features,
    extract_paper_link_features,
    extract_srl_link_features,
)
from opinor.classic.lexicon import CountTable
from opinor.classic.linear_model import LinearModel
from opinor.classic.reranker import rerank_expressions
from opinor.classic.srl import label_roles
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.classic.syntax.spacy_parser import parse_sentences
from opinor.classic.tagging import TaggedSentence, extract_token_features, predict_spans
from opinor.decoding.candidates import Candidates, Floats, SpanCandidate


@dataclass(frozen=True, kw_only=True)
class ClassicScorer:
    config: ScorerConfig
    lexicon: CountTable
    patterns: CountTable
    expression_tagger: LinearModel
    source_tagger: LinearModel
    link_classifier: LinearModel
    role_labeller: LinearModel
    subjectivity_classifier: LinearModel
    reranker: LinearModel | None  # None with the papers' features, or after training on little data

    def propose_candidates(self, sentences: Sequence[str]) -> list[Candidates]:
        tagged_sentences = self.tag_sentences([ParsedSentence(parse) for parse in parse_sentences(sentences)])
        return [_to_char_offsets(self.score_candidates(tagged), tagged.sentence) for tagged in tagged_sentences]

    def tag_sentences(self, sentences: Sequence[ParsedSentence]) -> list[TaggedSentence]:
        config = self.config
        features = [extract_token_features(sentence, self.lexicon, self.patterns, config) for sentence in sentences]
        expressions = predict_spans(self.expression_tagger, [rows.expression for rows in features], config)
        sources = predict_spans(self.source_tagger, [rows.source for rows in features], config)
        if config.srl:
            arguments = label_roles(sentences, self.role_labeller, threshold=config.srl_threshold)
        else:
            arguments = [[] for _ in sentences]
        classifier = self.subjectivity_classifier
        subjectivity = [classifier.predict_probabilities(rows.subjectivity)[:, 1] for rows in features]
        return list(map(TaggedSentence, sentences, expressions, sources, arguments, subjectivity, strict=True))

    def score_candidates(self, tagged: TaggedSentence) -> Candidates:
        return rerank_and_link(tagged, self.link_classifier, self.reranker, self.config)


def rerank_and_link(
    tagged: TaggedSentence, link_classifier: LinearModel, reranker: LinearModel | None, config: ScorerConfig
) -> Candidates:
    """Rerank the expressions and score all pairs. The returned spans are token ranges."""
    if reranker and tagged.expressions:
        tagged = tagged._replace(expressions=rerank_expressions(tagged, reranker, config))
    link_probabilities = np.full((len(tagged.expressions), len(tagged.sources)), np.nan)
    if pairs := tagged.list_pairs():
        expression_indices, source_indices = zip(*pairs, strict=True)
        rows = extract_link_features(tagged, pairs, config)
        link_probabilities[expression_indices, source_indices] = link_classifier.predict_probabilities(rows)[:, 1]
    return build_candidates(tagged.expressions, tagged.sources, link_probabilities)


def extract_link_features(
    tagged: TaggedSentence, pairs: Sequence[tuple[int, int]], config: ScorerConfig
) -> list[list[str]]:
    """Return one feature row for each (expression index, source index) in `pairs`."""
    sentence, expressions, sources, arguments, _ = tagged
    span_pairs = [(expressions[i].span, sources[j].span) for i, j in pairs]
    distinct_spans = set(chain.from_iterable(span_pairs))
    endpoints = {span: LinkEndpoint.from_span(sentence, span, arguments) for span in distinct_spans}
    rows = {}
    for expression_span, source_span in dict.fromkeys(span_pairs):  # a span may be a candidate for both kinds
        expression, source = endpoints[expression_span], endpoints[source_span]
        row = ["bias", *extract_paper_link_features(sentence, expression, source)]
        if config.srl:
            row += extract_srl_link_features(sentence, expression, source, arguments)
        if config.extended:
            row += extract_extended_link_features(sentence, expression, source)
        rows[expression_span, source_span] = row
    return [rows[span_pair] for span_pair in span_pairs]


def build_candidates(
    expressions: Sequence[SpanCandidate], sources: Sequence[SpanCandidate], link_probabilities: Floats
) -> Candidates:
    """Return `Candidates` in which `no_source` is 1 minus each expression's highest link probability."""
    no_source = 1 - np.fmax.reduce(link_probabilities, axis=1, initial=0.0)
    return Candidates(expressions, sources, link_probabilities, no_source)


def _to_char_offsets(candidates: Candidates, sentence: ParsedSentence) -> Candidates:
    def convert_spans(spans: Sequence[SpanCandidate]) -> list[SpanCandidate]:
        return [candidate._replace(span=sentence.to_char_range(candidate.span)) for candidate in spans]

    return replace(
        candidates, expressions=convert_spans(candidates.expressions), sources=convert_spans(candidates.sources)
    )
