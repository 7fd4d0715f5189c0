"""The paste page, in Chromium."""

import csv
import json

import pytest
from helpers.browser import chromium, page  # noqa: F401
from playwright.sync_api import expect

# ruff: noqa: F811


@pytest.fixture
def page_url(start_server, page):
    """Open the page, and return its URL."""
    url = str(start_server(max_bytes=20_000).base_url.join("/"))
    page.goto(url + "docs")
    return url


def submit_text(page, text):
    page.fill("#text", text)
    with page.expect_response("**/render"):
        page.press("#text", "Control+Enter")


def save_file(page, button_name):
    with page.expect_download() as download:
        page.get_by_role("button", name=button_name).click()
    return download.value.path()


def test_markup_in_the_text_is_escaped_and_no_other_host_is_contacted(page, page_url):
    sentence = "The union strongly criticized the toll as unfair <script>alert(1)</script> <img src=x onerror=alert(2)>"
    submit_text(page, sentence)
    expect(page.locator(".opinor-quote").first).to_have_text(sentence)
    expect(page.get_by_role("status")).to_contain_text("opinion")
    assert page.locator("main img, main script").count() == 0
    assert all(url.startswith(page_url) for url in page.requested)


def test_oversized_text_shows_the_limit(page, page_url):
    submit_text(page, "Calm. " * 4000)
    expect(page.get_by_role("alert")).to_contain_text("limit of 20,000 bytes")


def test_empty_result_is_explained(page, page_url):
    submit_text(page, "The ferry left at noon.")
    expect(page.get_by_role("status")).to_contain_text("No opinions found. Opinor looks for")
    expect(page.get_by_role("status")).to_contain_text("Factual statements")
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.get_by_role("button", name="Save as CSV")).to_be_hidden()


def test_non_english_text_shows_a_warning(page, page_url):
    submit_text(
        page, "Die Fischer lehnen die neue Gebühr ab, weil sie den Hafen jeden Tag brauchen und kaum Geld haben."
    )
    expect(page.get_by_role("alert")).to_contain_text("does not look like English")


def test_editing_the_form_clears_the_result(page, page_url):
    for edit_form in (lambda: page.press("#text", "x"), lambda: page.check("#statements")):
        submit_text(page, "Fishermen oppose the toll.")
        expect(page.locator(".opinor-card")).to_have_count(1)
        edit_form()
        expect(page.locator(".opinor-card")).to_have_count(0)
        expect(page.get_by_role("button", name="Save as CSV")).to_be_hidden()


def test_all_rows_can_be_shown_and_saved(page, page_url):
    submit_text(page, "Fishermen oppose the toll. " * 210)
    expect(page.locator(".opinor-card")).to_have_count(200)
    with save_file(page, "Save as CSV").open(encoding="utf-8-sig", newline="") as file:
        assert [row["expression"] for row in csv.DictReader(file)] == ["oppose"] * 210
    assert len(json.loads(save_file(page, "Save as JSON Lines").read_bytes())["opinions"]) == 210
    page.get_by_role("button", name="Show all 210 rows").press("Enter")
    expect(page.locator(".opinor-card")).to_have_count(210)
    expect(page.locator(".opinor-card").nth(200)).to_be_focused()


def test_api_section_describes_the_fields_of_a_record(page, page_url):
    assert {"holder", "by_author", "entity", "confidence"} <= set(page.locator("#api dt").all_inner_texts())
