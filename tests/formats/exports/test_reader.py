import pytest
from helpers import news_exports
from helpers.input_files import (
    build_pdf,
    convert_content,
    convert_document,
    draw_lines,
    read_with_warnings,
    write_files,
)
from helpers.news_exports import BODIES, COLUMNS, FACTIVA, NEXIS_CLASSIC, NEXIS_UNI, PROQUEST

from opinor.formats.collection import Collection
from opinor.formats.exports.article import parse_date
from opinor.formats.tabular.column_detection import ColumnSelection

EXPORTS = {
    "nexis.TXT": NEXIS_CLASSIC.replace("\n", "\r\n").encode("utf-8-sig"),
    "nexis-utf16.txt": NEXIS_CLASSIC.encode("utf-16"),
    "nexis.html": news_exports.build_html(NEXIS_CLASSIC),
    "nexis-uni.DOCX": news_exports.build_docx(NEXIS_UNI),
    "nexis-uni.rtf": news_exports.build_rtf(NEXIS_UNI),
    "factiva.rtf": news_exports.build_rtf(FACTIVA),
    "factiva.html": news_exports.build_html(FACTIVA.replace("\n", "\n\n")),
    "factiva-coded.html": news_exports.FACTIVA_CODED_HTML,
    "factiva.xml": news_exports.FACTIVA_XML,
    "proquest.txt": PROQUEST.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_export_is_split_into_articles_without_boilerplate(tmp_path, name):
    documents, warnings = read_with_warnings(write_files(tmp_path, {name: EXPORTS[name]}) / name)
    assert [document.id for document in documents] == [f"{name}:1", f"{name}:2"]
    assert [document.text for document in documents] == ["\n\n".join(body) for body in BODIES]
    assert [document.meta for document in documents] == COLUMNS
    assert len(warnings) == 1 and "split into articles" in warnings[0]


def test_pdf_export_is_split(tmp_path):
    lines = NEXIS_UNI.replace("é", "e").splitlines()
    documents = convert_content(tmp_path / "a.pdf", build_pdf(draw_lines(*lines)))
    assert [document.meta for document in documents] == COLUMNS
    assert documents[1].text == BODIES[1][0]


def test_schema_counts_articles_and_lists_their_columns(tmp_path):
    write_files(tmp_path, {"a.txt": PROQUEST, "b.txt": "One document.", "c.xml": "<feed/>"})
    schema = Collection([tmp_path], ColumnSelection()).scan_schema()
    assert (schema.document_count, list(schema.columns)) == (3, list(COLUMNS[0]))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", NEXIS_CLASSIC.partition("2 of 2")[0], "is 1, but 2 according to its download request"),
        ("a.txt", NEXIS_CLASSIC.replace("Download", "").partition("2 of 2")[0], 'is 1, but 2 according to its "of N'),
        ("a.txt", NEXIS_UNI.replace("Documents (2)", "Documents (3)"), "is 2, but 3 according to its cover page"),
        ("a.txt", NEXIS_UNI.rpartition("Load-Date")[0], 'is 2, but 1 according to its "End of Document"'),
        ("a.txt", PROQUEST.partition("Document 2")[0], 'is 1, but 2 according to its "Document N of M"'),
        ("a.txt", FACTIVA.replace("Document ASK", "ASK"), "is 1, but 2 according to its word counts"),
        ("a.xml", news_exports.FACTIVA_XML.replace('count="2"', 'count="5"'), "is 2, but 5 according to its count"),
    ],
    ids=range(7),
)
def test_count_mismatch_is_reported(tmp_path, name, content, expected):
    _, warnings = read_with_warnings(write_files(tmp_path, {name: content}) / name)
    assert expected in warnings[-1]


def test_range_of_a_larger_result_set_is_no_mismatch(tmp_path):
    content = NEXIS_CLASSIC.replace("Download", "").replace("1 of 2", "501 of 900").replace("2 of 2", "502 of 900")
    documents, warnings = read_with_warnings(write_files(tmp_path, {"a.txt": content}))
    assert len(documents) == 2 and len(warnings) == 1


def test_damaged_marker_loses_no_body_text(tmp_path):
    document = convert_document(tmp_path / "a.txt", NEXIS_CLASSIC.replace("2 of 2 DOCUMENTS", "2 of"))
    assert BODIES[0][0] in document.text and BODIES[1][0] in document.text


@pytest.mark.parametrize(
    "text",
    [
        "She praised it.\nEnd of Document\n",
        "We read 3 of 10 DOCUMENTS and hated them.",
        "She praised it.\n\nProQuest document ID: 101\n",
        "She praised it.\nDocument ASKGAZ0020260302em3200001\nHe did not.",
    ],
)
def test_text_that_mentions_a_marker_stays_one_document(tmp_path, text):
    assert convert_document(tmp_path / "a.txt", text).text == text


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("December 19, 1991, Sunday, Late Edition", "1991-12-19"),
        ("Sept. 3-9, 2024", "2024-09-03"),
        ("Friday, 5. July 2019", "2019-07-05"),
        ("March 2026", "2026-03"),
        ("Spring 2026", None),
    ],
)
def test_parse_date(printed, expected):
    assert parse_date(printed) == expected
