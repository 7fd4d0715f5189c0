"""Recognize an export by its content, and convert its articles to documents."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from importlib import import_module
from io import BytesIO
from zipfile import ZipFile

from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.documents import MAX_FILE_BYTES
from opinor.formats.encoding import decode_text
from opinor.formats.exports import factiva, nexis, proquest
from opinor.formats.exports.article import ParsedExport
from opinor.formats.file_types import HTML_SUFFIXES, PLAIN_TEXT_SUFFIXES
from opinor.formats.input_file import InputFile, WarningCallback

_TEXT_EXTRACTORS = dict.fromkeys(HTML_SUFFIXES, "html_blocks") | {".docx": "docx", ".pdf": "pdf", ".rtf": "rtf"}
_TEXT_PARSERS = (
    proquest.parse_export,
    factiva.parse_text_export,
    nexis.parse_uni_export,
    nexis.parse_classic_export,
)
_SIGNATURE = re.compile(
    rb"of \d+ DOCUMENT|End of Document|Client/Matter:|ProQuest ?document ID|ppsarticle|Document "
    + factiva.ACCESSION_NUMBER.encode()
)
_SIGNATURE_SCAN_BYTES = 4_000_000
_XML_TAG = re.compile(rb"<[^<>]*>")


def is_export(input_file: InputFile) -> bool:
    """Return whether the file is an export. An unreadable file is not; reading it as one document reports the cause."""
    suffix = input_file.suffix
    if suffix not in PLAIN_TEXT_SUFFIXES and suffix not in _TEXT_EXTRACTORS and suffix != ".xml":
        return False
    try:
        with input_file.wrap_errors():
            return _has_signature(input_file) and _parse_export(input_file) is not None
    except InputError:
        return False


def read_articles(input_file: InputFile, warn: WarningCallback) -> Iterator[Document]:
    """Yield a document for each article, and warn if their count differs from one that the file states."""
    export = _parse_export(input_file)
    if export is None:
        raise InputError("The file changed while it was being read. Run the command again.")
    article_count = len(export.articles)
    warn(f"{export.database} exports were split into articles.")
    for marker, expected_count in export.expected_counts.items():
        if expected_count != article_count:
            warn(
                f"{input_file.name}: the article count is {article_count:,}, but {expected_count:,} according to "
                f"{marker}. The export may be truncated or edited; download it again."
            )
            break
    for article in export.articles:
        columns = asdict(article)
        yield Document("", columns.pop("text"), meta=columns)


def _has_signature(input_file: InputFile) -> bool:
    """Search for an export's marker without converting the file, since this runs serially for every input."""
    if input_file.suffix == ".pdf":
        from opinor.formats.documents.pdf import read_last_page_text

        content = read_last_page_text(input_file.read_bytes(MAX_FILE_BYTES)).encode("utf-8", "replace")
    elif input_file.suffix == ".docx":
        with ZipFile(BytesIO(input_file.read_bytes(MAX_FILE_BYTES))) as package:
            names = [name for name in package.namelist() if re.fullmatch(r"word/document\d*\.xml", name)]
            content = _XML_TAG.sub(b"", package.open(names[0]).read(_SIGNATURE_SCAN_BYTES)) if names else b""
    else:
        with input_file.open() as stream:
            content = stream.read(_SIGNATURE_SCAN_BYTES).replace(b"\0", b"")  # so that UTF-16 matches too
    return _SIGNATURE.search(content) is not None


def _parse_export(input_file: InputFile) -> ParsedExport | None:
    data = input_file.read_bytes(MAX_FILE_BYTES)
    if input_file.suffix == ".xml":
        export = factiva.parse_xml_export(data)
        return export if export.articles else None
    if input_file.suffix in PLAIN_TEXT_SUFFIXES:
        text = decode_text(data)
    else:
        text = import_module(f"opinor.formats.documents.{_TEXT_EXTRACTORS[input_file.suffix]}").read_full_text(data)
    lines = text.replace("\r\r\n", "\n").replace("\xa0", " ").replace("\ufeff", "").splitlines()
    return next(filter(None, (parse(lines) for parse in _TEXT_PARSERS)), None)
