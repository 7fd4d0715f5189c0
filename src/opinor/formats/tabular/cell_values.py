"""Test table cells for missing values, and convert them to text."""

import json
import math
import re
from base64 import b64encode
from datetime import date, time

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"\s*[+-]?(?:\d[\d.,]*|\.\d+)(?:[eE][+-]?\d+)?%?\s*|-+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def escape_formula(text: str) -> str:
    """Prefix an apostrophe if a spreadsheet would evaluate `text` as a formula. A number such as -5 is unchanged."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def replace_surrogates(text: str) -> str:
    """Replace each lone surrogate, which UTF-8 cannot encode, with U+FFFD. Offsets are preserved."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def is_blank(value: object) -> bool:
    return not value or value.isspace() if isinstance(value, str) else is_missing(value)


def format_cell(value: object) -> str:
    """Return '' for a missing value, ISO 8601 for a date, JSON for a list and Base64 for bytes."""
    if isinstance(value, str):
        return value
    if is_missing(value):
        return ""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return b64encode(value).decode()
    if isinstance(value, list | tuple | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=format_cell)
    return str(value)
