import pytest
from helpers.input_files import read_with_warnings, write_files

from opinor.errors import InputError
from opinor.formats.collection import Collection
from opinor.formats.tabular.column_detection import ColumnSelection

FILES = {"news/2026/café.txt": "One.", "news/b.txt": "Two.", "news/rows.csv": "text,outlet\nThree.,Own\nFour.,"}


def join_table(directory, table, name="table.csv", files=FILES):
    write_files(directory, files | {name: table})
    return read_with_warnings(directory / "news", metadata_table=directory / name)


@pytest.mark.parametrize("key", ["2026/café.txt", "café.txt", "CAFE\u0301", "news\\2026\\café.txt", "./2026/café.txt"])
def test_rows_join_by_path_name_or_stem(tmp_path, key):
    documents, warnings = join_table(tmp_path, f"Outlet list\n\noutlet;File Name\nGazette;{key}\nPost;b\nStar;rows\n")
    assert [document.meta["outlet"] for document in documents] == ["Gazette", "Post", "Own", "Star"]
    assert not any("no row" in warning for warning in warnings)


def test_table_inside_the_input_directory_is_not_an_input(tmp_path):
    documents, warnings = join_table(tmp_path, "file,id,date\nb.txt,007,2026-03-02\n", name="news/table.csv")
    assert [document.text for document in documents] == ["One.", "Two.", "Three.", "Four."]
    assert documents[1].meta == {"id": "007", "date": "2026-03-02"}
    assert "no row for 2 of the input files: '2026/café.txt', 'rows.csv'" in warnings[0]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("file,outlet\nb.txt,Post\nc.txt,Star\n", r"no input file matches 1 of the 2 rows: 'c.txt'.*no row: 'x/a.txt'"),
        ("file,outlet\na.txt,Post\n", r"'a.txt' matches several input files: 'x/a.txt', 'y/a.txt'"),
        ("file,outlet\nb.txt,Post\nb,Star\n", "several rows match the file 'b.txt'"),
        ("paper,day\nPost,3\n", "no column of file names"),
        ("file,outlet\nb.txt,Post,Extra\n", "line 2 has 3 cells"),
    ],
)
def test_invalid_table_is_rejected(tmp_path, table, expected):
    with pytest.raises(InputError, match=expected):
        join_table(tmp_path, table, files=dict.fromkeys(["news/x/a.txt", "news/y/a.txt", "news/b.txt"], ""))


def test_metadata_is_part_of_the_schema_and_the_fingerprint(tmp_path):
    write_files(tmp_path, {"a.txt": "One.", "1.csv": "file,outlet\na,Post", "2.csv": "file,outlet\na,Star"})
    first, second = (
        Collection([tmp_path / "a.txt"], ColumnSelection(), metadata_table=tmp_path / name)
        for name in ("1.csv", "2.csv")
    )
    assert list(first.scan_schema().columns) == ["outlet"]
    assert first.compute_fingerprint() != second.compute_fingerprint()


def test_a_table_for_a_larger_collection_serves_a_subset_of_it(tmp_path):
    table = "file,outlet\nb.txt,Post\nc.txt,Star\n"
    documents, warnings = join_table(tmp_path, table, files={"news/b.txt": "Two."})
    assert [document.meta for document in documents] == [{"outlet": "Post"}]
    assert "no input file matches 1 of the 2 rows: 'c.txt'" in warnings[0]
