import itertools
from dataclasses import replace

import pytest
from helpers.parsing import make_document

import opinor
from opinor import Opinion, Span
from opinor.classic.train.dataset import list_examples, parse_documents
from opinor.classic.train.trainer import train_classic
from opinor.models.manifest import write_model

SOURCES = ["The mayor", "Fishermen", "The council", "She", "Our neighbours"]
VERBS = ["praised", "condemned", "feared", "welcomed"]
GOLD = [
    make_document(f"{source} {verb} {target}. The ferry left at noon.", (verb, source))
    for source, verb, target in itertools.product(SOURCES, VERBS, ["the toll", "a new bridge"])
]


def save_and_load(model, directory):
    write_model(directory, model, "")
    return opinor.load(directory, statements=True)


def test_model_trained_on_few_sentences_generalizes(tmp_path):
    opinions = save_and_load(train_classic(GOLD), tmp_path)(
        "The teacher rejected the offer. The bus left at six."
    ).opinions
    assert [(opinion.kind, opinion.expression.text, opinion.source.text) for opinion in opinions] == [
        ("opinion", "rejected", "The teacher")
    ]


def test_training_is_deterministic_for_a_seed():
    assert train_classic(GOLD[:12], GOLD[12:16], seed=3) == train_classic(GOLD[:12], GOLD[12:16], seed=3)


def test_gold_without_sources_yields_opinions_without_sources(tmp_path):
    gold = [replace(document, opinions=(replace(document.opinions[0], source=None),)) for document in GOLD]
    opinions = save_and_load(train_classic(gold), tmp_path)("She praised the toll.").opinions
    assert [(opinion.expression.text, opinion.source) for opinion in opinions] == [("praised", None)]


@pytest.mark.parametrize(
    "gold",
    [
        [make_document("Hooray", ("Hooray", None))],
        [make_document("She praised it.", ("praised", "She")), make_document("")],
        [make_document("She spoke. Praise followed.", ("Praise", "She"))],
        [make_document("She and he praised it.", ("praised", "She"), ("praised", "he"), ("praised it", "She and he"))],
        [replace(make_document("She praised it."), opinions=(Opinion(Span(3, 4, " ")),))],
    ],
    ids=["a single word", "an empty document", "a source in another sentence", "overlapping", "a blank expression"],
)
def test_minimal_or_unusual_gold_yields_a_working_model(gold, tmp_path):
    extractor = save_and_load(train_classic(gold), tmp_path)
    [candidates] = extractor.scorer.propose_candidates(["She praised it."])
    has_gold_tokens = bool(gold[0].opinions[0].expression.text.strip())
    assert bool(candidates.expressions) == has_gold_tokens
    scores = [score for candidate in candidates.expressions for score in (candidate.keep, candidate.discard)]
    assert all(0 <= score <= 1 + 1e-9 for score in [*scores, *candidates.no_source])  # false for NaN
    assert all(0 <= opinion.confidence <= 1 for opinion in extractor("She praised it. Nobody came.").opinions)


def test_gold_judgments_are_ignored():
    def add_judgment(document):
        start = document.text.index("at noon")
        judgment = Opinion(Span.of(document.text, (start, start + 7)), kind="judgment", by_author=True)
        return replace(document, opinions=(*document.opinions, judgment))

    with_judgments = list(map(add_judgment, GOLD[:16]))
    examples = list_examples(parse_documents(with_judgments))
    assert {link.kind for example in examples for link in example.gold_links} == {"opinion"}
    assert train_classic(with_judgments[:12], with_judgments[12:]) == train_classic(GOLD[:12], GOLD[12:16])
