import json
from dataclasses import replace

import pytest
from helpers import tiny_model as tiny

import opinor


def write_records(path, documents):
    path.write_text("".join(json.dumps(document.to_dict()) + "\n" for document in documents))
    return path


@pytest.fixture
def gold(tmp_path):
    return write_records(tmp_path / "gold.jsonl", tiny.build_corpus()[:12])


def test_by_default_it_fine_tunes_the_shipped_model(run, gold, tmp_path):
    status, _, err = run("train", gold, "-o", tmp_path / "mine", "--epochs", 2)
    assert status == 0
    card = (tmp_path / "mine" / "CARD.md").read_text()
    assert "commercial ones included" in card and "commercial ones included" in err
    assert "MPQA" not in card
    assert "opinor train gold.jsonl -o mine --scorer neural --seed 0 --epochs 2" in card
    (opinion,) = opinor.load(tmp_path / "mine")("Two nurses criticized the rota.").opinions
    assert (opinion.source.text, opinion.expression.text, opinion.polarity) == ("Two nurses", "criticized", "negative")


def test_it_distils_on_a_table_of_plain_text(run, gold, tmp_path):
    (tmp_path / "news.csv").write_text("id,text\n1,Fishermen oppose the new quota.\n")
    plain = "--from", tiny.write_encoder(tmp_path / "encoder"), "--epochs", 1
    assert run("train", gold, "-o", tmp_path / "teacher", *plain).status == 0
    options = "--teacher", tmp_path / "teacher", "--unlabelled", tmp_path / "news.csv"
    assert run("train", gold, "-o", tmp_path / "mine", *plain, *options).status == 0
    card = (tmp_path / "mine" / "CARD.md").read_text()
    assert "that its teacher, a model, labelled" in card
    assert "--teacher teacher --unlabelled news.csv" in card


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--from", "classic"], "needs a neural one"),
        (["--from", "nowhere"], "No model at 'nowhere'"),
        (["--scorer", "classic", "--epochs", 2], "Use --scorer neural"),
        (["--epochs", 0], "Use 1 or more"),
        (["--unlabelled", "GOLD"], "--teacher accurate"),
        (["--dev", "GOLD"], "also in the training data"),
    ],
)
def test_invalid_options_are_rejected_and_block_no_later_run(run, gold, tmp_path, options, message):
    status, _, err = run(
        "train", gold, "-o", tmp_path / "mine", *(gold if option == "GOLD" else option for option in options)
    )
    assert status == 2
    assert message in err
    assert not list(tmp_path.glob("mine/*"))


@pytest.mark.parametrize(
    ("change", "message"), [({"opinions": ()}, "no opinions"), ({"error": "Bad PDF."}, "Bad PDF.")]
)
def test_the_data_is_checked_before_training(run, tmp_path, change, message):
    gold = write_records(tmp_path / "gold.jsonl", [replace(document, **change) for document in tiny.build_corpus()[:3]])
    status, _, err = run("train", gold, "-o", tmp_path / "mine")
    assert status == 2
    assert message in err


def test_a_non_empty_output_directory_is_not_modified(run, gold, tmp_path):
    status, _, err = run("train", gold, "-o", tmp_path)
    assert status == 2
    assert "--overwrite" in err
    assert [path.name for path in tmp_path.iterdir()] == ["gold.jsonl"]
