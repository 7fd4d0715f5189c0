"""Find the speaker at a position, and the holder of an opinion that has no source."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from opinor.document import Opinion
from opinor.holders import features, gazetteers
from opinor.holders.coreference import Coreference
from opinor.holders.entity_registry import DiscourseEntity, Mention
from opinor.holders.mention_context import find_agent
from opinor.holders.mention_parser import parse_phrase
from opinor.holders.mention_ranker import HolderModel
from opinor.holders.name_parser import classify_noun
from opinor.spans import Range, overlaps
from opinor.text.quotations import Quotation
from opinor.text.word_lists import UPPERCASE_LETTER

_get_start = attrgetter("start")
# A name that is no source is a candidate speaker within this many characters of a quotation.
_MAX_NAME_GAP_BEFORE, _MAX_NAME_GAP_AFTER = 200, 80
_FINAL_SPEECH_TAG = re.compile(
    rf", (?:(?:s?he|{UPPERCASE_LETTER}[\w.'’ -]+) (?:said|says|added|wrote)"
    rf"|(?:said|says) {UPPERCASE_LETTER}[\w.'’ -]+)\.?\Z"
)
_VIEWPOINT = re.compile(r"(?:['’]s)? (?:view|opinion|eyes|judgement|judgment|mind),")  # "In her view,"
_TAG_GAP = re.compile(r"(?:,.|..,) (?:said |says )?")  # from the last two characters of a quotation to its tag's source
_TOPIC = re.compile(r"on [^:\n]{1,60}: ")  # after a speaker label
_CLAUSE_BOUNDARY = re.compile(r"[,;.]")
_MAX_COLON_GAP = 20
_MAX_TAG_GAP = 10
_MAX_SCARE_QUOTE_LENGTH = 25

type _OrderedMention = tuple[Mention, int]  # with -1 for the last before a range, 1 for the first after it
type _CandidateList = list[tuple[DiscourseEntity | None, list[str]]]


@dataclass(slots=True)
class Attribution:
    entity: DiscourseEntity | None
    method: str  # how it was resolved
    probability: float = 1.0


class SpeakerAttributor:
    """Runs after coreference, because a speech tag often follows its quotation."""

    def __init__(self, coreference: Coreference, opinions: Sequence[Opinion], model: HolderModel) -> None:
        self._coreference, self._index, self._model = coreference, coreference.index, model
        self._text = coreference.index.text
        self._speakers: dict[int, Attribution] = {}  # by the quotation's start
        # Mentions by the start of their innermost quotation, or by None.
        self._sources = _group_by_quotation(coreference.sources)
        self._opinions_by_source_start: dict[int, list[Opinion]] = defaultdict(list)
        for opinion in opinions:
            if opinion.source:
                self._opinions_by_source_start[opinion.source.start].append(opinion)

    def attribute_mention(self, mention: Mention) -> Attribution:
        if mention.method == "first person":
            return self.find_speaker(mention.start)
        return Attribution(mention.entity if mention.is_accepted else None, mention.method, mention.probability)

    def find_speaker(self, position: int) -> Attribution:
        """Return the speaker at `position`: that of its quotation, that of its turn, or the author."""
        quotation = self._index.find_quotation(position)
        if quotation:
            return self._find_quotation_speaker(quotation)
        return self._find_unmarked_speaker(position) or self._find_narrator(position)

    def attribute_sourceless_opinion(self, opinion: Opinion) -> Attribution:
        """Choose among the speaker, the nearby sources, and nobody in particular."""
        text, expression = self._text, opinion.expression
        speaker = self.find_speaker(expression.start)
        quotation, sentence = self._index.find_quotation(expression.start), self._index.find_sentence(expression.start)
        kind = "judgment" if opinion.kind == "judgment" else "cue"
        nearby_sources = self._find_nearby_sources(opinion, quotation, sentence)
        if kind == "judgment":
            if not nearby_sources:
                return Attribution(speaker.entity, f"judgment,only {speaker.method}", speaker.probability)
            for mention, order, attribution in nearby_sources:
                if order < 0 and mention.sentence == sentence and _VIEWPOINT.match(text, mention.end):
                    return Attribution(attribution.entity, "judgment,viewpoint", attribution.probability)
        words = expression.text.lower().split() or [""]
        is_scare_quote = quotation and quotation.end - quotation.start < _MAX_SCARE_QUOTE_LENGTH
        setting = f"{kind},{'scare quote' if is_scare_quote else speaker.method}"
        previous_token = features.get_previous_token(text, expression.start)
        null_features = ["null", f"null,{setting}", f"null,{kind},previous={previous_token}"]
        speaker_features = [f"speaker,{setting}"]
        if kind == "cue":
            word_class, next_token = features.classify_token(words[-1]), features.get_next_token(text, expression.end)
            is_initial = expression.start - self._index.sentence_starts[sentence] < 2
            speaker_features += [f"speaker,word={word}" for word in words[:4]]
            speaker_features += (
                f"speaker,{opinion.kind},{opinion.polarity}",
                f"speaker,class={word_class},{is_initial}",
                f"speaker,previous={features.classify_token(previous_token)},{word_class}",
                f"speaker,next={features.classify_token(next_token)}",
            )
            null_features += f"null,word={words[-1]}", f"null,class={word_class}", f"null,next={next_token}"
        candidates: _CandidateList = [(speaker.entity, speaker_features), (None, null_features)]
        attributions, target_entity = [speaker], self._find_target_entity(opinion)
        for mention, order, attribution in nearby_sources:
            distance = abs(sentence - mention.sentence)
            gap = expression.start - mention.end if order < 0 else mention.start - expression.end
            is_in_scope = distance == 0 and (
                self._is_in_reported_clause(mention, expression.start)
                or self._is_in_scope(mention, expression.start, expression.end)
            )
            mention_features = [
                f"source,{kind},{order},{distance},{mention.role}",
                f"source,{setting},{distance > 0}",
                f"source,{kind},{is_in_scope},{mention.role}",
                f"source,{kind},{order > 0},{_bin_gap(gap)},{distance > 0}",
                f"source,{kind},{mention.method == 'first person'},{distance > 0}",
            ]
            if attribution.entity is target_entity or any(
                overlaps(target.range, (mention.start, mention.end)) for target in opinion.targets or ()
            ):
                mention_features.append(f"source,is target,{kind},{opinion.polarity},{is_in_scope}")
            if kind == "cue":
                mention_features.append(f"source,previous={previous_token},{distance > 0}")
            candidates.append((attribution.entity, mention_features))
            attributions.append(Attribution(attribution.entity, "nearby source", attribution.probability))
        if kind == "cue" and classify_noun(words[-1]) == "plural":  # "supporters" names its own holder
            entity = self._coreference.resolve_phrase(parse_phrase(expression.text), expression.start)
            candidates.append((entity, ["expression", f"expression,{words[-1]}"]))
            attributions.append(Attribution(entity, "expression"))
        if kind == "cue" and (agent := self._find_agent(opinion, sentence)):
            entity, preposition = agent
            candidates.append(
                (entity, [f"agent,{preposition}", f"agent,{preposition},{word_class}", f"agent,{entity.entity_type}"])
            )
            attributions.append(Attribution(entity, "agent"))
            if word_class == "-ed" or preposition.startswith(
                "among"
            ):  # the word's own weight reflects its uses without an agent
                null_features[:] = "null", f"null,agent,{preposition}"
        best_entity, probability, null_probability = self._model.rank_candidates(
            "sourceless", expression.range, candidates
        )
        if probability < self._model.thresholds["sourceless"]:
            return Attribution(None, kind, null_probability)
        attribution = next(attribution for attribution in attributions if attribution.entity is best_entity)
        return Attribution(best_entity, f"{kind},{attribution.method}", probability * attribution.probability)

    def _find_target_entity(self, opinion: Opinion) -> DiscourseEntity | None:
        """Return the entity of the pronoun or the first name in the first target of `opinion`."""
        if not opinion.targets:
            return None
        coreference, target = self._coreference, opinion.targets[0]
        anaphor_range = coreference.target_anaphors.get((target.start, target.end))
        if anaphor_range and (anaphor := coreference.mentions_by_range.get(anaphor_range)):
            return anaphor.entity
        index = bisect_left(coreference.names, target.start, key=_get_start)
        is_inside = index < len(coreference.names) and coreference.names[index].start < target.end
        return coreference.names[index].entity if is_inside else None

    def _find_agent(self, opinion: Opinion, sentence: int) -> tuple[DiscourseEntity, str] | None:
        """Return the entity and the preposition in "was attacked by Varga" or "fears grew among pilots"."""
        sentences = self._index.segmented.sentences
        agent = find_agent(self._text, opinion.expression.end, sentences[sentence][1]) if sentences else None
        if not agent:
            return None
        preposition, (start, end) = agent
        phrase = parse_phrase(self._text[start:end])
        is_target = any(target.start <= start and end == target.end for target in opinion.targets or ())
        if phrase.pronoun or phrase.head in gazetteers.FUNCTION_WORDS:
            return None
        return self._coreference.resolve_phrase(phrase, start), f"{preposition},{is_target}"

    def _find_nearby_sources(
        self, opinion: Opinion, quotation: Quotation | None, sentence: int
    ) -> list[tuple[Mention, int, Attribution]]:
        """Return the resolved sources that may hold the sourceless `opinion`, each with its order."""
        mentions = self._find_nearby_mentions(quotation, opinion.expression.range, 2, 1)
        if opinion.kind == "judgment" and sentence not in [mention.sentence for mention, _ in mentions]:
            # A source in another sentence never outranks the speaker of a judgment.
            mentions = self._find_unreported_source(quotation, sentence, opinion.expression.start)
        return [
            (mention, order, attribution)
            for mention, order in mentions
            if abs(sentence - mention.sentence) <= (2 if order < 0 else 0)
            and (attribution := self.attribute_mention(mention)).entity
        ]

    def _find_unreported_source(
        self, quotation: Quotation | None, sentence: int, position: int
    ) -> list[_OrderedMention]:
        """Return the name in "Varga said" or "according to Varga" before `position`, as a source, if there is one."""
        names = self._coreference.names
        end_index = bisect_left(names, position, key=_get_start)
        for name in reversed(names[max(end_index - 3, 0) : end_index]):
            if name.sentence != sentence or name.quotation is not quotation:
                break
            if self._get_role(name) == "speech":
                return [(replace(name, role="speech"), -1)]
        return []

    def _is_in_reported_clause(self, source: Mention, position: int) -> bool:
        """Return whether `position` follows a speech verb of `source` with no punctuation between them."""
        if source.role != "speech" or not 0 < position - source.end < _MAX_NAME_GAP_BEFORE:
            return False
        return not _CLAUSE_BOUNDARY.search(self._text, source.end + 1, position)

    def _is_in_scope(self, source: Mention, start: int, end: int) -> bool:
        """Return whether a range overlaps the extent of the expressions and targets of `source`."""
        opinions = self._opinions_by_source_start.get(source.start, ())
        spans = [span for opinion in opinions for span in (opinion.expression, *(opinion.targets or ()))]
        return any(span.start < end for span in spans) and any(start < span.end for span in spans)

    def _find_narrator(self, position: int) -> Attribution:
        narrator = self._index.get_narrator(position)
        return Attribution(narrator, "author" if narrator is self._index.author else "turn")

    def _find_quotation_speaker(self, quotation: Quotation) -> Attribution:
        if quotation.start not in self._speakers:
            self._speakers[quotation.start] = self._rank_speakers(quotation)
        return self._speakers[quotation.start]

    def _rank_speakers(self, quotation: Quotation) -> Attribution:
        text, index = self._text, self._index
        if quotation.caption:
            caption = text[slice(*quotation.caption)].partition("(")[0].partition(",")[0]
            phrase = parse_phrase(caption)
            if not phrase.pronoun:
                return Attribution(self._coreference.resolve_phrase(phrase, quotation.caption[0]), "caption")
        outer = index.find_outer_quotation(quotation.start)
        parent = None if outer is quotation else outer
        enclosing = self._find_quotation_speaker(parent) if parent else self._find_narrator(quotation.start)
        if self._fills_context(quotation, parent):
            return enclosing
        sentences = index.find_sentence(quotation.start + 1), index.find_sentence(quotation.end - 2)
        if not parent and (tag := self._find_closing_tag(quotation, sentences[0])):
            speaker = self.attribute_mention(tag)
            return Attribution(speaker.entity, "quotation", speaker.probability)
        form = _classify_quotation(text, quotation)
        attributions, candidates = [], []
        nearby_mentions = self._find_nearby_mentions(parent, quotation[:2], 3, 2)
        nearby_mentions += list(self._find_nearby_names(parent, quotation, nearby_mentions))
        introducers = self._select_introducers(quotation, nearby_mentions)
        if introducers == [] and text[quotation.start] != ">":  # "Let me say this:"
            return enclosing
        for mention, order in introducers or nearby_mentions:
            attribution = self.attribute_mention(mention)
            attributions.append(attribution)
            candidates.append((attribution.entity, self._extract_features(quotation, sentences, form, mention, order)))
        context = f"{form},{'nested' if parent else enclosing.method}"
        has_candidates = f"{bool(candidates)},{form}"
        previous_token = features.classify_token(features.get_previous_token(text, quotation.start))
        if not introducers:
            if text[quotation.start] != ">":  # a quoted message is not the replier's
                attributions.append(enclosing)
                enclosing_features = ["enclosing", f"enclosing,{context}", f"enclosing,{has_candidates}"]
                candidates.append((enclosing.entity, enclosing_features))
            candidates.append((None, ["null", f"null,{context}", f"null,previous={previous_token}"]))
        entity, probability, null_probability = self._model.rank_candidates("speaker", quotation[:2], candidates)
        if probability < self._model.thresholds["speaker"]:
            return Attribution(None, "quotation", null_probability)
        probability *= max(attribution.probability for attribution in attributions if attribution.entity is entity)
        return Attribution(entity, "quotation", probability)

    def _find_closing_tag(self, quotation: Quotation, first_sentence: int) -> Mention | None:
        """Return the source in `"...," she said` or `"...," said Varga`, if `quotation` starts its sentence."""
        if quotation.start != self._index.sentence_starts[first_sentence]:
            return None
        for mentions in (self._sources.get(None, []), self._coreference.names):
            index = bisect_left(mentions, quotation.end, key=_get_start)
            is_adjacent = index < len(mentions) and _TAG_GAP.fullmatch(
                self._text, quotation.end - 2, mentions[index].start
            )
            if is_adjacent and self._get_role(mentions[index]) == "speech":
                return mentions[index]
        return None

    def _select_introducers(
        self, quotation: Quotation, mentions: list[_OrderedMention]
    ) -> list[_OrderedMention] | None:
        """Return the speakers among `mentions` in the sentence that introduces a block quotation with a colon.

        Returns None if there is no such sentence.
        """
        colon_position = self._text.rfind(":", max(quotation.start - _MAX_COLON_GAP, 0), quotation.start)
        if quotation.kind != "block" or colon_position < 0:
            return None
        sentence = self._index.find_sentence(colon_position)
        introducers = [(mention, order) for mention, order in mentions if order < 0 and mention.sentence == sentence]
        return [pair for pair in introducers if self._get_role(pair[0]) == "speech"] or introducers

    def _get_role(self, mention: Mention) -> str:
        """Return the role of `mention`. A name next to a speech verb is a source that the scorer did not report."""
        if mention.role != "name":
            return mention.role
        previous_feature, next_feature = features.get_context_features(self._text, mention)
        is_inverted_tag = previous_feature == "previous=SPEECH" and next_feature in ("next=.", "next=,")
        is_cited = self._text.endswith("ccording to ", 0, mention.start)
        return "speech" if is_inverted_tag or is_cited or next_feature == "next=SPEECH" else "name"

    def _find_unmarked_speaker(self, position: int) -> Attribution | None:
        """Return the speaker of direct speech without marks, as in "I fear a strike, Varga said."."""
        sentences = self._index.segmented.sentences
        start, end = sentences[self._index.find_sentence(position)] if sentences else (0, 0)
        tag = _FINAL_SPEECH_TAG.search(self._text, max(end - _MAX_NAME_GAP_AFTER, position, start), end)
        if not tag:
            return None
        for mentions in (self._coreference.sources, self._coreference.names):
            index = bisect_left(mentions, tag.start(), key=_get_start)
            if index < len(mentions) and mentions[index].end <= end and mentions[index].method != "first person":
                return replace(self.attribute_mention(mentions[index]), method="unmarked quotation")
        return None

    def _fills_context(self, quotation: Quotation, parent: Quotation | None) -> bool:
        """Return whether `quotation` is all of its turn or document, as in `Name, role: "..."`."""
        turn_index = self._index.find_turn(quotation.start)
        context = parent or (self._index.turns[turn_index] if turn_index is not None else None)
        start, end = (context.start, context.end) if context else (0, len(self._text))
        if context and not parent and _TOPIC.fullmatch(self._text, start, quotation.start):
            start = quotation.start
        if quotation.kind != "marked" or quotation.start - start > 8 or end - quotation.end > 8:
            return False
        return not any(map(str.isalnum, self._text[start : quotation.start] + self._text[quotation.end : end]))

    def _find_nearby_mentions(
        self, parent: Quotation | None, char_range: Range, before_count: int, after_count: int
    ) -> list[_OrderedMention]:
        """Return the sources directly inside `parent` and in the same turn that are nearest to `char_range`."""
        sources = self._sources.get(parent.start if parent else None, [])
        split_index = bisect_left(sources, char_range[0], key=_get_start)
        indices = range(max(split_index - before_count, 0), min(split_index + after_count, len(sources)))
        mentions = [(sources[index], index - split_index + (index >= split_index)) for index in indices]
        if self._index.turns:
            turn_index = self._index.find_turn(char_range[0])
            return [pair for pair in mentions if self._index.find_turn(pair[0].start) == turn_index]
        return mentions

    def _find_nearby_names(
        self, parent: Quotation | None, quotation: Quotation, sources: list[_OrderedMention]
    ) -> Iterator[_OrderedMention]:
        """Yield the names near `quotation` that are not part of one of `sources`."""
        names = self._coreference.names
        before_index, after_index = (bisect_left(names, position, key=_get_start) for position in quotation[:2])
        start, end = quotation.start - _MAX_NAME_GAP_BEFORE, quotation.end + _MAX_NAME_GAP_AFTER
        preceding_names = zip(reversed(names[max(before_index - 3, 0) : before_index]), (-1, -2, -3), strict=False)
        for name, order in (*preceding_names, *((name, 1) for name in names[after_index : after_index + 1])):
            is_near = start < name.end and name.start < end and name.quotation is parent
            can_speak = is_near and name.entity.entity_type not in ("thing", "plural")
            if can_speak and not any(source.start < name.end and name.start < source.end for source, _ in sources):
                yield name, order

    def _extract_features(
        self, quotation: Quotation, sentences: tuple[int, int], form: str, mention: Mention, order: int
    ) -> list[str]:
        text, role = self._text, self._get_role(mention)
        if order > 0:
            side, distance, gap_start, gap_end = "after", mention.sentence - sentences[1], quotation.end, mention.start
            edge = text[max(quotation.end - 8, 0) : quotation.end + 1].rstrip(" \"”'’»\n")[-1:]
        else:
            side, distance, gap_start, gap_end = "before", sentences[0] - mention.sentence, mention.end, quotation.start
            edge = text[max(quotation.start - 12, 0) : quotation.start].rstrip()[-1:]
        edge = edge if edge and edge in ",.:?!" else "word"
        distance_bin, is_source = features.bin_distance(max(distance, 0)), role != "name"
        crosses_block = gap_end - gap_start > 1000 or text.find("\n", gap_start, gap_end) >= 0
        feature_list = [
            f"order={order},{role}",
            f"{side},{distance_bin},{role}",
            f"{side},{distance_bin},{form}",
            f"{side},{_bin_gap(gap_end - gap_start)},{is_source}",
            f"{side},{edge},{min(distance, 2)}",
            f"{side},{crosses_block},{min(distance, 2)}",
            f"type={mention.entity.entity_type},{is_source}",
        ]
        if not is_source:
            is_subject = mention.entity.subject_sentence == mention.sentence
            is_initial = mention.start == self._index.sentence_starts[mention.sentence]
            return [
                *feature_list,
                f"subject={is_subject},{is_initial}",
                f"subject={is_subject},{side},{edge},{distance > 0}",
                *features.get_context_features(text, mention),
            ]
        is_adjacent_tag = role == "speech" and edge in ",:" and gap_end - gap_start < _MAX_TAG_GAP
        if distance <= 0 and (is_adjacent_tag or self._is_in_scope(mention, quotation.start, quotation.end)):
            feature_list.append("linked")
        return feature_list


def _group_by_quotation(mentions: list[Mention]) -> dict[int | None, list[Mention]]:
    groups = defaultdict(list)
    for mention in mentions:
        groups[mention.quotation.start if mention.quotation else None].append(mention)
    return groups


def _bin_gap(length: int) -> str:
    return "adjacent" if length < 4 else "near" if length < 16 else "line" if length < 60 else "far"


def _classify_quotation(text: str, quotation: Quotation) -> str:
    if quotation.kind == "block":
        return "block"
    if (
        text[quotation.start + 1 : quotation.start + 3].lstrip("`'[")[:1].isupper()
        and quotation.end - quotation.start > 12
    ):
        return "sentence"
    return "short" if quotation.end - quotation.start < _MAX_SCARE_QUOTE_LENGTH else "partial"
