import json
from dataclasses import replace

from opinor.models.manifest import locate_model, read_model, write_model


def run_patterns_command(run, *arguments):
    status, stdout, _ = run("patterns", *arguments)
    assert status == 0
    return [line.split("\t") for line in stdout.splitlines()]


def test_reliable_patterns_are_listed_with_counts_and_no_example(run):
    rows = run_patterns_command(run)
    assert "<subj> ActVp(accuse)" in [pattern for _, _, _, pattern in rows]
    assert [int(row[0]) for row in rows] == sorted((int(row[0]) for row in rows), reverse=True)
    for source_count, frequency, probability, _ in rows:
        assert int(frequency) > 1
        assert int(source_count) > int(frequency) / 2
        assert probability == f"{int(source_count) / int(frequency):.2f}"


def test_all_flag_adds_unreliable_patterns(run):
    assert {row[3] for row in run_patterns_command(run)} < {row[3] for row in run_patterns_command(run, "--all")}


def test_examples_come_from_the_given_corpus(run, tmp_path):
    corpus = tmp_path / "mine.jsonl"
    corpus.write_text(json.dumps({"id": "a", "text": "It rained. The mayor accused\tthe\ncaptain.", "opinions": []}))
    examples = {pattern: example for *_, pattern, example in run_patterns_command(run, "--examples", corpus)}
    assert examples["<subj> ActVp(accuse)"] == "[The mayor] accused the captain."
    assert examples["<subj> ActVp(believe)"] == ""


def test_neural_model_is_rejected(run, tmp_path):
    write_model(tmp_path, replace(read_model(locate_model("classic")), scorer="neural", files={}), "")
    status, stdout, stderr = run("patterns", "--model", tmp_path)
    assert (status, stdout) == (2, "")
    assert "is a neural model, which has no patterns" in stderr
