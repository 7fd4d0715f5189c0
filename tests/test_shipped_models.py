"""What the models in the package must do, on invented sentences and on the corpora."""

import importlib
import random
import subprocess
import sys

import pytest
import stances

import opinor
from opinor.evaluation.evaluate import evaluate_documents
from opinor.formats.records import read_records
from opinor.models.manifest import CARD_FILENAME, SHIPPED_MODELS_DIRECTORY, list_shipped_models
from opinor.pipeline import extractor as extractor_module

OPEN_MODELS, RESEARCH_MODELS = ["accurate", "default"], ["classic", "mpqa"]
# One point from the figures in docs/benchmarks.md, because int8 kernels differ between processors.
DEFAULT_MODEL_FLOORS = {
    "Stance F1": 54.5,
    "Target F1": 62.3,
    "Entity F1": 34.2,
    "Directed F1": 52.5,
    "Hotel target F1": 55.1,
    "MPQA link F1": 62.9,
    "Correct rows at confidence 0.8 or more, %": 80,
}
DEFAULT_MODEL_CEILINGS = {"Flipped polarity, %": 5.9, "Calibration error, %": 5}
MIN_PASSING_BEHAVIOUR_CASES = 66  # 90%


@pytest.fixture(scope="module", params=["default", "accurate", "mpqa"])
def neural_extractor(request):
    return opinor.load(request.param, statements=True)


def find_opinion(document, word):
    (opinion,) = [opinion for opinion in document.opinions if word in opinion.expression.text]
    return opinion


def get_stances(document):
    return [
        (opinion.holder, opinion.polarity, target.text)
        for opinion in document.opinions
        for target in opinion.targets or ()
        if opinion.polarity != "neutral"
    ]


def test_constructions(neural_extractor, data):
    gold = list(read_records(data / "constructions.jsonl"))
    assert evaluate_documents(list(neural_extractor.pipe(gold)), gold)["link/overlap"]["f"] >= 95


def test_polarity_respects_negation(neural_extractor):
    affirmed, negated = (
        find_opinion(neural_extractor(f"The mayor {verb} the plan."), "support")
        for verb in ("supports", "does not support")
    )
    assert (affirmed.polarity, negated.polarity) == ("positive", "negative")
    assert [target.text for target in negated.targets] == ["the plan"]


@pytest.mark.parametrize("name", OPEN_MODELS)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I cannot support this bill.", [(None, "negative", "this bill")]),
        ("Smith does not oppose the bill.", []),
        (
            '"The vote is on Monday," Tom Breck said. "The whole scheme is a shambles."',
            [("Tom Breck", "negative", "The whole scheme")],
        ),
    ],
)
def test_an_open_model_gives_the_stance_after_negation_and_in_running_quotations(name, text, expected):
    assert get_stances(opinor.load(name)(text)) == expected


def test_via_names_who_reports_an_opinion(neural_extractor):
    reported = neural_extractor("The coach said that the players fear relegation.")
    assert find_opinion(reported, "fear").via == ("The coach",)
    assert find_opinion(reported, "said").via == ()
    assert find_opinion(neural_extractor("She said she fears relegation."), "fears").via == ()


def test_an_opinion_may_have_no_source_and_a_source_many_opinions(neural_extractor):
    assert find_opinion(neural_extractor("It is feared that the dam will burst."), "feared").source is None
    opinions = neural_extractor("She praised the nurses, blamed the ministry and demanded an inquiry.").opinions
    assert [opinion.source.text for opinion in opinions] == ["She"] * 3


@pytest.mark.parametrize("name", OPEN_MODELS + RESEARCH_MODELS)
def test_factual_speech_is_a_statement_and_is_output_only_on_request(name):
    text = "The airline said the flight left at 6:40 on Monday."
    assert [opinion.kind for opinion in opinor.load(name, statements=True)(text).opinions] == ["statement"]
    assert opinor.load(name)(text).opinions == ()


def test_the_default_model_keeps_its_development_scores(data):
    scores = stances.score_extractor(opinor.load(), data)
    assert {name: scores[name] for name, floor in DEFAULT_MODEL_FLOORS.items() if scores[name] < floor} == {}
    assert {name: scores[name] for name, ceiling in DEFAULT_MODEL_CEILINGS.items() if scores[name] > ceiling} == {}


def test_the_classic_model_keeps_its_development_score(data):
    assert stances.score_mpqa_links(opinor.load("classic"), data)["MPQA link F1"] >= 69


def test_the_default_model_passes_the_behaviour_cases(data, monkeypatch):
    monkeypatch.syspath_prepend(data.parent / "tools")
    checker = importlib.import_module("check_cases")
    cases = checker.read_records(data / "behaviour.jsonl")
    documents = opinor.load().pipe(opinor.Document(case["id"], case["text"]) for case in cases)
    records = [document.to_dict() for document in documents]
    failures = checker.find_failures(cases, records)
    assert len(cases) - len(failures) >= MIN_PASSING_BEHAVIOUR_CASES, [case["id"] for case in failures]
    negated_kinds = ("negation", "negative-subject", "stance-not-held")
    negated_cases = [case | {"expected": []} for case in cases if case["kind"] in negated_kinds]
    assert {case["kind"] for case in negated_cases} == set(negated_kinds)
    assert checker.find_failures(negated_cases, records) == []


def test_neither_order_nor_batch_size_changes_a_result(data, monkeypatch):
    paths = sorted((data / "polnear" / "dev" / "text").iterdir())
    documents = [opinor.Document(path.name, path.read_text("utf-8")) for path in paths]
    extractor = opinor.load(statements=True)
    expected = {document.id: document.to_dict() for document in extractor.pipe(documents)}
    assert sum(len(record["opinions"]) for record in expected.values()) > 1000
    random.Random(0).shuffle(documents)
    monkeypatch.setattr(extractor_module, "_WINDOW_BATCH_SIZE", 37)
    monkeypatch.setattr(extractor.scorer.network, "batch_positions", 150)
    assert {document.id: document.to_dict() for document in extractor.pipe(documents)} == expected


@pytest.mark.parametrize("name", OPEN_MODELS)
def test_an_open_model_needs_no_network_and_no_heavy_library(name):
    program = f"""
import socket, sys
socket.socket.connect = None
import opinor
assert opinor.load({name!r})("Dockers oppose the toll.").opinions
print([name for name in sys.modules if name in ("spacy", "torch", "onnx", "huggingface_hub") or ".train" in name])
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_each_card_gives_the_terms_and_the_command():
    assert list_shipped_models() == sorted(OPEN_MODELS + RESEARCH_MODELS)
    for name in list_shipped_models():
        card = (SHIPPED_MODELS_DIRECTORY / name / CARD_FILENAME).read_text("utf-8")
        assert f"python scripts/train_{name}.py" in card
        assert ("research use only" in card) == (name in RESEARCH_MODELS)
        assert ("model-made" in card and "CC BY 2.5" in card) == (name in OPEN_MODELS)
