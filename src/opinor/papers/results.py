"""Per-document match counts of the experiments, from which every table can be rendered without retraining."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from opinor.evaluation.bootstrap import bootstrap_f1_interval
from opinor.evaluation.counts import MatchCounts
from opinor.evaluation.span_metrics import Scores

FoldResults = dict[str, list[Scores]]
"""By system, the counts of each test document of one fold."""


def serialize_results(results: FoldResults) -> str:
    return json.dumps(results, default=astuple, separators=(",", ":"))


def deserialize_results(content: str | bytes) -> FoldResults:
    return {
        system: [{metric: MatchCounts(*counts) for metric, counts in scores.items()} for scores in document_scores]
        for system, document_scores in json.loads(content).items()
    }


@dataclass(frozen=True)
class CrossValidationResults:
    """The results of all folds. A `metric` is a unit and a match type, such as "link/overlap"."""

    folds: Sequence[FoldResults]

    def sum_counts_by_fold(self, system: str, metric: str) -> list[MatchCounts]:
        return [sum(_get_document_counts(fold, system, metric), MatchCounts()) for fold in self.folds]

    def sum_counts(self, system: str, metric: str) -> MatchCounts:
        return sum(self.sum_counts_by_fold(system, metric), MatchCounts())

    def compute_f1_interval(self, system: str, metric: str) -> tuple[float, float]:
        document_counts = [counts for fold in self.folds for counts in _get_document_counts(fold, system, metric)]
        return bootstrap_f1_interval(document_counts)


def _get_document_counts(fold: FoldResults, system: str, metric: str) -> list[MatchCounts]:
    return [scores.get(metric, MatchCounts()) for scores in fold[system]]
