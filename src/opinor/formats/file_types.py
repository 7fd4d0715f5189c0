"""Map a file's suffix to the module that reads it. Readers load slowly, so they are imported on first use."""

from importlib import import_module
from types import ModuleType

PLAIN_TEXT_SUFFIXES = frozenset(["", ".txt", ".text", ".md"])
HTML_SUFFIXES = frozenset([".html", ".htm", ".xhtml"])
EXPORT_ONLY_SUFFIXES = frozenset([".rtf", ".xml"])
ARCHIVE_SUFFIX = ".zip"
DOCUMENT_READERS = {
    **dict.fromkeys(HTML_SUFFIXES, "documents.html"),
    **dict.fromkeys([".vtt", ".srt"], "documents.captions"),
    ".docx": "documents.docx",
    ".pdf": "documents.pdf",
}
TABLE_READERS = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], "tabular.csv"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "tabular.jsonl"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "tabular.excel"),
    **dict.fromkeys([".parquet", ".pq"], "tabular.parquet"),
}
READER_MODULES = DOCUMENT_READERS | TABLE_READERS
SUPPORTED_FORMATS = (
    "Opinor reads .txt, .md, .html, .docx, .pdf, .vtt, .srt, .csv, .tsv, .xlsx, .ods, .parquet and .jsonl, "
    "also in .gz and .zip files, and exports from Nexis, Factiva and ProQuest."
)


def import_reader(suffix: str) -> ModuleType:
    """A document reader defines `read_document(data)`; a table reader, `read_documents(file, selection, warn)`."""
    return import_module(f"opinor.formats.{READER_MODULES[suffix]}")
