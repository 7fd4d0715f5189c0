"""Feature strings are the keys of stored weights, so a changed one silently degrades every trained model.

The inputs are stored parses and candidates, so these tests depend on neither the parser nor any model's predictions.
A deliberate change needs a new feature version in classic/serialization.py, and retrained models.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from opinor.classic.config import ScorerConfig
from opinor.classic.reranker import extract_span_features
from opinor.classic.scorer import extract_link_features
from opinor.classic.srl import SemanticArgument, extract_role_features, find_candidate_heads, find_predicates
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.classic.tagging import TaggedSentence, extract_token_features
from opinor.decoding.candidates import SpanCandidate

DATA_DIRECTORY = Path(__file__).with_name("data")
INPUTS = json.loads((DATA_DIRECTORY / "inputs.json").read_bytes())


def load_tagged_sentence(record):
    sentence = ParsedSentence(record["parse"].values())
    return TaggedSentence(
        sentence,
        [SpanCandidate(tuple(span), *fields) for span, *fields in record["expressions"]],
        [SpanCandidate(tuple(span), *fields) for span, *fields in record["sources"]],
        [SemanticArgument(*fields, tuple(span)) for *fields, span in record["arguments"]],
        np.linspace(0.1, 0.9, len(sentence)),
    )


def extract_feature_groups(tagged):
    sentence, config, count_tables = tagged.sentence, ScorerConfig(), (INPUTS["lexicon"], INPUTS["patterns"])
    paper_config = ScorerConfig(extended=False, patterns=False)
    return extract_token_features(sentence, *count_tables, config)._asdict() | {
        "paper": extract_token_features(sentence, *count_tables, paper_config).expression,
        "link": extract_link_features(tagged, tagged.list_pairs(), config),
        "srl": [
            row
            for verb in find_predicates(sentence)
            for row in extract_role_features(sentence, verb, find_candidate_heads(sentence, verb))
        ],
        "reranker": [
            [f"{name}:{value:.4f}" for name, value in span.features.items()]
            for span in extract_span_features(tagged, config)
        ],
    }


@pytest.mark.parametrize("group", ["expression", "source", "subjectivity", "paper", "link", "srl", "reranker"])
def test_feature_strings_match_feature_version_1(group):
    lines = [line.split("\t") for line in (DATA_DIRECTORY / "expected_features.tsv").read_text("utf-8").splitlines()]
    expected = [features for line_group, *features in lines if line_group == group]
    tagged_sentences = map(load_tagged_sentence, INPUTS["sentences"])
    assert expected
    assert [row for tagged in tagged_sentences for row in extract_feature_groups(tagged)[group]] == expected
