"""Join a table with one row per input file, such as `file,outlet,date`, to the input files."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.file_discovery import CollectionItem
from opinor.formats.file_types import TABLE_READERS, import_reader
from opinor.formats.input_file import InputFile, WarningCallback
from opinor.formats.tabular.column_detection import ColumnSelection, MissingColumnError, format_names, normalize_name

_KEY_COLUMNS = ("file", "filename", "file name", "file_name", "path", "document", "doc_id", "id", "name")
_MAX_LISTED_FILES = 5


def join_metadata_table(
    items: Sequence[CollectionItem], table_path: Path, warn: WarningCallback
) -> list[CollectionItem]:
    """Return `items` with each row's columns in its file's `metadata`, and without the table itself.

    A row that matches several files, or the same file as another row, raises `InputError`. So does a row that matches
    no file while some file has no row, since its name is probably misspelt.
    """
    rows = _read_rows(table_path, warn)
    items = [item for item in items if not _is_same_file(item, table_path)]
    input_files = {index: item for index, item in enumerate(items) if isinstance(item, InputFile)}
    lookups = _build_lookups(input_files)
    joined_files: dict[int, InputFile] = {}
    unmatched_names = []
    for row in rows:
        key = _normalize_path(row.text)
        indices = next((lookup[key] for lookup in lookups if key in lookup), [])
        if not indices:
            unmatched_names.append(row.text)
            continue
        input_file = input_files[indices[0]]
        if len(indices) > 1:
            names = format_names([input_files[index].name for index in indices], _MAX_LISTED_FILES)
            raise InputError(f"{table_path}: {row.text!r} matches several input files: {names}. Write one of these.")
        if indices[0] in joined_files:
            raise InputError(f"{table_path}: several rows match the file {input_file.name!r}. Keep one of them.")
        id_column = {"id": row.id} if row.id and row.id != row.text else {}
        joined_files[indices[0]] = replace(
            input_file, metadata=(*input_file.metadata, *(id_column | {**row.meta}).items())
        )
    names_without_row = [input_file.name for index, input_file in input_files.items() if index not in joined_files]
    files_without_row = format_names(names_without_row, _MAX_LISTED_FILES)
    if unmatched_names:
        message = (
            f"{table_path}: no input file matches {len(unmatched_names):,} of the {len(rows):,} rows: "
            f"{format_names(unmatched_names, _MAX_LISTED_FILES)}."
        )
        if names_without_row:
            raise InputError(f"{message} Correct or remove those rows. These files have no row: {files_without_row}.")
        warn(message)
    if names_without_row:
        warn(f"{table_path} has no row for {len(names_without_row):,} of the input files: {files_without_row}.")
    return [joined_files.get(index, item) for index, item in enumerate(items)]


def _read_rows(table_path: Path, warn: WarningCallback) -> list[Document]:
    """Read the table with the file name as its text column, so each row's `text` is the join key."""
    table = InputFile(table_path, str(table_path))
    if table.suffix not in TABLE_READERS:
        raise InputError(f"The metadata table {table_path} must be a CSV, TSV, Excel, Parquet or JSON Lines file.")
    for key_column in _KEY_COLUMNS:
        with suppress(MissingColumnError), table.wrap_errors():
            rows = list(import_reader(table.suffix).read_documents(table, ColumnSelection(key_column), warn))
            break
    else:
        raise InputError(f"The metadata table {table_path} has no column of file names. Name that column 'file'.")
    for row in rows:
        if row.error:
            raise InputError(row.error)
    return rows


def _is_same_file(item: CollectionItem, path: Path) -> bool:
    return isinstance(item, InputFile) and item.path.name == path.name and item.path.resolve() == path.resolve()


def _build_lookups(input_files: dict[int, InputFile]) -> list[dict[str, list[int]]]:
    """Return indices by document name, by any trailing part of the path, and by the same without the suffix."""
    by_name, by_path, by_stem = (defaultdict[str, list[int]](list) for _ in range(3))
    for index, input_file in input_files.items():
        by_name[_normalize_path(input_file.name)].append(index)
        parts = PurePosixPath(_normalize_path(str(input_file.full_path.absolute()))).parts
        for start in range(len(parts)):
            path = str(PurePosixPath(*parts[start:]))
            by_path[path].append(index)
            by_stem[path.removesuffix(".gz").removesuffix(input_file.suffix)].append(index)
    return [by_name, by_path, by_stem]


def _normalize_path(path: str) -> str:
    return str(PurePosixPath(normalize_name(path).replace("\\", "/")))
