from datetime import date

import pandas as pd
import polars as pl
import pytest
from helpers.batch import NEGATIVE_TEXT, POSITIVE_TEXT, build_article_rows, cache_models  # noqa: F401
from helpers.input_files import write_jsonl
from helpers.output_files import read_output

from opinor.errors import InputError
from opinor.integrations.dataframes import extract_frame


def test_pandas_polars_and_the_cli_return_the_same_rows(run, tmp_path):
    rows = build_article_rows(7)
    run("extract", write_jsonl(tmp_path / "in.jsonl", rows), "-o", tmp_path / "out.parquet")
    expected = read_output(tmp_path / "out.parquet")
    assert {row["expression"] for row in expected} >= {"praised", None}
    table = extract_frame(pd.DataFrame(rows))
    assert table.astype(object).where(table.notna(), None).to_dict("records") == expected
    assert extract_frame(pl.DataFrame(rows)).to_dicts() == expected


def test_pandas_keeps_its_index_and_types_and_the_input_is_not_modified():
    columns = {
        "body": [f"{POSITIVE_TEXT} {POSITIVE_TEXT}", float("nan"), pd.NA, 5],
        "key": [7, None, 9, 9],
        0: pd.Categorical(list("abab")),
    }
    frame = pd.DataFrame(columns, index=pd.Index(list("wxxz"), name="label"))
    original_frame = frame.copy()
    table = extract_frame(frame, id_column="key")
    assert list(table.index) == list("wwxxz") and list(table["id"]) == ["7", "7", "2", "9", "9"]
    assert table[0].dtype == frame[0].dtype and table["expression_start"].dtype == "Int64"
    assert list(table["error"].notna()) == [False, False, False, False, True]
    pd.testing.assert_frame_equal(frame, original_frame)


def test_polars_keeps_its_types_and_accepts_options():
    frame = pl.DataFrame({"a": [POSITIVE_TEXT, None], "b": [NEGATIVE_TEXT, None], "day": [date(2026, 3, 2), None]})
    with pytest.raises(InputError, match=r"text_column=.*'a', 'b', 'day'"):
        extract_frame(frame)
    table = extract_frame(frame, text_column="b", min_confidence=1.0)
    assert table.select("a", "day").equals(frame.select("a", "day"))
    assert table["expression"].to_list() == [None, None]


@pytest.mark.parametrize("library", [pd, pl])
def test_an_empty_frame_returns_the_same_columns(library):
    frame = library.DataFrame(build_article_rows(1))
    empty_table = extract_frame(frame.head(0))
    assert len(empty_table) == 0 and list(empty_table.columns) == list(extract_frame(frame).columns)


def test_a_series_is_rejected_with_a_hint():
    with pytest.raises(InputError, match="to_frame"):
        extract_frame(pd.Series([POSITIVE_TEXT]))


@pytest.mark.parametrize("labels", [[1, 0, "text"], [("a", 1), ("a", 0), ("b", 0)], [True, False, "text"]])
def test_a_non_string_label_selects_its_own_column(labels):
    frame = pd.DataFrame([["key", POSITIVE_TEXT, NEGATIVE_TEXT]], columns=labels)
    table = extract_frame(frame, text_column=labels[1], id_column=labels[0])
    assert set(zip(table["id"], table["sentence"], strict=True)) == {("key", POSITIVE_TEXT)}


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("keyword", ["text_column", "id_column"])
def test_an_integer_that_is_not_a_label_is_rejected(library, keyword):
    with pytest.raises(InputError, match="no column '0'"):
        extract_frame(library.DataFrame({"title": [POSITIVE_TEXT], "text": [NEGATIVE_TEXT]}), **{keyword: 0})


def test_an_empty_label_selects_its_own_column():
    table = extract_frame(pd.DataFrame({"text": [NEGATIVE_TEXT], "": [POSITIVE_TEXT]}), text_column="")
    assert set(table["sentence"]) == {POSITIVE_TEXT}
