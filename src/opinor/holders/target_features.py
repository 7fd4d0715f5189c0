"""Categorical features for the target network. Each function returns a fixed number of values.

After any change, increment `mention_ranker.FEATURE_VERSION` and retrain.
"""

from opinor.document import Opinion, Span
from opinor.holders import features, gazetteers
from opinor.holders.entity_registry import DiscourseEntity, Mention
from opinor.holders.target_network import FeatureValue

type Features = tuple[FeatureValue, ...]

HEAD_CLASS_COLUMN = 0
"""The target feature whose value is the head word, and whose vocabulary maps that word to its semantic class."""
NO_MENTION_FEATURES = ("",) * 5  # for `extract_mention_features` and `extract_link_features`
_COUNT_BINS = (0, 1, 2, 3, 4, 4, 5, 5, 5, 5, 6)
_MAX_LINK_LENGTH = 10
_HEAD_TERMINATORS = gazetteers.POSTMODIFIER_STARTS | frozenset("and is are was were has have will would".split())
_NON_PRONOUN_METHODS = ("name", "wording", "description")


def extract_target_features(text: str, target: Span, opinion: Opinion, anaphor: Mention | None) -> Features:
    """Return the features of `target`, of which the first is its head word."""
    words = target.text.lower().split() or [""]
    head, terminator = words[-1], ""
    for index in range(1, len(words)):
        if words[index] in _HEAD_TERMINATORS:
            head, terminator = words[index - 1], words[index]
            break
    expression = opinion.expression
    if expression.end <= target.start:
        position = 0 if target.start - expression.end < 3 else 1
    else:
        position = 2 if expression.start < target.end else 3
    anaphor_form, anaphor_probability = "", -1
    if anaphor:
        is_pronoun = anaphor.method not in _NON_PRONOUN_METHODS
        anaphor_form = text[anaphor.start : anaphor.end].lower() if is_pronoun else anaphor.method
        anaphor_probability = int(anaphor.probability * 5)
    return (
        head,
        head,
        words[0],
        terminator,
        0 if target.text.islower() else 1 if target.text[1:].islower() else 2 + target.text.istitle(),
        _COUNT_BINS[len(words)] if len(words) < len(_COUNT_BINS) else 7,
        opinion.kind,
        opinion.polarity or "",
        expression.text.rpartition(" ")[2].lower(),
        position,
        features.get_previous_token(text, target.start),
        text[target.end : target.end + 4],
        anaphor_form,
        anaphor_probability,
    )


def extract_link_features(text: str, target: Span, mention: Mention, opinion: Opinion) -> Features:
    """Return the features of the position of `mention` relative to `target`."""
    link: FeatureValue
    if mention.end <= target.start:
        gap = target.start - mention.end
        link = text[mention.end : target.start] if gap < _MAX_LINK_LENGTH else gap // 20 if gap < 100 else 5
    elif mention.start >= target.end:
        link = "+" + text[target.end : mention.start] if mention.start - target.end < _MAX_LINK_LENGTH else "+"
    else:
        offset = mention.start - target.start
        link = (10 if offset <= 0 else 11 if offset <= 4 else 12 if offset < 20 else 13) + 4 * (
            mention.end >= target.end
        )
    return link, opinion.expression.start <= mention.start < opinion.expression.end


def extract_mention_features(text: str, mention: Mention) -> Features:
    previous_token = features.get_previous_token(text, mention.start)
    if previous_token == "the":
        previous_token = features.classify_token(features.get_previous_token(text, max(mention.start - 4, 0))) + " the"
    else:
        previous_token = features.classify_token(previous_token)
    next_token = features.get_next_token(text, mention.end)
    return previous_token, features.classify_token(next_token), next_token


def extract_entity_features(entity: DiscourseEntity, target_count: int) -> Features:
    """`target_count` is the number of the document's targets that mention `entity`."""
    name = entity.name or ""
    return (
        entity.entity_type,
        features.get_name_shape(entity.words),
        entity.words[-1] if entity.words and entity.entity_type != "person" else entity.head,
        _COUNT_BINS[entity.mention_count] if entity.mention_count < len(_COUNT_BINS) else 6,
        entity.source_count if entity.source_count < 2 else 2,
        name.isupper() + 2 * name.islower() + 4 * entity.is_speaker_label,
        target_count if target_count < 4 else 4,
    )
