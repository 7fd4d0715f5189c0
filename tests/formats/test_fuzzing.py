"""A corrupt input yields documents or an `InputError`, in bounded time and memory, and never a parser's own crash."""

import json
import re
from pathlib import Path

import pytest
from helpers import news_exports
from helpers.fuzzing import apply_edits, build_edit_strategy, limit_resources
from helpers.input_files import build_zip, convert_content
from hypothesis import given, settings
from hypothesis import strategies as st

from opinor.errors import InputError
from opinor.formats.documents.pdf_layout import PageLayout, Word, build_page_texts
from opinor.formats.exports import factiva, nexis, proquest

FAILING_INPUTS = Path(__file__).parent / "failing_inputs"
FIXTURE_NAMES = ["meeting.vtt", "blockquote-speaker.html", "noquote.tsv", "answer-as-header.csv", "wrapped.json"]
INTACT_FILES = {name: (FAILING_INPUTS / name).read_bytes() for name in FIXTURE_NAMES} | {
    "lines.jsonl": f"{json.dumps({'id': 1, 'text': 'She hates it.', 'meta': {'a': [1]}})}\n".encode() * 3,
    "captions.srt": b"1\n00:00:01,000 --> 00:00:02,000\nTom: I hate\n\n2\n00:00:05,000 --> 00:00:06,000\n- it.\n",
    "nexis.txt": news_exports.NEXIS_CLASSIC.encode(),
    "nexis-uni.rtf": news_exports.build_rtf(news_exports.NEXIS_UNI).encode(),
    "factiva.html": news_exports.FACTIVA_CODED_HTML.encode(),
    "factiva.xml": news_exports.FACTIVA_XML.encode(),
    "proquest.txt": news_exports.PROQUEST.encode(),
    "archive.zip": build_zip({"a.txt": "She hates it.", "b/c.csv": "text\nHe loves it."}),
}
EDITS = build_edit_strategy([b"<v a>", b"<div>", b"<blockquote>", b"\nBody\n", b"{\\", b"_"], (1, 1, 1, 1, 100, 3000))
# `InputFile.wrap_errors` turns any exception into an error message, so a bug shows only by its type name.
PROGRAMMING_ERROR = re.compile(r"\((?:Index|Key|Type|Attribute|Recursion|ZeroDivision|UnboundLocal|Value)Error")
EXPORT_PARSERS = {
    "nexis": (nexis.parse_classic_export, news_exports.NEXIS_CLASSIC),
    "nexis-uni": (nexis.parse_uni_export, news_exports.NEXIS_UNI),
    "factiva": (factiva.parse_text_export, news_exports.FACTIVA),
    "proquest": (proquest.parse_export, news_exports.PROQUEST),
}


@pytest.mark.parametrize("name", INTACT_FILES)
def test_intact_file_is_accepted(tmp_path, name):
    documents = convert_content(tmp_path / name, INTACT_FILES[name])
    assert documents and all(document.text and not document.error for document in documents)


@pytest.mark.parametrize("name", INTACT_FILES)
@settings(max_examples=20)
@given(edits=EDITS)
def test_corrupt_file(tmp_path_factory, name, edits):
    path = tmp_path_factory.getbasetemp() / name
    with limit_resources():
        try:
            errors = [
                document.error or "" for document in convert_content(path, apply_edits(INTACT_FILES[name], edits))
            ]
        except InputError as error:
            errors = [str(error)]
    assert not any(map(PROGRAMMING_ERROR.search, errors))


@pytest.mark.parametrize("name", EXPORT_PARSERS)
@given(data=st.data())
def test_export_with_missing_and_misplaced_lines(name, data):
    parse_export, text = EXPORT_PARSERS[name]
    intact_lines = text.splitlines()
    lines = list(intact_lines)
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(lines)))
        end = start + data.draw(st.integers(0, 25))
        lines[start:end] = data.draw(st.lists(st.sampled_from(intact_lines), max_size=3))
    with limit_resources():
        export = parse_export(lines)
    input_words = set(" ".join(lines).split())
    assert export is None or all(input_words.issuperset(article.text.split()) for article in export.articles)


def build_word(text, left, bottom, height):
    return Word(text, left, left + 6 * len(text), bottom, bottom + height)


WORDS = st.builds(
    build_word,
    st.sampled_from(["1", "2", "3", "Page", "the", "toll."]),
    st.sampled_from([20, 50, 80, 110, 300, 330, 360, 580]),
    st.sampled_from([20, 372, 386, 400, 750, 780]),
    st.sampled_from([0, 12]),
)


@settings(max_examples=50)
@given(st.lists(st.lists(st.lists(WORDS, min_size=1, max_size=6), max_size=6), max_size=3))
def test_pdf_layout_keeps_every_body_word(lines_by_page):
    with limit_resources():
        texts = build_page_texts([PageLayout(lines, 0, 800) for lines in lines_by_page])
    for lines, text in zip(lines_by_page, texts, strict=True):
        body_words = [word.text for line in lines if 100 < line[0].bottom < 700 for word in line]
        assert text.count("toll.") >= body_words.count("toll.")
