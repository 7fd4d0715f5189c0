"""Compare resolved holders and target entities with gold ones."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from opinor.document import STANCE_POLARITIES, Opinion, Span
from opinor.holders.gazetteers import PRONOUNS

_STOP_WORDS = frozenset(("the", "a", "an", "s", "mr", "mrs", "ms", "dr"))
_NAME_WORD = re.compile(r"\w\w+|\d")

Outcome = Literal["right", "null", "unlinked", "author", "wrong name"]
"""The errors are: no holder, the source's own wording where gold has another name, the author, or another name."""


@lru_cache(maxsize=65536)
def normalize_name(name: str | None) -> frozenset[str]:
    return frozenset(_NAME_WORD.findall((name or "").lower())) - _STOP_WORDS


def is_same_name(first: str | None, second: str | None) -> bool:
    """Return whether both are null, or the words of one are all among the other's."""
    first_words, second_words = normalize_name(first), normalize_name(second)
    if not first_words or not second_words:
        return first_words == second_words
    return first_words <= second_words or second_words <= first_words


def is_proper_name(name: str | None) -> bool:
    return any(word[0].isupper() and word.lower() not in _STOP_WORDS for word in (name or "").split())


def get_gold_holder(opinion: Opinion) -> str | None:
    """Return the gold holder, or None where it merely repeats a pronoun."""
    holder = opinion.holder
    return None if holder and holder.lower() in PRONOUNS and holder not in ("US", "WHO") else holder


def remove_labels(opinion: Opinion) -> Opinion:
    """Return `opinion` without the fields that resolution fills."""
    targets = opinion.targets and tuple(Span(target.start, target.end, target.text) for target in opinion.targets)
    return replace(opinion, holder=None, by_author=False, targets=targets)


def classify_outcome(predicted: Opinion, gold: Opinion) -> Outcome:
    if predicted.by_author:
        return "right" if gold.by_author else "author"
    if not gold.by_author and is_same_name(predicted.holder, gold.holder):
        return "right"
    if predicted.holder is None:
        return "null"
    is_own_wording = predicted.source and normalize_name(predicted.holder) == normalize_name(predicted.source.text)
    return "unlinked" if is_own_wording else "wrong name"


def count_outcomes(pairs: Iterable[tuple[Opinion, Opinion]]) -> Counter[str]:
    """Count holder outcomes over (predicted, gold) pairs, and the named entities of positive and negative targets."""
    counts: Counter[str] = Counter()
    for predicted, gold in pairs:
        outcome = classify_outcome(predicted, gold)
        counts.update(("holders", outcome))
        if gold.polarity in STANCE_POLARITIES:
            for predicted_target, gold_target in zip(predicted.targets or (), gold.targets or (), strict=True):
                is_predicted, is_gold = is_proper_name(predicted_target.entity), is_proper_name(gold_target.entity)
                is_match = is_predicted and is_gold and is_same_name(predicted_target.entity, gold_target.entity)
                counts["predicted entities"] += is_predicted
                counts["gold entities"] += is_gold
                counts["matched entities"] += is_match
                counts["matched entities and holders"] += is_match and outcome == "right"
    return counts
