from helpers.documents import NEWS, make_document, make_sentence

from opinor import Document
from opinor.report.opinion_html import build_cards


def test_the_notebook_shows_cards_without_scripts():
    html = NEWS[1]._repr_html_()
    assert all(card.to_html(NEWS[1].text) in html for card in build_cards(NEWS[1]))
    assert "2 opinions and 1 statement" in html
    assert "according to <bdi>a spokesman" in html
    assert "<script" not in html


def test_failed_and_empty_documents_have_different_messages():
    assert "No opinions found" in Document("1", "The tide turned.")._repr_html_()
    assert "failed.</strong> No &lt;text&gt;" in Document("1", "", error="No <text>")._repr_html_()


def test_truncation_is_reported():
    html = make_document("1", *[make_sentence("Fishermen", "oppose", "the toll \ud800")] * 201)._repr_html_()
    assert html.count('<li class="opinor-card">') == 200
    assert b"201 opinions. The first 200" in html.encode()
