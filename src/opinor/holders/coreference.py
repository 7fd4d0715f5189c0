"""Link the mentions of a document to entities, in one pass from left to right."""

import re
from collections import deque
from collections.abc import Sequence
from operator import attrgetter, itemgetter

from opinor.document import Opinion, Span
from opinor.holders import features, gazetteers, mention_context
from opinor.holders.antecedents import AntecedentResolver
from opinor.holders.discourse import Discourse, find_recent_entities
from opinor.holders.document_index import DocumentIndex
from opinor.holders.entity_registry import DiscourseEntity, EntityRegistry, Mention
from opinor.holders.features import Anaphor
from opinor.holders.mention_parser import Phrase, parse_phrase
from opinor.holders.mention_ranker import HolderModel
from opinor.holders.name_parser import (
    CAPITALIZED_RUN,
    Name,
    classify_noun,
    get_head_noun,
    may_be_common_word,
    parse_name,
)
from opinor.holders.target_anaphors import find_target_anaphor
from opinor.spans import Range
from opinor.text.quotations import Quotation
from opinor.text.segmentation import SegmentedText
from opinor.text.word_lists import TITLES

_TITLE_DETERMINER = re.compile(r"\b(?:[Tt]h(?:e|is)|[Mm]y) (?:right )?(?:hon\. )?(?=[A-Z]\w{0,3}\Z)")
_DEMONSTRATIVES = ("this", "that")
_LOCATIVE_PREPOSITIONS = frozenset("In in At at On on of from to with for".split())
_WORDS_BEFORE_FOCUS = frozenset(("is", "was", "be", "by"))
_ARABIC_ARTICLES = ("al-", "el-", " al ")
_MAX_INTRODUCTORY_MENTIONS = 2  # later mentions of a name seldom add a role
_MAX_PENDING_TARGETS = 2
_NOUN_SCAN_LENGTH = 150
_MAX_NOUN_PHRASE_WORDS = 5
_OBJECT_PRONOUNS = ("him", "her", "them", "it")
_MAX_OBJECT_GAP = len(" about ")
_MIN_CLAIM_WORDS = 7  # a neutral target this long is a claim, which concerns no single entity
_MAX_LEAD_NAMES = 12


type _Anchor = tuple[int, int, str, str, Opinion | None]
"""A range to resolve: its end, start, role and text, and for a target its opinion.

Anchors sort by their end, so that the names inside a range are registered before it.
"""


def _is_clause(text: str) -> bool:
    space_count = text.count(" ")
    return space_count >= _MIN_CLAIM_WORDS - 1 or (space_count > 1 and text.startswith(("to ", "that ")))


class Coreference:
    """Holds the mentions of one document after `resolve_mentions`."""

    def __init__(self, segmented: SegmentedText, model: HolderModel, author: str | None) -> None:
        blocks = segmented.blocks
        has_headline = len(blocks) > 1 and segmented.text[blocks[0][1] - 1] not in '.:"”' and not segmented.turns
        self._headline_end = blocks[0][1] if has_headline else 0
        self.registry = EntityRegistry(self._headline_end)
        self.index = DocumentIndex(segmented, self.registry, author)
        self.names: list[Mention] = []
        self.sources: list[Mention] = []  # with the subjects of speech tags
        self.mentions_by_range: dict[Range, Mention] = {}  # of sources, and of anaphors in targets
        self.target_anaphors: dict[Range, Range] = {}  # maps a target to the pronoun or description in it
        self._text = segmented.plain_text
        self._discourse = Discourse()
        self._antecedents = AntecedentResolver(self.index, self._discourse, model)
        # Subjects and targets are parsed only when a pronoun needs them as candidates.
        self._pending_targets: deque[_Anchor] = deque(maxlen=_MAX_PENDING_TARGETS)
        self._pending_titles: deque[Range] = deque(maxlen=_MAX_PENDING_TARGETS)
        self._subjects: dict[int, Range | None] = {}  # by sentence; None once it has been added
        self._plural_scan_end = self._person_scan_end = 0
        self._headlines: set[int] = set()

    def resolve_mentions(self, opinions: Sequence[Opinion]) -> None:
        text, turns = self._text, self.index.turns
        anchors = deque(sorted(self._find_anchors(opinions), key=itemgetter(0, 1)))
        headline_anchors: list[_Anchor] = []
        turn_index = 0
        for sentence, (start, end) in enumerate(self.index.segmented.sentences):
            while turn_index < len(turns) and turns[turn_index].start <= start:
                self.index.get_turn_speaker(turn_index)  # registers the name
                turn_index += 1
            if mention_context.is_title_case_headline(text, start, end):
                self._headlines.add(sentence)
                while anchors and anchors[0][0] <= end:
                    headline_anchors.append(anchors.popleft())
            else:
                self._resolve_sentence(sentence, start, end, anchors)
        for anchor in anchors:
            self._resolve_anchor(anchor)
        # A headline shortens the names that the article then gives in full.
        for anchor in headline_anchors:
            self._resolve_anchor(anchor)
        self._link_headline_descriptions()
        self.sources.sort(key=attrgetter("start"))
        self.index.expand_initials()

    def resolve_phrase(self, phrase: Phrase, position: int) -> DiscourseEntity:
        """Return the entity of a name or a description, without its context."""
        if phrase.name and (phrase.name.entity_type == "person" or self.registry.is_known(phrase.name)):
            return self.registry.resolve_name(phrase.name, position)
        return self._antecedents.get_described_entity(phrase)

    def is_in_headline(self, position: int) -> bool:
        return bool(self._headlines) and self.index.find_sentence(position) in self._headlines

    def _link_headline_descriptions(self) -> None:
        """Link "Transport secretary" in a headline to the person whom the lead paragraph gives that role."""
        for mention in self.sources:
            if (
                mention.end <= self._headline_end
                and (head := mention.entity.head)
                and mention.entity.entity_type == "person"
            ):
                lead_entities = {name.entity for name in self.names[:_MAX_LEAD_NAMES] if head in name.entity.attributes}
                if len(lead_entities) == 1:
                    mention.entity, mention.method = lead_entities.pop(), "headline"

    def _find_anchors(self, opinions: Sequence[Opinion]) -> list[_Anchor]:
        anchors: dict[Range, _Anchor] = {}
        for opinion in opinions:
            source = opinion.source
            if source and not (self.index.turns and self.index.is_in_label(source.start, source.end)):
                role = features.classify_cue(self._text, opinion)
                if role == "speech" or (source.start, source.end) not in anchors:
                    anchors[source.start, source.end] = source.end, source.start, role, source.text, None
        if quotations := self.index.segmented.quotations:
            # The scorer may have missed a speech tag, or the caller may not have passed statements.
            source_ends = {end for _, end in anchors} | {start for start, _ in anchors}
            for quotation in quotations:
                if quotation.end + 1 in source_ends and self._text[quotation.start - 2 : quotation.start - 1] != ":":
                    continue
                for start, end in mention_context.find_speech_tag_subjects(self._text, quotation):
                    if start not in source_ends and end not in source_ends:
                        anchors[start, end] = end, start, "speech", self._text[start:end], None
        for opinion in opinions:
            for target in opinion.targets or ():
                is_claim = opinion.polarity == "neutral" and _is_clause(target.text)
                if not is_claim and (target.start, target.end) not in self.target_anaphors:
                    anchor = self._find_target_anchor(target, opinion)
                    anchors.setdefault((anchor[1], anchor[0]), anchor)
                    self.target_anaphors[target.start, target.end] = anchor[1], anchor[0]
        return list(anchors.values())

    def _find_target_anchor(self, target: Span, opinion: Opinion) -> _Anchor:
        """Return the pronoun or description that says whom `target` concerns, or else an anchor with no role."""
        word = target.text.lower()
        if (word in gazetteers.PRONOUNS or word in _DEMONSTRATIVES) and target.text not in ("US", "WHO"):
            return target.end, target.start, "target", target.text, opinion
        if anaphor := find_target_anaphor(self._text, target):
            start, end = anaphor
            return end, start, "target", self._text[start:end], opinion
        return target.end, target.start, "", target.text, opinion

    def _resolve_sentence(self, sentence: int, start: int, end: int, anchors: deque[_Anchor]) -> None:
        text, previous_name = self._text, None
        has_honourable = text.find(" hon. ", max(start - 6, 0), end) >= 0
        for run in CAPITALIZED_RUN.finditer(text, start, end):
            name = parse_name(run[0])
            if name is None:
                continue
            name_start, name_end = run.span()
            if name.is_title or (has_honourable and text.endswith(" hon. ", 0, name_start)):
                self._add_pending_title(name_start, name_end)
                continue
            if previous_name and name_start < previous_name.end:  # the rest of "Bank of England"
                continue
            is_initial = name_start - start < 2 or text[name_start - 1] in '"“'
            if is_initial and " " not in run[0] and may_be_common_word(name) and not self.registry.is_known(name):
                continue
            while anchors and anchors[0][0] <= name_start:
                self._resolve_anchor(anchors.popleft())
            if name.entity_type == "group":
                name, name_end = mention_context.extend_name(text, name_end, name)
            mention = self._add_name(name, name_start, name_end, sentence)
            if previous_name and name_start - previous_name.end == 5 and text.startswith(" and ", previous_name.end):
                self._add_coordination(previous_name, mention)
            previous_name = mention
        while anchors and anchors[0][0] <= end:
            self._resolve_anchor(anchors.popleft())

    def _add_pending_title(self, start: int, end: int) -> None:
        """Defer "the Prime Minister" until a pronoun needs it as a candidate."""
        if match := _TITLE_DETERMINER.search(self._text, max(start - 16, 0), start + 4):
            self._pending_titles.append((match.start(), end))

    def _add_name(self, name: Name, start: int, end: int, sentence: int) -> Mention:
        entity = self.registry.resolve_name(name, start)
        if entity.mention_count < (_MAX_INTRODUCTORY_MENTIONS if len(name.words) > 1 else 1):
            has_bracket = self._text[end + 1 : end + 2] in "(["  # much faster to test than the pattern
            if (
                has_bracket
                and entity.entity_type != "person"
                and (acronym := mention_context.find_acronym_after(self._text, end))
            ):
                self.registry.add_acronym(acronym, entity)
            is_new = not entity.mention_count and entity.entity_type not in ("person", "place")
            if is_new and (noun := mention_context.find_group_noun(self._text, start, end)):
                entity.entity_type = "group"
                entity.attributes.add(noun)
                self._discourse.index_by_noun(entity, noun)
            if entity.entity_type in ("person", "name"):
                self._add_roles(entity, *mention_context.find_roles(self._text, start, end, name))
            if entity.entity_type in ("group", "thing", "name") and len(name.words) > 1:
                self._index_by_nouns(entity, name)
            if entity.name and not entity.mention_count and self._text.endswith(_ARABIC_ARTICLES, 0, start):
                entity.name = self._text[start - 3 : start] + entity.name
        mention = Mention(start, end, sentence, entity, "name", self.index.find_quotation(start))
        previous_word = self._text[start - 6 if start > 6 else 0 : start - 1].rpartition(" ")[2] if start else ""
        self._discourse.add_mention(mention, can_be_subject=previous_word not in _LOCATIVE_PREPOSITIONS)
        if previous_word in _WORDS_BEFORE_FOCUS and entity.entity_type in ("person", "name"):
            mention.is_focus = mention_context.is_identified_by_copula(
                self._text, self.index.sentence_starts[sentence], start
            )
            if mention.is_focus:
                entity.subject_sentence = sentence
        self.names.append(mention)
        return mention

    def _index_by_nouns(self, entity: DiscourseEntity, name: Name) -> None:
        """Make the "Clean Harbours Act" a candidate for "the act" and "the law"."""
        if entity.entity_type != "name":
            self._discourse.index_by_noun(entity, get_head_noun(name))
        if entity.entity_type != "name" or name.words[0] in gazetteers.NAME_HYPERNYMS:  # "Measure T"
            for word in name.words:
                for noun in gazetteers.NAME_HYPERNYMS.get(word, ()):
                    entity.attributes.add(noun)
                    self._discourse.index_by_noun(entity, noun)

    def _add_roles(self, entity: DiscourseEntity, nouns: list[str], modifiers: list[str]) -> None:
        for noun in nouns:
            entity.entity_type, entity.gender = "person", entity.gender or gazetteers.NOUN_GENDERS.get(noun, "")
            entity.attributes.update((noun, *modifiers))
            self._discourse.index_by_noun(entity, noun)

    def _add_coordination(self, first: Mention, second: Mention) -> None:
        """Make "A and B" a candidate for "they"."""
        entity = DiscourseEntity(f"{first.entity.name} and {second.entity.name}", "plural", head="and")
        entity.subject_sentence = first.entity.subject_sentence
        mention = Mention(first.start, second.end, first.sentence, entity, "name", first.quotation)
        self._discourse.add_mention(mention, can_be_subject=False)

    def _resolve_anchor(self, anchor: _Anchor) -> None:
        end, start, role, text, opinion = anchor
        name = self.names[-1] if self.names else None
        if opinion and name and name.start >= start and opinion.polarity != "neutral":
            self._discourse.add_target(name)
        if not role or (role == "target" and " " in text and not self._may_have_antecedent(text)):
            self._pending_targets.append(anchor)
            return
        if name and name.end == end and self._is_whole_name(name, start):  # the name has been resolved already
            self._add_anchor_mention(Mention(start, end, name.sentence, name.entity, role, name.quotation))
            return
        phrase = (
            Phrase(text, pronoun="it") if role == "target" and text.lower() in _DEMONSTRATIVES else parse_phrase(text)
        )
        sentence, quotation = self.index.find_sentence(start), self.index.find_quotation(start)
        is_interrogative = phrase.pronoun == "who" and phrase.text.istitle()
        if phrase.pronoun in ("i", "we"):
            mention = Mention(start, end, sentence, self.index.author, role, quotation, "first person")
        elif phrase.pronoun == "none" or is_interrogative or (phrase.pronoun and sentence in self._headlines):
            mention = Mention(start, end, sentence, DiscourseEntity(None, "unknown"), role, quotation, "none")
        elif sentence in self._headlines:
            mention = Mention(start, end, sentence, self.resolve_phrase(phrase, 0), role, quotation)
        else:
            self._add_anchor_mention(self._resolve_in_context(anchor, phrase, sentence, quotation))
            return
        self._add_anchor_mention(mention, can_be_antecedent=False)

    def _is_whole_name(self, name: Mention, start: int) -> bool:
        """Return whether a range from `start` to the end of `name` is that name, with at most an article."""
        if name.entity.entity_type in ("group", "place"):
            return self._text[start : name.start] in ("", "the ", "The ") and start <= name.start
        is_personal = name.start == start and name.entity.entity_type in ("person", "name")
        return is_personal and self._text[start : name.end].partition(" ")[0].lower() not in gazetteers.FUNCTION_WORDS

    def _add_anchor_mention(self, mention: Mention, *, can_be_antecedent: bool = True) -> None:
        is_source = mention.role != "target"
        self.mentions_by_range[mention.start, mention.end] = mention
        if is_source:
            self.sources.append(mention)
        if can_be_antecedent:
            self._discourse.add_mention(mention, can_be_subject=mention.role != "possessive")
            if not is_source:
                self._discourse.add_target(mention)
                return
            mention.entity.source_count += 1
            if not mention.quotation:
                self._discourse.add_unquoted_source(mention)

    def _may_have_antecedent(self, description: str) -> bool:
        head = description.rpartition(" ")[2].lower()
        return head in self._discourse.by_noun or classify_noun(head) in ("person", "group")

    def _resolve_in_context(
        self, anchor: _Anchor, phrase: Phrase, sentence: int, quotation: Quotation | None
    ) -> Mention:
        end, start, role, _, opinion = anchor
        if name := phrase.name or (not phrase.pronoun and mention_context.find_name_after(self._text, end, phrase)):
            entity = self.registry.resolve_name(name, start)
            if phrase.modifiers and entity.entity_type in ("person", "name"):
                self._add_roles(entity, sorted(phrase.modifiers & TITLES), list(phrase.modifiers))
            return Mention(start, end, sentence, entity, role, quotation)
        ends_in_name = phrase.modifiers and phrase.entity_type != "plural" and phrase.text.endswith(phrase.head.title())
        if ends_in_name and (person := self.registry.find_person(phrase.head)):  # "the 68-year-old Wen"
            return Mention(start, end, sentence, person, role, quotation)
        setting = features.classify_setting(self._text, start, self.index.sentence_starts[sentence], quotation)
        holder, is_direct_object = None, False
        if opinion and opinion.source and (source_mention := self.mentions_by_range.get(opinion.source.range)):
            holder = source_mention.entity
            follows_cue = 0 < start - opinion.expression.end <= _MAX_OBJECT_GAP
            is_direct_object = follows_cue and phrase.text in _OBJECT_PRONOUNS and (start, end) in self.target_anaphors
        anaphor = Anaphor(phrase, start, sentence, quotation, setting, role, holder, is_direct_object)
        if not phrase.pronoun:
            return self._antecedents.resolve_description(anaphor, end)
        if quotation and phrase.pronoun in ("he", "she"):
            topic = mention_context.find_quotation_topic(self._text, quotation)
            if topic and topic.gender in ("", phrase.pronoun):
                return Mention(start, end, sentence, self.registry.resolve_name(topic, start), role, quotation, "topic")
        if phrase.pronoun != "you":
            self._add_pending_noun_phrases(anaphor)
        elif not quotation and (handle := self._find_addressed_handle(sentence)):
            return Mention(start, end, sentence, handle.entity, role, quotation, "you")
        return self._antecedents.resolve_pronoun(anaphor, end)

    def _find_addressed_handle(self, sentence: int) -> Mention | None:
        """Return the last name if it is a handle that starts `sentence`, as in "@Norvale your pump leaks"."""
        name = self.names[-1] if self.names else None
        sentence_start = self.index.sentence_starts[sentence]
        return name if name and name.start == sentence_start + 1 and self._text[sentence_start] == "@" else None

    def _add_pending_noun_phrases(self, anaphor: Anaphor) -> None:
        """Add the subjects of the last two sentences, and the last targets, as candidates for a pronoun."""
        pronoun = anaphor.phrase.pronoun
        is_singular = pronoun in ("he", "she")
        self._add_subjects(anaphor, is_singular)
        while self._pending_titles and is_singular:
            start, end = self._pending_titles.popleft()
            if end < anaphor.start and (start, end) not in self.mentions_by_range:
                self._add_noun_phrase(start, end, "noun")
        persons = find_recent_entities(self._discourse.mentioned, {"person"}, pronoun, 1) if is_singular else ()
        if is_singular and not (persons and persons[0].words):
            scan_start = max(self._person_scan_end, anaphor.start - _NOUN_SCAN_LENGTH)
            for start, end in mention_context.find_person_noun_phrases(self._text, scan_start, anaphor.start):
                self._add_noun_phrase(start, end, "noun")
            self._person_scan_end = anaphor.start
        if pronoun == "they":
            scan_start = max(self._plural_scan_end, anaphor.start - _NOUN_SCAN_LENGTH)
            for start, end in mention_context.find_plural_noun_phrases(self._text, scan_start, anaphor.start):
                self._add_noun_phrase(start, end, "noun")
            self._plural_scan_end = anaphor.start
        while self._pending_targets and pronoun in ("it", "they"):
            end, start, _, text, _ = self._pending_targets.popleft()
            is_short = text.count(" ") < _MAX_NOUN_PHRASE_WORDS
            if is_short and end < anaphor.start and not text.startswith(("to ", "that ")):
                self._add_noun_phrase(start, end, "target")

    def _add_subjects(self, anaphor: Anaphor, is_person: bool) -> None:
        """Add the subjects of the last two sentences. With `is_person`, those that denote no person can wait."""
        sentences = self.index.segmented.sentences
        for sentence in range(max(anaphor.sentence - 1, 0), min(anaphor.sentence + 1, len(sentences))):
            if sentence not in self._subjects:
                is_headline = sentence in self._headlines
                self._subjects[sentence] = (
                    None if is_headline else mention_context.find_subject(self._text, sentences[sentence])
                )
            subject = self._subjects[sentence]
            if not subject or subject[1] >= anaphor.start or subject in self.mentions_by_range:
                continue
            if not is_person or classify_noun(self._text[slice(*subject)].rpartition(" ")[2].lower()) == "person":
                self._subjects[sentence] = None
                self._add_noun_phrase(*subject, "subject")

    def _add_noun_phrase(self, start: int, end: int, role: str) -> None:
        phrase = parse_phrase(self._text[start:end])
        if phrase.name or phrase.pronoun or phrase.head in gazetteers.FUNCTION_WORDS:
            return
        sentence, quotation = self.index.find_sentence(start), self.index.find_quotation(start)
        if phrase.head in self._discourse.by_noun:
            mention = self._antecedents.resolve_description(
                Anaphor(phrase, start, sentence, quotation, "initial", role), end
            )
        else:
            mention = Mention(start, end, sentence, self._antecedents.get_described_entity(phrase), role, quotation)
        self._discourse.add_earlier_mention(mention)
