"""Read JSON Lines, JSON arrays and arrays wrapped in an object, and serialize records."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.encoding import read_lines
from opinor.formats.input_file import InputFile, WarningCallback
from opinor.formats.tabular.cell_values import format_cell
from opinor.formats.tabular.column_detection import (
    SAMPLE_ROWS,
    ColumnMapping,
    ColumnSelection,
    detect_columns,
    find_column,
    format_names,
    is_text_column_name,
)

MAX_NESTING_DEPTH = 100
_MAX_WRAPPER_DEPTH = 3
_MULTILINE_START = re.compile(r"\s*(?:[\[{]\s*\Z|\[\s*[{\]])")
_ARRAY_PUNCTUATION = re.compile(r"[\s,\[\]]*")
_RESULT_KEYS = frozenset(["opinions", "error", "sentences", "subjective"])
_DECODER = json.JSONDecoder(strict=False)  # accept raw tabs in strings

_KeyPath = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class JsonEntry:
    """A top-level object, or the reason why the value at `line_number` is not one."""

    line_number: int
    fields: dict[str, Any]
    error: str | None = None


def parse_entries(lines: Iterable[str]) -> Iterator[JsonEntry]:
    numbered_lines = ((number, line) for number, line in enumerate(lines, 1) if line and not line.isspace())
    first_line = next(numbered_lines, None)
    if first_line is None:
        return
    if _MULTILINE_START.match(first_line[1]):
        yield from _parse_multiline(chain([first_line], numbered_lines))
    else:
        yield from (_parse_line(number, line) for number, line in chain([first_line], numbered_lines))


def read_documents(input_file: InputFile, selection: ColumnSelection, warn: WarningCallback) -> Iterator[Document]:
    with input_file.open() as stream:
        entries = parse_entries(read_lines(stream))
        sample = list(islice(entries, SAMPLE_ROWS))
        if key_paths := _find_wrapped_arrays([entry.fields for entry in sample], selection):
            warn(f"{input_file.name}: the documents are in {format_names(['.'.join(path) for path in key_paths])}.")
            entries = _unwrap_entries(chain(sample, entries), key_paths)
            sample = list(islice(entries, SAMPLE_ROWS))
        mapping = ColumnMapping(selection.text or "text", selection.id or "id")
        if any(entry.fields for entry in sample):
            mapping = _detect_keys([entry.fields for entry in sample], selection)
            mapping.warn_if_detected(input_file.name, selection, warn)
        for entry in chain(sample, entries):
            yield _build_document(entry, mapping, f"{input_file.name}, line {entry.line_number}")


def serialize_record(document: Document) -> bytes:
    """Return the record as one line of strict JSON in UTF-8."""
    record = document.to_dict()
    if record["meta"]:  # JSON has no NaN, infinity or dates
        serialized_meta = json.dumps(record["meta"], default=format_cell)
        record["meta"] = json.loads(serialized_meta, parse_constant=lambda name: None if name == "NaN" else name)
    line = json.dumps(record, ensure_ascii=False)
    for separator in "\x85\u2028\u2029":  # some readers treat these as line breaks
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line.encode("utf-8", "backslashreplace") + b"\n"  # writes a lone surrogate as its JSON escape


def _parse_line(line_number: int, line: str) -> JsonEntry:
    try:
        return _build_entry(line_number, _DECODER.decode(line.rstrip().removesuffix(",")))
    except (ValueError, RecursionError) as error:
        return JsonEntry(line_number, {}, _describe_error(error))


def _parse_multiline(numbered_lines: Iterable[tuple[int, str]]) -> Iterator[JsonEntry]:
    """Parse an array or indented objects. Parsing stops at an error, since the next object cannot be located."""
    line_numbers, lines = zip(*numbered_lines, strict=True)
    text = "".join(line.rstrip("\r\n") + "\n" for line in lines)
    end = previous_start = line_index = 0
    while (punctuation := _ARRAY_PUNCTUATION.match(text, end)) and (start := punctuation.end()) < len(text):
        line_index += text.count("\n", previous_start, start)
        previous_start = start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            message = f"{_describe_error(error)} The rest of the file was not read."
            yield JsonEntry(line_numbers[line_index], {}, message)
            return
        yield _build_entry(line_numbers[line_index], value)


def _build_entry(line_number: int, value: object) -> JsonEntry:
    if isinstance(value, dict):
        return JsonEntry(line_number, value)
    description = "an array" if isinstance(value, list) else f"{json.dumps(value):.60}"
    return JsonEntry(line_number, {}, f'found {description} instead of an object such as {{"text": "..."}}.')


def _describe_error(error: Exception) -> str:
    cause = f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else f"{error!s:.80}"
    return f"not valid JSON ({cause}). Write one object per line."


def _detect_keys(rows: Sequence[Mapping[str, Any]], selection: ColumnSelection) -> ColumnMapping:
    return detect_columns(list(dict.fromkeys(chain.from_iterable(rows))), rows, selection)


def _find_wrapped_arrays(objects: Sequence[Mapping[str, Any]], selection: ColumnSelection) -> list[_KeyPath]:
    """If `objects` are envelopes such as {"status": "ok", "articles": [...]}, return the paths of their documents."""
    with suppress(InputError):
        text_key = _detect_keys(objects, selection).text
        # An envelope's "message" or "description" may look like prose.
        if selection.text or len(objects) > 1 or (is_text_column_name(text_key) and text_key != "message"):
            return []
    arrays: dict[_KeyPath, list[Any]] = {}
    for fields in objects:
        for path, array in _find_object_arrays(fields, ()):
            arrays.setdefault(path, []).extend(row for row in array[:SAMPLE_ROWS] if isinstance(row, dict))
    text_keys, errors = {}, []
    for path, rows in sorted(arrays.items(), key=lambda item: -len(item[1])):
        try:
            text_keys[path] = _detect_keys(rows, selection).text
        except InputError as error:
            errors.append(error)
    if not text_keys:
        if errors and len(objects) == 1 and not selection.text and all(map(_is_short_value, objects[0].values())):
            raise errors[0]  # list the documents' keys, not the envelope's
        return []
    best_key = max(text_keys.values(), key=is_text_column_name)
    return [path for path in arrays if text_keys.get(path) == best_key]


def _is_short_value(value: object) -> bool:
    return not isinstance(value, str) or " " not in value


def _find_object_arrays(fields: Mapping[str, Any], parent_path: _KeyPath) -> Iterator[tuple[_KeyPath, list[Any]]]:
    for key, value in fields.items():
        path = (*parent_path, key)
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield path, value
        elif isinstance(value, dict) and len(path) < _MAX_WRAPPER_DEPTH:
            yield from _find_object_arrays(value, path)


def _unwrap_entries(entries: Iterable[JsonEntry], key_paths: Sequence[_KeyPath]) -> Iterator[JsonEntry]:
    for entry in entries:
        arrays = [array for path, array in _find_object_arrays(entry.fields, ()) if path in key_paths]
        if not arrays:
            yield replace(entry, error=entry.error or f"the object has no documents in {'.'.join(key_paths[0])!r}.")
        yield from (_build_entry(entry.line_number, value) for value in chain.from_iterable(arrays))


def _exceeds_nesting_limit(fields: dict[str, Any]) -> bool:
    containers: list[Any] = [fields]
    for _ in range(MAX_NESTING_DEPTH):
        children = chain.from_iterable(value.values() if type(value) is dict else value for value in containers)
        containers = [child for child in children if isinstance(child, dict | list)]
        if not containers:
            return False
    return True


def _build_document(entry: JsonEntry, mapping: ColumnMapping, location: str) -> Document:
    if entry.error:
        return Document("", "", error=f"{location}: {entry.error}")
    if _exceeds_nesting_limit(entry.fields):  # pickling and serializing recurse
        return Document("", "", error=f"{location}: nesting depth exceeds the limit of {MAX_NESTING_DEPTH}.")
    keys = list(entry.fields)
    mapping = ColumnMapping(find_column(mapping.text, keys) or mapping.text, find_column(mapping.id or "id", keys))
    document = mapping.build_document(entry.fields, location)
    meta, error = dict(document.meta), document.error
    if isinstance(meta.get("opinions"), list):  # an Opinor record, whose results the new ones replace
        if not document.text and isinstance(meta.get("error"), str):
            error = meta["error"]
        meta = {key: value for key, value in meta.items() if key not in _RESULT_KEYS}
    if isinstance(nested_meta := meta.get("meta"), dict) and not nested_meta.keys() & meta.keys():
        meta = nested_meta | {key: value for key, value in meta.items() if key != "meta"}
    return replace(document, meta=meta, error=error)
