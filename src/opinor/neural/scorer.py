"""The neural scorer: convert the network's predictions to candidates for the joint decoder."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from opinor.decoding.attributes import AttributedCandidates, OpinionAttributes
from opinor.decoding.candidates import Candidates, SpanCandidate
from opinor.document import POLARITIES, Kind
from opinor.neural.inference import EncodedBatch, HeadPredictions
from opinor.neural.span_distribution import SpanDistribution
from opinor.neural.tokenization import SubwordTokenizer, Words, compute_word_offsets, split_words, to_char_range
from opinor.neural.types import REPORTER, ROLE_COUNT, SOURCE, TARGET, Network
from opinor.spans import Range

OPTIONAL_OUTPUTS = ("statements", "judgments", "targets", "polarity", "via")
"""What a model predicts only if its training data annotated it."""
OUTPUT_BY_KIND: dict[Kind, str] = {"statement": "statements", "judgment": "judgments"}

_NO_CANDIDATES = Candidates((), (), np.empty((0, 0)), np.empty(0))

_ScoredSpans = dict[Range, float]


@dataclass(frozen=True, kw_only=True)
class ScorerThresholds:
    """The manifest's `options.thresholds`. A manifest without them gets these defaults."""

    min_expression_probability: float = 0.15
    exact_source_weight: float = 0.25  # of a link's score; the rest is the probability of overlapping the source
    min_second_source_probability: float = 0.1
    min_any_target_probability: float = 0.6
    min_extra_target_probability: float = 0.5
    max_target_count: int | None = 2
    min_reporter_probability: float = 0.3


@dataclass(frozen=True)
class NeuralScorer:
    tokenizer: SubwordTokenizer
    network: Network
    outputs: Collection[str]
    thresholds: ScorerThresholds

    def encode_sentences(self, sentences: Sequence[Words]) -> EncodedBatch:
        return EncodedBatch.from_sentences(sentences, self.tokenizer, self.network)

    def find_expressions(self, batch: EncodedBatch) -> list[list[SpanCandidate]]:
        """Return each sentence's candidate expressions, of the kinds that the model was trained on."""
        expressions = batch.find_expressions(self.thresholds.min_expression_probability)
        untrained_kinds = [kind for kind, output in OUTPUT_BY_KIND.items() if output not in self.outputs]
        if not untrained_kinds:
            return expressions
        return [[span for span in candidates if span.kind not in untrained_kinds] for candidates in expressions]

    def propose_candidates(self, sentences: Sequence[str]) -> list[Candidates]:
        words = list(map(split_words, sentences))
        batch = self.encode_sentences(words)
        expressions = self.find_expressions(batch)
        proposals = [_NO_CANDIDATES] * len(sentences)
        for predictions in batch.run_heads([[candidate.span for candidate in row] for row in expressions]):
            indices = predictions.sentence_indices
            group = self._build_candidates([(words[index], expressions[index]) for index in indices], predictions)
            for index, candidates in zip(indices, group, strict=True):
                proposals[index] = candidates
        return proposals

    def _build_candidates(
        self, sentences: list[tuple[Words, list[SpanCandidate]]], predictions: HeadPredictions
    ) -> Iterator[AttributedCandidates]:
        distribution, thresholds = predictions.spans.flatten_roles(), self.thresholds
        role_spans = self._select_spans(distribution, predictions)
        source_spans, target_spans = role_spans[SOURCE::ROLE_COUNT], role_spans[TARGET::ROLE_COUNT]

        # Every source that one expression of a sentence proposes is a candidate for all of them.
        layouts, row = [], 0
        for _, expressions in sentences:
            rows = range(row, row := row + len(expressions))
            layouts.append((rows, list(dict.fromkeys(chain.from_iterable(source_spans[rows.start : row])))))
        pairs = np.array([(row, *span) for rows, sources in layouts for row in rows for span in sources], np.intp)
        first_role_rows, pair_spans = pairs[:, 0] * ROLE_COUNT, pairs[:, 1:]
        role_rows = first_role_rows + np.array([[SOURCE], [REPORTER]])
        source_overlaps, reporter_overlaps = distribution.compute_overlap_probabilities(role_rows, pair_spans)
        exact_matches = distribution.compute_exact_probabilities(role_rows[0], pair_spans)
        links = (1 - thresholds.exact_source_weight) * source_overlaps + thresholds.exact_source_weight * exact_matches
        reporter_scores = (reporter_overlaps * (reporter_overlaps > thresholds.min_reporter_probability)).tolist()

        null_probabilities = predictions.spans.null_probabilities
        null_targets = null_probabilities[:, TARGET].tolist()
        polarity_indices = predictions.polarity_probabilities.argmax(axis=1).tolist()
        polarity_probabilities = predictions.polarity_probabilities.max(axis=1).tolist()
        has_targets, has_polarity, has_via = (name in self.outputs for name in ("targets", "polarity", "via"))
        pair = 0
        for (words, expressions), (rows, sources) in zip(sentences, layouts, strict=True):
            offsets, first_pair, attributes = compute_word_offsets(words), pair, []
            for row, expression in zip(rows, expressions, strict=True):
                reporters = reporter_scores[pair : pair + len(sources)] if has_via else None
                pair += len(sources)
                if expression.kind == "statement":
                    attributes.append(OpinionAttributes(reporter_scores=reporters))
                    continue
                targets = target_spans[row]
                attributes.append(
                    OpinionAttributes(
                        tuple([to_char_range(words, offsets, span) for span in sorted(targets)])
                        if has_targets
                        else None,
                        POLARITIES[polarity_indices[row]] if has_polarity else None,
                        reporters,
                        max(targets.values()) if targets else null_targets[row],
                        polarity_probabilities[row],
                    )
                )
            yield AttributedCandidates(
                [SpanCandidate(to_char_range(words, offsets, item.span), *item[1:]) for item in expressions],
                [SpanCandidate(to_char_range(words, offsets, span), 0.0, 0.0, 1) for span in sources],
                links[first_pair:pair].reshape(len(rows), len(sources)),
                null_probabilities[rows.start : rows.stop, SOURCE],
                attributes=attributes,
            )

    def _select_spans(self, distribution: SpanDistribution, predictions: HeadPredictions) -> list[_ScoredSpans]:
        """For each row of `distribution`, return disjoint spans with the probability that each overlaps a true one.

        Several true targets share one distribution, so a target's probability is scaled by their expected number.
        """
        thresholds, rows = self.thresholds, np.arange(len(distribution.null_probabilities))
        scales, min_probabilities = np.ones(len(rows)), np.full(len(rows), np.inf)
        scales[TARGET::ROLE_COUNT] += predictions.extra_target_counts
        min_probabilities[SOURCE::ROLE_COUNT] = thresholds.min_second_source_probability
        # In a predicted list, spans across several members take much of the mass, so the threshold is lower there.
        list_discounts = 1 + predictions.extra_target_counts**2
        min_probabilities[TARGET::ROLE_COUNT] = thresholds.min_extra_target_probability / list_discounts
        max_counts = np.where(rows % ROLE_COUNT == TARGET, thresholds.max_target_count or np.inf, 2)

        best_spans = distribution.find_best_spans()
        best_overlaps = distribution.compute_overlap_probabilities(rows, best_spans)
        best_probabilities = np.minimum(best_overlaps * scales, 1).tolist()
        selected = [{(start, end): p} for (start, end), p in zip(best_spans.tolist(), best_probabilities, strict=True)]
        # A further span overlaps the best one with some probability, so only the whole mass bounds its own.
        span_mass = 1 - distribution.null_probabilities
        remaining_mass = span_mass - distribution.compute_exact_probabilities(rows, best_spans)
        rows, span_count = rows[remaining_mass * scales >= min_probabilities], 1
        while len(rows):
            spans, overlaps = distribution.find_next_spans(rows, [list(selected[row]) for row in rows.tolist()])
            probabilities = overlaps * scales[rows]
            is_kept = probabilities >= min_probabilities[rows]
            rows, spans, probabilities, span_count = (
                rows[is_kept],
                spans[is_kept],
                probabilities[is_kept],
                span_count + 1,
            )
            for row, (start, end), probability in zip(
                rows.tolist(), spans.tolist(), probabilities.tolist(), strict=True
            ):
                selected[row][start, end] = min(probability, 1)
            rows = rows[max_counts[rows] > span_count]

        target_rows = np.arange(TARGET, len(selected), ROLE_COUNT)
        for row in target_rows[span_mass[target_rows] < thresholds.min_any_target_probability].tolist():
            del selected[row][next(iter(selected[row]))]
        return selected
