"""AutoSlog-SE's extraction patterns (2005, sections 4 and 5)."""

from collections.abc import Iterator
from typing import NamedTuple

from opinor.classic.lexicon import CountTable
from opinor.classic.syntax.dependency_tree import NOMINAL_POS, VERBAL_POS
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.classic.syntax.semantic_classes import SOURCE_CLASSES
from opinor.spans import Range

_PROBABILITY_BIN_COUNT = 5

_PatternTemplate = tuple[str, tuple[int, ...]]
"""A format string for a pattern type, and the anchor tokens whose lemmas fill it."""


class PatternMatch(NamedTuple):
    pattern: str  # a filled template, such as "<subj> ActVp(complain)"
    anchors: tuple[int, ...]  # the tokens that activate the pattern
    head: int  # the head of the extracted noun phrase
    span: Range  # the extracted noun phrase


class PatternStatistics(NamedTuple):
    """How many noun phrases a pattern extracted from the training data, and how many of them were sources."""

    frequency: int = 0
    correct: int = 0

    @property
    def probability(self) -> float:
        return self.correct / self.frequency if self.frequency else 0.0

    @property
    def is_reliable(self) -> bool:
        """The paper's criterion for using a pattern as a standalone extractor."""
        return self.frequency > 1 and self.probability > 0.5


def find_pattern_matches(sentence: ParsedSentence) -> list[PatternMatch]:
    """Match all patterns on the noun phrases that meet the selectional restriction: a class in `SOURCE_CLASSES`."""
    verbs_by_subject: dict[int, list[int]] = {}
    for verb, subject in enumerate(sentence.subjects):
        if subject is not None and sentence.pos[verb] in VERBAL_POS:
            verbs_by_subject.setdefault(subject, []).append(verb)
    matches = []
    for head, span in sentence.noun_phrases.items():
        if sentence.semantic_classes[head] not in SOURCE_CLASSES:
            continue
        noun = head if sentence.deps[head] == "appos" else sentence.find_first_conjunct(head)
        templates: list[_PatternTemplate] = []
        for verb in verbs_by_subject.get(noun, ()):
            templates += _match_subject_templates(sentence, verb)
        templates += _match_dependent_templates(sentence, noun)
        for template, anchors in templates:
            pattern = template.format(*(sentence.lemmas[anchor] for anchor in anchors))
            matches.append(PatternMatch(pattern, anchors, head, span))
    return matches


def get_pattern_statistics(match: PatternMatch, patterns: CountTable) -> PatternStatistics:
    return PatternStatistics(*patterns.get(match.pattern, ()))


def extract_pattern_features(sentence: ParsedSentence, patterns: CountTable) -> list[list[str]]:
    """Return section 5's four features per token. A token in several matches uses the most probable pattern."""
    best_activated = [PatternStatistics()] * len(sentence)
    best_extracting = [PatternStatistics()] * len(sentence)
    for match in find_pattern_matches(sentence):
        statistics = get_pattern_statistics(match, patterns)
        for best, tokens in ((best_activated, match.anchors), (best_extracting, range(*match.span))):
            for token in tokens:
                best[token] = max(best[token], statistics, key=lambda counts: (counts.probability, counts.frequency))
    return [
        [*_bin_statistics("SourcePatt", activated), *_bin_statistics("SourceExtr", extracting)]
        for activated, extracting in zip(best_activated, best_extracting, strict=True)
    ]


def _bin_statistics(prefix: str, statistics: PatternStatistics) -> tuple[str, str]:
    probability_bin = _PROBABILITY_BIN_COUNT * statistics.correct // (statistics.frequency or 1)
    return (
        f"{prefix}-Freq={min(statistics.frequency, 2)}",
        f"{prefix}-Prob={min(probability_bin, _PROBABILITY_BIN_COUNT - 1)}",
    )


def _match_subject_templates(sentence: ParsedSentence, verb: int) -> Iterator[_PatternTemplate]:
    """Yield the templates that extract the subject of `verb`."""
    if _is_auxiliary(sentence, verb):
        for slot, deps in (("Dobj", ("attr", "dobj")), ("Adjp", ("acomp",))):
            if (complement := sentence.find_child(verb, *deps)) is not None:
                yield f"<subj> AuxVp({{}}) {slot}({{}})", (verb, complement)
        return
    voice = _get_voice(sentence, verb)
    yield f"<subj> {voice}Vp({{}})", (verb,)
    if voice == "Act" and (direct_object := sentence.find_child(verb, "dobj")) is not None:
        yield "<subj> ActVp({}) Dobj({})", (verb, direct_object)
    if (infinitive := sentence.find_child(verb, "xcomp")) is not None and _is_infinitive(sentence, infinitive):
        yield f"<subj> {voice}InfVp({{}} to {{}})", (verb, infinitive)


def _match_dependent_templates(sentence: ParsedSentence, noun: int) -> Iterator[_PatternTemplate]:
    """Yield the templates that extract `noun` as a possessor, an object or the object of a preposition."""
    dep, head = sentence.deps[noun], sentence.heads[noun]
    grandparent = sentence.heads[head]
    if dep == "poss":
        yield "<possessive> Np({})", (head,)
    elif dep in ("dobj", "attr", "dative") and _is_auxiliary(sentence, head):
        if (subject := sentence.subjects[head]) is not None:
            yield "Subj({}) AuxVp({}) <dobj>", (subject, head)
    elif dep in ("dobj", "dative") and _is_infinitive(sentence, head):
        yield "InfVp(to {}) <dobj>", (head,)
        if sentence.deps[head] == "xcomp":
            yield f"{_get_voice(sentence, grandparent)}InfVp({{}} to {{}}) <dobj>", (grandparent, head)
    elif dep in ("dobj", "dative"):
        yield "ActVp({}) <dobj>", (head,)
    elif dep == "pobj" and _is_infinitive(sentence, grandparent):
        yield "InfVp(to {}) Prep({}) <np>", (grandparent, head)
    elif dep == "pobj" and sentence.pos[grandparent] in VERBAL_POS:
        yield f"{_get_voice(sentence, grandparent)}Vp({{}}) Prep({{}}) <np>", (grandparent, head)
    elif dep == "pobj" and sentence.pos[grandparent] in NOMINAL_POS:
        yield "Np({}) Prep({}) <np>", (grandparent, head)


def _get_voice(sentence: ParsedSentence, verb: int) -> str:
    return "Pass" if sentence.is_passive(verb) else "Act"


def _is_auxiliary(sentence: ParsedSentence, verb: int) -> bool:
    return sentence.lemmas[verb] in ("be", "have")


def _is_infinitive(sentence: ParsedSentence, verb: int) -> bool:
    return sentence.tags[verb] == "VB" and any(sentence.tags[child] == "TO" for child in sentence.children[verb])
