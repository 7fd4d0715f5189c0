"""Train the link classifier on out-of-fold tagger output (2006, section 4)."""

from collections.abc import Sequence

from opinor.classic.linear_model import LinearModel
from opinor.classic.scorer import extract_link_features
from opinor.classic.tagging import TaggedSentence
from opinor.classic.train.config import ClassicTrainingConfig
from opinor.classic.train.dataset import GoldLink
from opinor.classic.train.maxent import train_maxent
from opinor.classic.train.taggers import MIN_WEIGHT_RANGE, OutOfFoldPrediction
from opinor.spans import overlaps


def label_pairs(tagged: TaggedSentence, gold_links: Sequence[GoldLink]) -> dict[tuple[int, int], bool]:
    """Label each pair by whether it overlaps a gold link. As in the paper, drop those where neither span matches."""
    expression_matches = [
        {link for link in gold_links if overlaps(link.expression, candidate.span)} for candidate in tagged.expressions
    ]
    source_matches = [
        {link for link in gold_links if link.source and overlaps(link.source, candidate.span)}
        for candidate in tagged.sources
    ]
    return {
        (i, j): bool(expression_matches[i] & source_matches[j])
        for i, j in tagged.list_pairs()
        if expression_matches[i] or source_matches[j]
    }


def train_link_classifier(predictions: Sequence[OutOfFoldPrediction], config: ClassicTrainingConfig) -> LinearModel:
    sentences = [(tagged, label_pairs(tagged, config.select_gold_links(example))) for example, tagged, _ in predictions]
    rows = (
        row
        for tagged, pair_labels in sentences
        for row in extract_link_features(tagged, list(pair_labels), config.scorer_config)
    )
    labels = [int(label) for _, pair_labels in sentences for label in pair_labels.values()]
    return train_maxent(rows, labels, 2, variance=config.link_variance).prune_features(MIN_WEIGHT_RANGE)
