import pandas
import pytest
from helpers.input_files import read_documents


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (pandas.RangeIndex(2), [("1", {}), ("2", {})]),
        (pandas.RangeIndex(20, 0, -10, name="ID"), [("20", {}), ("10", {})]),
        (pandas.Index([7, 3], name="id"), [("7", {}), ("3", {})]),
        (pandas.RangeIndex(2025, 2027, name="year"), [("1", {"year": 2025}), ("2", {"year": 2026})]),
    ],
)
def test_pandas_index_is_a_column_unless_it_is_the_default(tmp_path, index, expected):
    pandas.DataFrame({"text": ["One.", "Two."]}, index=index).to_parquet(tmp_path / "in.parquet")
    assert [(document.id, document.meta) for document in read_documents(tmp_path / "in.parquet")] == expected
