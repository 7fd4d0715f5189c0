"""Formats with one document per file."""

MAX_FILE_BYTES = 200_000_000
PAGES_WITHOUT_TEXT_COLUMN = "pages_without_text"
