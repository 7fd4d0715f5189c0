"""The entities of a document, and the mapping from name variants to them."""

from collections import defaultdict
from dataclasses import dataclass, field

from opinor.holders import gazetteers
from opinor.holders.name_parser import EntityType, Name, get_head_noun
from opinor.text.quotations import Quotation
from opinor.text.word_lists import GIVEN_NAMES, HONORIFICS, PARTICLES, PLACES, is_common_word

NEVER = -100_000_000
_MAX_NAMESAKES = 4
_LEAD_LENGTH = 1_200  # characters in which a surname may precede the full name
_ACRONYM_STOP_WORDS = frozenset(("of", "for", "on", "and", "the", "&"))
_STANDALONE_NOUNS = frozenset("house congress senate parliament government army police press news".split())
_COUNTRY_ALIASES = {"america": ("united", "states"), "usa": ("united", "states"), "britain": ("united", "kingdom")}
_LEGAL_FORMS = frozenset("inc corp co ltd plc llc corporation international group holdings".split())


@dataclass(eq=False, slots=True)
class DiscourseEntity:
    name: str | None
    entity_type: EntityType
    words: tuple[str, ...] = ()  # of its proper name, if it has one
    gender: str = ""
    head: str = ""  # of its description, if it has no proper name
    is_indefinite: bool = False
    attributes: set[str] = field(default_factory=set)  # titles and other words that have described it
    last_mention: Mention | None = None
    # The index of the last sentence in which it was the first mention, an unquoted source, or one with a speech verb.
    subject_sentence: int = NEVER
    source_sentence: int = NEVER
    speech_sentence: int = NEVER
    target_sentence: int = NEVER  # the last one in which it was in the target of a stance
    source_count: int = 0
    mention_count: int = 0
    short_mention_count: int = 0  # mentions by one word of its name
    pronoun: str = ""  # the last one that referred to it
    is_speaker_label: bool = False
    is_from_headline: bool = False


@dataclass(eq=False, slots=True)
class Mention:
    start: int
    end: int
    sentence: int
    entity: DiscourseEntity
    role: str  # "name", "noun", "subject", "target", or a source's cue type: "speech", "possessive" or "other"
    quotation: Quotation | None  # the innermost one that contains it
    method: str = "name"  # how it was resolved
    probability: float = 1.0
    is_accepted: bool = True  # False if `probability` is below the ranker's threshold
    is_focus: bool = False  # it identifies the subject of its sentence
    context_features: list[str] | None = None  # a cache


class EntityRegistry:
    """Maps each name to its entity. Names must be passed in text order."""

    def __init__(self, headline_end: int) -> None:
        self._headline_end = headline_end
        self._by_words: dict[tuple[str, ...], DiscourseEntity] = {}
        self._persons_by_word: dict[str, list[DiscourseEntity]] = defaultdict(list)
        self._by_acronym: dict[str, DiscourseEntity] = {}
        self._by_head_noun: dict[str, DiscourseEntity | None] = {}  # None once two organizations have that noun

    def is_known(self, name: Name) -> bool:
        return name.words in self._by_words or (len(name.words) == 1 and name.words[0] in self._persons_by_word)

    def get_known_entity(self, words: tuple[str, ...]) -> DiscourseEntity | None:
        return self._by_words.get(words)

    def find_person(self, surname: str) -> DiscourseEntity | None:
        """Return the only known person whose name ends in the lower-case `surname`."""
        persons = [entity for entity in self._persons_by_word.get(surname, ()) if entity.entity_type == "person"]
        return persons[0] if len(persons) == 1 else None

    def resolve_name(self, name: Name, position: int) -> DiscourseEntity:
        """Return the entity of `name`, which is new if the name matches no earlier one."""
        words = name.words
        if len(words) == 1 and (namesakes := self._persons_by_word.get(words[0])) and name.entity_type != "plural":
            entity = _select_namesake(name, namesakes)
            if entity and (name.entity_type != "group" or entity.entity_type == "person"):
                entity.short_mention_count += 1
                return _update_person(entity, name) if name.titles else entity
            if name.gender:  # "Mrs Varga" differs from anybody else called "Varga"
                words = (name.gender, *words)
        entity = self._by_words.get(words)
        if entity is None or _has_gender_conflict(entity, name):
            is_personal = name.entity_type in ("person", "name")
            entity = self._add_person(name, position) if is_personal else self._add_non_person(name)
            self._by_words[words] = entity
        return _update_person(entity, name) if name.entity_type == "person" else entity

    def add_acronym(self, acronym: str, entity: DiscourseEntity) -> None:
        earlier = self._by_words.get((acronym.lower(),))
        if earlier and earlier.name == acronym and not earlier.is_speaker_label:  # it occurred in a headline
            earlier.name = entity.name
        self._by_words[(acronym.lower(),)] = entity

    def index_by_initials(self) -> dict[str, DiscourseEntity | None]:
        """Map initials such as "iv" to the person who has them, or to None if several do."""
        persons: dict[str, DiscourseEntity | None] = {}
        for entity in self._by_words.values():
            if entity.entity_type in ("person", "name") and len(entity.words) > 1:
                initials = "".join(word[0] for word in entity.words)
                persons[initials] = entity if persons.get(initials, entity) is entity else None
        return persons

    def _add_person(self, name: Name, position: int) -> DiscourseEntity:
        words = name.words
        if len(words) > 1:
            surname = words[-2] if words[-1] in gazetteers.NAME_SUFFIXES else words[-1]
            for known in self._persons_by_word.get(surname, ()):
                if _is_variant(known, name, position):
                    if len(known.words) == 1 or (known.words[0] not in GIVEN_NAMES and words[0] in GIVEN_NAMES):
                        known.name, known.words = name.text, words
                        self._index_person(known)
                    return known
        elif name.entity_type == "name" and (group := self._by_head_noun.get(words[0])) and is_common_word(words[0]):
            return group
        entity = DiscourseEntity(name.text, name.entity_type, words)
        entity.is_from_headline = position < self._headline_end
        has_namesake = len(words) == 1 and words[0] in self._persons_by_word
        if len(words) == 1:
            entity.short_mention_count = 1
            if has_namesake and name.titles and name.titles[-1] in HONORIFICS:
                entity.name = f"{name.titles[-1].title()} {name.text}"
        if not has_namesake:
            self._index_person(entity)
        return entity

    def _index_person(self, entity: DiscourseEntity) -> None:
        # The given name in "Mrs John Smith" is her husband's.
        for word in entity.words[-1:] if entity.words[0] == "mrs" else entity.words:
            if len(word) > 1 and word not in gazetteers.NAME_SUFFIXES and word not in PARTICLES:
                namesakes = self._persons_by_word[word]
                if entity not in namesakes:
                    namesakes.append(entity)
                    del namesakes[:-_MAX_NAMESAKES]

    def _add_non_person(self, name: Name) -> DiscourseEntity:
        words = name.words
        if len(words) == 1:
            known = self._by_acronym.get(words[0]) if name.text.isupper() else self._by_head_noun.get(words[0])
            known = known or self._by_words.get(_COUNTRY_ALIASES.get(words[0], ()))
            return known or DiscourseEntity(name.text, name.entity_type, words)
        entity = DiscourseEntity(name.text, name.entity_type, words)
        if name.entity_type != "plural":
            acronym = "".join([word[0] for word in words if word and word not in _ACRONYM_STOP_WORDS])
            earlier = self._by_words.get((acronym,))
            if earlier and earlier.name and earlier.name.isupper() and not earlier.is_speaker_label:
                entity = earlier
                entity.name, entity.words = name.text, words
            self._by_acronym.setdefault(acronym, entity)
            if "of" in words:  # "MOD"
                self._by_acronym.setdefault("".join([word[:1] for word in words]), entity)
        if name.entity_type in ("group", "thing") and (noun := get_head_noun(name)) not in _STANDALONE_NOUNS:
            self._by_head_noun[noun] = None if noun in self._by_head_noun else entity
            if (noun,) in self._by_words and self._by_words[(noun,)].words != (noun,):
                del self._by_words[(noun,)]
        if words[-1] in _LEGAL_FORMS or (words[-1] in gazetteers.COMPANY_NOUNS and _is_distinctive(words[0])):
            self._by_words.setdefault(words[:-1], entity)
            if words[0] not in PLACES and words[0] not in gazetteers.AFFILIATIONS:
                self._by_words.setdefault(words[:1], entity)
        return entity


def _is_distinctive(word: str) -> bool:
    """Return whether the first `word` of a company's name identifies it without the others."""
    return not (is_common_word(word) or word in PLACES or word in GIVEN_NAMES or word in gazetteers.AFFILIATIONS)


def _select_namesake(name: Name, namesakes: list[DiscourseEntity]) -> DiscourseEntity | None:
    """Return the person that a one-word name refers to, or None if it is ambiguous."""
    word = name.words[0]
    # "Zhu" is Zhu Bangzao only if that is known to be a person: "Averil" is not Averil Quay.
    matches = [
        entity
        for entity in namesakes
        if entity.entity_type == "person" or entity.source_count or entity.words[-1] == word
    ]
    if len(matches) > 1:
        matches = [entity for entity in matches if entity.words[-1] == word or word not in GIVEN_NAMES] or matches
        matches = [entity for entity in matches if entity.entity_type == "person" or entity.source_count] or matches
        matches = [entity for entity in matches if name.gender or entity.words[0] != "mrs"]
    if name.titles:
        matches = [entity for entity in matches if not _has_gender_conflict(entity, name)]
        if name.titles[-1] not in HONORIFICS:
            matches = [entity for entity in matches if name.titles[-1] in entity.attributes] or matches
    if name.entity_type == "place":  # "Washington" is seldom George Washington
        matches = [entity for entity in matches if entity.source_count and entity.words[-1] == word]
    if len(matches) < 2:
        return matches[0] if matches else None
    # A writer reserves the bare surname for one person, and gives the others their full names.
    shortened = [entity for entity in matches if entity.short_mention_count]
    last_mention = shortened[0].last_mention if len(shortened) == 1 else None
    is_current = last_mention and all(entity.source_sentence <= last_mention.sentence for entity in matches)
    return shortened[0] if is_current else None


def _has_gender_conflict(entity: DiscourseEntity, name: Name) -> bool:
    return bool(entity.gender and name.gender and entity.gender != name.gender)


def _update_person(entity: DiscourseEntity, name: Name) -> DiscourseEntity:
    if name.entity_type == "person" and entity.entity_type in ("name", "person"):
        entity.entity_type = "person"
        entity.gender = name.gender or entity.gender
        entity.attributes.update(name.titles)
    return entity


def _is_variant(known: DiscourseEntity, name: Name, position: int) -> bool:
    """Return whether a name of several words can be that of a known person."""
    if _has_gender_conflict(known, name):
        return False
    if len(known.words) > 1:
        has_same_ends = (known.words[0], known.words[-1]) == (name.words[0], name.words[-1])
        differs_in_middle_name = has_same_ends and 2 in (len(known.words), len(name.words))
        return differs_in_middle_name or known.words[1:] == name.words or name.words[1:] == known.words
    if known.words[0] != name.words[-1]:
        return False
    if known.is_from_headline:
        return position < _LEAD_LENGTH or not known.attributes & gazetteers.OFFICES
    # "President Varga" may have a daughter, Ines Varga.
    offices = known.attributes & gazetteers.OFFICES
    return bool(offices.intersection(name.titles)) if offices else position < _LEAD_LENGTH or known.is_speaker_label
