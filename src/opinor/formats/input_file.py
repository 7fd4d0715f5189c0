"""One input file: on disk or in a zip archive, and optionally gzipped."""

import gzip
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import IO, Any, cast
from zipfile import ZipFile

from opinor.errors import InputError, OpinorError

WarningCallback = Callable[[str], object]
"""Receives a message about how a file was interpreted, for the run's summary."""

MAX_UNPACKED_BYTES = 2_000_000_000
_READ_BLOCK_BYTES = 1 << 20
_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{0,7}\Z")


class InputChangedError(InputError):
    """An input file was modified or removed after the run had listed it."""


def read_version(path: Path) -> tuple[int, int] | None:
    """Return the size and modification time of `path`, or None if it is inaccessible."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def ignore_warning(message: str) -> None:
    """The `WarningCallback` of a caller that prints no summary."""


def get_suffix(filename: str) -> str:
    """Return '.csv' for a.CSV and for a.csv.gz, and '' for a name such as 20.46.36-9539."""
    match = _SUFFIX.search(filename.lower().removesuffix(".gz"))
    return match[0] if match else ""


def is_gzip(filename: str) -> bool:
    return filename.lower().endswith(".gz")


def read_limited(stream: IO[bytes], max_bytes: int) -> bytes:
    """Read `stream` to its end, or raise `InputError` once it exceeds `max_bytes`."""
    data = bytearray()
    while block := stream.read(_READ_BLOCK_BYTES):
        data += block
        if len(data) > max_bytes:
            raise InputError(f"The size exceeds the limit of {max_bytes:,} bytes. Split it.")
    return bytes(data)


def check_unpacked_size(archive: ZipFile) -> None:
    """Check the declared sizes, which is enough because `zipfile` never reads past them."""
    byte_count = sum(member.file_size for member in archive.infolist())
    if byte_count > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The unpacked size, {byte_count:,} bytes, exceeds the limit of {MAX_UNPACKED_BYTES:,}. "
            "Unpack or split the file."
        )


@dataclass(frozen=True, slots=True)
class ArchiveMember:
    index: int  # in `ZipFile.infolist`, since names may repeat
    name: str
    byte_count: int


@dataclass(frozen=True, slots=True)
class InputFile:
    path: Path  # of the archive, if `member` is set
    name: str  # used in ids and messages
    member: ArchiveMember | None = None
    metadata: tuple[tuple[str, Any], ...] = ()  # columns that every document of this file receives
    version: tuple[int, int] | None = None  # `read_version(path)` when the file was listed

    @property
    def full_path(self) -> Path:
        """The path as if the archive were a directory."""
        return self.path / self.member.name if self.member else self.path

    @property
    def suffix(self) -> str:
        return get_suffix(self.full_path.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Yield a seekable stream of the decompressed content."""
        with self._open_stored() as stream:
            if is_gzip(self.full_path.name):
                with gzip.open(stream) as decompressed:
                    yield cast(IO[bytes], decompressed)
            else:
                yield stream

    def check_unchanged(self) -> None:
        """Raise `InputChangedError` if the file no longer has its recorded `version`."""
        if self.version and read_version(self.path) != self.version:
            raise InputChangedError(f"{self.path} changed during the run. Run again once nothing is writing to it.")

    def read_bytes(self, max_bytes: int) -> bytes:
        with self.open() as stream:
            return read_limited(stream, max_bytes)

    def get_random_access_source(self) -> Path | BytesIO:
        """Return the argument for a library that seeks, which is slow in a compressed stream."""
        if self.member or is_gzip(self.path.name):
            return BytesIO(self.read_bytes(MAX_UNPACKED_BYTES))
        return self.path

    @contextmanager
    def wrap_errors(self) -> Iterator[None]:
        """Convert any exception that a format's library raises in the block into an `InputError` naming this file."""
        try:
            yield
        except InputError as error:
            raise type(error)(f"{self.name}: {error}") from error
        except OpinorError:
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.strerror:
                raise InputError(f"{self.name} cannot be read: {error.strerror}.") from error
            raise InputError(
                f"{self.name} cannot be read ({type(error).__name__}: {error!s:.200}). "
                "Check that it is complete, has no password, and has the format that its suffix names."
            ) from error

    def _open_stored(self) -> IO[bytes]:
        if self.member is None:
            return self.path.open("rb")
        status = self.path.stat()
        archive = _open_archive(self.path.absolute(), status.st_mtime_ns, status.st_size)
        return archive.open(archive.infolist()[self.member.index])


@lru_cache(maxsize=2)
def _open_archive(path: Path, modified_time: int, byte_count: int) -> ZipFile:
    """Cached, since parsing the index once per member takes quadratic time. The last two arguments key the cache."""
    return ZipFile(path)
