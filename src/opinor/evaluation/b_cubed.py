"""B-cubed counts for the clustering of a document's sources by `holder`, and for a rule-based baseline."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from opinor.document import Document, Opinion, Span
from opinor.spans import SpanIndex

_PRONOUNS = frozenset("he him his she her it its they them their i my we our you who".split())


class HolderCounts(NamedTuple):
    """Per-mention precision and recall, summed over `mention_count` mentions."""

    mention_count: int
    precision_sum: float
    recall_sum: float
    baseline_precision_sum: float
    baseline_recall_sum: float


def score_holders(predicted: Iterable[Opinion], gold: Document) -> HolderCounts:
    """Score mentions: the predicted sources, of any kind, that overlap a gold source whose entity is annotated."""
    gold_index = SpanIndex((opinion.source.range, opinion) for opinion in gold.opinions if opinion.source)
    predicted_clusters: dict[Span, Hashable] = {}
    gold_clusters: dict[Span, Hashable] = {}
    for opinion in predicted:
        if opinion.source is None or (gold_opinion := gold_index.find_closest(opinion.source.range)) is None:
            continue
        if gold_entity := gold_opinion.agents[-1] if gold_opinion.agents else gold_opinion.holder:
            gold_clusters[opinion.source] = gold_entity
            predicted_clusters[opinion.source] = opinion.holder or opinion.source  # a null holder is a singleton
    mentions = sorted(gold_clusters)
    gold_labels = [gold_clusters[mention] for mention in mentions]
    model_sums = _sum_b_cubed([predicted_clusters[mention] for mention in mentions], gold_labels)
    baseline_sums = _sum_b_cubed(_cluster_by_last_word(mentions), gold_labels)
    return HolderCounts(len(mentions), *model_sums, *baseline_sums)


def _cluster_by_last_word(mentions: Iterable[Span]) -> list[str]:
    """The baseline: a mention's cluster is its last word, and a pronoun joins the previous mention's cluster."""
    labels: list[str] = []
    for mention in mentions:
        text = mention.text.lower()
        if labels and text in _PRONOUNS:
            labels.append(labels[-1])
        else:
            words = re.findall(r"\w+", text)
            labels.append(words[-1] if words else "")
    return labels


def _sum_b_cubed(predicted_labels: Sequence[Hashable], gold_labels: Sequence[Hashable]) -> tuple[float, float]:
    predicted_sizes, gold_sizes = Counter(predicted_labels), Counter(gold_labels)
    intersection_sizes = Counter(zip(predicted_labels, gold_labels, strict=True))
    precision_sum = sum(size * size / predicted_sizes[label] for (label, _), size in intersection_sizes.items())
    recall_sum = sum(size * size / gold_sizes[label] for (_, label), size in intersection_sizes.items())
    return precision_sum, recall_sum
