"""Recognize Opinor's own outputs by their content, so that a run over a directory does not count them as input."""

from opinor.errors import InputError
from opinor.formats.encoding import read_lines
from opinor.formats.file_types import HTML_SUFFIXES, PLAIN_TEXT_SUFFIXES, TABLE_READERS, import_reader
from opinor.formats.input_file import InputFile, ignore_warning
from opinor.formats.tabular.column_detection import ColumnSelection
from opinor.formats.tabular.jsonl import parse_entries

_RECORD_PREFIX = b'{"id": "'
_RECORD_KEYS = ["id", "text", "meta", "opinions", "error"]
_REPORT_MARKER = b'<html lang="en" class="opinor">'
_PREFIX_BYTES = 64
_BOM_AND_NUL_BYTES = b"\xef\xbb\xbf\xff\xfe\0"  # PowerShell re-encodes redirected output with a BOM, or as UTF-16
# Besides "holder", these columns identify the opinion table, the stance table and the holder table.
_TABLE_COLUMN_SETS = (
    {"sentence_start", "sentence_end", "expression_start", "expression_end", "polarity", "via"},
    {"target", "positive", "negative", "documents"},
    {"opinions", "documents", "positive_share", "negative_share"},
)


def is_opinor_output(input_file: InputFile) -> bool:
    """Return whether `input_file` holds records, a result table or a report. An unreadable file does not."""
    suffix = input_file.suffix
    try:
        with input_file.wrap_errors():
            if suffix in HTML_SUFFIXES:
                return _REPORT_MARKER in _read_prefix(input_file)
            if suffix in PLAIN_TEXT_SUFFIXES or TABLE_READERS.get(suffix) == "tabular.jsonl":
                return _starts_with_record(input_file)
            return suffix in TABLE_READERS and _has_result_columns(input_file)
    except InputError:
        return False


def _read_prefix(input_file: InputFile) -> bytes:
    with input_file.open() as stream:
        return stream.read(_PREFIX_BYTES).translate(None, _BOM_AND_NUL_BYTES)


def _starts_with_record(input_file: InputFile) -> bool:
    if not _read_prefix(input_file).startswith(_RECORD_PREFIX):
        return False
    with input_file.open() as stream:
        first_entry = next(parse_entries(read_lines(stream)))
    return list(first_entry.fields)[: len(_RECORD_KEYS)] == _RECORD_KEYS


def _has_result_columns(input_file: InputFile) -> bool:
    rows = import_reader(input_file.suffix).read_documents(input_file, ColumnSelection(text="holder"), ignore_warning)
    first_row = next(rows, None)
    return first_row is not None and any(columns <= first_row.meta.keys() for columns in _TABLE_COLUMN_SETS)
