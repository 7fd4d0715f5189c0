"""Find the name of a document's author in its metadata."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

_DEFAULT_AUTHOR_COLUMNS = ("author", "byline", "speaker")
_BYLINE_PREFIX = re.compile(r"\Aby:? ", re.IGNORECASE)
_MISSING_VALUE = re.compile(r"(?i:none|null|n/a|unknown)|nan|NaN|NA|[-?]*")
# What follows a name in a byline: contact details, a job title, or an outlet in capitals after a mixed-case full name.
_CONTACT_DETAILS = re.compile(r"(?<=\w)[.,;|]? (?:[|-] )?[<(]?(?:(?i:e-?mail|twitter):|[\w.+-]{0,64}@\w)")
_JOB_TITLE = re.compile(r", ?(?i:(?:\w+ ){0,3}(?:writer|correspondent|reporter|editor)s?$|special (?:to|for) )")
_OUTLET = re.compile(r"\A[^,]{1,80} [^, ]{0,40}[a-z](?=, [A-Z][A-Z ]+$)")


def find_author_column(names: Iterable[str], author_column: str | None = None) -> str | None:
    """Return the name that matches `author_column`, or else a default name, ignoring letter case and outer spaces."""
    names = list(names)
    if author_column in names:
        return author_column
    name_by_key = {str(name).strip().casefold(): name for name in reversed(names)}
    keys = _DEFAULT_AUTHOR_COLUMNS if author_column is None else [str(author_column).strip().casefold()]
    return next((name_by_key[key] for key in keys if key in name_by_key), None)


def get_author(meta: Mapping[str, Any], author_column: str | None) -> str | None:
    column = find_author_column(meta, author_column) if meta else None
    value = None if column is None else meta[column]
    if type(value) is int:  # a respondent's number
        return str(value)
    return _parse_byline(" ".join(value.split())) if isinstance(value, str) else None


def _parse_byline(byline: str) -> str | None:
    name = _BYLINE_PREFIX.sub("", byline)
    for suffix_pattern in (_CONTACT_DETAILS, _JOB_TITLE):
        name = suffix_pattern.split(name, maxsplit=1)[0]
    if match := _OUTLET.match(name):
        name = match[0]
    return None if _MISSING_VALUE.fullmatch(name) else name
