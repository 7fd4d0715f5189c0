"""Read a file of records, validating each against its text."""

from collections.abc import Iterator
from pathlib import Path

from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.encoding import read_lines
from opinor.formats.input_file import InputFile
from opinor.formats.tabular.jsonl import JsonEntry, parse_entries


def read_records(path: Path) -> Iterator[Document]:
    """Yield the records of `path`, which may be gzipped. The first invalid record raises `InputError`."""
    for entry in _read_entries(InputFile(path, str(path))):
        try:
            if entry.error:
                raise InputError(entry.error)
            yield Document.from_dict(entry.fields)
        except InputError as error:
            raise InputError(f"{path}:{entry.line_number}: {error}") from error


def _read_entries(input_file: InputFile) -> Iterator[JsonEntry]:
    with input_file.wrap_errors(), input_file.open() as stream:
        yield from parse_entries(read_lines(stream))
