"""The holder model: linear rankers for the candidate entities of a mention, and a network for those of a target."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import exp
from pathlib import Path
from zipfile import BadZipFile

from opinor.errors import ModelError
from opinor.holders.entity_registry import DiscourseEntity
from opinor.holders.target_network import TargetBatch, TargetNetwork
from opinor.spans import Range

MODELS_DIRECTORY = Path(__file__).parent.with_name("models")
WEIGHTS_FILE_NAME = "weights.json"
NETWORK_FILE_NAME = "target_network.npz"
FEATURE_VERSION = 4
RANKER_NAMES = ("he", "it", "they", "who", "you", "description", "speaker", "sourceless")
_PROBABILITY_BINS = 5

Candidates = Sequence[tuple[DiscourseEntity | None, list[str]]]
"""Each candidate entity with its features. None is the option that no candidate is right."""
Observer = Callable[[str, Range, Candidates], None]
"""Receives each decision during training: the ranker's name, the range that it concerns, and the candidates."""


@dataclass(frozen=True, slots=True)
class HolderModel:
    """A candidate's probability is the softmax of the summed weights of its features."""

    weights: Mapping[str, Mapping[str, float]]  # by ranker, then by feature
    thresholds: Mapping[str, float]  # by ranker: the minimum probability of an accepted entity
    accuracies: Mapping[str, float]  # on the training data, by `get_accuracy_key`
    target_network: TargetNetwork | None = None  # None until it is trained
    observer: Observer | None = None
    target_observer: Callable[[TargetBatch], None] | None = None

    def rank_candidates(
        self, ranker: str, char_range: Range, candidates: Candidates
    ) -> tuple[DiscourseEntity | None, float, float]:
        """Return the most probable entity, its probability, and the probability of None.

        An entity that occurs several times in `candidates` gets the sum of its probabilities.
        """
        if self.observer:
            self.observer(ranker, char_range, candidates)
        if len(candidates) == 1 and candidates[0][0] is None:
            return None, 0.0, 1.0
        get_weight = self.weights[ranker].get
        odds: dict[DiscourseEntity | None, float] = {}
        for entity, features in candidates:
            score = 0.0
            for feature in features:  # faster than `sum` over `map`
                score += get_weight(feature, 0.0)
            odds[entity] = odds.get(entity, 0.0) + exp(score)
        total = sum(odds.values())
        null_probability = odds.pop(None, 0.0) / total
        if not odds:
            return None, 0.0, 1.0
        best_entity = max(odds, key=odds.__getitem__)
        return best_entity, odds[best_entity] / total, null_probability

    def rank_targets(self, batch: TargetBatch) -> dict[Range, str | None]:
        """Return the most probable name for each target of `batch`, if it reaches the threshold."""
        if self.target_observer:
            self.target_observer(batch)
        if not batch.target_ranges or not self.target_network:
            return {}
        all_odds, threshold = self.target_network.compute_odds(batch), self.thresholds["target"]
        names, start = {}, 0
        for char_range, count in zip(batch.target_ranges, batch.candidate_counts, strict=True):
            odds = all_odds[start + 1 : start + count]
            best_odds = max(odds)
            if best_odds >= threshold * (all_odds[start] + sum(odds)):
                names[char_range] = batch.candidate_names[start + 1 + odds.index(best_odds)]
            start += count
        return names

    def estimate_accuracy(self, method: str, probability: float) -> float:
        """Return the probability that a holder is right, given how it was resolved and the rankers' `probability`."""
        return self.accuracies.get(get_accuracy_key(method, probability), probability)


def get_accuracy_key(method: str, probability: float) -> str:
    return f"{method},{int(probability * probability * _PROBABILITY_BINS)}"


@cache
def load_holder_model(name: str = "holders") -> HolderModel:
    """Load the holder model in the directory `name` under the package's models/."""
    path = MODELS_DIRECTORY / name / WEIGHTS_FILE_NAME
    try:
        record = json.loads(path.read_bytes())
        version = record["feature_version"]
        weights = {ranker: record["weights"][ranker] for ranker in RANKER_NAMES}
        thresholds = {ranker: record["thresholds"][ranker] for ranker in (*RANKER_NAMES, "target")}
        network = TargetNetwork.read_npz(path.with_name(NETWORK_FILE_NAME))
        model = HolderModel(weights, thresholds, record["accuracies"], network)
    except (OSError, EOFError, BadZipFile, ValueError, KeyError, TypeError) as error:
        raise ModelError(
            f"Cannot read the holder model {name!r} from {path.parent} ({error!r}). Reinstall Opinor."
        ) from error
    if version != FEATURE_VERSION:
        raise ModelError(f"{path}: feature version is {version}, but {FEATURE_VERSION} is required. Retrain the model.")
    return model


def save_holder_model(model: HolderModel, directory: Path) -> None:
    record = {
        "feature_version": FEATURE_VERSION,
        "thresholds": model.thresholds,
        "accuracies": model.accuracies,
        "weights": model.weights,
    }
    (directory / WEIGHTS_FILE_NAME).write_bytes(json.dumps(record, indent=0, sort_keys=True).encode() + b"\n")
    if model.target_network:
        model.target_network.write_npz(directory / NETWORK_FILE_NAME)
