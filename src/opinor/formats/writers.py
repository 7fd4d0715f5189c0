"""Select the output format by the path's suffix."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, cast

from opinor.errors import InputError
from opinor.formats.atomic_write import write_atomically
from opinor.formats.input_file import WarningCallback, get_suffix, ignore_warning, is_gzip
from opinor.formats.tabular.opinion_table import OpinionTable

_RECORD_SUFFIXES = (".jsonl", ".ndjson")
_BINARY_SUFFIXES = (".xlsx", ".parquet")
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def check_format(path: Path) -> None:
    """Raise if the suffix of `path` names no output format, or one whose extra is not installed."""
    suffix = get_suffix(path.name)
    is_text_format = suffix in _RECORD_SUFFIXES or suffix in _DELIMITERS
    if not is_text_format and (suffix not in _BINARY_SUFFIXES or is_gzip(path.name)):
        raise InputError(
            f"The name {path.name!r} does not say which format to write. "
            "End it in .jsonl, .csv or .tsv (optionally followed by .gz), or in .xlsx or .parquet."
        )
    if suffix == ".parquet":
        import_module("opinor.formats.tabular.parquet")


def is_record_format(path: Path) -> bool:
    return get_suffix(path.name) in _RECORD_SUFFIXES


@contextmanager
def open_output(path: Path, temp_directory: Path) -> Iterator[IO[bytes]]:
    """Yield a file that atomically replaces `path`, and is gzipped if `path` ends in .gz."""
    with write_atomically(path, temp_directory=temp_directory) as file:
        if is_gzip(path.name):
            with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as compressed_file:
                yield cast(IO[bytes], compressed_file)
        else:
            yield file


def write_table(path: Path, table: OpinionTable, temp_directory: Path, warn: WarningCallback = ignore_warning) -> None:
    suffix = get_suffix(path.name)
    with open_output(path, temp_directory) as file:
        if suffix == ".xlsx":
            from opinor.formats.tabular.excel_writer import write_workbook

            write_workbook(file, table, temp_directory=temp_directory)
        elif suffix == ".parquet":
            from opinor.formats.tabular.parquet import write_parquet

            write_parquet(file, table)
        else:
            from opinor.formats.tabular.csv_writer import write_csv

            write_csv(file, table, delimiter=_DELIMITERS[suffix], warn=warn)
