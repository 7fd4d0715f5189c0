"""Train and evaluate the semantic role labeller on PropBank's verbal predicates."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from opinor.classic.config import ScorerConfig
from opinor.classic.linear_model import LinearModel
from opinor.classic.srl import ROLE_LABELS, extract_role_features, find_candidate_heads, find_predicates, label_roles
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.classic.syntax.spacy_parser import parse_sentences
from opinor.classic.train.maxent import train_maxent
from opinor.evaluation.counts import MatchCounts
from opinor.spans import Range

_ROLE_BY_PROPBANK_LABEL = {"ARG0": "A0", "ARG1": "A1"}
_PRIOR_VARIANCE = 0.5
_MIN_WEIGHT_RANGE = 0.02


class RoleExample(NamedTuple):
    sentence: ParsedSentence
    roles: dict[tuple[int, int], str]  # labels by (verb, argument head)


def read_propbank(path: Path) -> list[RoleExample]:
    """Read JSON Lines with `tokens`, `xpos`, and `props` whose `args` are [label, start, end]. Keep only verbs."""
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    examples = []
    for record, parse in zip(records, parse_sentences(record["tokens"] for record in records), strict=True):
        sentence, roles = ParsedSentence(parse), {}
        for proposition in record["props"]:
            verb = next(start for label, start, _ in proposition["args"] if label == "V")
            if record["xpos"][verb].startswith("VB"):
                for label, start, end in proposition["args"]:
                    if label in _ROLE_BY_PROPBANK_LABEL:
                        roles[verb, _find_content_head(sentence, (start, end))] = _ROLE_BY_PROPBANK_LABEL[label]
        examples.append(RoleExample(sentence, roles))
    return examples


def _find_content_head(sentence: ParsedSentence, span: Range) -> int:
    """Return the head of `span`, or its object if the head is a preposition."""
    head = sentence.find_head(span)
    preposition_object = sentence.find_child(head, "pobj", "pcomp")
    return head if preposition_object is None else preposition_object


def train_role_labeller(examples: Sequence[RoleExample]) -> LinearModel:
    rows: list[list[str]] = []
    labels = []
    for sentence, roles in examples:
        for verb in find_predicates(sentence):
            heads = find_candidate_heads(sentence, verb)
            rows += extract_role_features(sentence, verb, heads)
            labels += [ROLE_LABELS.index(roles.get((verb, head), "none")) for head in heads]
    return train_maxent(rows, labels, len(ROLE_LABELS), variance=_PRIOR_VARIANCE).prune_features(_MIN_WEIGHT_RANGE)


def evaluate_role_labeller(examples: Sequence[RoleExample], model: LinearModel) -> dict[str, MatchCounts]:
    """Return head-word match counts for V, A0 and A1, with predicted rather than gold predicates.

    PropBank annotates auxiliaries as verbs without arguments, so V is scored only on verbs with an A0 or A1.
    """
    sentences = [example.sentence for example in examples]
    predictions = label_roles(sentences, model, threshold=ScorerConfig().srl_threshold)
    totals = dict.fromkeys(("V", "A0", "A1"), MatchCounts())
    for (_, gold_roles), arguments in zip(examples, predictions, strict=True):
        totals["V"] += MatchCounts.of_sets({argument.verb for argument in arguments}, {verb for verb, _ in gold_roles})
        for label in ("A0", "A1"):
            predicted = {(argument.verb, argument.head) for argument in arguments if argument.label == label}
            gold = {pair for pair, gold_label in gold_roles.items() if gold_label == label}
            totals[label] += MatchCounts.of_sets(predicted, gold)
    return totals
