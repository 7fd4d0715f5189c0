"""Choose the antecedent of a pronoun or a description."""

from collections.abc import Iterator, Sequence, Set

from opinor.holders import features, gazetteers
from opinor.holders.discourse import Discourse, find_recent_entities
from opinor.holders.document_index import DocumentIndex
from opinor.holders.entity_registry import NEVER, DiscourseEntity, Mention
from opinor.holders.features import Anaphor
from opinor.holders.mention_context import find_closing_tag_surname
from opinor.holders.mention_parser import Phrase
from opinor.holders.mention_ranker import HolderModel
from opinor.text.word_lists import TITLES

# The entity types that agree with a pronoun (by ranker), or with a definite description (by its own type).
_PRONOUN_AGREEMENT = {
    "he": {"person", "name", "unknown"},
    "it": {"group", "place", "thing", "name", "unknown"},
    "they": {"plural", "group", "place", "unknown"},
    "who": {"person", "name", "plural", "group"},
    "you": {"person", "name", "group"},
}
_DESCRIPTION_AGREEMENT = {"person": {"person", "name"}, "group": {"group", "place", "name"}}
_ANY_HOLDER_TYPE = frozenset(("person", "group", "name", "place"))
_MAX_RECENT_FOR_PRONOUN, _MAX_RECENT_FOR_DESCRIPTION, _MAX_RECENT_SOURCES = 3, 2, 1
_SUBJECT_SETTINGS = ("initial", "plain")
_TOKENS_BEFORE_VOCATIVE = frozenset(', . ! ? " “ hey hi hello dear thanks sorry you no yes oh well'.split())
_LOOKAHEAD_LENGTH = 80
_MAX_SUBJECT_OFFSET = 30  # characters from the start of the sentence
_MIN_PROBABILITY_FOR_GENDER = 0.8

type _RankedEntity = tuple[DiscourseEntity, int, int]


class AntecedentResolver:
    def __init__(self, index: DocumentIndex, discourse: Discourse, model: HolderModel) -> None:
        self._index, self._discourse, self._model = index, discourse, model
        self._entities_by_description: dict[str, DiscourseEntity] = {}

    def resolve_pronoun(self, anaphor: Anaphor, end: int) -> Mention:
        """Return the mention of a second- or third-person pronoun. If it is unresolved, its entity has no name."""
        pronoun, text = anaphor.phrase.pronoun, self._index.text
        ranker = "he" if pronoun == "she" else pronoun
        entities = self._find_candidates(anaphor, _PRONOUN_AGREEMENT[ranker], pronoun, _MAX_RECENT_FOR_PRONOUN)
        if ranker == "he" and anaphor.quotation and (surname := find_closing_tag_surname(text, anaphor.quotation)):
            speakers = [candidate for candidate in entities if candidate[0].words[-1:] == (surname,)]
            if len(speakers) == 1:  # the speaker would say "I"
                entities.remove(speakers[0])
        if ranker == "you":
            entities = [candidate for candidate in entities if _is_addressed(text, candidate[0].last_mention)]
        elif anaphor.is_direct_object:  # in "Varga attacked her", "her" is not Varga
            entities = [candidate for candidate in entities if candidate[0] is not anaphor.opinion_holder]
        elif ranker == "he" and anaphor.role in ("speech", "other") and anaphor.setting in _SUBJECT_SETTINGS:
            entities = self._exclude_earlier_subjects(anaphor, entities)
        following_text = text[end : end + _LOOKAHEAD_LENGTH].partition(". ")[0].partition("\n")[0].lower()
        candidates: list[tuple[DiscourseEntity | None, list[str]]] = [
            (
                entity,
                features.extract_antecedent_features(text, anaphor, entity, rank, source_rank)
                + features.extract_pronoun_features(anaphor, entity, following_text),
            )
            for entity, rank, source_rank in entities
        ]
        if ranker in ("he", "you") and self._index.turns:
            candidates += self._find_turn_candidates(anaphor, pronoun)
        candidates.append((None, features.extract_null_features(anaphor, len(candidates))))
        entity, probability, null_probability = self._model.rank_candidates(ranker, (anaphor.start, end), candidates)
        is_accepted = probability >= self._model.thresholds[ranker]
        if entity is None or (not is_accepted and null_probability > probability):
            # A later pronoun may refer to this one, and then has no name either.
            entity, probability, is_accepted = DiscourseEntity(None, "unknown", pronoun=pronoun), null_probability, True
        elif is_accepted and entity.name and ranker != "you":
            entity.pronoun = pronoun
            if ranker == "he" and probability >= _MIN_PROBABILITY_FOR_GENDER:
                entity.entity_type, entity.gender = "person", pronoun
        return Mention(
            anaphor.start,
            end,
            anaphor.sentence,
            entity,
            anaphor.role,
            anaphor.quotation,
            ranker,
            probability,
            is_accepted,
        )

    def resolve_description(self, anaphor: Anaphor, end: int) -> Mention:
        """Return the mention of a description. If it has no antecedent, it names an entity of its own."""
        phrase = anaphor.phrase
        entity, method, probability = None, "wording", 1.0
        if candidates := self._find_description_candidates(anaphor):
            candidates.append((None, features.extract_null_features(anaphor, len(candidates))))
            best_entity, probability, null_probability = self._model.rank_candidates(
                "description", (anaphor.start, end), candidates
            )
            if probability >= self._model.thresholds["description"]:
                entity, method = best_entity, "description"
            else:
                probability = null_probability
        entity = entity or self.get_described_entity(phrase)
        entity.attributes.add(phrase.head)
        entity.attributes.update(phrase.modifiers)
        self._discourse.index_by_noun(entity, phrase.head)
        return Mention(
            anaphor.start, end, anaphor.sentence, entity, anaphor.role, anaphor.quotation, method, probability
        )

    def get_described_entity(self, phrase: Phrase) -> DiscourseEntity:
        """Return the entity that all descriptions with the wording of `phrase` share."""
        key = phrase.text.lower()
        if key not in self._entities_by_description:
            is_negative = phrase.head in gazetteers.INDEFINITE_PRONOUNS or key.startswith(("no ", "not ", "neither "))
            self._entities_by_description[key] = DiscourseEntity(
                phrase.text,
                "thing" if is_negative else phrase.entity_type,
                gender=phrase.gender,
                head=phrase.head,
                is_indefinite=phrase.determiner == "indefinite",
            )
        return self._entities_by_description[key]

    def _exclude_earlier_subjects(self, anaphor: Anaphor, entities: list[_RankedEntity]) -> list[_RankedEntity]:
        """If a person is the subject of the latest sentence, drop the candidates that have not been mentioned since.

        In news, "he" mostly continues with the last source, so the ranker alone would miss a change of subject.
        """
        text, sentence = self._index.text, anaphor.sentence - (anaphor.setting == "initial")
        for entity, _, _ in entities:
            mention = entity.last_mention
            if not mention or mention.quotation or entity.subject_sentence != sentence or entity.is_indefinite:
                continue
            if entity.entity_type != "person" and features.get_name_shape(entity.words).strip("G") not in ("X", "XX"):
                continue
            is_near_start = mention.start - self._index.sentence_starts[sentence] <= _MAX_SUBJECT_OFFSET
            if mention.is_focus or (is_near_start and features.is_in_subject_position(text, mention)):
                return [candidate for candidate in entities if _get_last_position(candidate[0]) > mention.start]
        latest = entities[0][0].last_mention if entities else None
        if (
            latest
            and anaphor.role == "other"
            and anaphor.setting == "initial"
            and _ends_sentence(text, latest, anaphor)
        ):
            is_only_person = all(
                _get_last_position(entity) < self._index.sentence_starts[sentence] for entity, _, _ in entities[1:]
            )
            if is_only_person and latest.entity.source_sentence != sentence:
                return entities[:1]
        return entities

    def _find_description_candidates(self, anaphor: Anaphor) -> list[tuple[DiscourseEntity | None, list[str]]]:
        phrase, text = anaphor.phrase, self._index.text
        candidates: list[tuple[DiscourseEntity | None, list[str]]] = []
        is_addressee = phrase.entity_type == "person" and phrase.determiner != "bare"
        if is_addressee and self._index.turns and not phrase.text.startswith(("a ", "A ", "an ", "An ")):
            candidates += self._find_turn_candidates(anaphor, phrase.gender)
        if phrase.determiner == "indefinite" or (phrase.determiner == "bare" and phrase.entity_type == "plural"):
            return candidates
        entity_types: Set[str] = frozenset()
        if phrase.determiner == "definite":
            is_document = phrase.head in gazetteers.DOCUMENT_NOUNS and anaphor.role in features.SOURCE_ROLES
            entity_types = (
                _ANY_HOLDER_TYPE if is_document else _DESCRIPTION_AGREEMENT.get(phrase.entity_type, entity_types)
            )
        if entity_types or phrase.head in self._discourse.by_noun:
            candidates += [
                (
                    entity,
                    features.extract_antecedent_features(text, anaphor, entity, rank, source_rank)
                    + features.extract_description_features(phrase, entity),
                )
                for entity, rank, source_rank in self._find_candidates(
                    anaphor, entity_types, phrase.gender, _MAX_RECENT_FOR_DESCRIPTION
                )
                if _is_compatible(anaphor, entity)
            ]
        return candidates

    def _find_candidates(
        self, anaphor: Anaphor, entity_types: Set[str], pronoun: str, max_count: int
    ) -> list[_RankedEntity]:
        """Return each candidate with its rank among recent mentions and among recent sources, or -1."""
        discourse = self._discourse
        recent, sources = [], []
        if entity_types:
            recent = find_recent_entities(discourse.mentioned, entity_types, pronoun, max_count + 1)
            recent.sort(key=_get_last_position, reverse=True)  # some were added out of order
            del recent[max_count:]
            sources = find_recent_entities(discourse.sources, entity_types, pronoun, _MAX_RECENT_SOURCES)
        head = anaphor.phrase.head
        distant: Sequence[DiscourseEntity] = discourse.by_noun.get(head, ())
        main_type = "place" if head in gazetteers.COUNTRY_NOUNS else anaphor.phrase.entity_type
        if entity_types and main_type in ("place", "group") and main_type in discourse.most_mentioned:
            distant = (*distant, discourse.most_mentioned[main_type])
        elif anaphor.role == "target" and not head:  # a quotation about somebody seldom repeats the name
            distant = find_recent_entities(discourse.targets, entity_types, pronoun, 1)
        source = sources[0] if sources else None
        candidates = [(entity, rank, 0 if entity is source else -1) for rank, entity in enumerate(recent)]
        for entity in (*sources, *distant):
            if entity not in recent:
                recent.append(entity)
                candidates.append((entity, -1, 0 if entity is source else -1))
        if self._index.turns:
            narrator = self._index.get_narrator(anaphor.start)
            return [candidate for candidate in candidates if candidate[0] is not narrator]
        return candidates

    def _find_turn_candidates(self, anaphor: Anaphor, pronoun: str) -> Iterator[tuple[DiscourseEntity, list[str]]]:
        """Yield the speakers of the adjacent turns, whom the current speaker may be addressing."""
        index = self._index
        turn_index = index.find_turn(anaphor.start)
        if turn_index is None or anaphor.quotation:
            return
        speaker = index.get_turn_speaker(turn_index)
        is_question = index.text[index.segmented.sentences[anaphor.sentence][1] - 1] == "?"
        for offset in (-1, 1, -2):
            if 0 <= turn_index + offset < len(index.turns):
                entity = index.get_turn_speaker(turn_index + offset)
                has_other_gender = pronoun in ("he", "she") and entity.gender not in ("", pronoun)
                is_anonymous = pronoun in ("he", "she") and not entity.words  # "Q"
                if entity is not speaker and not has_other_gender and not is_anonymous:
                    yield entity, features.extract_turn_features(anaphor, offset, is_question)


def _get_last_position(entity: DiscourseEntity) -> int:
    return entity.last_mention.end if entity.last_mention else NEVER


def _ends_sentence(text: str, mention: Mention, anaphor: Anaphor) -> bool:
    """Return whether `mention` introduces a person directly before `anaphor`: "It is run by Maya Holt. She"."""
    entity = mention.entity
    is_new_person = entity.entity_type == "person" and entity.mention_count == 1 and len(entity.words) > 1
    return is_new_person and not mention.quotation and anaphor.start - mention.end == 2 and text[mention.end] == "."


def _is_addressed(text: str, mention: Mention | None) -> bool:
    """Return whether `mention` is a handle or may be a vocative, as in "Thanks, Ines!"."""
    if mention is None or mention.role == "subject":
        return False
    if mention.method == "you":
        return True
    previous_token = features.get_previous_token(text, mention.start)
    if previous_token == "@":
        return True
    return previous_token in _TOKENS_BEFORE_VOCATIVE and features.get_next_token(text, mention.end) in ",.!?:"


def _is_compatible(anaphor: Anaphor, entity: DiscourseEntity) -> bool:
    """Exclude the entities that a description contradicts: "the appeals court" is not the Supreme Court."""
    phrase = anaphor.phrase
    if entity.last_mention and entity.last_mention.start > anaphor.start:  # "the hacker who exposed Ines Varga"
        return False
    if phrase.determiner == "bare" and entity.is_indefinite:  # "fishermen" are more than "some fishermen"
        return False
    new_modifiers = phrase.modifiers.difference(entity.attributes, entity.words)
    if entity.entity_type == "group" and entity.words:
        return not new_modifiers or phrase.head not in entity.words
    if entity.words and phrase.entity_type == "person" and not _can_be_role(phrase, entity):
        return False
    if not new_modifiers.isdisjoint(gazetteers.RANK_MODIFIERS) and phrase.head in entity.attributes:
        return False
    return new_modifiers.isdisjoint(gazetteers.AFFILIATIONS) or entity.attributes.isdisjoint(gazetteers.AFFILIATIONS)


def _can_be_role(phrase: Phrase, person: DiscourseEntity) -> bool:
    """Return whether a description can give a role of `person`, who may have another office."""
    if phrase.head == "president" and "vice" in person.attributes and "vice" not in phrase.modifiers:
        return False
    if phrase.head in person.attributes:
        return True
    if not phrase.text.lower().endswith(phrase.head):  # "the head of the delegation" introduces somebody
        return False
    return bool(phrase.modifiers) or phrase.head not in TITLES or person.attributes.isdisjoint(gazetteers.OFFICES)
