"""Find the date column of a collection, and parse its values in the formats that people write."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from dateutil import parser

from opinor.aggregation.metadata import MetadataCollector, MetadataColumn, compute_column_key
from opinor.errors import InputError
from opinor.formatting import format_count

DateOrder = Literal["dmy", "mdy", "ymd"]
DATE_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
PERIOD_UNITS = ("year", "month", "week")

_ORDER_DESCRIPTIONS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}
_COLUMN_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# In descending order of how likely the column is to hold the publication date.
_COLUMN_NAME_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"date",
        r"(date )?(first )?(published|publish|publication|pub|posted)( ?(date|at|on|time))?( utc)?",
        r"date ?time|time ?stamp|(date )?created( (date|at|on|utc))?",
        r"(.* )?date( .*)?",
        r"day",
        r"time",
        r"year",
    )
]
_VALID_YEARS = range(1500, 2200)  # other years are placeholders, such as 9999-12-31
_MAX_VALUE_LENGTH = 80
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_UNIX_EPOCH = date(1970, 1, 1)
_MONTH_NAME = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?!\d)")
_COMPACT_DATE = re.compile(r"((?:1[5-9]|20)\d\d)(?:(\d\d)(?:(\d\d)(?:\d{4}|\d{6})?)?)?")
_SERIAL_NUMBER = re.compile(r"(\d{5}|\d{9,13})(?:\.\d+)?")
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)(?:\s*[/.-]\s*|\s)(\d\d?)(?:\s*[/.-]\s*|\s)(\d{4}|\d\d)(?![\d:])")
# Only these are passed to dateutil, which parses any other sequence of numbers month first.
_UNAMBIGUOUS_FORMAT = re.compile(rf"(?i)^\d{{4}}(?:\D|\d{{4}})|^\d\d?\D\d{{4}}$|{_MONTH_NAME}")
_FULL_YEAR = re.compile(r"(?<![\d+:])(?<!:\d\d-)(?<!:\d\d -)(?:1[5-9]|2[01])\d\d(?!\d)")
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_RANGE_END = rf"\s*(?:[-–—/&]|to|and)\s*{_DAY}"
# "March 2-4" and "2-4 March". dateutil would parse the second day as the year.
_DAY_RANGE = re.compile(
    rf"(?i)((?:{_MONTH_NAME})[a-z]*\.? {_DAY}){_RANGE_END}(?![\d:])"
    rf"|(?<![\d:-])({_DAY}){_RANGE_END}(?= (?:{_MONTH_NAME}))"
)


class PartialDate(NamedTuple):
    first_day: date
    precision: Literal["day", "month", "year"]

    def __str__(self) -> str:
        templates = {"year": "{0.year}", "month": "{0:%b} {0.year}", "day": "{0.day} {0:%b} {0.year}"}
        return templates[self.precision].format(self.first_day)

    def to_iso(self) -> str:
        """Return "2026-03-02", "2026-03" or "2026"."""
        return self.first_day.isoformat()[: {"year": 4, "month": 7, "day": 10}[self.precision]]

    def format_period(self, unit: str) -> str | None:
        """Return "2026", "2026-03" or the ISO week "2026-W10", or None if this date is less precise than `unit`."""
        if unit == "week":
            return f"{self.first_day:%G-W%V}" if self.precision == "day" else None
        if unit == "month":
            return None if self.precision == "year" else self.first_day.isoformat()[:7]
        return str(self.first_day.year)


@dataclass(frozen=True, kw_only=True)
class DateColumn:
    name: str
    dates: list[PartialDate | None]  # by document index
    order: DateOrder | None  # the order used for values such as 01/02/2026, if there are any
    invalid_values: list[str]

    def iter_warnings(self) -> Iterator[str]:
        if self.order:
            yield f"Numeric dates were read as {_ORDER_DESCRIPTIONS[self.order]}."
        if self.invalid_values:
            yield (
                f"The column {self.name!r} has {format_count(len(self.invalid_values), 'value')} that cannot be read "
                f"as a date, such as {self.invalid_values[0]!r:.60}."
            )


@dataclass(frozen=True, kw_only=True)
class DateParser:
    """Parses the column called `column_name`, or else the one whose name most suggests a publication date."""

    column_name: str | None = None
    order: DateOrder | None = None

    def __post_init__(self) -> None:
        if self.order not in (None, *DATE_ORDERS):
            raise InputError(f"date_order is {self.order!r}. Use one of: {', '.join(DATE_ORDERS)}.")

    def is_candidate(self, column_name: str) -> bool:
        if self.column_name is None:
            return _rank_column_name(column_name) is not None
        return compute_column_key(column_name) == compute_column_key(self.column_name)

    def parse_dates(self, metadata: MetadataCollector, document_ids: Sequence[str]) -> DateColumn | None:
        """Return None if there is no candidate column. Raise `InputError` if the column or the order is ambiguous."""
        if self.column_name is not None:
            return self._parse_columns([metadata.require_column(self.column_name)], document_ids)
        columns_by_rank: dict[int, list[MetadataColumn]] = {}
        for column in metadata.list_columns():
            if (rank := _rank_column_name(column.name)) is not None:
                columns_by_rank.setdefault(rank, []).append(column)
        best_ranked = None
        for rank in sorted(columns_by_rank):
            date_column = self._parse_columns(columns_by_rank[rank], document_ids)
            if any(date_column.dates):
                return date_column
            best_ranked = best_ranked or date_column
        return best_ranked

    def _parse_columns(self, columns: list[MetadataColumn], document_ids: Sequence[str]) -> DateColumn:
        values = _combine_columns(columns)
        interpretations = {value: _list_interpretations(value) for value in dict.fromkeys(values.values())}
        ambiguous_values = [value for value, by_order in interpretations.items() if len(set(by_order.values())) > 1]
        order = self.order
        if ambiguous_values and not order and not (order := _infer_order(interpretations, ambiguous_values)):
            example = ambiguous_values[0]
            document_id = next(document_ids[index] for index, value in values.items() if value == example)
            alternatives = " or ".join(f"{parsed} ({name})" for name, parsed in interpretations[example].items())
            raise InputError(
                f"document {document_id!r}: the date {example!r} in column {columns[0].name!r} may be {alternatives}, "
                "and the other dates do not determine the order. Pass --date-order."
            )
        dates_by_value = {
            value: by_order.get(order) if order else next(iter(by_order.values()), None)
            for value, by_order in interpretations.items()
        }
        return DateColumn(
            name=columns[0].name,
            dates=[dates_by_value.get(values.get(index, "")) for index in range(len(document_ids))],
            order=order if ambiguous_values else None,
            invalid_values=[value for value in values.values() if not dates_by_value[value]],
        )


def _combine_columns(columns: list[MetadataColumn]) -> dict[int, str]:
    """Equally ranked columns are one column if they never conflict, as when two input files name it differently."""
    values: dict[int, str] = {}
    for column in columns:
        if any(values.setdefault(index, value) != value for index, value in column.values.items()):
            names = ", ".join(repr(column.name) for column in columns)
            raise InputError(f"Several columns may hold the date: {names}. Select one with --date-column.")
    return values


@lru_cache(maxsize=1024)
def _rank_column_name(column_name: str) -> int | None:
    words = " ".join(_COLUMN_NAME_PART.findall(column_name)).lower()
    return next((rank for rank, pattern in enumerate(_COLUMN_NAME_PATTERNS) if pattern.fullmatch(words)), None)


def _infer_order(
    interpretations: Mapping[str, Mapping[DateOrder, PartialDate]], ambiguous_values: Iterable[str]
) -> DateOrder | None:
    """Return the order that is valid for the whole column: one 25/03/2026 determines every 01/02/2026."""
    valid_orders = [
        order for order in DATE_ORDERS if all(order in by_order for by_order in interpretations.values() if by_order)
    ]
    is_determined = all(
        len({interpretations[value][order] for order in valid_orders}) == 1 for value in ambiguous_values
    )
    return valid_orders[0] if is_determined else None


def _list_interpretations(value: str) -> dict[DateOrder, PartialDate]:
    """Return the meaning of `value` under each order that can parse it."""
    interpretations: dict[DateOrder, PartialDate] = {}
    if len(value) > _MAX_VALUE_LENGTH:
        return interpretations
    if not _UNAMBIGUOUS_FORMAT.search(value) and (match := _NUMERIC_DATE.search(value)):
        for order in DATE_ORDERS:
            fields = dict(zip(order, match.groups(), strict=True))
            if len(fields["y"]) > 1:
                year = int(fields["y"]) if len(fields["y"]) == 4 else _expand_year(int(fields["y"]))
                with suppress(ValueError):
                    interpretations[order] = PartialDate(date(year, int(fields["m"]), int(fields["d"])), "day")
    else:
        with suppress(ValueError, ArithmeticError):
            interpretations = dict.fromkeys(DATE_ORDERS, _parse_unambiguous_date(value))
    return {order: parsed for order, parsed in interpretations.items() if parsed.first_day.year in _VALID_YEARS}


def _expand_year(two_digit_year: int) -> int:
    """Documents are not dated in the future, so choose the latest century that is at most one year ahead."""
    latest_year = date.today().year + 1
    return latest_year - (latest_year - two_digit_year) % 100


def _parse_unambiguous_date(value: str) -> PartialDate:
    if match := _ISO_DATE.match(value) or _COMPACT_DATE.fullmatch(value.removesuffix(".0")):
        year, month, day = match.groups()
        first_day = date(int(year), int(month or 1), int(day or 1))
        return PartialDate(first_day, "day" if day else "month" if month else "year")
    if match := _SERIAL_NUMBER.fullmatch(value):
        digits = match[1]
        if len(digits) == 5:
            return PartialDate(_SPREADSHEET_EPOCH + timedelta(days=int(digits)), "day")
        seconds = int(digits) if len(digits) <= 10 else int(digits) / 1000
        return PartialDate(_UNIX_EPOCH + timedelta(seconds=seconds), "day")
    if not _UNAMBIGUOUS_FORMAT.search(value):
        raise ValueError(f"{value!r} has no month name and does not start with a year")
    return _parse_with_dateutil(_DAY_RANGE.sub(r"\1\2", value))


def _parse_with_dateutil(value: str) -> PartialDate:
    # dateutil fills missing fields from a default, so parsing with two defaults reveals which fields are present.
    first = parser.parse(value, default=datetime(2001, 1, 1), ignoretz=True).date()
    second = parser.parse(value, default=datetime(2003, 3, 3), ignoretz=True).date()
    has_year, has_month, has_day = first.year == second.year, first.month == second.month, first.day == second.day
    if not has_year or (has_day and not has_month):
        raise ValueError(f"{value!r} lacks a year or a month")
    if full_years := _FULL_YEAR.findall(value):
        if str(first.year) not in full_years:
            raise ValueError(f"another number in {value!r} was parsed as the year")
    elif str(first.year) not in value:
        first = first.replace(year=_expand_year(first.year % 100))
    return PartialDate(first, "day" if has_day else "month" if has_month else "year")
