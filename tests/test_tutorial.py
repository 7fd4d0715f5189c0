"""Run the tutorial's shell examples on its example corpus."""

import json
import re
import shutil
import socket
from pathlib import Path

from helpers.doc_examples import ROOT, find_commands


def read_annotated_fields(path):
    documents = map(json.loads, Path(path).read_text("utf-8").splitlines())
    fields = "expression", "source", "polarity"
    return {
        document["id"]: [[opinion[name] for name in fields] for opinion in document["opinions"]]
        for document in documents
    }


def test_tutorial_trains_a_model_from_brat_files_and_round_trips_its_output(run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples/town-hall", tmp_path / "examples/town-hall")
    monkeypatch.chdir(tmp_path)
    connections = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: connections.append(address))
    link_f1_by_model = {}
    for arguments in find_commands(ROOT / "docs/tutorial.md"):
        status, stdout, stderr = run(*arguments)
        assert status == 0, stderr
        if arguments[:2] != ["convert", "predicted.jsonl"]:
            assert "Not kept" not in stderr
        if arguments[0] == "evaluate":
            link_f1_by_model[arguments[-1]] = float(
                re.search(r"\| link +\| exact +(?:\| [\d.]+ +){2}\| ([\d.]+)", stdout)[1]
            )
    assert connections == []
    assert link_f1_by_model["town-model"] >= max(link_f1_by_model["default"], 70)
    assert any(read_annotated_fields("predicted.jsonl").values())
    assert read_annotated_fields("corrected.jsonl") == read_annotated_fields("predicted.jsonl")
