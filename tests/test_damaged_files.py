"""Annotation and model files load when intact. When corrupt, they load or raise `OpinorError`, with bounded resources.

formats/test_fuzzing.py does the same for the inputs of `opinor extract`.
"""

import hashlib
import json
import shutil
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from helpers import tiny_model
from helpers.fuzzing import apply_edits, build_edit_strategy, limit_resources
from helpers.mpqa import write_mpqa_corpus
from hypothesis import example, given, settings
from hypothesis import strategies as st

import opinor
from opinor.formats.annotations import read_annotations, write_annotations
from opinor.formats.collection import Collection
from opinor.formats.tabular.column_detection import ColumnSelection
from opinor.models.manifest import MANIFEST_FILENAME
from opinor.neural.train.config import NeuralTrainingConfig
from opinor.training.train import train_model

EXAMPLES_DIRECTORY = Path(__file__).parents[1] / "examples"
SEMEVAL_SPANS = {"Source": [["We"], ["0:2"]], "Polar_expression": [["loved"], ["3:8"]], "Target": [["it"], ["9:11"]]}
SEMEVAL_SENTENCE = {"sent_id": "1", "text": "We loved it", "opinions": [SEMEVAL_SPANS | {"Polarity": "Positive"}]}
GOLD_DOCUMENT = tiny_model.build_corpus()[13]
BRAT_LABELS = {"Speaker": "source", "Topic": "target", "Praise": "positive", "Criticism": "negative"}
EDITS = build_edit_strategy()
INVALID_VALUES = st.sampled_from(
    [None, True, -1, 10**400, 1.5, float("nan"), "", "x", "\0", [], [[]], [None], {}, {"": 0}]
)


@contextmanager
def replace_content(path, content):
    original_content = path.read_bytes()
    path.write_bytes(content)
    try:
        yield
    finally:
        path.write_bytes(original_content)


@contextmanager
def corrupt_file(path, content):
    """Run the block with `content` in `path`. Only `OpinorError` may end it early."""
    with replace_content(path, content), limit_resources(), suppress(opinor.OpinorError):
        yield


def insert_invalid_value(value, draw):
    """Return the JSON `value` with one of its nodes, at any depth, replaced."""
    if not value or not isinstance(value, dict | list) or draw(st.integers(0, 7)) == 7:
        return draw(INVALID_VALUES)
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    value[key] = insert_invalid_value(value[key], draw)
    return value


def draw_corrupt_json(path, draw):
    return json.dumps(insert_invalid_value(json.loads(path.read_bytes()), draw)).encode()


def ignore_issues(issues):
    pass


def assert_valid_spans(opinions, text):
    for opinion in opinions:
        for span in filter(None, [opinion.expression, opinion.source, *(opinion.targets or ())]):
            assert text[span.start : span.end] == span.text != ""


def load_checked_annotations(path):
    """Return all opinions in `path`, after checking their spans."""
    documents = read_annotations(path, labels=BRAT_LABELS if path.name == "brat" else None, report=ignore_issues)
    for document in documents:
        assert_valid_spans(document.opinions, document.text)
    return [opinion for document in documents for opinion in document.opinions]


def run_checked_model(model_directory):
    """Return the model's result for `GOLD_DOCUMENT`, after checking its spans and confidences."""
    document = opinor.load(model_directory)(GOLD_DOCUMENT.text)
    assert_valid_spans(document.opinions, GOLD_DOCUMENT.text)
    assert all(0 <= opinion.confidence <= 1 for opinion in document.opinions)
    return document


@pytest.fixture(scope="module")
def data_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("data")
    write_mpqa_corpus(directory / "mpqa")
    shutil.copytree(EXAMPLES_DIRECTORY / "town-hall" / "dev", directory / "brat")
    shutil.copy(EXAMPLES_DIRECTORY / "harbour-news.csv", directory / "news.csv")
    write_annotations([GOLD_DOCUMENT], directory / "tasks.json", report=ignore_issues)
    (task,) = json.loads((directory / "tasks.json").read_bytes())
    (directory / "tasks.json").write_text(json.dumps([task | {"annotations": task["predictions"]}]))
    (directory / "semeval.json").write_text(json.dumps([SEMEVAL_SENTENCE]))
    (directory / "records.jsonl").write_text(json.dumps(GOLD_DOCUMENT.to_dict()))
    return directory


@pytest.fixture(scope="module")
def models_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("models")
    config = NeuralTrainingConfig(initial_model=str(tiny_model.write_encoder(directory / "encoder")), epochs=10)
    train_model([tiny_model.build_corpus()], directory / "neural", command="test", config=config)
    train_model([tiny_model.build_corpus()], directory / "classic", command="test", scorer="classic")
    return directory


@pytest.mark.parametrize("input_name", ["mpqa", "brat", "records.jsonl", "tasks.json", "semeval.json"])
def test_intact_annotations_are_accepted(data_directory, input_name):
    assert load_checked_annotations(data_directory / input_name)


@pytest.mark.parametrize("file_name", ["news.csv", "records.jsonl"])
def test_intact_collection_is_accepted(data_directory, file_name):
    documents = list(Collection([data_directory / file_name], ColumnSelection()))
    assert any(document.text for document in documents) and not any(document.error for document in documents)


@pytest.mark.parametrize("model_name", ["neural", "classic"])
def test_intact_model_is_accepted(models_directory, model_name):
    document = run_checked_model(models_directory / model_name)
    assert (document.text, document.error) == (GOLD_DOCUMENT.text, None)


@pytest.mark.parametrize(
    ("input_name", "file_name"),
    [
        ("mpqa", "mpqa/man_anns/day/one/gateman.mpqa.lre.2.0"),
        ("mpqa", "mpqa/man_anns/day/one/gatesentences.mpqa.2.0"),
        ("brat", "brat/market.ann"),
        ("brat", "brat/market.txt"),
        ("records.jsonl", "records.jsonl"),
    ],
)
@given(edits=EDITS)
def test_corrupt_annotations(data_directory, input_name, file_name, edits):
    path = data_directory / file_name
    with corrupt_file(path, apply_edits(path.read_bytes(), edits)):
        load_checked_annotations(data_directory / input_name)


@pytest.mark.parametrize("file_name", ["news.csv", "records.jsonl"])
@settings(max_examples=40)
@given(edits=EDITS)
def test_corrupt_collection(data_directory, file_name, edits):
    path = data_directory / file_name
    with corrupt_file(path, apply_edits(path.read_bytes(), edits)):
        assert all(isinstance(document.text, str) for document in Collection([path], ColumnSelection()))


@pytest.mark.parametrize("file_name", ["records.jsonl", "tasks.json", "semeval.json"])
@given(data=st.data())
def test_annotations_with_an_invalid_value(data_directory, file_name, data):
    path = data_directory / file_name
    with corrupt_file(path, draw_corrupt_json(path, data.draw)):
        load_checked_annotations(path)


@settings(max_examples=60)
@given(data=st.data())
def test_manifest_with_an_invalid_value(models_directory, data):
    path = models_directory / "neural" / MANIFEST_FILENAME
    with corrupt_file(path, draw_corrupt_json(path, data.draw)):
        run_checked_model(path.parent)


@settings(max_examples=25)
@given(option=st.sampled_from(["n_best", "floor", "extended", "srl"]), value=INVALID_VALUES)
@example(option="n_best", value=-1)
@example(option="n_best", value=10**6)
@example(option="floor", value="x")
def test_classic_model_with_an_invalid_option(models_directory, option, value):
    path = models_directory / "classic" / MANIFEST_FILENAME
    manifest = json.loads(path.read_bytes())
    manifest["options"][option] = value
    with corrupt_file(path, json.dumps(manifest).encode()):
        run_checked_model(path.parent)


@pytest.mark.parametrize("model_name", ["neural", "classic"])
@settings(max_examples=20)
@given(data=st.data(), edits=EDITS)
def test_corrupt_weights_with_a_matching_checksum(models_directory, model_name, data, edits):
    manifest_path = models_directory / model_name / MANIFEST_FILENAME
    manifest = json.loads(manifest_path.read_bytes())
    weights_path = manifest_path.with_name(data.draw(st.sampled_from(sorted(manifest["sha256"]))))
    content = apply_edits(weights_path.read_bytes(), edits)
    manifest["sha256"][weights_path.name] = hashlib.sha256(content).hexdigest()
    with replace_content(manifest_path, json.dumps(manifest).encode()), corrupt_file(weights_path, content):
        run_checked_model(manifest_path.parent)
