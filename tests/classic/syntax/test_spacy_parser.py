import sys
from types import SimpleNamespace

import pytest
import spacy

from opinor.classic.syntax import spacy_parser


@pytest.fixture
def uncached_pipeline(monkeypatch):
    monkeypatch.setattr(spacy_parser, "load_pipeline", spacy_parser.load_pipeline.__wrapped__)


def get_extract_error(run):
    status, stdout, stderr = run("extract", "--model", "classic", "--text", "She praised it.")
    assert (status, stdout, stderr.count("\n")) == (2, "", 1)
    return stderr


def test_missing_parser_error_names_the_download_command(uncached_pipeline, monkeypatch, run):
    load = spacy.load
    monkeypatch.setattr(spacy, "load", lambda _: load("a_model_that_is_not_installed"))
    assert "en_core_web_sm, which is not installed. Run: python -m spacy download en_core_web_sm" in get_extract_error(
        run
    )


def test_parser_version_mismatch_is_rejected(uncached_pipeline, monkeypatch, run):
    monkeypatch.setattr(spacy, "load", lambda _: SimpleNamespace(meta={"version": "3.7.1"}))
    assert "needs en_core_web_sm 3.8, but found 3.7.1" in get_extract_error(run)


def test_missing_spacy_error_names_the_extra(uncached_pipeline, monkeypatch, run):
    monkeypatch.setitem(sys.modules, "spacy", None)
    assert "pip install '.[classic]'" in get_extract_error(run)


def test_pretokenized_input_is_not_retokenized():
    from_text, from_words = spacy_parser.parse_sentences(["She can't come.", ["She", "can't", "come."]])
    assert (from_text.words, from_text.starts) == (["She", "ca", "n't", "come", "."], [0, 4, 6, 10, 14])
    assert from_words.words == ["She", "can't", "come."]
