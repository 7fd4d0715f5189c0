"""Journal entries for tabular output: a document's id, metadata and opinion rows as one line of JSON.

Tables preserve the types of metadata values, so a type that JSON lacks is stored with a type tag.
"""

import json
from base64 import b64decode
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from opinor.document import Document
from opinor.formats.tabular.cell_values import format_cell
from opinor.formats.tabular.opinion_table import Row, build_opinion_rows

_TYPE_KEY = "\0type"
_PARSERS: dict[type, Callable[[Any], object]] = {
    datetime: datetime.fromisoformat,  # before its base class, date
    date: date.fromisoformat,
    time: time.fromisoformat,
    timedelta: lambda microseconds: timedelta(microseconds=int(microseconds)),
    Decimal: Decimal,
    bytes: b64decode,
    UUID: UUID,
    tuple: tuple,
}
_PARSERS_BY_TYPE_NAME = {value_type.__name__: parser for value_type, parser in _PARSERS.items()}


def serialize_table_entry(document: Document) -> bytes:
    """Build the rows here, in the worker, to minimize the single-core work of writing the table."""
    entry = [document.id, _encode_value(document.meta), build_opinion_rows(document)]
    return json.dumps(entry).encode() + b"\n"


def parse_table_entry(line: bytes) -> tuple[str, dict[str, Any], list[Row]]:
    """The inverse of `serialize_table_entry`."""
    document_id, meta, rows = _DECODER.decode(line.decode())
    return document_id, meta, rows


def _encode_value(value: object) -> object:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, dict):
        return {key: _encode_value(element) for key, element in value.items()}
    if isinstance(value, list):
        return [_encode_value(element) for element in value]
    if isinstance(value, tuple):  # a key-value pair of a Parquet map
        return {_TYPE_KEY: "tuple", "value": _encode_value(list(value))}
    value_type = next((candidate for candidate in _PARSERS if isinstance(value, candidate)), None)
    text = format_cell(value // timedelta(microseconds=1) if isinstance(value, timedelta) else value)
    return {_TYPE_KEY: value_type.__name__, "value": text} if value_type else text


def _decode_object(fields: dict[str, Any]) -> object:
    if _TYPE_KEY not in fields:
        return fields
    return _PARSERS_BY_TYPE_NAME[fields[_TYPE_KEY]](fields["value"])


_DECODER = json.JSONDecoder(object_hook=_decode_object)
