"""The papers' baselines, each applied to one sentence. Spans are token ranges."""

from collections.abc import Iterable, Sequence

from opinor.classic.autoslog import find_pattern_matches, get_pattern_statistics
from opinor.classic.lexicon import CountTable, LexiconMatches
from opinor.classic.srl import SemanticArgument
from opinor.classic.syntax.chunker import is_according_to_object
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.classic.syntax.semantic_classes import SOURCE_CLASSES
from opinor.evaluation.span_metrics import Link
from opinor.spans import Range, compute_gap, overlaps


def find_sources_by_class(sentence: ParsedSentence) -> set[Range]:
    """2005, Baseline-1: every noun phrase whose semantic class is in `SOURCE_CLASSES`."""
    return {span for head, span in sentence.noun_phrases.items() if sentence.semantic_classes[head] in SOURCE_CLASSES}


def find_sources_by_syntax(sentence: ParsedSentence, matches: LexiconMatches) -> set[Range]:
    """2005, Baseline-2: every noun phrase in one of four syntactic relations to an opinion word."""

    def has_source_relation(noun: int) -> bool:
        dep, head = sentence.deps[noun], sentence.heads[noun]
        return (
            (dep == "nsubj" and matches.in_opinion_chunk[head])
            or is_according_to_object(sentence, noun)
            or (dep == "poss" and matches.is_opinion_word[head])
            or (dep == "pobj" and sentence.lower_words[head] == "by" and matches.is_opinion_word[sentence.heads[head]])
        )

    return {span for head, span in sentence.noun_phrases.items() if has_source_relation(head)}


def find_sources_by_patterns(sentence: ParsedSentence, patterns: CountTable) -> set[Range]:
    """2005, extraction patterns: every noun phrase that a reliable pattern extracts."""
    matches = find_pattern_matches(sentence)
    return {match.span for match in matches if get_pattern_statistics(match, patterns).is_reliable}


def link_nearest_sources(expressions: Iterable[Range], sources: Sequence[Range]) -> list[Link]:
    """2006, NEAREST: link each expression to the closest source that it does not overlap. The earlier wins ties."""

    def find_nearest_source(expression: Range) -> Range | None:
        disjoint_sources = (source for source in sources if not overlaps(source, expression))
        return min(disjoint_sources, key=lambda source: (compute_gap(source, expression), source), default=None)

    return [(expression, find_nearest_source(expression)) for expression in expressions]


def link_verbs_to_agents(arguments: Iterable[SemanticArgument]) -> list[Link]:
    """2006, SRL: link every verb to its A0."""
    return [((argument.verb, argument.verb + 1), argument.span) for argument in arguments if argument.label == "A0"]


def link_opinion_verbs_to_agents(arguments: Iterable[SemanticArgument], expressions: Sequence[Range]) -> list[Link]:
    """2006, SRL+CRF-OP: the SRL links whose verb overlaps one of the tagger's `expressions`."""
    links = link_verbs_to_agents(arguments)
    return [(verb, agent) for verb, agent in links if any(overlaps(verb, expression) for expression in expressions)]
