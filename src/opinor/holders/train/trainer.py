"""Fit the holder model to documents whose opinions have gold holders and target entities."""

import random
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from opinor.document import Document, Opinion
from opinor.holders.entity_registry import DiscourseEntity
from opinor.holders.gazetteers import PRONOUNS
from opinor.holders.mention_ranker import RANKER_NAMES, Candidates, HolderModel, get_accuracy_key
from opinor.holders.resolver import attribute_opinions
from opinor.holders.target_network import TargetBatch
from opinor.holders.train import scoring
from opinor.holders.train.target_trainer import fit_target_network
from opinor.spans import Range
from opinor.text.segmentation import SegmentedText, segment_text

THRESHOLDS = {
    "he": 0.4,
    "it": 0.4,
    "they": 0.4,
    "who": 0.5,
    "you": 0.4,
    "description": 0.45,
    "speaker": 0.4,
    "sourceless": 0.45,
    "target": 0.35,
}
_ANTECEDENT_RANKERS = ("he", "it", "they", "who", "you", "description")  # these also share weights
_L2_PENALTY = 2.0
_MIN_FEATURE_COUNT = 4
_MAX_ITERATIONS = 100
_MIN_WEIGHT = 0.03
# Simulated scorer errors: the probability that an opinion is missed, a fragile source, or an opinion's targets.
_OPINION_DROPOUT, _SOURCE_DROPOUT, _TARGET_DROPOUT = 0.3, 0.5, 0.25
_AGENT_PREPOSITIONS = (" by ", " among ", " amongst ", " from ")
_ACCURACY_PRIOR_COUNT = 4
_AUTHOR = "<author>"

type _Floats = NDArray[np.float64]


class TrainingExample(NamedTuple):
    segmented: SegmentedText
    gold: Sequence[Opinion]  # all of the document's opinions
    inputs: Sequence[Opinion]  # those that the resolver gets, still with their labels


class Decision(NamedTuple):
    ranker: str
    features: list[list[str]]  # for each candidate
    is_correct: list[bool]


class _GoldLabel(NamedTuple):
    name: str | None
    is_partial: bool = False  # if no candidate has the name, it does not follow that None is correct


def train_holder_model(
    documents: Sequence[Document], *, round_count: int = 2, initial_model: HolderModel | None = None
) -> HolderModel:
    """Each round fits the decisions that the previous round's model meets, so it learns to follow its own errors."""
    examples = build_examples(documents)
    model = initial_model or HolderModel({ranker: {"null": 1.0} for ranker in RANKER_NAMES}, THRESHOLDS, {})
    for _ in range(round_count):
        decisions = (decision for example in examples for decision in collect_decisions(example, model))
        model = HolderModel(fit_weights(decisions), THRESHOLDS, {})
    batch, is_correct = collect_target_decisions(examples, model)
    network = fit_target_network(batch, is_correct) if is_correct else None
    return replace(model, accuracies=_measure_accuracies(examples, model), target_network=network)


def build_examples(documents: Sequence[Document]) -> list[TrainingExample]:
    """Return an example for each document, and a second one with simulated scorer errors if it has several opinions."""
    generator = random.Random(0)
    examples = []
    for document in documents:
        if not document.opinions:
            continue
        segmented = segment_text(document.text)
        examples.append(TrainingExample(segmented, document.opinions, document.opinions))
        if len(segmented.sentences) > 1 or any(
            _has_fragile_source(document.text, opinion) for opinion in document.opinions
        ):
            noisy_opinions = list(_simulate_scorer_errors(document, generator))
            examples.append(TrainingExample(segmented, document.opinions, noisy_opinions))
    return examples


def _has_fragile_source(text: str, opinion: Opinion) -> bool:
    """Return whether `opinion` has a source that scorers often miss: a judgment's, or an agent after its cue."""
    source = opinion.source
    if source is None or opinion.kind == "judgment":
        return source is not None
    return source.start > opinion.expression.end and text.endswith(_AGENT_PREPOSITIONS, 0, source.start)


def _simulate_scorer_errors(document: Document, generator: random.Random) -> Iterator[Opinion]:
    for opinion in document.opinions:
        if _has_fragile_source(document.text, opinion) and generator.random() < _SOURCE_DROPOUT:
            opinion = replace(opinion, source=None)
        if generator.random() < _TARGET_DROPOUT:
            opinion = replace(opinion, targets=())
        if generator.random() > _OPINION_DROPOUT:
            yield opinion


def collect_decisions(example: TrainingExample, model: HolderModel) -> Iterator[Decision]:
    """Resolve `example`, and yield each ranker decision for which the gold labels give a label."""
    observations: list[tuple[str, Range, Candidates]] = []
    observed_model = replace(model, observer=lambda *observation: observations.append(observation))
    for _ in attribute_opinions(example.segmented, example.inputs, observed_model, None):
        pass
    text, gold_names = example.segmented.text, _GoldNames(example.gold)
    for ranker, char_range, candidates in observations:
        if gold_label := gold_names.find_gold_label(ranker, char_range):
            entities = [entity for entity, _ in candidates]
            is_own_wording = ranker == "description" and _has_same_words(text[slice(*char_range)], gold_label.name)
            is_correct = _label_candidates(entities, gold_label, is_own_wording)
            if any(is_correct):
                yield Decision(ranker, [features for _, features in candidates], is_correct)


def collect_target_decisions(examples: Sequence[TrainingExample], model: HolderModel) -> tuple[TargetBatch, list[bool]]:
    """Return the targets of `examples` as one batch, and whether each candidate is correct."""
    merged, is_correct = TargetBatch(), []
    batches: list[TargetBatch] = []
    observed_model = replace(model, target_network=None, target_observer=batches.append)
    for example in examples:
        if not list(attribute_opinions(example.segmented, example.inputs, observed_model, None)):
            continue
        batch = batches.pop()
        gold_names = {target.range: target.entity for opinion in example.gold for target in opinion.targets or ()}
        names = iter(batch.candidate_names)
        for char_range, count in zip(batch.target_ranges, batch.candidate_counts, strict=True):
            is_correct += _label_names(list(islice(names, count)), gold_names[char_range])
        merged.target_features += batch.target_features
        merged.candidate_features += batch.candidate_features
        merged.candidate_counts += batch.candidate_counts
    return merged, is_correct


def _label_names(names: list[str | None], gold_name: str | None) -> list[bool]:
    """Return whether each of `names` is correct: the same words, or else a partial match, or else None."""
    for is_match in (_has_same_words, scoring.is_same_name):
        labels = [bool(gold_name and name and is_match(name, gold_name)) for name in names]
        if any(labels):
            return labels
    return [name is None for name in names]


def _label_candidates(
    entities: list[DiscourseEntity | None], gold_label: _GoldLabel, is_own_wording: bool
) -> list[bool]:
    """Return whether each candidate is correct. `is_own_wording` means that the gold name repeats the description."""
    match_levels = [_get_match_level(entity, gold_label.name) for entity in entities]
    if is_own_wording:  # without an antecedent a description names itself, which is correct too
        return [entity is None or _has_same_words(entity.name, gold_label.name) for entity in entities]
    if best_level := max(match_levels):
        return [level == best_level for level in match_levels]
    return [not gold_label.is_partial and (entity is None or entity.entity_type == "unknown") for entity in entities]


class _GoldNames:
    """Looks up the gold label of a decision."""

    def __init__(self, opinions: Sequence[Opinion]) -> None:
        self._opinions = opinions
        self._by_expression = {opinion.expression.range: opinion for opinion in opinions}
        self._by_source = {opinion.source.range: opinion for opinion in opinions if opinion.source}
        self._by_target = {target.range: target for opinion in opinions for target in opinion.targets or ()}

    def find_gold_label(self, ranker: str, char_range: Range) -> _GoldLabel | None:
        """Return the gold label of the decision about `char_range`, or None if the labels do not give it."""
        start, end = char_range
        if ranker == "sourceless":
            opinion = self._by_expression[char_range]
            return _GoldLabel(
                _get_holder_label(opinion), is_partial=opinion.kind == "judgment" and bool(opinion.holder)
            )
        if ranker == "speaker":
            votes = Counter(
                _get_holder_label(opinion)
                for opinion in self._opinions
                if start <= opinion.expression.start < end and _is_held_by_speaker(opinion, char_range)
            )
            return _GoldLabel(votes.most_common(1)[0][0]) if votes else None
        if ranker in _ANTECEDENT_RANKERS and char_range in self._by_source:
            return _GoldLabel(_get_holder_label(self._by_source[char_range]))
        if char_range in self._by_target:
            return _GoldLabel(self._by_target[char_range].entity)
        # A pronoun or a description inside a target may be the one that the target's entity names.
        entities = (target.entity for target in self._by_target.values() if target.start <= start and end <= target.end)
        entity = next(filter(None, entities), None)
        return _GoldLabel(entity, is_partial=True) if entity else None


def _get_holder_label(opinion: Opinion) -> str | None:
    return _AUTHOR if opinion.by_author else scoring.get_gold_holder(opinion)


def _is_held_by_speaker(opinion: Opinion, quotation: Range) -> bool:
    source = opinion.source
    if source and PRONOUNS.get(source.text.lower()) in ("i", "we"):
        return True
    return opinion.kind == "judgment" and not (source and quotation[0] <= source.start < quotation[1])


def _has_same_words(first: str | None, second: str | None) -> bool:
    return scoring.normalize_name(first) == scoring.normalize_name(second)


def _get_match_level(entity: DiscourseEntity | None, gold_name: str | None) -> int:
    """Return 2 if `entity` has the gold name, 1 if it has a name that merely contains or is in it, and else 0."""
    if entity is None or gold_name is None:
        return 0
    if entity.entity_type == "author" or gold_name == _AUTHOR:
        return 2 * (entity.entity_type == "author" and gold_name == _AUTHOR)
    if not entity.name or not scoring.is_same_name(entity.name, gold_name):
        return 0
    is_equal = _has_same_words(entity.name, gold_name)
    return 2 if is_equal or (entity.entity_type == "person" and entity.words) else 1


def fit_weights(decisions: Iterator[Decision]) -> dict[str, dict[str, float]]:
    """Maximize the probability of the correct candidates. Antecedent rankers add shared weights to their own."""
    columns: dict[str, dict[str, int]] = {ranker: {} for ranker in RANKER_NAMES}
    keys: list[tuple[str, str]] = []
    column_indices, row_pointers, decision_indices, is_correct = array("i"), array("i", [0]), array("i"), array("b")
    for decision_index, decision in enumerate(decisions):
        ranker_columns = columns[decision.ranker]
        for features in decision.features:
            for feature in features:
                if feature not in ranker_columns:
                    ranker_columns[feature] = len(keys)
                    keys.append((decision.ranker, feature))
            column_indices.extend(map(ranker_columns.__getitem__, features))
            row_pointers.append(len(column_indices))
            decision_indices.append(decision_index)
        is_correct.extend(decision.is_correct)
    shape = len(decision_indices), len(keys)
    matrix = csr_array((np.ones(len(column_indices)), np.array(column_indices), np.array(row_pointers)), shape=shape)
    tying = _build_tying_matrix(keys, np.bincount(column_indices, minlength=len(keys)))
    row_decisions, correct_mask = np.array(decision_indices), np.array(is_correct)

    def compute_loss(parameters: _Floats) -> tuple[float, _Floats]:
        odds = np.exp(np.clip(matrix @ (tying @ parameters), -50, 50))
        totals, correct_totals = np.bincount(row_decisions, odds), np.bincount(row_decisions, odds * correct_mask)
        row_gradients = odds / totals[row_decisions] - odds * correct_mask / correct_totals[row_decisions]
        loss = np.log(totals / correct_totals).sum() + _L2_PENALTY * parameters @ parameters
        return loss, tying.T @ (matrix.T @ row_gradients) + 2 * _L2_PENALTY * parameters

    initial_parameters = np.zeros(tying.shape[1])
    result = minimize(
        compute_loss, initial_parameters, jac=True, method="L-BFGS-B", options={"maxiter": _MAX_ITERATIONS}
    )
    weights: dict[str, dict[str, float]] = {ranker: {} for ranker in RANKER_NAMES}
    for (ranker, feature), weight in zip(keys, (tying @ result.x).tolist(), strict=True):
        if abs(weight) >= _MIN_WEIGHT:
            weights[ranker][feature] = round(weight, 2)
    return weights


def _build_tying_matrix(keys: list[tuple[str, str]], counts: NDArray[np.intp]) -> csr_array[np.float64]:
    """Return the matrix that maps parameters to the weight of each (ranker, feature) in `keys`."""
    parameter_indices: dict[tuple[str, str], int] = {}
    rows, columns = [], []
    for row, (ranker, feature) in enumerate(keys):
        if counts[row] >= _MIN_FEATURE_COUNT:
            for owner in (ranker, "shared") if ranker in _ANTECEDENT_RANKERS else (ranker,):
                rows.append(row)
                columns.append(parameter_indices.setdefault((owner, feature), len(parameter_indices)))
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(keys), len(parameter_indices)))


def _measure_accuracies(examples: Sequence[TrainingExample], model: HolderModel) -> Mapping[str, float]:
    """Return the share of right holders for each method and probability bin, smoothed toward the mean probability."""
    outcomes = defaultdict(list)
    for example in examples:
        results = attribute_opinions(example.segmented, example.inputs, model, None)
        for (predicted, method, probability), gold in zip(results, example.inputs, strict=True):
            is_right = scoring.classify_outcome(predicted, gold) == "right"
            outcomes[get_accuracy_key(method, probability)].append((is_right, probability))
    accuracies = {}
    for key, pairs in outcomes.items():
        right_count, probability_sum = map(sum, zip(*pairs, strict=True))
        prior = _ACCURACY_PRIOR_COUNT * probability_sum / len(pairs)
        accuracies[key] = round((right_count + prior) / (len(pairs) + _ACCURACY_PRIOR_COUNT), 3)
    return accuracies
