"""Whole-row metrics: whether the holder, the polarity and the target are correct together.

A stance is one target of a positive or negative opinion or judgment. Expression spans and kinds are ignored, so a row
anchored on "said" and a row anchored on "a disgrace" can be the same stance.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from opinor.document import STANCE_POLARITIES, Document, Opinion, Polarity, Span
from opinor.evaluation.counts import MatchCounts
from opinor.evaluation.span_metrics import flag_annotated, is_tight_match
from opinor.spans import Range, SpanIndex

_NameTokens = frozenset[str]
"""The content words of a name. Empty for an unknown holder or entity."""

_AUTHOR_TOKENS = frozenset({"<author>"})  # _NAME_TOKEN cannot match it, so no name equals it
_NAME_TOKEN = re.compile(r"\w{2,}|\d")
_NAME_STOP_WORDS = frozenset({"the", "a", "an", "s", "mr", "mrs", "ms", "dr"})
_NO_MATCHES = MatchCounts()


@dataclass(frozen=True, slots=True)
class StanceCounts:
    """Addable one-to-one match counts at three levels, each of which adds a condition to the previous one."""

    target: MatchCounts = _NO_MATCHES  # the same polarity, and a tight match of the targets
    holder: MatchCounts = _NO_MATCHES  # and the same holder: `holder.f1` is stance F1
    entity: MatchCounts = _NO_MATCHES  # and the same entity, over targets with a named entity
    flipped_count: int = 0  # predicted stances whose target matches only gold stances of the opposite polarity
    compared_count: int = 0  # predicted stances whose target matches a gold stance of either polarity

    def __add__(self, other: StanceCounts) -> StanceCounts:
        return StanceCounts(
            self.target + other.target,
            self.holder + other.holder,
            self.entity + other.entity,
            self.flipped_count + other.flipped_count,
            self.compared_count + other.compared_count,
        )

    @property
    def flipped_percent(self) -> float:
        return 100 * self.flipped_count / max(self.compared_count, 1)


class _Stance(NamedTuple):
    target: Range
    polarity: Polarity | None
    holder: _NameTokens
    entity: _NameTokens


def count_stance_matches(predicted: Document, gold: Document) -> StanceCounts:
    """Match a document's stances with gold. Repeated stances count once, and only `gold.sentences` are scored."""
    predicted_stances = _extract_stances(predicted.opinions, gold.sentences)
    gold_stances = _extract_stances(gold.opinions, gold.sentences)
    predicted_named = [stance for stance in predicted_stances if stance.entity]
    gold_named = [stance for stance in gold_stances if stance.entity]

    flipped_count = compared_count = 0
    for stance, gold_indices in _find_target_matches(predicted_stances, gold_stances):
        if gold_indices:
            compared_count += 1
            flipped_count += all(gold_stances[index].polarity != stance.polarity for index in gold_indices)
    return StanceCounts(
        target=_match_greedily(predicted_stances, gold_stances, compare_holders=False, compare_entities=False),
        holder=_match_greedily(predicted_stances, gold_stances, compare_holders=True, compare_entities=False),
        entity=_match_greedily(predicted_named, gold_named, compare_holders=True, compare_entities=True),
        flipped_count=flipped_count,
        compared_count=compared_count,
    )


def judge_rows(predicted: Document, gold: Document) -> list[bool | None]:
    """For each of `predicted.opinions`, whether the whole row is correct; None outside `gold.sentences`.

    A row is correct if a gold row has the same holder, the same polarity and a tight match of one target. A row without
    targets needs an overlapping expression without targets instead. A statement has neither targets nor a polarity.
    """
    target_index = SpanIndex((target.range, (target, row)) for row in gold.opinions for target in _get_targets(row))
    targetless_index = SpanIndex((row.expression.range, row) for row in gold.opinions if not _get_targets(row))

    def is_correct_row(row: Opinion) -> bool:
        if targets := _get_targets(row):
            gold_rows = [
                gold_row
                for target in targets
                for gold_target, gold_row in target_index.find_overlapping(target.range)
                if is_tight_match(target.range, gold_target.range)
            ]
        else:
            gold_rows = targetless_index.find_overlapping(row.expression.range)
        return any(
            _get_polarity(row) == _get_polarity(gold_row)
            and _is_same_name(_tokenize_holder(row), _tokenize_holder(gold_row))
            for gold_row in gold_rows
        )

    flagged_rows = zip(predicted.opinions, flag_annotated(predicted.opinions, gold), strict=True)
    return [is_correct_row(row) if is_annotated else None for row, is_annotated in flagged_rows]


def are_names_equivalent(first: str, second: str) -> bool:
    """Whether the content words of one name are all among those of the other."""
    return _is_same_name(_tokenize_name(first), _tokenize_name(second))


def _get_targets(row: Opinion) -> tuple[Span, ...]:
    return () if row.kind == "statement" else row.targets or ()


def _get_polarity(row: Opinion) -> Polarity | None:
    return None if row.kind == "statement" else row.polarity


def _extract_stances(opinions: Sequence[Opinion], sentences: Sequence[Range] | None) -> list[_Stance]:
    """Return the distinct stances whose target starts in one of `sentences`, or anywhere if that is None."""
    stances = [
        _Stance(target.range, opinion.polarity, _tokenize_holder(opinion), _tokenize_entity(target.entity))
        for opinion in opinions
        if opinion.polarity in STANCE_POLARITIES
        for target in opinion.targets or ()
    ]
    if sentences is not None:
        sentence_index = SpanIndex((sentence, sentence) for sentence in sentences)
        stances = [
            stance for stance in stances if sentence_index.find_overlapping((stance.target[0], stance.target[0] + 1))
        ]
    return _deduplicate_stances(stances)


def _deduplicate_stances(stances: Sequence[_Stance]) -> list[_Stance]:
    """Of stances with the same holder and polarity and overlapping targets, keep the first."""
    stances = list(dict.fromkeys(stances))
    target_index = SpanIndex((stance.target, stance) for stance in stances)
    kept: dict[_Stance, None] = {}
    for stance in stances:
        is_duplicate = any(
            other in kept and other.polarity == stance.polarity and _is_same_name(other.holder, stance.holder)
            for other in target_index.find_overlapping(stance.target)
        )
        if not is_duplicate:
            kept[stance] = None
    return list(kept)


def _find_target_matches(predicted: Sequence[_Stance], gold: Sequence[_Stance]) -> Iterator[tuple[_Stance, list[int]]]:
    """Yield each predicted stance with the ascending indices of the gold stances whose target it matches."""
    gold_index = SpanIndex((stance.target, index) for index, stance in enumerate(gold))
    for stance in predicted:
        overlapping_indices = sorted(gold_index.find_overlapping(stance.target))
        yield stance, [index for index in overlapping_indices if is_tight_match(stance.target, gold[index].target)]


def _match_greedily(
    predicted: Sequence[_Stance], gold: Sequence[_Stance], *, compare_holders: bool, compare_entities: bool
) -> MatchCounts:
    """Assign each predicted stance, in order, to the first matching gold stance that is still unassigned."""
    matched_indices: set[int] = set()
    for stance, gold_indices in _find_target_matches(predicted, gold):
        for index in gold_indices:
            if (
                index not in matched_indices
                and stance.polarity == gold[index].polarity
                and (not compare_holders or _is_same_name(stance.holder, gold[index].holder))
                and (not compare_entities or _is_same_name(stance.entity, gold[index].entity))
            ):
                matched_indices.add(index)
                break
    return MatchCounts.from_one_to_one(len(matched_indices), len(predicted), len(gold))


def _is_same_name(first: _NameTokens, second: _NameTokens) -> bool:
    """Whether both names are unknown, or the tokens of one are a subset of the other's."""
    if not first or not second:
        return first == second
    return first <= second or second <= first


def _tokenize_holder(row: Opinion) -> _NameTokens:
    return _AUTHOR_TOKENS if row.by_author else _tokenize_name(row.holder or "")


def _tokenize_entity(entity: str | None) -> _NameTokens:
    """Return no tokens unless `entity` is a named entity, which has a capitalized content word."""
    if entity and any(word[0].isupper() and word.lower() not in _NAME_STOP_WORDS for word in entity.split()):
        return _tokenize_name(entity)
    return frozenset()


@lru_cache(maxsize=4096)
def _tokenize_name(name: str) -> _NameTokens:
    return frozenset(_NAME_TOKEN.findall(name.lower())) - _NAME_STOP_WORDS
