"""A lightweight semantic role labeller: a maximum-entropy classifier for each verb's A0 and A1 on the parse."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from opinor.classic.linear_model import LinearModel
from opinor.classic.syntax.dependency_tree import SUBJECT_DEPS, VERBAL_POS
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.spans import Range

ROLE_LABELS = ("none", "A0", "A1")
_NON_ARGUMENT_DEPS = frozenset("punct aux auxpass det cc mark neg prt advmod case prep agent intj expl predet".split())
_FRAME_DEPS = frozenset({*SUBJECT_DEPS, "dobj", "ccomp", "xcomp"})
_MAX_ANCESTOR_LEVELS = 4


class SemanticArgument(NamedTuple):
    verb: int
    label: str
    head: int
    span: Range


def find_predicates(sentence: ParsedSentence) -> list[int]:
    return [
        token
        for token, pos in enumerate(sentence.pos)
        if pos in VERBAL_POS and sentence.deps[token] not in ("aux", "auxpass")
    ]


def find_candidate_heads(sentence: ParsedSentence, verb: int) -> list[int]:
    """Return the dependents of `verb`, its nearest ancestors and their dependents, and nearby prepositions' objects."""
    tokens, ancestor = [], verb
    for level in range(_MAX_ANCESTOR_LEVELS + 1):
        for child in sentence.children[ancestor]:
            tokens.append(child)
            if level < 2 and sentence.deps[child] in ("prep", "agent", "dative"):
                tokens += sentence.children[child]
        ancestor = sentence.heads[ancestor]
        tokens.append(ancestor)
    return [
        token for token in dict.fromkeys(tokens) if token != verb and sentence.deps[token] not in _NON_ARGUMENT_DEPS
    ]


def extract_role_features(sentence: ParsedSentence, verb: int, heads: Sequence[int]) -> Iterator[list[str]]:
    """Yield one feature row for each candidate argument head. Feature names are stored in the weights."""
    lemmas, tags, deps = sentence.lemmas, sentence.tags, sentence.deps
    verb_lemma, is_passive, verb_sense = lemmas[verb], sentence.is_passive(verb), sentence.senses[verb]
    frame = ",".join(deps[child] for child in sentence.children[verb] if deps[child] in _FRAME_DEPS)
    has_object = "dobj" in frame
    for head in heads:
        path = sentence.format_path(head, verb)
        precedes_verb, is_subject = head < verb, sentence.subjects[verb] == head
        preposition = sentence.lower_words[sentence.heads[head]] if deps[head] == "pobj" else ""
        function = f"{'subject' if is_subject else path}{preposition}|{is_passive}"
        head_class = sentence.get_class_or_pos(head)
        yield [
            "bias",
            f"path={path}",
            f"path,verb={path}{preposition}|{verb_lemma}",
            f"path,frame={path}|{frame}|{is_passive}",
            f"path,tags={path}|{tags[verb]}|{sentence.pos[head]}",
            f"path,governor={path}|{lemmas[sentence.heads[verb]]}",
            f"path,subject={path}|{is_subject}|{precedes_verb}",
            f"function={function}",
            f"function,verb={function}|{verb_lemma}",
            f"function,verb,object={function}|{verb_lemma}|{has_object}",
            f"function,frame={function}|{frame}",
            f"function,field={function}|{verb_sense.field}",
            f"function,hypernym={function}|{verb_sense.hypernym}",
            f"function,class={function}|{head_class}|{has_object}",
            f"function,word={function}|{lemmas[head]}",
            f"verb={verb_lemma}",
            f"verb,side={verb_lemma}|{precedes_verb}|{is_passive}",
            f"verb,class={verb_lemma}|{head_class}|{precedes_verb}",
            f"word={lemmas[head]}|{precedes_verb}",
            f"tag={tags[head]}|{deps[head]}|{precedes_verb}",
            f"field={sentence.senses[head].field}|{precedes_verb}|{is_passive}",
            f"distance={min(abs(head - verb), 12) // 2}|{precedes_verb}|{deps[head]}",
        ]


def label_roles(
    sentences: Sequence[ParsedSentence], model: LinearModel, *, threshold: float
) -> list[list[SemanticArgument]]:
    """Return each sentence's arguments: per verb, at most one A0 and one A1 with a probability above `threshold`."""
    predicates = [
        (sentence_index, sentence, verb, find_candidate_heads(sentence, verb))
        for sentence_index, sentence in enumerate(sentences)
        for verb in find_predicates(sentence)
    ]
    rows = [row for _, sentence, verb, heads in predicates for row in extract_role_features(sentence, verb, heads)]
    row_probabilities = iter(model.predict_probabilities(rows).tolist())
    arguments: list[list[SemanticArgument]] = [[] for _ in sentences]
    for sentence_index, sentence, verb, heads in predicates:
        candidates = [
            (probabilities[label], label, head)
            for head, probabilities in zip(heads, islice(row_probabilities, len(heads)), strict=True)
            for label in (1, 2)
            if probabilities[label] > threshold
        ]
        head_by_label: dict[int, int] = {}
        for _, label, head in sorted(candidates, reverse=True):
            if label not in head_by_label and head not in head_by_label.values():
                head_by_label[label] = head
                span = _find_argument_span(sentence, head, verb)
                arguments[sentence_index].append(SemanticArgument(verb, ROLE_LABELS[label], head, span))
    return arguments


def _find_argument_span(sentence: ParsedSentence, head: int, verb: int) -> Range:
    """Return the subtree of `head`, without the branch that contains `verb` or any outer punctuation."""
    start, end = sentence.subtrees[head]
    for child in sentence.children[head]:
        child_start, child_end = sentence.subtrees[child]
        if child_start <= verb < child_end:
            start, end = (start, child_start) if child > head else (child_end, end)
    start, end = min(start, head), max(end, head + 1)
    while start < head and sentence.pos[start] == "PUNCT":
        start += 1
    while end - 1 > head and sentence.pos[end - 1] == "PUNCT":
        end -= 1
    return start, end
