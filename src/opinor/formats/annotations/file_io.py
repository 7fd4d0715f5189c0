"""File reading and document metadata, shared by the annotation formats."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.encoding import decode_text
from opinor.formats.tabular.jsonl import serialize_record

JsonObject = dict[str, Any]


def read_text(path: Path) -> str:
    try:
        return decode_text(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Export it again, or correct that position.") from error


def write_json_array(items: Iterable[JsonObject], file: IO[bytes]) -> None:
    """Stream `items` as a JSON array with one item per line."""
    file.write(b"[")
    for index, item in enumerate(items):
        file.write(f"{',' if index else ''}\n{json.dumps(item)}".encode())
    file.write(b"\n]\n")


def get_passthrough_fields(document: Document) -> JsonObject:
    """Return the record fields that an annotation tool stores without editing them, such as `id` and `meta`."""
    record = json.loads(serialize_record(replace(document, text="", opinions=())))
    return {name: value for name, value in record.items() if name not in ("text", "opinions", "error")}
