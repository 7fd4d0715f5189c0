"""Match predicted expressions, sources and links with gold under three criteria: overlap, exact and tight."""

from collections.abc import Iterable, Mapping, Sequence, Set

from opinor.document import Document, Opinion
from opinor.evaluation.counts import MatchCounts
from opinor.spans import Range, SpanIndex, compute_iou, overlaps

Link = tuple[Range, Range | None]
"""An expression and its source."""
SpanTuple = tuple[Range, ...]
"""One scored item: a single span, or an expression with its source or target."""
Scores = dict[str, MatchCounts]
"""Counts by unit and criterion, such as "link/overlap"."""

_MAX_LENGTH_RATIO = 3
_LENGTH_TOLERANCE = 20


def count_matches(predicted: Set[SpanTuple], gold: Set[SpanTuple]) -> Scores:
    """Count matches under each criterion.

    Under overlap, a prediction is correct if each of its spans overlaps the corresponding span of one gold item.
    """
    pairs = _find_overlapping_pairs(predicted, gold)
    matched_predicted = {predicted_item for predicted_item, _ in pairs}
    matched_gold = {gold_item for _, gold_item in pairs}
    return {
        "overlap": MatchCounts(len(matched_predicted), len(predicted), len(matched_gold), len(gold), len(pairs)),
        "exact": MatchCounts.of_sets(predicted, gold),
        "tight": MatchCounts.from_one_to_one(_count_tight_matches(pairs), len(predicted), len(gold)),
    }


def is_tight_match(predicted: Range, gold: Range) -> bool:
    """Whether the spans overlap, and `predicted` is at most three times as long as `gold` plus 20 characters."""
    max_length = _MAX_LENGTH_RATIO * (gold[1] - gold[0]) + _LENGTH_TOLERANCE
    return overlaps(predicted, gold) and predicted[1] - predicted[0] <= max_length


def score_links(predicted: Iterable[Link], gold: Iterable[Link]) -> Scores:
    """Score each unit. `link` excludes gold opinions that have no source, and `link_all` counts them as missed."""
    gold_links = set(gold)
    predicted_items, gold_items = _group_by_unit(set(predicted)), _group_by_unit(gold_links)
    scores = {
        f"{unit}/{criterion}": counts
        for unit in gold_items
        for criterion, counts in count_matches(predicted_items[unit], gold_items[unit]).items()
    }
    sourceless = MatchCounts(gold=len(gold_links) - len(gold_items["link"]))
    for criterion in ("overlap", "exact", "tight"):
        scores[f"link_all/{criterion}"] = scores[f"link/{criterion}"] + sourceless
    return scores


def flag_annotated(opinions: Sequence[Opinion], gold: Document) -> list[bool]:
    """For each opinion, whether it can be scored: text outside `gold.sentences` was never annotated."""
    if gold.sentences is None:
        return [True] * len(opinions)
    sentence_index = SpanIndex((sentence, sentence) for sentence in gold.sentences)
    return [bool(sentence_index.find_overlapping(opinion.expression.range)) for opinion in opinions]


def get_links(opinions: Iterable[Opinion]) -> list[Link]:
    """Return the links of the papers' task, which has neither statements nor judgments."""
    return [
        (opinion.expression.range, opinion.source.range if opinion.source else None)
        for opinion in opinions
        if opinion.kind == "opinion"
    ]


def sum_scores(document_scores: Iterable[Mapping[str, MatchCounts]]) -> Scores:
    totals: Scores = {}
    for scores in document_scores:
        for name, counts in scores.items():
            totals[name] = totals[name] + counts if name in totals else counts
    return totals


def _group_by_unit(links: Set[Link]) -> dict[str, Set[SpanTuple]]:
    return {
        "expression": {(expression,) for expression, _ in links},
        "source": {(source,) for _, source in links if source},
        "link": {(expression, source) for expression, source in links if source},
    }


def _find_overlapping_pairs(predicted: Set[SpanTuple], gold: Set[SpanTuple]) -> list[tuple[SpanTuple, SpanTuple]]:
    gold_index = SpanIndex((gold_item[0], gold_item) for gold_item in gold)
    return [
        (predicted_item, gold_item)
        for predicted_item in predicted
        for gold_item in gold_index.find_overlapping(predicted_item[0])
        if all(map(overlaps, predicted_item, gold_item, strict=True))
    ]


def _count_tight_matches(overlapping_pairs: Iterable[tuple[SpanTuple, SpanTuple]]) -> int:
    """Match one to one, greedily by descending intersection over union."""
    tight_pairs = [pair for pair in overlapping_pairs if all(map(is_tight_match, *pair, strict=True))]
    tight_pairs.sort(key=lambda pair: (-sum(map(compute_iou, *pair, strict=True)), pair))
    matched_predicted: set[SpanTuple] = set()
    matched_gold: set[SpanTuple] = set()
    for predicted_item, gold_item in tight_pairs:
        if predicted_item not in matched_predicted and gold_item not in matched_gold:
            matched_predicted.add(predicted_item)
            matched_gold.add(gold_item)
    return len(matched_predicted)
