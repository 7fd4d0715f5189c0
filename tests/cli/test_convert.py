import json

import pytest

ANNOTATIONS = "T1\tWho 0 9\tFishermen\nT2\tBlame 10 16\toppose\nR1\tBy Arg1:T2 Arg2:T1\n"
LABELS = "--labels", "Who=source, Blame=negative"


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "a.txt").write_text("Fishermen oppose the toll.")
    (tmp_path / "corpus" / "a.ann").write_text(ANNOTATIONS)
    return tmp_path / "corpus"


def test_round_trip_through_brat_and_label_studio(run, corpus, tmp_path):
    status, out, err = run("convert", corpus, "-o", tmp_path / "first.jsonl", *LABELS)
    assert (status, out) == (0, "")
    assert "Documents: 1. Opinions: 1." in err and "Not kept" not in err
    (opinion,) = json.loads((tmp_path / "first.jsonl").read_text())["opinions"]
    assert (opinion["source"]["text"], opinion["polarity"], opinion["targets"]) == ("Fishermen", "negative", None)
    assert (
        "tasks.config.xml"
        in run("convert", tmp_path / "first.jsonl", "-o", tmp_path / "tasks.x", "--to", "LabelStudio").err
    )
    assert run("convert", tmp_path / "tasks.x", "--from", "label_studio", "-o", tmp_path / "brat").status == 0
    assert run("convert", tmp_path / "brat", "-o", tmp_path / "last.jsonl").status == 0
    assert (tmp_path / "last.jsonl").read_text() == (tmp_path / "first.jsonl").read_text()


def test_issues_are_counted_or_listed_with_control_characters_escaped(run, corpus, tmp_path):
    (corpus / "a.ann").write_text(ANNOTATIONS + "".join(f"A{n}\tForce T2 \x1b[2Jhigh\n" for n in range(5)))
    status, _, err = run("convert", corpus, "-o", tmp_path / "a.jsonl", *LABELS)
    assert status == 0
    assert "5  attributes named 'Force'" in err and err.count("a.ann:") == 2 and "\x1b" not in err
    assert run("convert", corpus, "-o", tmp_path / "b.jsonl", *LABELS, "--list-all").err.count("a.ann:") == 5


def test_an_unusable_document_gives_status_1_and_the_rest_is_written(run, corpus, tmp_path):
    (corpus / "b.txt").write_text("Another text altogether.")
    (corpus / "b.ann").write_text(ANNOTATIONS)
    status, _, err = run("convert", corpus, "-o", tmp_path / "out.jsonl", *LABELS)
    assert status == 1 and "b.ann" in err
    assert json.loads((tmp_path / "out.jsonl").read_text())["id"] == "a.txt"


def test_existing_output_is_replaced_only_with_overwrite(run, corpus, tmp_path):
    out = tmp_path / "out.jsonl"
    out.write_text("mine")
    assert run("convert", corpus, "-o", out, *LABELS).status == 2
    assert out.read_text() == "mine"
    assert run("convert", corpus, "-o", out, *LABELS, "--overwrite").status == 0
    assert "also an input" in run("convert", out, "-o", out, "--overwrite").err
    assert "may contain corrections" in run("convert", out, "-o", corpus, "--overwrite").err
    assert (corpus / "a.ann").read_text() == ANNOTATIONS


@pytest.mark.parametrize(
    ("input_name", "output_name", "message"),
    [
        ("corpus", "out.csv", ".jsonl for records"),
        ("nowhere", "out.jsonl", "no file"),
        ("corpus", "o.jsonl", "--labels"),
    ],
)
def test_invalid_arguments_give_status_2_and_no_output(run, corpus, tmp_path, input_name, output_name, message):
    status, _, err = run("convert", tmp_path / input_name, "-o", tmp_path / output_name)
    assert status == 2 and message in err
    assert not (tmp_path / output_name).exists()


def test_label_without_a_role_is_rejected(run, corpus, capsys):
    with pytest.raises(SystemExit):
        run("convert", corpus, "-o", corpus / "out.jsonl", "--labels", "Who")
    assert "each label needs a role" in capsys.readouterr().err


def test_semeval_output_reads_back_as_the_same_records(run, corpus, tmp_path):
    assert run("convert", corpus, "-o", tmp_path / "first.jsonl", *LABELS).status == 0
    assert run("convert", tmp_path / "first.jsonl", "-o", tmp_path / "out.json", "--to", "semeval").status == 0
    assert json.loads((tmp_path / "out.json").read_text())[0]["sent_id"] == "a.txt"
    assert run("convert", tmp_path / "out.json", "-o", tmp_path / "last.jsonl").status == 0
    assert (tmp_path / "last.jsonl").read_text() == (tmp_path / "first.jsonl").read_text()
