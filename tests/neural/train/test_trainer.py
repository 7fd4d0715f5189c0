import hashlib
import shutil
from dataclasses import replace

import pytest
from helpers import tiny_model
from helpers.tiny_model import get_network_fields

import opinor
from opinor import Document, InputError, ModelError, SetupError
from opinor.document import LICENCE_TERMS_KEY
from opinor.models.manifest import read_model
from opinor.neural.pretrained import PRETRAINED_ENCODERS
from opinor.neural.train import distillation, loop, trainer
from opinor.neural.train.config import EncoderShape, NeuralTrainingConfig
from opinor.progress import ignore_progress
from opinor.training.train import train_model

CORPUS = tiny_model.build_corpus()
GOLD, TEST_SPLIT = [document for index, document in enumerate(CORPUS) if index % 7], CORPUS[::7]
EXPECTED = list(map(get_network_fields, TEST_SPLIT))
JUDGMENTS = tiny_model.build_judgment_corpus()


def keep_links_only(documents):
    """Remove all annotations but opinions' expressions and sources."""
    return [
        replace(
            document,
            opinions=tuple(opinor.Opinion(o.expression, o.source) for o in document.opinions if o.kind == "opinion"),
        )
        for document in documents
    ]


def train_into(directory, gold=GOLD, *other_gold_sets, seed=0, progress=ignore_progress, **config_fields):
    config = NeuralTrainingConfig(**config_fields)
    train_model([gold, *other_gold_sets], directory, command="test", config=config, seed=seed, progress=progress)
    return directory


def predict_fields(directory, documents=TEST_SPLIT):
    return list(map(get_network_fields, opinor.load(directory, statements=True).pipe(documents)))


@pytest.fixture(scope="module", autouse=True)
def high_learning_rates():
    """A random encoder needs higher rates than a pretrained one."""
    build_schedule = trainer._build_schedule

    def build_faster_schedule(*arguments):
        schedule = build_schedule(*arguments)
        return replace(schedule, learning_rate=2e-3, head_learning_rate=5 * schedule.head_learning_rate)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trainer, "_build_schedule", build_faster_schedule)
        yield


@pytest.fixture(scope="module")
def base_model(tmp_path_factory, encoder_directory):
    return train_into(tmp_path_factory.mktemp("base"), GOLD, JUDGMENTS * 2, initial_model=str(encoder_directory))


def test_a_tiny_model_trains_exports_reloads_and_predicts(base_model):
    assert predict_fields(base_model) == EXPECTED
    assert not (base_model / "unfinished").exists()


def test_it_learns_judgments_with_up_to_three_targets(base_model):
    assert predict_fields(base_model, JUDGMENTS) == list(map(get_network_fields, JUDGMENTS))


def test_a_model_omits_the_fields_that_its_gold_lacked(tmp_path, encoder_directory):
    directory = train_into(tmp_path, keep_links_only(GOLD), initial_model=str(encoder_directory))
    assert predict_fields(directory) == list(map(get_network_fields, keep_links_only(TEST_SPLIT)))


def test_licence_terms_come_from_the_corpus_and_not_from_its_fields(tmp_path, encoder_directory):
    with_agents = replace(GOLD[0], opinions=tuple(replace(o, agents=("w", "x")) for o in GOLD[0].opinions))
    with_terms = replace(GOLD[1], meta={LICENCE_TERMS_KEY: "For teaching only."})
    directory = train_into(tmp_path, [with_agents, with_terms], initial_model=str(encoder_directory), epochs=1)
    card = (directory / "CARD.md").read_text()
    assert "For teaching only." in card
    assert "MPQA" not in card


def test_fine_tuning_keeps_what_the_new_gold_does_not_annotate(tmp_path, base_model):
    directory = train_into(tmp_path, keep_links_only(GOLD + JUDGMENTS), initial_model=str(base_model), epochs=10)
    assert predict_fields(directory) == EXPECTED
    assert predict_fields(directory, JUDGMENTS[:6]) == list(map(get_network_fields, JUDGMENTS[:6]))


def test_a_resumed_run_equals_an_uninterrupted_one(tmp_path, encoder_directory, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_INTERVAL_SECONDS", 0)
    config, steps = {"initial_model": str(encoder_directory), "epochs": 2}, []

    def interrupt_training(stage, done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_into(tmp_path / "resumed", progress=interrupt_training, **config)
    with pytest.raises(ModelError):
        opinor.load(tmp_path / "resumed")
    with pytest.raises(InputError, match="unfinished run on other data or options"):
        train_into(tmp_path / "resumed", seed=1, **config)
    resumed = read_model(train_into(tmp_path / "resumed", progress=lambda _, done, total: steps.append(done), **config))
    assert steps[0] == 5
    assert resumed.files == read_model(train_into(tmp_path / "uninterrupted", **config)).files
    assert resumed.files != read_model(train_into(tmp_path / "other", seed=1, **config)).files


def test_a_pruned_student_learns_from_unlabelled_text(tmp_path, base_model):
    large_encoder = tiny_model.write_encoder(tmp_path / "large", width=72, layers=3, heads=6, units=100)
    student = train_into(
        tmp_path / "student",
        [document for document in GOLD if "praised" in document.text],
        initial_model=str(large_encoder),
        teacher=str(base_model),
        unlabelled=[Document(document.id, document.text) for document in GOLD],
        pruned_shape=EncoderShape(2, 48, 2, 24, 64),
        copies=0,
    )
    assert read_model(student).options["compact"]
    assert predict_fields(student) == EXPECTED


def test_workers_write_the_labels_that_one_process_writes(tmp_path, base_model, monkeypatch):
    monkeypatch.setattr(distillation, "_CHUNK_SENTENCE_COUNT", 40)
    config = {"initial_model": str(base_model), "teacher": str(base_model), "recombined_copies": 1, "epochs": 1}
    models = []
    for worker_count in (1, 2):
        monkeypatch.setattr(distillation.loky, "cpu_count", lambda count=worker_count: count)
        models.append(read_model(train_into(tmp_path / str(worker_count), **config)))
    assert models[0].files == models[1].files


def test_development_sentences_are_excluded_from_the_unlabelled_text(tmp_path, base_model, monkeypatch):
    labelled = []
    monkeypatch.setattr(
        trainer, "distil_examples", lambda teacher, sentences, *_, **__: labelled.extend(sentences) or []
    )
    config = NeuralTrainingConfig(initial_model=str(base_model), teacher=str(base_model), unlabelled=CORPUS, epochs=1)
    train_model([GOLD[:3]], tmp_path, command="test", config=config, development=TEST_SPLIT)
    assert any(sentence in GOLD[-1].text for sentence in labelled)
    assert not any(document.text.startswith(sentence) for sentence in labelled for document in TEST_SPLIT)


def test_an_adapters_graphs_are_cached_verified_and_rebuilt(tmp_path, encoder_directory, monkeypatch):
    pretrained, cache = shutil.copytree(encoder_directory, tmp_path / "pretrained"), tmp_path / "cache"
    digests = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in pretrained.iterdir()}
    monkeypatch.setitem(PRETRAINED_ENCODERS, "roberta", PRETRAINED_ENCODERS["roberta"]._replace(sha256=digests))
    monkeypatch.setenv("OPINOR_ROBERTA", str(pretrained))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: cache)
    directory = train_into(tmp_path / "model", initial_model="roberta")
    assert list(read_model(directory).files) == ["adapter.npz"]
    assert predict_fields(directory) == EXPECTED

    (graph,) = cache.glob("*/encoder.onnx")
    graph.write_bytes(graph.read_bytes()[:100])
    assert predict_fields(directory) == EXPECTED
    assert predict_fields(train_into(tmp_path / "fine-tuned", initial_model=str(directory), epochs=1)) == EXPECTED

    (pretrained / "model.safetensors").write_bytes(b"something else")
    assert predict_fields(directory) == EXPECTED, "the cache needs no pretrained weights"
    shutil.rmtree(cache)
    with pytest.raises(ModelError, match=r"model\.safetensors .* checksum differs"):
        opinor.load(directory)
    shutil.rmtree(pretrained)
    with pytest.raises(SetupError, match=r"Run this once with a network.*set OPINOR_ROBERTA"):
        opinor.load(directory)
