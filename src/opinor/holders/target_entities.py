"""Choose the entity that a target is, or whose act, words or property it is."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

from opinor.document import Opinion, Span
from opinor.holders import gazetteers, target_features
from opinor.holders.coreference import Coreference
from opinor.holders.entity_registry import DiscourseEntity, Mention
from opinor.holders.mention_parser import parse_phrase
from opinor.holders.mention_ranker import HolderModel
from opinor.holders.name_parser import CAPITALIZED_RUN, classify_noun, parse_name
from opinor.holders.speaker_attribution import SpeakerAttributor
from opinor.holders.target_features import Features
from opinor.holders.target_network import TargetBatch
from opinor.spans import Range

_MAX_INNER_MENTIONS, _MAX_HEADLINE_WORDS = 3, 4
_MAX_LINK_LENGTH, _MAX_ANAPHOR_GAP = len(" from the "), 50
_POSSESSIVE_SUFFIXES = ("'s ", "’s ")
_UNMARKED_NAME_RELATIONS = ("headline", "known word", "word")
_SPEAKER_PRONOUNS = ("i", "me", "my", "myself")
_NEXT_NOUN = re.compile(r" ([a-z]+)")
_DEMONYM_SUFFIXES = ("ian", "an", "n", "i", "ese", "ish")
_COUNTRY_SUFFIXES = ("", "a", "y", "e", "ia", "ey", "o", "on")
_NULL_FEATURES = ("null", *[""] * 15)

type _Candidates = dict[DiscourseEntity, tuple[str, Mention | None]]  # with the relation to the target, and a mention


def _denotes_person(target: Span) -> bool:
    """The entity of "Varga's deputy" is not Varga."""
    return classify_noun(target.text.rpartition(" ")[2]) == "person"


class TargetResolver:
    """Runs after coreference. No decision depends on another, so the network gets all targets in one batch."""

    def __init__(self, coreference: Coreference, attributor: SpeakerAttributor, model: HolderModel) -> None:
        self._coreference, self._attributor, self._model = coreference, attributor, model
        self._index, self._text = coreference.index, coreference.index.text
        anaphors = [
            mention
            for mention in coreference.mentions_by_range.values()
            if mention.method != "name" and mention.entity.words and mention.is_accepted
        ]
        self._mentions = sorted(coreference.names + anaphors, key=attrgetter("start"))
        self._mention_starts = [mention.start for mention in self._mentions]
        self._batch = TargetBatch()
        self._referents: dict[Mention, DiscourseEntity] = {}
        self._cached_features: dict[Mention | DiscourseEntity, Features] = {}
        self._target_counts: dict[DiscourseEntity, int] = {}  # of the targets that mention each entity
        self._last_target_entity: DiscourseEntity | None = None  # the last that a target mentioned

    def resolve_targets(
        self, opinions: Sequence[Opinion], holders: Sequence[DiscourseEntity | None]
    ) -> dict[Range, str | None]:
        """Return the entity's name for each target that has one. `holders` are those of `opinions`."""
        targets: dict[Range, tuple[Span, Opinion, DiscourseEntity | None, Mention | None, _Candidates]] = {}
        anaphor_ranges, mentions_by_range = self._coreference.target_anaphors, self._coreference.mentions_by_range
        for opinion, holder in zip(opinions, holders, strict=True):
            for target in opinion.targets or ():
                key = target.start, target.end
                if key in targets:  # the first opinion with a stance decides
                    if targets[key][1].polarity == "neutral":
                        targets[key] = target, opinion, holder, *targets[key][3:]
                elif key in anaphor_ranges:
                    anaphor = mentions_by_range.get(anaphor_ranges[key])
                    candidates = self._find_inner_candidates(target, anaphor)
                    targets[key] = target, opinion, holder, anaphor, candidates
                    if candidates and (entity := next(iter(candidates))).words:
                        self._target_counts[entity] = self._target_counts.get(entity, 0) + 1
        names: dict[Range, str | None] = {}
        for key, (target, opinion, holder, anaphor, candidates) in targets.items():
            inner_entity = next(iter(candidates), None)
            if certain_entity := self._find_certain_entity(target, candidates):
                names[key] = certain_entity.name
            elif inner_entity or opinion.polarity != "neutral":
                self._add_to_batch(target, opinion, holder, anaphor, candidates)
            if inner_entity and inner_entity.words:
                self._last_target_entity = inner_entity
        return names | self._model.rank_targets(self._batch)

    def _find_certain_entity(self, target: Span, candidates: _Candidates) -> DiscourseEntity | None:
        """Return the entity of `target` if its form leaves the network nothing to decide."""
        if not candidates:
            return self._find_possessor(target)
        entity, (relation, mention) = next(iter(candidates.items()))
        if relation in _UNMARKED_NAME_RELATIONS and entity.name == target.text:
            return entity if relation != "word" or entity.entity_type == "person" else None
        if len(candidates) > 1 or not mention or mention.start != target.start or not mention.is_accepted:
            return None
        if mention.role == "name":
            is_possessor = self._text.startswith(_POSSESSIVE_SUFFIXES, mention.end) and not _denotes_person(target)
            is_certain = entity.entity_type == "person" and (mention.end >= target.end or is_possessor)
        elif mention.method == "first person":
            is_certain = target.text.lower() in _SPEAKER_PRONOUNS
        else:  # "your plan", or a pronoun for an unnamed thing
            is_certain = mention.method == "you" or (mention.end == target.end and not entity.words)
        return entity if is_certain else None

    def _find_possessor(self, target: Span) -> DiscourseEntity | None:
        """Return the entity in "Holm's [rota]"."""
        if not self._text.endswith(_POSSESSIVE_SUFFIXES, 0, target.start) or _denotes_person(target):
            return None
        index = bisect_left(self._mention_starts, target.start) - 1
        return self._mentions[index].entity if index >= 0 and self._mentions[index].end == target.start - 3 else None

    def _find_inner_candidates(self, target: Span, anaphor: Mention | None) -> _Candidates:
        """Return the entities of `anaphor` and of the names in `target`."""
        candidates: _Candidates = {}
        if anaphor and anaphor.method not in ("name", "wording"):
            is_speaker = anaphor.method == "first person"
            entity = self._attributor.find_speaker(anaphor.start).entity if is_speaker else anaphor.entity
            if (
                anaphor.method == "he"
                and anaphor.quotation
                and entity is self._attributor.find_speaker(anaphor.start).entity
            ):
                entity = None  # the speaker would say "I"
            if entity and entity.name:
                candidates[entity] = "anaphor", anaphor
        if not anaphor and target.text.islower():
            return candidates
        first_index = bisect_left(self._mention_starts, target.start)
        if first_index and self._mentions[first_index - 1].end > target.start:  # "Ms [Holm]"
            first_index -= 1
        for mention in self._mentions[first_index : first_index + _MAX_INNER_MENTIONS]:
            if mention.start >= target.end:
                break
            candidates.setdefault(self._get_referent(mention), ("later inner" if candidates else "inner", mention))
        if not candidates and not target.text.islower():
            self._add_unmarked_name(target, candidates)
        return candidates

    def _add_unmarked_name(self, target: Span, candidates: _Candidates) -> None:
        """Add a name that its capital does not identify: in a headline, at the start of a sentence, or a bare title."""
        registry = self._coreference.registry
        if self._coreference.is_in_headline(target.start):
            for word in target.text.replace("’", "'").split()[:_MAX_HEADLINE_WORDS]:
                name = parse_name(word.removesuffix("'s")) if word[0].isupper() else None
                if name and registry.is_known(name):
                    candidates[registry.resolve_name(name, 0)] = "headline", None
                    return
        if (run := CAPITALIZED_RUN.search(target.text)) and (name := parse_name(run[0])):
            if registry.is_known(name):
                candidates[registry.resolve_name(name, target.start)] = "known word", None
            else:
                relation = "title" if name.is_title else "word"
                candidates[DiscourseEntity(name.text, name.entity_type, name.words)] = relation, None

    def _add_adjacent_candidates(self, target: Span, max_gap: int, candidates: _Candidates) -> None:
        """Add the mentions next to `target`. The network is wrong about half of the more distant ones that it picks."""
        mentions, split_index = self._mentions, bisect_left(self._mention_starts, target.start)
        is_near = split_index and target.start - mentions[split_index - 1].end <= max_gap
        if is_near and (mention := mentions[split_index - 1]).sentence == self._index.find_sentence(target.start):
            candidates.setdefault(self._get_referent(mention), ("preceding", mention))
        next_index = bisect_left(self._mention_starts, target.end, split_index)
        if next_index < len(mentions) and (mention := mentions[next_index]).start - target.end <= _MAX_LINK_LENGTH:
            candidates.setdefault(self._get_referent(mention), ("following", mention))

    def _add_to_batch(
        self,
        target: Span,
        opinion: Opinion,
        holder: DiscourseEntity | None,
        anaphor: Mention | None,
        candidates: _Candidates,
    ) -> None:
        inner_relation = next(iter(candidates.values()))[0] if candidates else ""
        self._add_adjacent_candidates(
            target, _MAX_ANAPHOR_GAP if anaphor and not candidates else _MAX_LINK_LENGTH, candidates
        )
        if not candidates:
            return
        text, batch, cache = self._text, self._batch, self._cached_features
        own_features = target_features.extract_target_features(text, target, opinion, anaphor)
        head = own_features[0]
        batch.target_features += own_features
        batch.target_features += inner_relation, holder.entity_type if holder else "", bool(self._index.turns)
        batch.target_ranges.append((target.start, target.end))
        batch.candidate_counts.append(len(candidates) + 1)
        batch.candidate_names.append(None)
        rows = batch.candidate_features
        rows += _NULL_FEATURES
        for entity, (relation, mention) in candidates.items():
            batch.candidate_names.append(entity.name)
            rows += (
                relation,
                entity is holder,
                entity is self._last_target_entity,
                (head in entity.words) + 2 * (head in entity.attributes),
            )
            if entity not in cache:
                cache[entity] = target_features.extract_entity_features(entity, self._target_counts.get(entity, 0))
            rows += cache[entity]
            if mention:
                if mention not in cache:
                    cache[mention] = target_features.extract_mention_features(text, mention)
                rows += cache[mention]
                rows += target_features.extract_link_features(text, target, mention, opinion)
            else:
                rows += target_features.NO_MENTION_FEATURES

    def _get_referent(self, mention: Mention) -> DiscourseEntity:
        """Return the entity of `mention`. For "Iranian" that is "Iranian government", or else Iran."""
        entity = mention.entity
        if not entity.words or entity.words[-1] not in gazetteers.AFFILIATIONS:
            return entity
        if mention not in self._referents:
            noun = _NEXT_NOUN.match(self._text, mention.end)
            if noun and classify_noun(noun[1]) in ("group", "plural"):
                phrase = parse_phrase(self._text[mention.start : noun.end()])
                self._referents[mention] = self._coreference.resolve_phrase(phrase, mention.start)
            else:
                self._referents[mention] = self._find_country(entity.words) or entity
        return self._referents[mention]

    def _find_country(self, demonym: tuple[str, ...]) -> DiscourseEntity | None:
        """Return the place that the document names and whose adjective is `demonym`."""
        for suffix in _DEMONYM_SUFFIXES:
            if demonym[-1].endswith(suffix):
                for country_suffix in _COUNTRY_SUFFIXES:
                    words = (*demonym[:-1], demonym[-1].removesuffix(suffix) + country_suffix)
                    entity = self._coreference.registry.get_known_entity(words)
                    if entity and entity.entity_type == "place":
                        return entity
        return None
