import errno
import gzip
import os

import pytest
from helpers.input_files import build_zip, convert_content, read_documents, read_with_warnings, write_files
from helpers.news_exports import NEXIS_UNI, build_docx

from opinor.errors import InputError
from opinor.formats import input_file
from opinor.formats.collection import Collection
from opinor.formats.tabular.column_detection import ColumnSelection

FILES = {
    "b.TXT": "Two.\r\n",
    "a/x.txt.gz": gzip.compress(b"One."),
    "c/20.46.36-9539": "Three.",
    "d.csv": "text\nFour.",
    ".DS_Store": "\0",
    "__MACOSX/b.TXT": "\0",
    "~$a.docx": "",
    "p.png": "",
}
EXPECTED = [("a/x.txt.gz", "One."), ("b.TXT", "Two.\r\n"), ("c/20.46.36-9539", "Three."), ("1", "Four.")]


def test_directory_is_read_in_order_and_skipped_files_are_counted(tmp_path):
    write_files(tmp_path, FILES | {"o.csv.partial/journal": "[]"})
    (tmp_path / "a" / "cycle").symlink_to(tmp_path)
    documents, warnings = read_with_warnings(tmp_path)
    assert [(document.id, document.text) for document in documents] == EXPECTED
    assert warnings == [f"{tmp_path}: files in unsupported formats were skipped (1 .png)."]


def test_looping_and_broken_symlinks_are_failed_documents(tmp_path):
    write_files(tmp_path, {"z.txt": "Fine."})
    for name, target in [("a", "b"), ("b", "a"), ("c.txt", "missing")]:
        (tmp_path / name).symlink_to(target)
    *failures, text_file = read_documents(tmp_path)
    causes = [os.strerror(code) for code in (errno.ELOOP, errno.ELOOP, errno.ENOENT)]
    assert [failure.error.partition("cannot be read: ")[2] for failure in failures] == [f"{cause}." for cause in causes]
    assert text_file.text == "Fine."


def test_unreadable_subdirectory_is_a_failed_document(tmp_path, monkeypatch):
    write_files(tmp_path, {"locked/a.txt": "Secret.", "z.txt": "Fine."})
    real_scandir = os.scandir

    def scan_directory(path):  # file modes do not restrict root, which CI may run as
        if path.name == "locked":
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scan_directory)
        failure, text_file = read_documents(tmp_path)
        with pytest.raises(InputError, match="/locked cannot be read: Permission denied"):
            read_documents(tmp_path / "locked")
    assert (failure.id, failure.error, text_file.text) == (
        "locked",
        "locked cannot be read: Permission denied.",
        "Fine.",
    )


@pytest.mark.parametrize(
    ("name", "expected"), [("missing.txt", "no file"), ("a.rtf", "unsupported suffix .rtf"), ("", "no files")]
)
def test_unusable_input_is_rejected_before_reading(tmp_path, name, expected):
    with pytest.raises(InputError, match=expected):
        Collection([write_files(tmp_path, {"a.rtf": ""}) / name], ColumnSelection())


def test_zip_archive_reads_like_a_directory(tmp_path):
    documents = convert_content(tmp_path / "in.ZIP", build_zip(FILES | {"empty/": "", "inner.zip": ""}))
    assert [(document.id, document.text) for document in documents] == EXPECTED


def test_zip_archive_in_a_directory_is_a_subdirectory_unless_already_unpacked(tmp_path):
    archive = build_zip({"news\\a.txt": "One."})
    write_files(tmp_path, {"x.zip": archive, "y.zip": archive, "y/a.txt": "One.", "z.zip": "not an archive"})
    documents, warnings = read_with_warnings(tmp_path)
    assert [document.id for document in documents] == ["x.zip/news/a.txt", "y/a.txt", "z.zip"]
    assert "cannot be read" in documents[2].error and warnings[0].startswith("y.zip was skipped")


def test_export_in_a_zip_archive_is_split(tmp_path):
    documents = convert_content(tmp_path / "in.zip", build_zip({"Files (2).DOCX": build_docx(NEXIS_UNI)}))
    assert [document.meta["outlet"] for document in documents] == ["Askerby Gazette", "The Island Post"]


def test_zip_archive_over_the_unpacked_limit_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(input_file, "MAX_UNPACKED_BYTES", 1000)
    assert len(convert_content(tmp_path / "a.zip", build_zip({"a.txt": "x" * 500, "b.txt": "x" * 500}))) == 2
    with pytest.raises(InputError, match="1,001 bytes, exceeds the limit of 1,000"):
        convert_content(tmp_path / "b.zip", build_zip({"a.txt": "x" * 500, "b.txt": "x" * 501}))


def test_partition_directories_become_columns(tmp_path):
    names = ["outlet=The%20Post/code=007/a.csv", "outlet=__HIVE_DEFAULT_PARTITION__/code=8/a.csv"]
    documents = read_documents(write_files(tmp_path, dict.fromkeys(names, "text\nHi")))
    assert [document.meta for document in documents] == [
        {"outlet": "The Post", "code": "007"},
        {"outlet": None, "code": "8"},
    ]
