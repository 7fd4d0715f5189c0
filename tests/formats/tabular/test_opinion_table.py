import json
from dataclasses import replace

from opinor.document import Document, Opinion, Span
from opinor.formats.tabular.opinion_table import COLUMNS, build_opinion_rows, rename_colliding_columns

TEXT = "Toll row\r\n\r\nInés spoke 😀 last. She con-\ndemned “the toll”."


def find_span(substring, text=TEXT):
    return Span(text.index(substring), text.index(substring) + len(substring), substring)


def test_row_has_the_sentence_and_every_field():
    opinion = Opinion(
        find_span("con-\ndemned"),
        find_span("She"),
        "opinion",
        (find_span("the toll"),),
        "negative",
        "Inés",
        ("É",),
        0.9,
    )
    (row,) = (dict(zip(COLUMNS, row, strict=True)) for row in build_opinion_rows(Document("1", TEXT, (opinion,))))
    for name, substring in [
        ("sentence", "She con-\ndemned “the toll”."),
        ("expression", "con-\ndemned"),
        ("source", "She"),
    ]:
        assert row[name] == TEXT[row[f"{name}_start"] : row[f"{name}_end"]] == substring
    assert json.loads(row["targets"]) == [find_span("the toll").to_dict()]
    other_cells = [row[name] for name in ("kind", "polarity", "holder", "via", "confidence", "error")]
    assert other_cells == ["opinion", "negative", "Inés", '["É"]', 0.9, None]


def test_overlong_sentence_is_reduced_to_its_window():
    text = "and so on " * 2000 + "she hates it " + "and so on " * 2000
    ((sentence, *_),) = build_opinion_rows(Document("1", text, (Opinion(find_span("hates", text)),)))
    assert "she hates it" in sentence and len(sentence) < 1000


def test_colliding_columns_get_an_unused_prefix():
    assert rename_colliding_columns(["Source", "id", "date", "error", "input_error"]) == [
        "input_Source",
        "input_id",
        "date",
        "input_input_error",
        "input_error",
    ]


def test_author_and_entity_columns_follow_the_error_column():
    targets = (replace(find_span("Toll"), entity="the toll"), find_span("row"))
    opinions = (Opinion(find_span("spoke"), targets=targets, by_author=True), Opinion(find_span("last")))
    rows = build_opinion_rows(Document("1", TEXT, opinions)) + build_opinion_rows(Document("2", "", error="A scan."))
    assert list(COLUMNS)[-3:] == ["error", "by_author", "target_entity"]
    assert [row[-3:] for row in rows] == [
        [None, True, '["the toll", null]'],
        [None, False, None],
        ["A scan.", None, None],
    ]
