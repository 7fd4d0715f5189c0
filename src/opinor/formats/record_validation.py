"""Validate a JSON record against its own text, and convert it to a `Document`.

Nearly every check relates offsets to the record's text, which a schema library would leave to custom validators.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from opinor.document import KINDS, POLARITIES, Document, Opinion, Span
from opinor.errors import InputError
from opinor.spans import Range

_JSON_TYPE_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "a string", bool: "true or false"}


def parse_record(record: Mapping[str, Any]) -> Document:
    if not isinstance(record, Mapping):
        raise InputError(f"A record must be an object, but found {record!r:.60}.")
    raw_id = record.get("id")
    document_id = str(raw_id) if type(raw_id) is int else _require_type(raw_id, str, "id")
    try:
        text = _require_type(record.get("text"), str, "text")
        items = _allow_type(record.get("opinions"), list, "opinions") or []
        opinions = [_parse_opinion(item, text, f"opinion {number}") for number, item in enumerate(items, 1)]
        return Document(
            id=document_id,
            text=text,
            opinions=tuple(sorted(opinions, key=lambda opinion: opinion.expression.range)),
            meta=_allow_type(record.get("meta"), dict, "meta") or {},
            error=_allow_type(record.get("error"), str, "error"),
            sentences=_parse_ranges(record.get("sentences"), text, "sentences"),
            subjective=_parse_ranges(record.get("subjective"), text, "subjective"),
        )
    except InputError as error:
        raise InputError(f"document {document_id!r}: {error}") from None


def _parse_opinion(value: object, text: str, location: str) -> Opinion:
    record = _require_type(value, dict, location)
    source, polarity, confidence = record.get("source"), record.get("polarity"), record.get("confidence")
    targets = _allow_type(record.get("targets"), list, f"{location}, targets")
    if confidence is not None and not (isinstance(confidence, int | float) and 0 <= confidence <= 1):
        raise InputError(f"{location}, confidence is {confidence!r:.40}. Use a number from 0 to 1.")
    return Opinion(
        expression=_parse_span(record.get("expression"), text, f"{location}, expression"),
        source=None if source is None else _parse_span(source, text, f"{location}, source"),
        kind=_parse_choice(record.get("kind") or "opinion", KINDS, f"{location}, kind"),
        targets=None if targets is None else tuple(_parse_target(target, text, location) for target in targets),
        polarity=None if polarity is None else _parse_choice(polarity, POLARITIES, f"{location}, polarity"),
        holder=_allow_type(record.get("holder"), str, f"{location}, holder"),
        via=_parse_strings(record.get("via"), f"{location}, via"),
        confidence=confidence,
        agents=_parse_strings(record.get("agents"), f"{location}, agents"),
        by_author=bool(_allow_type(record.get("by_author"), bool, f"{location}, by_author")),
    )


def _parse_target(value: Any, text: str, opinion_location: str) -> Span:
    location = f"{opinion_location}, target"
    span = _parse_span(value, text, location)
    entity = _allow_type(value.get("entity"), str, f"{location}, entity")
    return replace(span, entity=entity) if entity else span


def _parse_span(value: object, text: str, location: str) -> Span:
    record = _require_type(value, dict, location)
    span = Span.of(text, _parse_range(record.get("start"), record.get("end"), text, location))
    if record.get("text", span.text) != span.text:
        raise InputError(
            f"{location} says {record['text']!r:.80}, but the text at {span.start}:{span.end} is {span.text!r:.80}. "
            "Correct the offsets: they count code points from 0, and the end is exclusive."
        )
    return span


def _parse_ranges(value: object, text: str, key: str) -> tuple[Range, ...] | None:
    if value is None:
        return None
    pairs = _require_type(value, list, key)
    if any(not isinstance(pair, list) or len(pair) != 2 for pair in pairs):
        raise InputError(f"'{key}' must be a list of [start, end] pairs.")
    return tuple(sorted(_parse_range(start, end, text, f"a range in '{key}'") for start, end in pairs))


def _parse_range(start: object, end: object, text: str, location: str) -> Range:
    if type(start) is not int or type(end) is not int or not 0 <= start < end:
        raise InputError(f"{location} runs from {start!r:.20} to {end!r:.20}. Use integers with 0 <= start < end.")
    if end > len(text):
        raise InputError(
            f"{location} ends at {end}, but the text has {len(text)} characters. "
            "If these are byte or UTF-16 offsets, convert them to code points."
        )
    return start, end


def _parse_strings(value: object, location: str) -> tuple[str, ...] | None:
    if value is None:
        return None
    return tuple(_require_type(item, str, location) for item in _require_type(value, list, location))


def _parse_choice(value: object, choices: tuple[str, ...], location: str) -> Any:
    """Return the member of `choices` that `value` names, in any letter case."""
    choice = _require_type(value, str, location).strip().lower()
    if choice not in choices:
        raise InputError(f"{location} is {value!r:.40}. Use one of: {', '.join(choices)}.")
    return choice


def _require_type[T](value: object, expected_type: type[T], location: str) -> T:
    if not isinstance(value, expected_type):
        actual = "is missing" if value is None else f"is {value!r:.60}"
        raise InputError(f"'{location}' must be {_JSON_TYPE_NAMES[expected_type]}, but {actual}.")
    return value


def _allow_type[T](value: object, expected_type: type[T], location: str) -> T | None:
    return None if value is None else _require_type(value, expected_type, location)
