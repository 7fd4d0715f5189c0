from datetime import date

import pytest

from opinor import InputError
from opinor.aggregation.date_parsing import DateParser
from opinor.aggregation.metadata import MetadataCollector


def parse_column(*metas, column=None, order=None):
    date_parser = DateParser(column_name=column, order=order)
    metadata = MetadataCollector(lambda name, _: date_parser.is_candidate(name))
    for meta in metas:
        metadata.add_document(meta)
    return date_parser.parse_dates(metadata, [f"a{index}" for index in range(len(metas))])


def parse_values(*values, order=None):
    date_column = parse_column(*({"date": value} for value in values), order=order)
    return [parsed and str(parsed) for parsed in date_column.dates]


@pytest.mark.parametrize(
    "value",
    [
        "2026-03-02",
        " 2026-03-02T23:30:00-08:00 ",
        "2026-03-02 00:00:00",
        "2026/03/02",
        "2026.3.2",
        "2 March 2026",
        "March 2nd, 2026",
        "Monday, 2 MAR. 2026",
        "02-Mar-26",
        "March 2, 2026 at 5:30 p.m. EST",
        "Mon, 02 Mar 2026 09:15:00 GMT",
        "Mon Mar 02 09:15:00 +0000 2026",
        "March 2-4, 2026",
        "March 2nd to 4th, 2026",
        "2–4 March 2026",
        "Mon, 02 Mar 26 09:15:00 -2000",
        20260302,
        20260302.0,
        "20260302091500",
        "20260302T091500Z",
        46083,
        46083.75,
        1772442900,
        1772442900000,
        date(2026, 3, 2),
    ],
)
def test_common_formats_are_parsed(value):
    assert parse_values(value) == ["2 Mar 2026"]


def test_missing_fields_are_not_filled_in():
    assert parse_values("March 2026", "2026-03", "03/2026", 2026, "2 March", "09:15") == [
        *["Mar 2026"] * 3,
        "2026",
        None,
        None,
    ]


def test_invalid_values_are_listed():
    invalid_values = ["n/a", "2026-02-30", "31/31/2026", "9999-12-31", "7", "9" * 30]
    date_column = parse_column(*({"date": value} for value in ["2026-03-02", None, "", *invalid_values]))
    assert date_column.invalid_values == invalid_values
    assert date_column.dates[1:] == [None] * 8


def test_one_date_determines_the_order_of_the_whole_column():
    assert parse_values("01/02/2026", "25/03/2026 14:30") == ["1 Feb 2026", "25 Mar 2026"]
    assert parse_values("1/2/26", "3/25/26", "2026-04-01") == ["2 Jan 2026", "25 Mar 2026", "1 Apr 2026"]
    assert parse_values("02.02.2026") == ["2 Feb 2026"]


@pytest.mark.parametrize(
    "values",
    [
        ["01/02/2026", "03/04/2026"],
        ["01/02/2026", "25/03/2026", "03/25/2026"],
        ["Mon 1.2.2026"],
        ["15/03/24"],
        ["01 02 2026"],
        ["1_2_2026"],
        ["010226"],
        ["1, 2, 2026"],
    ],
)
def test_an_ambiguous_date_is_not_parsed(values):
    try:
        assert parse_values(*values)[0] is None
    except InputError as error:
        assert f"'a0': the date '{values[0]}'" in str(error)
        assert "--date-order" in str(error)


def test_an_explicit_order_is_used():
    assert parse_values("01/02/2026", "2026-05-06", order="mdy") == ["2 Jan 2026", "6 May 2026"]
    assert parse_values("01/02/2026", "03/25/2026", order="dmy") == ["1 Feb 2026", None]
    assert parse_values("24/03/15", order="ymd") == ["15 Mar 2024"]


@pytest.mark.parametrize("name", ["Date", " DATE ", "publishedAt", "pub_date", "Publication Date", "created_at"])
def test_the_column_is_detected_by_its_name(name):
    assert parse_column({"candidate": "2001", "update": "2002", "crawl_date": "2003", name: "2026-03-02"}).name == name


def test_equally_ranked_columns_are_an_error():
    meta = {"start_date": "2026-03-02", "end_date": "2026-04-02"}
    with pytest.raises(InputError, match=r"'start_date', 'end_date'.*--date-column"):
        parse_column(meta)
    assert str(parse_column(meta, column="End_Date").dates[0]) == "2 Apr 2026"


def test_a_column_without_valid_dates_is_skipped():
    assert parse_column({"day": "Monday", "time": "09:15", "year": 2026}).name == "year"
    assert parse_column({"author": "Ines Varga"}) is None


def test_no_other_number_is_parsed_as_the_year():
    assert parse_values("March 2-4", "March 2, 4, 2026", "2026-03-02") == [None, None, "2 Mar 2026"]


def test_two_digit_years_are_not_in_the_future():
    assert parse_values("2 March 68", "25/03/68", order="dmy") == ["2 Mar 1968", "25 Mar 1968"]


def test_periods_are_no_more_precise_than_the_date():
    dates = parse_column({"date": "2027-01-01"}, {"date": "2027-01"}, {"date": "2027"}).dates
    assert [[parsed.format_period(unit) for unit in ("year", "month", "week")] for parsed in dates] == [
        ["2027", "2027-01", "2026-W53"],
        ["2027", "2027-01", None],
        ["2027", None, None],
    ]
