"""Fixtures for testing pages in Chromium. A test module imports both."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def chromium():
    # Not session-scoped: while Playwright runs, it holds this thread's event loop.
    executable = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not executable:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=["--disable-gpu"])


@pytest.fixture
def page(chromium):
    """A page that fails its test on a script error, a blocked resource or an alert. `requested` lists its URLs."""
    page = chromium.new_page(viewport={"width": 1360, "height": 900})
    errors, page.requested = [], []
    page.on("pageerror", errors.append)
    page.on("dialog", errors.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
    page.on("request", lambda request: page.requested.append(request.url))
    yield page
    page.close()
    assert not errors
