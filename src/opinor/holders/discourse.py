"""Track the recently mentioned entities, which are the candidate antecedents of a pronoun or a description."""

from collections import defaultdict
from collections.abc import Set
from itertools import islice

from opinor.holders.entity_registry import DiscourseEntity, Mention

# These bounds keep the work for one mention constant.
_MAX_SCANNED_ENTITIES = 24
_MAX_ENTITIES_PER_NOUN = 3
_OPPOSITE_GENDERS = {"he": "she", "she": "he"}


class Discourse:
    def __init__(self) -> None:
        # Ordered sets, with the most recent entity last.
        self.mentioned: dict[DiscourseEntity, None] = {}
        self.sources: dict[DiscourseEntity, None] = {}
        self.targets: dict[DiscourseEntity, None] = {}
        self.by_noun: dict[str, list[DiscourseEntity]] = defaultdict(list)
        self.most_mentioned: dict[str, DiscourseEntity] = {}  # the named entity of each type
        self._subject: Mention | None = None  # the first mention of the current sentence
        self._replaced_subject_sentence = 0

    def add_mention(self, mention: Mention, *, can_be_subject: bool = True) -> None:
        entity, subject = mention.entity, self._subject
        if subject is None or subject.sentence != mention.sentence:
            subject = None
        # "An aide to Varga" is added after the name in it, but starts first.
        if can_be_subject and (subject is None or mention.start <= subject.start):
            if subject:
                subject.entity.subject_sentence = self._replaced_subject_sentence
            self._subject, self._replaced_subject_sentence = mention, entity.subject_sentence
            entity.subject_sentence = mention.sentence
        if entity.last_mention is None or entity.last_mention.end <= mention.start:
            entity.mention_count += 1
            if entity.words and entity.mention_count > 1:
                leader = self.most_mentioned.get(entity.entity_type)
                if leader is None or entity.mention_count > leader.mention_count:
                    self.most_mentioned[entity.entity_type] = entity
        entity.last_mention = mention
        self.mentioned.pop(entity, None)
        self.mentioned[entity] = None

    def add_earlier_mention(self, mention: Mention) -> None:
        """Add a mention out of text order."""
        entity = mention.entity
        if mention.role == "subject":
            entity.subject_sentence = max(entity.subject_sentence, mention.sentence)
        if entity.last_mention is None or entity.last_mention.end <= mention.start:
            self.add_mention(mention, can_be_subject=False)

    def add_unquoted_source(self, mention: Mention) -> None:
        entity = mention.entity
        entity.source_sentence = mention.sentence
        if mention.role == "speech":
            entity.speech_sentence = mention.sentence
        if mention.role != "possessive":
            self.sources.pop(entity, None)
            self.sources[entity] = None

    def add_target(self, mention: Mention) -> None:
        mention.entity.target_sentence = mention.sentence
        self.targets.pop(mention.entity, None)
        self.targets[mention.entity] = None

    def index_by_noun(self, entity: DiscourseEntity, noun: str) -> None:
        """Make `entity` a candidate for later descriptions whose head is `noun`, at any distance."""
        entities = self.by_noun[noun]
        if entity in entities:
            entities.remove(entity)
        entities.append(entity)
        del entities[:-_MAX_ENTITIES_PER_NOUN]


def find_recent_entities(
    entities: dict[DiscourseEntity, None], entity_types: Set[str], pronoun: str, max_count: int
) -> list[DiscourseEntity]:
    """Return the last `max_count` of `entities` that agree with `entity_types` and `pronoun`, most recent first."""
    opposite_gender = _OPPOSITE_GENDERS.get(pronoun)
    matches = []
    for entity in islice(reversed(entities), _MAX_SCANNED_ENTITIES):
        agrees = entity.entity_type in entity_types and entity.gender != opposite_gender
        if agrees and (entity.name or entity.pronoun == pronoun):
            matches.append(entity)
            if len(matches) == max_count:
                break
    return matches
