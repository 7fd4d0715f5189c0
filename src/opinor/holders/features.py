"""Features of the rankers. A feature is a string, and the model stores its weight under that string.

After a change to any string, increment `mention_ranker.FEATURE_VERSION` and retrain.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from opinor.document import Opinion
from opinor.holders import gazetteers
from opinor.holders.entity_registry import NEVER, DiscourseEntity, Mention
from opinor.holders.mention_parser import Phrase
from opinor.text.quotations import Quotation
from opinor.text.word_lists import GIVEN_NAMES, SPEECH_VERBS, is_common_word

SOURCE_ROLES = ("speech", "possessive", "other")
_DISTANCE_BINS = "0123344455555"
_COUNT_BINS = "01223333"
_MAX_GAP_LENGTH = 40
_NEXT_TOKEN = re.compile(r" *(['’]s?|\w+|\W|)")
_CLASSES_AFTER_SUBJECT = ("SPEECH", "AUXILIARY", "-ed", "-s", "WORD", ",", "then", "later", "now")
_AUXILIARIES = frozenset("is are was were has have had will would can could should must does did also".split())


@dataclass(slots=True)
class Anaphor:
    """The pronoun or description that is being resolved."""

    phrase: Phrase
    start: int
    sentence: int
    quotation: Quotation | None
    setting: str  # see `classify_setting`
    role: str
    opinion_holder: DiscourseEntity | None = None  # of the opinion whose target it is in
    is_direct_object: bool = False  # of that opinion's cue


def classify_cue(text: str, opinion: Opinion) -> str:
    """Return the role of an opinion's source. In "her fears" or "Varga's refusal" it is "possessive"."""
    if source := opinion.source:
        suffix = text[source.end - 2 : source.end + 3]
        if "'s " in suffix or "’s " in suffix or source.text.lower() in gazetteers.POSSESSIVE_PRONOUNS:
            return "possessive"
    return "other" if SPEECH_VERBS.isdisjoint(opinion.expression.text.lower().split()) else "speech"


def classify_setting(text: str, start: int, sentence_start: int, quotation: Quotation | None) -> str:
    if quotation:
        return "quoted"
    if start == sentence_start:
        return "initial"
    previous_word = "".join(text[max(start - 16, 0) : start].removesuffix("that ").split()[-1:])
    if previous_word.endswith(('"', "”", "'", "’")):
        return "after quote"
    return (
        "after comma" if previous_word.endswith(",") else "after speech" if previous_word in SPEECH_VERBS else "plain"
    )


@lru_cache(maxsize=4096)
def bin_distance(sentence_count: int) -> str:
    if sentence_count < len(_DISTANCE_BINS):
        return _DISTANCE_BINS[sentence_count] if sentence_count >= 0 else "ahead"
    return "6" if sentence_count < -NEVER else "never"


def get_previous_token(text: str, start: int) -> str:
    """Return the word or punctuation mark before `start`, in lower case. A line break counts as a period."""
    preceding_text = text[start - 16 if start > 16 else 0 : start].rstrip(" ")
    if not preceding_text[-1:].isalnum():
        return preceding_text[-1:].strip() or "."
    return preceding_text.rpartition(" ")[2].lower()


def get_next_token(text: str, end: int) -> str:
    match = _NEXT_TOKEN.match(text, end)
    return (match[1].strip() or ".") if match else "."


@lru_cache(maxsize=8192)
def classify_token(token: str) -> str:
    """Return a function word or a punctuation mark itself, and a coarse class for any other word."""
    if token in SPEECH_VERBS:
        return "SPEECH"
    if token in _AUXILIARIES:
        return "AUXILIARY"
    if token in gazetteers.FUNCTION_WORDS or not token.isalnum():
        return token.replace("’", "'").replace("“", '"').replace("”", '"')
    return (
        "-ed" if token.endswith("ed") else "-s" if token.endswith("s") else "-ing" if token.endswith("ing") else "WORD"
    )


@lru_cache(maxsize=8192)
def get_name_shape(words: tuple[str, ...]) -> str:
    """Encode each word of a name as a given name (G), an affiliation (A), a common word (c) or another word (X)."""
    return "".join(
        "G" if word in GIVEN_NAMES else "A" if word in gazetteers.AFFILIATIONS else "c" if is_common_word(word) else "X"
        for word in words[:3]
    )


def get_context_features(text: str, mention: Mention) -> list[str]:
    """Return features of the adjacent tokens, which indicate the mention's grammatical function."""
    if mention.context_features is None:
        previous_token = classify_token(get_previous_token(text, mention.start))
        next_token = classify_token(get_next_token(text, mention.end))
        mention.context_features = [f"previous={previous_token}", f"next={next_token}"]
    return mention.context_features


def is_in_subject_position(text: str, mention: Mention) -> bool:
    """Return whether the adjacent tokens allow `mention` to be a subject."""
    previous_class = classify_token(get_previous_token(text, mention.start))
    next_class = classify_token(get_next_token(text, mention.end))
    return previous_class in (".", ",", "WORD", "but", "and", "then") and next_class in _CLASSES_AFTER_SUBJECT


def extract_antecedent_features(
    text: str, anaphor: Anaphor, entity: DiscourseEntity, rank: int, source_rank: int
) -> list[str]:
    """`rank` and `source_rank` count the agreeing entities that were mentioned, or were sources, more recently."""
    phrase, sentence, quotation, role = anaphor.phrase, anaphor.sentence, anaphor.quotation, anaphor.role
    subject_distance = bin_distance(sentence - entity.subject_sentence)
    count_bin = _COUNT_BINS[entity.mention_count] if entity.mention_count < len(_COUNT_BINS) else "4"
    features = [
        *_format_rank_features(rank, source_rank, role, anaphor.setting),
        *_format_distance_features(bin_distance(sentence - entity.source_sentence), subject_distance, role),
        *_format_entity_features(entity.entity_type, get_name_shape(entity.words), count_bin, entity.source_count > 0),
    ]
    if entity.is_speaker_label:
        features.append("label")
    if role == "target":
        features.append(_format_feature("target", bin_distance(sentence - entity.target_sentence), not quotation))
    elif role == "speech":
        features.append(_format_feature("speech", bin_distance(sentence - entity.speech_sentence)))
    if entity is anaphor.opinion_holder:
        features.append(f"holder,{phrase.text.lower() if phrase.pronoun else ''}")
    if mention := entity.last_mention:
        distance = bin_distance(sentence - mention.sentence)
        features += _format_mention_features(distance, mention.role, role, rank, subject_distance == distance)
        if quotation or mention.quotation:
            is_same_quotation = quotation is mention.quotation
            features.append(_format_feature("quoted", not quotation, not mention.quotation, is_same_quotation, role))
        if mention.sentence == sentence:
            is_possessive = phrase.text in gazetteers.POSSESSIVE_PRONOUNS
            features += (
                f"gap={_classify_gap(text, mention.end, anaphor.start)},{is_possessive}",
                f"same sentence,{subject_distance == '0'},{anaphor.setting},{is_possessive}",
            )
        if not mention.is_accepted:
            features.append("unaccepted")
        if mention.role in ("name", "noun"):
            context_features = get_context_features(text, mention)
            features += context_features
            if quotation and not mention.quotation:  # a name in a speech tag is the speaker, who would say "I"
                features += f"quoted,{context_features[0]}", f"quoted,{context_features[1]}"
    return features


def _classify_gap(text: str, start: int, end: int) -> str:
    """Describe the words between a mention and an anaphor in one sentence, as in "Varga [insisted that] she"."""
    if not 0 < end - start < _MAX_GAP_LENGTH:
        return "long"
    words = text[start:end].split() or [""]
    return f"{min(len(words), 3)},{classify_token(words[0])}"


# A cached string is neither formatted nor hashed again.
@cache
def _format_feature(name: str, *values: str | bool) -> str:
    return f"{name}={','.join(map(str, values))}"


@cache
def _format_rank_features(rank: int, source_rank: int, role: str, setting: str) -> tuple[str, ...]:
    return f"rank={rank},{setting}", f"source rank={source_rank},{role},{setting}"


@cache
def _format_distance_features(source_distance: str, subject_distance: str, role: str) -> tuple[str, ...]:
    return f"source={source_distance},{role}", f"subject={subject_distance},{role}"


@cache
def _format_mention_features(
    distance: str, mention_role: str, role: str, rank: int, is_subject: bool
) -> tuple[str, ...]:
    return f"distance={distance},{mention_role},{role}", f"rank={rank},{is_subject},{role}"


@cache
def _format_entity_features(entity_type: str, shape: str, count_bin: str, is_source: bool) -> tuple[str, ...]:
    return f"type={entity_type},{shape}", f"mentions={count_bin},{is_source}"


def extract_pronoun_features(anaphor: Anaphor, entity: DiscourseEntity, following_text: str) -> list[str]:
    """`following_text` is the lower-case text after the pronoun in its sentence."""
    pronoun = anaphor.phrase.pronoun
    features = [_format_feature("pronoun", entity.pronoun and entity.pronoun == pronoun, not entity.gender)]
    if entity.words and len(entity.words[-1]) > 2 and entity.words[-1] in following_text:
        features.append("named ahead")  # in "He called Varga a liar", "He" is not Varga
    if pronoun == "who" and entity.last_mention and anaphor.start - entity.last_mention.end < 4:
        features.append("adjacent")
    elif pronoun in ("it", "they"):
        features.append(_format_feature("type", entity.entity_type, not entity.words, anaphor.role))
    return features


def extract_description_features(phrase: Phrase, entity: DiscourseEntity) -> list[str]:
    if phrase.head == entity.head:
        match = "same"
    elif phrase.head in entity.words:
        match = "in name"
    else:
        match = "role" if phrase.head in entity.attributes else "other"
    overlap = "none"
    if phrase.modifiers:
        shared_count = sum(word in entity.attributes or word in entity.words for word in phrase.modifiers)
        overlap = "all" if shared_count == len(phrase.modifiers) else "some" if shared_count else "new"
    return [
        f"head={match},{overlap},{bool(entity.words)}",
        f"head={match},{phrase.determiner},{phrase.entity_type},{entity.entity_type}",
        f"noun={phrase.head},{entity.entity_type},{match == 'other'}",
    ]


def extract_turn_features(anaphor: Anaphor, turn_offset: int, is_question: bool) -> list[str]:
    """`turn_offset` is -1 for the previous turn's speaker, 0 for the current one's, and so on."""
    phrase = anaphor.phrase
    return [
        f"turn={turn_offset}",
        f"turn={turn_offset},{phrase.head or phrase.pronoun}",
        f"turn={turn_offset},{phrase.head or phrase.pronoun},{is_question}",
        f"turn={turn_offset},{'hon.' in phrase.modifiers},{len(phrase.modifiers) > 2}",
    ]


def extract_null_features(anaphor: Anaphor, candidate_count: int) -> list[str]:
    """Return the features of the option that no candidate is the antecedent."""
    phrase = anaphor.phrase
    form = phrase.text.lower() if phrase.pronoun else f"{phrase.determiner},{phrase.entity_type}"
    return [
        *_format_null_features(form, anaphor.role, anaphor.setting, min(candidate_count, 3)),
        f"null,head={phrase.head}",
    ]


@lru_cache(maxsize=4096)
def _format_null_features(form: str, role: str, setting: str, candidate_count: int) -> tuple[str, ...]:
    return "null", f"null,{form}", f"null,{form},{role}", f"null,{setting},{role}", f"null,candidates={candidate_count}"
