"""Fit the decoder's coefficients and the link confidence on held-out sentences, for any scorer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from opinor.decoding.attributes import get_attributes
from opinor.decoding.calibration import compute_confidence_features, fit_calibration
from opinor.decoding.candidates import Candidates, SelectedLink
from opinor.decoding.decoder import decode_links
from opinor.decoding.objective import DecoderConfig
from opinor.document import STANCE_POLARITIES, Kind, Polarity
from opinor.evaluation.span_metrics import Link, score_links
from opinor.progress import ProgressCallback, ignore_progress
from opinor.spans import Range, overlaps

_ALL_COEFFICIENTS = (
    "keep_expression discard_expression discard_link keep_link keep_source discard_source "
    "no_source statement shared_source"
).split()
_STEP_SIZES = (0.6, 0.3, 0.15)
_METRIC_WEIGHTS = {"link/overlap": 0.5, "link/exact": 0.25, "expression/overlap": 0.25}
_STANCE_WEIGHT = 0.5
_MIN_F1_GAIN = 0.05  # a smaller gain is noise
MIN_TUNING_OPINIONS = 100
_MAX_TUNING_SENTENCES = 4000
_SENTENCE_OFFSET_BITS = 20

TargetStance = tuple[Range, Polarity | None]


class TuningExample(NamedTuple):
    """A sentence's candidates, and its gold in the same offsets."""

    candidates: Candidates
    gold: Sequence[tuple[Kind, Range, Range | None]]
    gold_stances: Sequence[TargetStance] = ()


def get_link_spans(candidates: Candidates, link: SelectedLink) -> Link:
    source = None if link.source is None else candidates.sources[link.source].span
    return candidates.expressions[link.expression].span, source


def decode_opinion_links(candidates: Candidates, config: DecoderConfig) -> list[Link]:
    return _get_opinion_links(candidates, decode_links(candidates, config))


def _get_opinion_links(candidates: Candidates, links: Sequence[SelectedLink]) -> list[Link]:
    opinions = (link for link in links if candidates.expressions[link.expression].kind == "opinion")
    return [get_link_spans(candidates, link) for link in opinions]


def score_decoder_config(examples: Sequence[TuningExample], config: DecoderConfig) -> float:
    """Return the weighted mean of F1 scores that tuning maximizes."""
    decoded = [(example.candidates, decode_links(example.candidates, config)) for example in examples]
    predicted = _concatenate_links([_get_opinion_links(*pair) for pair in decoded])
    gold = _concatenate_links([[link[1:] for link in example.gold if link[0] == "opinion"] for example in examples])
    scores = score_links(predicted, gold)
    link_score = sum(weight * scores[name].f1 for name, weight in _METRIC_WEIGHTS.items())

    matched_count = gold_count = predicted_count = 0
    for example, (candidates, links) in zip(examples, decoded, strict=True):
        attributes = (get_attributes(candidates, link) for link in links)
        stances = _deduplicate_stances([(target, row.polarity) for row in attributes for target in row.targets or ()])
        gold_stances = _deduplicate_stances(example.gold_stances)
        matched_count += sum(_contains_stance(gold_stances, stance) for stance in stances)
        matched_count += sum(_contains_stance(stances, stance) for stance in gold_stances)
        gold_count, predicted_count = gold_count + len(gold_stances), predicted_count + len(stances)
    if not gold_count:
        return link_score
    return (1 - _STANCE_WEIGHT) * link_score + _STANCE_WEIGHT * 100 * matched_count / (gold_count + predicted_count)


def _contains_stance(stances: Sequence[TargetStance], stance: TargetStance) -> bool:
    return any(polarity == stance[1] and overlaps(target, stance[0]) for target, polarity in stances)


def _deduplicate_stances(stances: Sequence[TargetStance]) -> list[TargetStance]:
    distinct: list[TargetStance] = []
    for stance in stances:
        if stance[1] in STANCE_POLARITIES and not _contains_stance(distinct, stance):
            distinct.append(stance)
    return distinct


def tune_decoder(
    examples: Sequence[TuningExample],
    initial_config: DecoderConfig,
    progress: ProgressCallback = ignore_progress,
    *,
    names: Sequence[str] = _ALL_COEFFICIENTS,
) -> DecoderConfig:
    """Run coordinate ascent with decreasing step sizes. With too little gold, return `initial_config`."""
    examples = examples[:: 1 + len(examples) // _MAX_TUNING_SENTENCES]
    if sum(kind != "statement" for example in examples for kind, _, _ in example.gold) < MIN_TUNING_OPINIONS:
        return initial_config
    best_config, best_score = initial_config, score_decoder_config(examples, initial_config)
    searches = [(size, name) for size in _STEP_SIZES for name in names if getattr(initial_config, name) is not None]
    for done_count, (step_size, name) in enumerate(searches, 1):
        for step in (step_size, -step_size):
            previous_config = best_config
            while (value := round(getattr(best_config, name) + step, 2)) >= 0:
                config = replace(best_config, **{name: value})
                if (score := score_decoder_config(examples, config)) < best_score + _MIN_F1_GAIN:
                    break
                best_config, best_score = config, score
            if best_config is not previous_config:
                break
        progress("Tuning the decoder", done_count, len(searches))
    return best_config


def calibrate_confidence(examples: Sequence[TuningExample], config: DecoderConfig) -> tuple[float, ...]:
    """Fit the probability that a decoded expression and its source are both correct."""
    feature_rows, labels = [], []
    for candidates, gold, _ in examples:
        for link in decode_links(candidates, config):
            kind, (expression, source) = candidates.expressions[link.expression].kind, get_link_spans(candidates, link)
            gold_sources = [item[2] for item in gold if item[0] == kind and overlaps(item[1], expression)]
            feature_rows.append(compute_confidence_features(candidates, link))
            labels.append(any(overlaps(span, source) if span and source else span == source for span in gold_sources))
    return fit_calibration(feature_rows, labels)


def _concatenate_links(sentences: Sequence[Sequence[Link]]) -> list[Link]:
    """Shift each sentence to its own offsets, so that one call scores them all."""

    def shift_range(span: Range, sentence_index: int) -> Range:
        offset = sentence_index << _SENTENCE_OFFSET_BITS
        return offset + span[0], offset + span[1]

    return [
        (shift_range(expression, index), source and shift_range(source, index))
        for index, links in enumerate(sentences)
        for expression, source in links
    ]
