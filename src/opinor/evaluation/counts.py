"""Addable match counts, from which precision, recall and F1 are micro-averaged."""

from collections.abc import Hashable, Set
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, slots=True)
class MatchCounts:
    """Overlap matching is many to many, so `matched_predicted` and `matched_gold` can differ. Ratios are in %."""

    matched_predicted: int = 0
    predicted: int = 0
    matched_gold: int = 0
    gold: int = 0
    matched_pairs: int = 0

    @classmethod
    def of_sets(cls, predicted: Set[Hashable], gold: Set[Hashable]) -> Self:
        """Count exact matches."""
        return cls.from_one_to_one(len(predicted & gold), len(predicted), len(gold))

    @classmethod
    def from_one_to_one(cls, match_count: int, predicted_count: int, gold_count: int) -> Self:
        return cls(match_count, predicted_count, match_count, gold_count, match_count)

    def __add__(self, other: MatchCounts) -> MatchCounts:
        return MatchCounts(
            self.matched_predicted + other.matched_predicted,
            self.predicted + other.predicted,
            self.matched_gold + other.matched_gold,
            self.gold + other.gold,
            self.matched_pairs + other.matched_pairs,
        )

    @property
    def precision(self) -> float:
        return 100 * (self.matched_predicted / max(self.predicted, 1))

    @property
    def recall(self) -> float:
        return 100 * (self.matched_gold / max(self.gold, 1))

    @property
    def f1(self) -> float:
        precision = self.matched_predicted / max(self.predicted, 1)
        recall = self.matched_gold / max(self.gold, 1)
        return compute_f1_percent(precision, recall)

    @property
    def fan_out(self) -> float:
        """The mean number of matches per matched item, on the side where it is higher (Choi et al. 2006, footnote 17).

        A value well above 1 means that long spans inflate the overlap score.
        """
        return self.matched_pairs / max(min(self.matched_predicted, self.matched_gold), 1)


def compute_f1_percent(precision: float, recall: float) -> float:
    """Return F1 from 0 to 100, for `precision` and `recall` from 0 to 1."""
    return 200 * precision * recall / (precision + recall) if precision + recall else 0.0
