"""Addable counts for an opinion's attributes: targets, polarity and `via`."""

from collections.abc import Sequence

from opinor.corpora.mpqa_reporters import find_gold_reporters
from opinor.document import Document, Opinion, Span
from opinor.evaluation.counts import MatchCounts
from opinor.evaluation.span_metrics import Scores, SpanTuple, count_matches
from opinor.spans import SpanIndex, overlaps


class OpinionAlignment:
    """A document's predicted opinions, each paired with the gold opinion whose expression overlaps its own most."""

    def __init__(self, predicted: Sequence[Opinion], gold: Document) -> None:
        self._gold_document = gold
        self._gold_opinions = [opinion for opinion in gold.opinions if opinion.kind == "opinion"]
        self._gold_index = SpanIndex((opinion.expression.range, opinion) for opinion in self._gold_opinions)
        self._pairs = [
            (opinion, self._gold_index.find_closest(opinion.expression.range))
            for opinion in predicted
            if opinion.kind == "opinion"
        ]

    def score_targets(self) -> Scores:
        """Score expression-target pairs, skipping predictions whose gold opinion has no target annotation."""
        annotated = [opinion for opinion in self._gold_opinions if opinion.targets is not None]
        scorable = [
            predicted for predicted, gold in self._pairs if annotated and (gold is None or gold.targets is not None)
        ]
        scores = count_matches(_get_target_pairs(scorable), _get_target_pairs(annotated))
        return {f"target/{criterion}": counts for criterion, counts in scores.items()}

    def count_polarity_matches(self) -> tuple[int, int]:
        """Return the number of correct polarities, and the number of pairs in which both sides have a polarity."""
        is_correct = [
            predicted.polarity == gold.polarity
            for predicted, gold in self._pairs
            if gold and predicted.polarity and gold.polarity
        ]
        return sum(is_correct), len(is_correct)

    def count_reported_matches(self) -> tuple[MatchCounts, int]:
        """Return the counts for "`via` is not empty", and the number of pairs in which both sides have a `via`."""
        gold_reporters = dict(zip(self._gold_document.opinions, find_gold_reporters(self._gold_document), strict=True))
        predicted_positives, gold_positives = set(), set()
        compared_count = 0
        for index, (predicted, gold) in enumerate(self._pairs):
            if gold is None:
                continue
            gold_via = gold_reporters[gold] if gold.agents else gold.via
            if predicted.via is None or gold_via is None:
                continue
            compared_count += 1
            if predicted.via:
                predicted_positives.add(index)
            if gold_via:
                gold_positives.add(index)
        return MatchCounts.of_sets(predicted_positives, gold_positives), compared_count

    def judge_links(self) -> list[tuple[Opinion, bool]]:
        """Return each predicted opinion, and whether its expression and source overlap those of one gold opinion."""
        return [(predicted, self._is_correct_link(predicted)) for predicted, _ in self._pairs]

    def _is_correct_link(self, predicted: Opinion) -> bool:
        gold_opinions = self._gold_index.find_overlapping(predicted.expression.range)
        return any(_is_same_source(predicted.source, gold.source) for gold in gold_opinions)


def _get_target_pairs(opinions: Sequence[Opinion]) -> set[SpanTuple]:
    return {(opinion.expression.range, target.range) for opinion in opinions for target in opinion.targets or ()}


def _is_same_source(predicted: Span | None, gold: Span | None) -> bool:
    return overlaps(predicted.range, gold.range) if predicted and gold else predicted is gold
