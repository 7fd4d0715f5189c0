"""Run the documentation's examples, compare their output with what is shown, and check its links.

The tutorial is tested in test_tutorial.py, and the Spark example in integrations/test_spark.py.
"""

import json
import re
import shutil
import sys
from importlib import import_module

import pandas
import pytest
from fastapi.testclient import TestClient
from helpers.doc_examples import PAGES, ROOT, find_code_blocks, find_commands

import opinor
from opinor.formats.annotations import read_annotations, write_annotations
from opinor.server import create_app

LABELS = {"Speaker": "source", "Topic": "target", "Praise": "positive", "Criticism": "negative"}
# These commands need a licensed corpus, train for minutes or never exit, so only their arguments are parsed.
PARSE_ONLY = re.compile(r"MPQA_DIR|polnear|news-part|opener_en|--from roberta|--teacher|^serve|patterns.*my-model")
# Examples that train a model or download one.
HEAVY_EXAMPLE = re.compile(r"""opinor train|--model (?:accurate|mpqa)|["'](?:accurate|mpqa)["']""")


def parametrize_pages(language, *, excluded_page):
    """Parametrize a test by the pages that have examples in `language`."""
    parameters = []
    for page in PAGES:
        code = "".join(code for code, _ in find_code_blocks(page, language))
        if page.name != excluded_page and (find_commands(page) if language == "sh" else code):
            marks = [pytest.mark.heavy] if HEAVY_EXAMPLE.search(code) else []
            parameters.append(pytest.param(page, id=page.name, marks=marks))
    return pytest.mark.parametrize("page", parameters)


@pytest.fixture
def example_records(tmp_path, monkeypatch):
    """Change to a directory with the examples' input files, and return the documents for each JSON Lines file name."""
    monkeypatch.chdir(tmp_path)
    corpus = shutil.copytree(ROOT / "examples", tmp_path / "examples") / "town-hall"
    shutil.copytree(corpus / "train", "corpus")
    shutil.copytree(corpus / "train", "articles", ignore=shutil.ignore_patterns("*.ann"))
    pandas.DataFrame({"Ref": ["a1"], "Body": ["Dockers oppose the toll."]}).to_excel("news.xlsx", index=False)
    splits = {"gold": "train", "out": "train", "predicted": "test", "dev": "dev", "test": "test"}
    return {f"{name}.jsonl": read_annotations(corpus / split, labels=LABELS) for name, split in splits.items()}


@parametrize_pages("python", excluded_page="scale.md")
def test_python_examples_print_the_documented_output(page, example_records, capsys):
    namespace = {}
    for code, expected_output in find_code_blocks(page, "python"):
        exec(code, namespace)
        assert capsys.readouterr().out == expected_output


@parametrize_pages("sh", excluded_page="tutorial.md")
def test_documented_commands_succeed(page, example_records, run, monkeypatch, tmp_path):
    for arguments in find_commands(page):
        for name in filter(example_records.__contains__, arguments):
            if not (tmp_path / name).exists() and f"-o {name}" not in " ".join(arguments):
                write_annotations(example_records[name], name)
        with monkeypatch.context() as patch:
            if PARSE_ONLY.search(" ".join(arguments)):
                patch.setattr(import_module(f"opinor.cli.{arguments[0]}"), "run", lambda args: 0)
            status, _, stderr = run(*arguments)
        assert status == 0, (arguments, stderr)


@pytest.mark.parametrize("page", ["README.md", "docs/use.md"])
def test_documented_terminal_view_matches_the_demo(page, run, monkeypatch):
    """Percentages may differ by 1, since rounding depends on the CPU."""
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "110")
    output = re.sub(r"\x1b\[[\d;]*m", "", run("extract", ROOT / "examples/harbour-toll.txt").out)
    percentages = {line: int(value) for value, line in re.findall(r"(\d+)% (.*\S)", output)}
    (documented_view,) = [text for text, _ in find_code_blocks(ROOT / page, "text") if "→" in text]
    for value, line in re.findall(r"(?m)^ *(?:(\d+)% )?(.+)", documented_view):
        assert abs(percentages[line] - int(value)) <= 1 if value else line in output


def test_documented_server_request_succeeds():
    (curl,) = find_commands(ROOT / "docs/server.md", "curl")
    header, body = curl[curl.index("-H") + 1].split(": "), curl[curl.index("-d") + 1]
    response = TestClient(create_app(opinor.load())).post(curl[0], headers=dict([header]), content=body)
    assert [opinion["expression"]["text"] for opinion in response.json()["opinions"]] == ["oppose"]


def test_documented_record_round_trips():
    ((record, _),) = find_code_blocks(ROOT / "docs/formats.md", "json")
    assert opinor.Document.from_dict(json.loads(record)).to_dict() == json.loads(record)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_and_anchors_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
