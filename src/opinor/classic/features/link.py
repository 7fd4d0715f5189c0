"""The link classifier's features: those of the 2006 paper (sections 4.1 and 7), and Opinor's extensions."""

from collections.abc import Sequence
from typing import NamedTuple

from opinor.classic.lexicon import load_seed_words
from opinor.classic.srl import SemanticArgument
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.spans import Range, compute_gap

_CONNECTIVES = frozenset(
    "by of from for between among and have be will not to with that as in at but or 's ] \" , : -- ( )".split()
)
_MAX_PATH_LENGTH = 6


class LinkEndpoint(NamedTuple):
    """An expression or source span, with the attributes that are computed once for all of its pairs."""

    span: Range
    head: int
    phrase_type: str
    role: str
    srl_label: str  # the label of the verb or argument with the same head, or "none"
    is_exact_srl_span: bool  # a verb or argument has exactly this span

    @classmethod
    def from_span(cls, sentence: ParsedSentence, span: Range, arguments: Sequence[SemanticArgument]) -> LinkEndpoint:
        head = sentence.find_head(span)
        chunk = sentence.chunks[head]
        labels = [
            "V" if argument.verb == head else argument.label
            for argument in arguments
            if head in (argument.verb, argument.head)
        ]
        is_exact = any(span in (argument.span, (argument.verb, argument.verb + 1)) for argument in arguments)
        return cls(span, head, chunk.phrase_type, chunk.role, min(labels, default="none"), is_exact)


def bin_distance(token_count: int) -> str:
    if token_count == 0:
        return "adjacent"
    if token_count <= 2:
        return "very-near"
    return "near" if token_count <= 6 else "far"


def extract_paper_link_features(sentence: ParsedSentence, expression: LinkEndpoint, source: LinkEndpoint) -> list[str]:
    is_source_first = source.span < expression.span
    first, second = (source, expression) if is_source_first else (expression, source)
    order = "SO" if is_source_first else "OS"
    tokens_between = range(first.span[1], second.span[0])
    distance, head_lemma = bin_distance(len(tokens_between)), sentence.lemmas[expression.head]
    features = [
        *(f"word={word}" for word in sentence.lower_words[slice(*expression.span)]),
        f"opinion-phrase={expression.phrase_type}",
        f"source-phrase={source.phrase_type}",
        f"opinion-role={expression.role}",
        f"source-role={source.role}",
        f"position={order}",
        f"distance={distance}",
        f"path={sentence.format_path(source.head, expression.head)}",
        f"voice={'passive' if sentence.is_passive(expression.head) else 'active'}",
        f"frame1={order} {first.role} {distance} {second.role}",
        f"frame2={order} {first.phrase_type} {distance} {second.phrase_type}",
        f"frame3={order} {source.phrase_type} {head_lemma}",
        f"frame4={order} {source.role} {head_lemma}",
    ]
    endpoint_chunk_heads = sentence.chunks[expression.head].head, sentence.chunks[source.head].head
    for token in tokens_between:
        chunk = sentence.chunks[token]
        if chunk.head == token and chunk.phrase_type in ("NP", "VP") and token not in endpoint_chunk_heads:
            frame = "frame5" if chunk.phrase_type == "NP" else "frame6"
            features.append(f"{frame}={order} {first.phrase_type} {chunk.phrase_type} {second.phrase_type}")
        if sentence.tags[token][0] == "W":
            features.append(f"frame7={order} {first.phrase_type} {sentence.lower_words[token]} {second.phrase_type}")
        if sentence.lemmas[token] in _CONNECTIVES:
            left_distance = bin_distance(token - tokens_between.start)
            right_distance = bin_distance(tokens_between.stop - token - 1)
            features.append(f"frame8={order} {left_distance} {sentence.lemmas[token]} {right_distance}")
    return list(dict.fromkeys(features))


def extract_srl_link_features(
    sentence: ParsedSentence, expression: LinkEndpoint, source: LinkEndpoint, arguments: Sequence[SemanticArgument]
) -> list[str]:
    start, end = expression.span
    # The source's semantic role under a verb in the expression.
    roles = (argument.label for argument in arguments if argument.head == source.head and start <= argument.verb < end)
    role = min(roles, default="none")
    return [
        f"srl-opinion-exact={expression.is_exact_srl_span}",
        f"srl-source-exact={source.is_exact_srl_span}",
        f"srl-frame1={expression.srl_label} {source.srl_label} {role}",
        f"srl-frame2={expression.srl_label} {sentence.lemmas[expression.head]} {role}",
    ]


def extract_extended_link_features(
    sentence: ParsedSentence, expression: LinkEndpoint, source: LinkEndpoint
) -> list[str]:
    lemmas, tags, deps = sentence.lemmas, sentence.tags, sentence.deps
    head, noun = expression.head, sentence.find_first_conjunct(source.head)
    if noun == head:
        noun = source.head
    head_pos, is_passive = sentence.pos[head], sentence.is_passive(head)
    source_class = sentence.get_class_or_pos(source.head)
    is_first_person = sentence.lower_words[source.head] in ("i", "we", "my", "our")

    ascending, descending = sentence.find_path(noun, head)
    path_length = len(ascending) + len(descending)
    path = "long"
    if path_length <= _MAX_PATH_LENGTH:
        path = f"{_format_lexical_path(sentence, ascending)}^{_format_lexical_path(sentence, descending)}"
    common_ancestor = sentence.heads[ascending[-1]] if ascending else noun

    subject = sentence.subjects[head]
    is_subject = subject is not None and sentence.find_first_conjunct(subject) == noun
    agent = sentence.find_child(head, "nsubj", "poss", "agent")
    agent_dep = agent is not None and deps[agent]
    is_agent = agent is not None and noun in (agent, *sentence.children[agent])

    seed_words = load_seed_words()
    cue = next((token for token in (head, *range(*expression.span)) if lemmas[token] in seed_words), head)
    subclass = seed_words.get(lemmas[cue], "")

    is_source_first, gap = source.span < expression.span, compute_gap(source.span, expression.span)
    first, second = (source, expression) if is_source_first else (expression, source)
    tokens_between = range(first.span[1], second.span[0])
    tags_between = " ".join(tags[token] for token in tokens_between) if gap < 4 else "many"
    intervening_source_count = sum(
        sentence.semantic_classes[token] not in ("", "other") and token in sentence.noun_phrases
        for token in tokens_between
    )
    return [
        f"route={path}",
        f"route,voice={path}|{is_passive}|{head_pos}",
        f"route,cue={path}|{lemmas[cue]}",
        f"route,subclass={path}|{subclass}|{is_passive}",
        f"route,class={path}|{source_class}",
        f"route,top={path}|{lemmas[common_ancestor]}",
        f"steps={min(path_length, 8)}|{is_source_first}",
        f"up={deps[noun]}|{min(len(ascending), 4)}|{min(len(descending), 4)}",
        f"subject={is_subject}|{is_passive}|{head_pos}",
        f"subject,subclass={is_subject}|{is_passive}|{subclass}",
        f"subject,class={is_subject}|{source_class}",
        f"own={agent_dep}|{is_agent}",
        f"class={source_class}|{deps[noun]}",
        f"noun={lemmas[source.head]}",
        f"gap={gap if gap < 5 else min(gap, 30) // 5 * 5}|{is_source_first}|{head_pos}",
        f"people={min(intervening_source_count, 3)}|{is_source_first}",
        f"quoted={sentence.in_quotation[source.head]}|{sentence.in_quotation[head]}|{is_first_person}",
        f"opinion={tags[head]}|{deps[head]}|{is_source_first}",
        f"between={tags_between}|{is_source_first}|{head_pos}",
        f"edge={deps[source.head]}|{sentence.subtrees[source.head][0] == source.span[0]}",
    ]


def _format_lexical_path(sentence: ParsedSentence, tokens: Sequence[int]) -> str:
    """Join the dependency labels of `tokens`, with prepositions lexicalized and coordination omitted."""
    deps = sentence.deps
    labels = (sentence.lower_words[token] if deps[token] in ("prep", "agent") else deps[token] for token in tokens)
    return ",".join(label for label in labels if label != "conj")
