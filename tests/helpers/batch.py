"""Inputs, fixtures and fault injection for the tests of batch extraction."""

import os
import signal
import time
from functools import cache
from pathlib import Path

import pytest

from opinor.batch import chunking, processor
from opinor.models.loader import load

POSITIVE_TEXT = "The mayor praised the new toll."
NEGATIVE_TEXT = "Local fishermen condemned the plan."
FIRST_PERSON_TEXT = "I strongly oppose the new toll."
FACTUAL_TEXT = "The bridge is ninety metres long."

_load_cached = cache(load)


@pytest.fixture(autouse=True)
def cache_models(monkeypatch):
    """Load each model once per test process."""
    monkeypatch.setattr(processor, "load", lambda name, progress=None, **options: _load_cached(name, **options))


@pytest.fixture
def use_small_chunks(monkeypatch):
    monkeypatch.setattr(chunking, "_MAX_CHUNK_ITEMS", 3)


def build_article_rows(row_count):
    texts = [POSITIVE_TEXT, f"{FACTUAL_TEXT} {NEGATIVE_TEXT}", "", FACTUAL_TEXT, f"{NEGATIVE_TEXT}\n\n{POSITIVE_TEXT}"]
    return [
        {"id": f"{index:03}", "source": f"Paper {index % 3}", "text": texts[index % len(texts)]}
        for index in range(row_count)
    ]


def serialize_with_faults(document, *_):
    """A `ResultSerializer` that returns `(document, pid)`, after any fault that `document.meta` requests.

    `crash` kills the process, `crash_once` does so unless that marker file exists, and `sleep` blocks it.
    """
    if not document.error:
        marker_path = document.meta.get("crash_once")
        if marker_path and not Path(marker_path).exists():
            Path(marker_path).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if document.meta.get("crash"):
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(document.meta.get("sleep", 0))
    return document, os.getpid()
