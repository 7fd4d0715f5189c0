"""Regression tests on invented files, each of which stands for one class of silent misread."""

from pathlib import Path

import pytest
from helpers.input_files import read_documents

DIRECTORY = Path(__file__).parent / "failing_inputs"
PRAISE = "The mayor praised the toll."
VARGA = "Mayor Ines Varga praised the new toll."
FISHERMEN = "Local fishermen oppose the charge."
REIS = "Tomas Reis criticized the ferry company."

EXPECTED_TEXTS = {
    "noquote.tsv": ['"The toll is unfair, she said.', PRAISE, 'He called it unfair"', "Fishermen oppose it."],
    "one-bad-byte.csv": ["“We hate the toll,” said José Müller."],
    "answer-as-header.csv": [VARGA, FISHERMEN, "comment", REIS],
    "codebook.xlsx": [VARGA, FISHERMEN, VARGA, FISHERMEN],
    "stray-cell.xlsx": [VARGA],
    "wrapped.json": [VARGA, FISHERMEN],
    "short-menu.html": ["Toll agreed\n\nThe mayor praised the toll\n\nFishermen oppose the charge."],
    "colbreak.docx": ["The union leaders condemned the toll."],
    "hidden.docx": [PRAISE],
    "deleted-mark.docx": [PRAISE],
    "altchunk.docx": [f"Press digest\n\n{PRAISE}"],
    "strict.docx": [PRAISE],
    "cols-rowwise.pdf": [
        "The union leaders of the town\ncondemned the new harbour toll\nat a meeting on Monday.\n"
        "The mayor and her deputy have\npraised the bridge over the river\nin a letter to the paper."
    ],
    "meeting.vtt": [
        "Tom Breck: I oppose the levy.\n\nMara Voss: I support it.\n\n"
        "Tom Breck: I fear it will close the yard.\n\nMara Voss: I hope it passes."
    ],
}
EXPECTED_EXCERPTS = {
    "wrappeddiv.html": ["the harbour Union of Dock Workers condemned the toll"],
    "br.html": ["the union leaders\ncondemned the toll."],
    "blockquote.html": ["of the town condemned the toll.\n\n“The drivers of the valley fear a strike.”"],
    "latin2.html": ["Łukasz Wójcik"],
    "dropped-paragraph.html": [VARGA, FISHERMEN, REIS],
    "two.html": ["Toll agreed", "Fishermen oppose", "Bridge closed", "valley condemned", "engineer defended"],
    "blockquote-speaker.html": ["She said:\n\n“I oppose the levy", "“I love the new quay.” — Tom Breck (@"],
    "page-break-1.pdf": ["Nora Quill\ncondemned the levy"],
    "page-break-3.pdf": ["warmly praised\nthe new slipway."],
    "running-header.pdf": ["Nora Quill\ncondemned", "did not\nsupport", "warmly praised\nthe new slipway."],
    "line-numbers.pdf": ["strongly\nopposes", "Nora\nQuill condemned", "does not\nsupport", "quay\nfear"],
}


@pytest.mark.parametrize("name", EXPECTED_TEXTS)
def test_texts_are_exact(name):
    documents = read_documents(DIRECTORY / name)
    assert [(document.text, document.error) for document in documents] == [
        (text, None) for text in EXPECTED_TEXTS[name]
    ]


@pytest.mark.parametrize("name", EXPECTED_EXCERPTS)
def test_text_contains_the_intact_sentences(name):
    (document,) = read_documents(DIRECTORY / name)
    assert [excerpt for excerpt in EXPECTED_EXCERPTS[name] if excerpt not in document.text] == []


def test_running_header_is_removed_but_repeated_body_lines_are_not():
    (document,) = read_documents(DIRECTORY / "page-break-1.pdf")
    assert "Review" not in document.text and "Page" not in document.text
    assert document.text.count("The harbour was built") == document.text.count("The board meets") == 4


@pytest.mark.parametrize(
    ("name", "expected"), [("unquoted-break.csv", "line 3 continues to line 4"), ("deep2000.jsonl", "line 2: nesting")]
)
def test_only_the_invalid_row_fails(name, expected):
    first, failure, last = read_documents(DIRECTORY / name)
    assert expected in failure.error and (first.error, last.text) == (None, FISHERMEN)


@pytest.mark.parametrize(("name", "expected"), [("merged.xlsx", ["Gazette"] * 2), ("hive", ["Gazette", "Post"])])
def test_every_row_has_its_outlet(name, expected):
    assert [document.meta["outlet"] for document in read_documents(DIRECTORY / name)] == expected


def test_pandas_range_index_supplies_the_ids():
    assert [document.id for document in read_documents(DIRECTORY / "setindex.parquet")] == ["100", "101", "102"]


def test_scans_are_reported():
    stamped, partly_scanned = read_documents(DIRECTORY / "stamped-scan.pdf", DIRECTORY / "onescan.pdf")
    assert "OCR" in stamped.error
    assert (partly_scanned.text, partly_scanned.meta) == (f"{PRAISE}\n{PRAISE}", {"pages_without_text": "2"})
