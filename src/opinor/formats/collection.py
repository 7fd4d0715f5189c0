"""Turn the files and directories that a user names into a stream of documents."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO

from opinor.document import MAX_CHARACTERS, Document, get_length_error
from opinor.errors import InputError
from opinor.formats.documents import MAX_FILE_BYTES, PAGES_WITHOUT_TEXT_COLUMN
from opinor.formats.encoding import decode_text
from opinor.formats.exports import is_export, read_articles
from opinor.formats.file_discovery import CollectionItem as CollectionItem
from opinor.formats.file_discovery import find_input_files, parse_partition_columns
from opinor.formats.file_types import PLAIN_TEXT_SUFFIXES, READER_MODULES, TABLE_READERS, import_reader
from opinor.formats.input_file import InputFile, is_gzip, read_limited, read_version
from opinor.formats.metadata_table import join_metadata_table
from opinor.formats.output_exclusion import exclude_outputs
from opinor.formats.tabular.cell_values import is_blank
from opinor.formats.tabular.column_detection import ColumnSelection
from opinor.formats.tabular.opinion_table import ColumnProfile
from opinor.progress import ProgressCallback, ignore_progress

_MAX_BYTES_PER_CHARACTER = 4
_GZIP_RATIO = 3
_MARKUP_BYTES_PER_CHARACTER = 10


@dataclass(frozen=True, slots=True)
class CollectionSchema:
    document_count: int
    columns: dict[str, ColumnProfile]


class Collection:
    """The documents of `inputs`, in order. It can be iterated more than once.

    An unreadable table that is itself one of `inputs` raises `InputError`. Any other fault yields a failed document.
    `metadata_table` has one row per input file, whose columns are added to that file's documents.
    `open_outputs` identifies the files that this process writes to, which are never read.
    A multi-document file that changes after construction raises `InputChangedError` during iteration.
    """

    def __init__(
        self,
        inputs: Sequence[Path | Document],
        selection: ColumnSelection,
        *,
        metadata_table: Path | None = None,
        open_outputs: Sequence[os.stat_result] = (),
    ) -> None:
        self.selection = selection
        self.warnings: dict[str, None] = {}  # an ordered set
        self._open_outputs = open_outputs
        self._explicit_paths = {path for path in inputs if isinstance(path, Path)}
        self._metadata_table = metadata_table
        self._items = _make_names_unique([item for argument in inputs for item in self._expand_input(argument)])
        if metadata_table:
            self._items = join_metadata_table(self._items, metadata_table, self.warn)
        self._tables = [input_file for input_file in self.input_files if input_file.suffix in TABLE_READERS]
        self._is_export = cache(is_export)
        for suffix in {input_file.suffix for input_file in self.input_files} & READER_MODULES.keys():
            import_reader(suffix)  # report a missing extra before the run starts

    @property
    def input_files(self) -> list[InputFile]:
        return [item for item in self._items if isinstance(item, InputFile)]

    @property
    def input_paths(self) -> list[Path]:
        """Every file on disk that the collection reads, which an output must not replace."""
        paths = [input_file.path for input_file in self.input_files]
        return list(dict.fromkeys([*paths, self._metadata_table] if self._metadata_table else paths))

    def __iter__(self) -> Iterator[CollectionItem]:
        for item in self._items:
            if isinstance(item, InputFile) and self._has_multiple_documents(item):
                for document in self._read_documents(item):
                    item.check_unchanged()  # after the read, so that no row of another version is ever yielded
                    yield document
                item.check_unchanged()
            else:
                yield item

    def warn(self, message: str) -> None:
        self.warnings[message] = None

    def check_tables(self) -> None:
        """Raise now any `InputError` that iteration would raise later."""
        for table in self._tables:
            if self._is_explicit(table):
                list(islice(self._read_documents(table), 1))

    def scan_schema(self, progress: ProgressCallback = ignore_progress) -> CollectionSchema:
        """Read the tables and exports once, to count the documents and profile the user's columns."""
        document_count = 0
        columns: dict[str, ColumnProfile] = defaultdict(ColumnProfile)
        for index, item in enumerate(self._items):
            progress("Counting rows", index, len(self._items))
            document_count += self._profile_columns(item, columns) if isinstance(item, InputFile) else 1
        progress("Counting rows", len(self._items), len(self._items))
        return CollectionSchema(document_count, dict(columns))

    def compute_fingerprint(self) -> str:
        """Hash names, contents and metadata, so that inputs may be copied or touched but not modified."""
        digest = hashlib.sha256()
        compute_checksum = cache(_compute_checksum)  # the members of an archive share its path
        for item in self._items:
            if isinstance(item, Document):
                digest.update(ascii((item.id, item.text)).encode())
            else:
                digest.update(ascii((item.name, compute_checksum(item.path), *item.metadata)).encode())
        return digest.hexdigest()

    def _expand_input(self, argument: Path | Document) -> Iterator[CollectionItem]:
        if isinstance(argument, Document):
            yield argument
            return
        for item in exclude_outputs(argument, find_input_files(argument, self.warn), self._open_outputs, self.warn):
            if isinstance(item, Document):
                yield item
            elif item.path == argument and not argument.is_file():  # a pipe can be read only once
                yield read_file(item)
            else:
                yield replace(
                    item, metadata=tuple(parse_partition_columns(item).items()), version=read_version(item.path)
                )

    def _is_explicit(self, input_file: InputFile) -> bool:
        return input_file.member is None and input_file.path in self._explicit_paths

    def _has_multiple_documents(self, input_file: InputFile) -> bool:
        return input_file.suffix in TABLE_READERS or self._is_export(input_file)

    def _profile_columns(self, input_file: InputFile, columns: dict[str, ColumnProfile]) -> int:
        """Add the values of `input_file` to `columns`, and return its document count."""
        if self._has_multiple_documents(input_file):
            rows = (document.meta for document in self._read_documents(input_file))
        else:
            reader_columns = {PAGES_WITHOUT_TEXT_COLUMN: ""} if input_file.suffix == ".pdf" else {}
            rows = (row for row in [dict(input_file.metadata) | reader_columns])
        document_count = 0
        names: set[str] = set()
        for row in rows:
            document_count += 1
            names.update(row)
            for name, value in row.items():
                columns[name].add_value(value)
        reader = import_reader(input_file.suffix) if input_file.suffix in TABLE_READERS else None
        arrow_types = {}
        if names - dict(input_file.metadata).keys() and reader and hasattr(reader, "read_column_types"):
            arrow_types = reader.read_column_types(input_file)
        for name in names:
            columns[name].arrow_types.add(arrow_types.get(name))
        return document_count

    def _read_documents(self, input_file: InputFile) -> Iterator[Document]:
        is_table = input_file.suffix in TABLE_READERS
        id_prefix = "" if is_table and len(self._tables) == 1 else f"{input_file.name}:"
        row_count = 0
        try:
            with input_file.wrap_errors():
                if is_table:
                    documents = import_reader(input_file.suffix).read_documents(input_file, self.selection, self.warn)
                else:
                    documents = read_articles(input_file, self.warn)
                for document in documents:
                    row_count += 1
                    with_id = document if document.id else replace(document, id=f"{id_prefix}{row_count}")
                    yield _add_metadata(with_id, input_file)
        except InputError as error:
            if is_table and row_count == 0 and self._is_explicit(input_file):
                raise
            remainder = f" The rows after row {row_count:,} were not read." if row_count else ""
            yield _add_metadata(Document(input_file.name, "", error=f"{error}{remainder}"), input_file)
        else:
            if row_count == 0:
                self.warn(f"{input_file.name} has no rows.")


def read_file(input_file: InputFile) -> Document:
    """Return the document in a single-document file, with `error` set if it cannot be read."""
    try:
        with input_file.wrap_errors(), input_file.open() as stream:
            if input_file.suffix in PLAIN_TEXT_SUFFIXES:
                document = Document("", read_plain_text(stream))
            else:
                document = import_reader(input_file.suffix).read_document(read_limited(stream, MAX_FILE_BYTES))
        input_file.check_unchanged()
    except InputError as error:
        document = Document("", "", error=str(error))
    return _add_metadata(replace(document, id=input_file.name), input_file)


def read_plain_text(stream: IO[bytes]) -> str:
    text = decode_text(read_limited(stream, _MAX_BYTES_PER_CHARACTER * MAX_CHARACTERS))
    if error := get_length_error(text):
        raise InputError(error)
    return text


def estimate_char_count(item: CollectionItem) -> int:
    """Estimate the length of an item's text without reading the file."""
    if isinstance(item, Document):
        return len(item.text)
    try:
        byte_count = item.member.byte_count if item.member else item.path.stat().st_size
    except OSError:
        return 0
    if is_gzip(item.name):
        byte_count *= _GZIP_RATIO
    is_plain_text = item.suffix in PLAIN_TEXT_SUFFIXES
    return min(byte_count if is_plain_text else byte_count // _MARKUP_BYTES_PER_CHARACTER, MAX_CHARACTERS)


def _add_metadata(document: Document, input_file: InputFile) -> Document:
    """Add the file's columns. A document's own non-blank value takes precedence."""
    if not input_file.metadata:
        return document
    additions = {name: value for name, value in input_file.metadata if is_blank(document.meta.get(name))}
    return replace(document, meta={**document.meta, **additions})


def _make_names_unique(items: list[CollectionItem]) -> list[CollectionItem]:
    """If two files have the same name, name every file by its full path."""
    names = [item.name for item in items if isinstance(item, InputFile)]
    if len(set(names)) == len(names):
        return items
    return [replace(item, name=item.full_path.as_posix()) if isinstance(item, InputFile) else item for item in items]


def _compute_checksum(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None  # reading the file reports the cause
