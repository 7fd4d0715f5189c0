"""Expand a path into input files: a directory recursively, and a zip archive like a directory."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.exports import is_export
from opinor.formats.file_types import (
    ARCHIVE_SUFFIX,
    EXPORT_ONLY_SUFFIXES,
    PLAIN_TEXT_SUFFIXES,
    READER_MODULES,
    SUPPORTED_FORMATS,
    TABLE_READERS,
)
from opinor.formats.input_file import ArchiveMember, InputFile, WarningCallback, check_unpacked_size

CollectionItem = Document | InputFile
"""A single-document file is passed on unread, so that the workers share the cost of converting it."""

_IGNORED_PREFIXES = (".", "~$", "__MACOSX", "_SUCCESS", "Thumbs.db", "desktop.ini")
_JOURNAL_SUFFIX = ".partial"
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_MAX_LISTED_SUFFIXES = 8


def find_input_files(path: Path, warn: WarningCallback) -> list[CollectionItem]:
    """Return the supported files at `path`, sorted by name, and a failed document for each unreadable subdirectory."""
    input_file = InputFile(path, path.name)
    if path.is_dir():
        return _select_supported(path, list(_walk_directory(path, warn)), warn)
    if not path.exists():
        hint = " To pass a text instead of a file, use --text." if " " in path.name and not input_file.suffix else ""
        raise InputError(f"There is no file or directory {str(path)!r}.{hint}")
    if not path.is_file() and input_file.suffix not in PLAIN_TEXT_SUFFIXES:
        raise InputError(f"{path} is a pipe or a device, which can only be read as plain text. Save it first.")
    if input_file.suffix == ARCHIVE_SUFFIX:
        return _select_supported(path, _list_archive(input_file, name_prefix=""), warn)
    if not _is_supported(input_file):
        raise InputError(
            f"{path} has the unsupported suffix {input_file.suffix}. {SUPPORTED_FORMATS} "
            "Save it as one of these; if it is plain text, use: opinor extract - < FILE"
        )
    return [input_file]


def parse_partition_columns(input_file: InputFile) -> dict[str, str | None]:
    """Return the columns that Hive-style partitioning stores only in directory names, such as outlet=Gazette/."""
    if input_file.suffix not in TABLE_READERS:
        return {}
    directory_names = list(takewhile(lambda name: "=" in name[1:], reversed(input_file.full_path.parent.parts)))
    pairs = (name.split("=", 1) for name in reversed(directory_names))
    return {unquote(column): None if value == _NULL_PARTITION else unquote(value) for column, value in pairs}


def _is_supported(input_file: InputFile) -> bool:
    if input_file.suffix in EXPORT_ONLY_SUFFIXES:
        return is_export(input_file)
    return input_file.suffix in PLAIN_TEXT_SUFFIXES or input_file.suffix in READER_MODULES


def _select_supported(path: Path, items: list[CollectionItem], warn: WarningCallback) -> list[CollectionItem]:
    supported: list[CollectionItem] = []
    skipped_suffixes = Counter[str]()
    for item in items:
        if isinstance(item, Document) or _is_supported(item):
            supported.append(item)
        else:
            skipped_suffixes[item.suffix] += 1
    if skipped_suffixes:
        counts = (f"{count:,} {suffix}" for suffix, count in skipped_suffixes.most_common(_MAX_LISTED_SUFFIXES))
        warn(f"{path}: files in unsupported formats were skipped ({', '.join(counts)}).")
    if not supported:
        raise InputError(f"{path} contains no files to read. {SUPPORTED_FORMATS}")
    return supported


def _walk_directory(root: Path, warn: WarningCallback) -> Iterator[CollectionItem]:
    """Traverse depth-first. Symlinks are followed, except to a directory that is already being traversed."""
    stack = [(root, frozenset[Path]())]
    while stack:
        path, ancestors = stack.pop()
        input_file = InputFile(path, path.relative_to(root).as_posix())
        try:
            if not path.is_dir():
                yield from _expand_file(input_file, warn)
            elif (real_path := path.resolve()) not in ancestors and (path == root or path.suffix != _JOURNAL_SUFFIX):
                child_ancestors = ancestors | {real_path}
                stack += ((child, child_ancestors) for child in reversed(_list_directory(input_file)))
        except InputError as error:
            if path == root:
                raise InputError(f"{root}{str(error).removeprefix(input_file.name)}") from error
            yield Document(input_file.name, "", error=str(error))


def _list_directory(directory: InputFile) -> list[Path]:
    with directory.wrap_errors(), os.scandir(directory.path) as entries:
        names = sorted(entry.name for entry in entries if not entry.name.startswith(_IGNORED_PREFIXES))
    return [directory.path / name for name in names]


def _expand_file(input_file: InputFile, warn: WarningCallback) -> list[CollectionItem]:
    path = input_file.path
    if not path.is_file() and path.exists():  # a pipe or a socket; a broken or looping symlink fails when it is read
        return []
    if input_file.suffix != ARCHIVE_SUFFIX:
        return [input_file]
    if path.with_suffix("").is_dir():
        warn(f"{input_file.name} was skipped, as the directory {path.stem} is next to it. To read it, pass its path.")
        return []
    return _list_archive(input_file, name_prefix=f"{input_file.name}/")


def _list_archive(archive_file: InputFile, name_prefix: str) -> list[CollectionItem]:
    """List the members without extracting them. An archive within the archive counts as an unsupported file."""
    with archive_file.wrap_errors(), ZipFile(archive_file.path) as archive:
        check_unpacked_size(archive)
        entries = archive.infolist()
    members = []
    for index, entry in enumerate(entries):
        member_name = entry.filename.replace("\\", "/")  # Windows PowerShell writes backslashes
        parts = [part for part in member_name.split("/") if part not in ("", ".", "..")]
        if parts and not member_name.endswith("/") and not any(part.startswith(_IGNORED_PREFIXES) for part in parts):
            members.append(ArchiveMember(index, "/".join(parts), entry.file_size))
    members.sort(key=lambda member: member.name.split("/"))
    return [InputFile(archive_file.path, name_prefix + member.name, member) for member in members]
