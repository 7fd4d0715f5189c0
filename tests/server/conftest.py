"""Fixtures that run the application on a loopback port, with a scorer that a test can block."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import httpx2
import pytest

import opinor
from opinor.server import create_app
from opinor.server.listener import create_listener, create_server, format_url


class BlockingScorer:
    """Wraps a real scorer. It records its batches, blocks while `unblocked` is clear, and fails on two sentences."""

    def __init__(self, scorer):
        self.scorer, self.batches = scorer, []
        self.unblocked, self.was_called = threading.Event(), threading.Event()
        self.unblocked.set()

    def __getattr__(self, name):
        return getattr(self.scorer, name)

    def propose_candidates(self, sentences):
        self.was_called.set()
        assert self.unblocked.wait(60)
        self.batches.append(list(sentences))
        if "Unreadable." in sentences:
            raise ValueError("simulated scoring failure")
        if "Broken." in sentences:
            raise opinor.ModelError("The model is corrupt.")
        return self.scorer.propose_candidates(sentences)


@pytest.fixture(scope="module")
def extractor():
    return opinor.load()


@pytest.fixture
def blocking_scorer(extractor):
    return BlockingScorer(extractor.scorer)


@pytest.fixture
def start_server(extractor, blocking_scorer):
    """A function that starts a server and returns a client, whose `server` and `server_future` control shutdown."""
    with ExitStack() as stack:

        def start_with_limits(author_column=None, **limits):
            listener = stack.enter_context(create_listener("127.0.0.1", 0))
            client = stack.enter_context(httpx2.Client(base_url=format_url(listener), timeout=60, trust_env=False))
            served_extractor = replace(extractor, scorer=blocking_scorer, author_column=author_column)
            client.server = create_server(create_app(served_extractor, **limits))
            client.server_future = stack.enter_context(ThreadPoolExecutor(1)).submit(client.server.run, [listener])
            stack.callback(setattr, client.server, "should_exit", True)
            stack.callback(blocking_scorer.unblocked.set)
            return client

        yield start_with_limits
