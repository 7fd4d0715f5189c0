"""The article type that every export parser returns, and the normalization of its fields."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_YEAR = r"(?P<year>(?:1[5-9]|20)\d\d)\b"
_DATE_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_MONTH} (?P<day>\d\d?)(?: ?[-/] ?(?:[a-z]{{3,9}} )?\d\d?)?,? {_YEAR}",
        rf"\b(?P<day>\d\d?)\.? {_MONTH},? {_YEAR}",
        rf"\b{_MONTH},? {_YEAR}",
    )
]
_BYLINE_PREFIX = re.compile(r"(?i)^by:? ")


@dataclass(frozen=True, slots=True, kw_only=True)
class Article:
    text: str
    headline: str | None = None
    outlet: str | None = None
    date: str | None = None  # ISO 8601 where it can be parsed, otherwise as printed
    byline: str | None = None
    section: str | None = None


@dataclass(frozen=True, slots=True)
class ParsedExport:
    database: str
    articles: list[Article]
    expected_counts: dict[str, int] = field(default_factory=dict)  # by a description of the marker that states each


def parse_date(text: str) -> str | None:
    """Return the first date with an English month name in `text`, as YYYY-MM-DD or YYYY-MM."""
    for pattern in _DATE_PATTERNS:
        if match := pattern.search(text):
            year, month = int(match["year"]), _MONTHS.index(match["month"].casefold()) + 1
            if "day" not in pattern.groupindex:
                return f"{year}-{month:02}"
            with suppress(ValueError):
                return date(year, month, int(match["day"])).isoformat()
    return None


def normalize_date(text: str | None) -> str | None:
    return text and (parse_date(text) or text)


def normalize_byline(byline: str | None) -> str | None:
    return _BYLINE_PREFIX.sub("", byline or "").strip(" ;,") or None


def collapse_lines(lines: Iterable[str]) -> str | None:
    """Join `lines` into one line with single spaces, or return None if they are blank."""
    return " ".join(word for line in lines for word in line.split()) or None


def join_body(lines: Iterable[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()


def find_line(pattern: re.Pattern[str], lines: Sequence[str], start: int = 0) -> int | None:
    """Return the index of the first line from `start` that fully matches `pattern` when stripped."""
    return next((index for index in range(start, len(lines)) if pattern.fullmatch(lines[index].strip())), None)


def count_lines(pattern: re.Pattern[str], lines: Iterable[str]) -> int:
    return sum(bool(pattern.fullmatch(line.strip())) for line in lines)
