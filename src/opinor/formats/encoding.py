"""Decode text files: UTF-8, UTF-16 or UTF-32, with any byte that is invalid in UTF-8 read as Windows-1252."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from typing import IO

from opinor.errors import InputError

MAX_LINE_LENGTH = 200_000_000
_ERROR_HANDLER = "opinor.windows-1252"
_BINARY_CHECK_LENGTH = 2000
_BINARY_DATA = re.compile(r"(?:[\1-\7\x0e-\x19][^\1-\7\x0e-\x19]{0,40}){12}")


def decode_text(data: bytes) -> str:
    """Return the text with its original line endings and without a byte-order mark."""
    return "".join(read_lines(io.BytesIO(data)))


def decode_utf8(data: bytes) -> str:
    """Decode a value that should be UTF-8, reading any invalid bytes as `read_lines` does."""
    return data.decode("utf-8", _ERROR_HANDLER)


def read_lines(stream: IO[bytes]) -> Iterator[str]:
    """Yield the lines of a seekable `stream`, each with its LF, CRLF or CR. Raise `InputError` for binary data."""
    encoding = json.detect_encoding(stream.read(4))  # the standard library's only byte-order mark sniffer
    stream.seek(0)
    with io.TextIOWrapper(stream, encoding, _ERROR_HANDLER, newline="") as text_stream:
        line = _read_line(text_stream)
        if _BINARY_DATA.search(line, 0, _BINARY_CHECK_LENGTH):
            raise InputError("The file contains binary data. Save it as UTF-8 text.")
        while line:
            yield line
            line = _read_line(text_stream)


def _read_line(text_stream: IO[str]) -> str:
    try:
        line = text_stream.readline(MAX_LINE_LENGTH + 1)
    except UnicodeDecodeError as error:
        raise InputError(f"The file is not valid {error.encoding} ({error.reason}). Save it as UTF-8 text.") from error
    if len(line) > MAX_LINE_LENGTH:
        raise InputError(f"Line length exceeds the limit of {MAX_LINE_LENGTH:,} characters. Split the file.")
    return line


def _decode_invalid_bytes(error: UnicodeError) -> tuple[str | bytes, int]:
    """Codec error handler. It decodes only the invalid bytes, so that one of them cannot corrupt the rest of a line."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    if error.encoding == "utf-8":
        return error.object[error.start : error.end].decode("windows-1252", "replace"), error.end
    return codecs.lookup_error("surrogatepass")(error)


codecs.register_error(_ERROR_HANDLER, _decode_invalid_bytes)
