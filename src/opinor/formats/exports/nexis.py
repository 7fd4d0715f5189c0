"""Parse the two Nexis layouts: "1 of 10 DOCUMENTS" before each article, or "End of Document" after it (Nexis Uni)."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from opinor.formats.exports.article import (
    Article,
    ParsedExport,
    collapse_lines,
    count_lines,
    find_line,
    join_body,
    normalize_byline,
    normalize_date,
    parse_date,
)

_MAX_DOWNLOAD_COUNT = 500
_MAX_DATE_LINE_LENGTH = 100
_START_MARKER = re.compile(r"(\d{1,7}) of (\d{1,7}) DOCUMENTS?")
_REQUESTED_RANGE = re.compile(r"Download Request: .{0,40}?(\d{1,7})-(\d{1,7})")
_HEADER_FIELD = re.compile(r"(BYLINE|SECTION|LENGTH|DATELINE|HIGHLIGHT|SOURCE|NAME|HEADLINE|SERIES):(.*)")
_TRAILER_FIELD = re.compile(
    r"(?:LOAD-DATE|LANGUAGE|PUBLICATION-TYPE|DOCUMENT-TYPE|JOURNAL-CODE|GRAPHIC|URL|CORRECTION-DATE|ACC-NO):.*"
)
_INDEX_FIELD = re.compile(r"(?:SUBJECT|PERSON|ORGANIZATION|COMPANY|INDUSTRY|GEOGRAPHIC|COUNTRY|STATE|CITY|TYPE): .*")
_COPYRIGHT = re.compile(r"(?:Copyright|©|\(c\)).{0,30}\d{4}.*|All Rights Reserved\.?", re.IGNORECASE)
_LENGTH_FIELD = re.compile(r"(?:LENGTH|Length): [\d,]+ words")

_END_MARKER = re.compile(r"End of Document")
_BODY_MARKER = re.compile(r"Body")
_COVER_COUNT = re.compile(r"Documents? \((\d{1,7})\)")
_UNI_HEADER_FIELD = re.compile(r"(Section|Length|Byline|Dateline|Highlight): ?(.*)")
_UNI_TRAILER = re.compile(r"Classification|Graphic|Load-Date: .*")
_PAGE_HEADER = re.compile(r"Page \d+ of \d+")


def parse_classic_export(lines: Sequence[str]) -> ParsedExport | None:
    markers = {index: match for index, line in enumerate(lines) if (match := _START_MARKER.fullmatch(line.strip()))}
    if not markers:
        return None
    articles = [_parse_classic_article(lines[start + 1 : end]) for start, end in pairwise([*markers, len(lines)])]
    numbers = [(int(match[1]), int(match[2])) for match in markers.values()]
    requests = [match for line in lines if (match := _REQUESTED_RANGE.fullmatch(line.strip()))]
    (first_number, total), (last_number, _) = numbers[0], numbers[-1]
    if requests:
        expected_counts = {"its download request": sum(int(match[2]) - int(match[1]) + 1 for match in requests)}
    elif first_number == 1 and total <= _MAX_DOWNLOAD_COUNT:
        expected_counts = {'its "of N DOCUMENTS" markers': total}
    else:  # the total counts the search's results, of which one download holds a range
        expected_counts = {"its article numbers": last_number - first_number + 1}
    if (length_count := count_lines(_LENGTH_FIELD, lines)) > len(articles):
        expected_counts["its LENGTH fields"] = length_count
    return ParsedExport("Nexis", articles, expected_counts)


def _parse_classic_article(lines: Sequence[str]) -> Article:
    """The paragraphs are: outlet, date and edition, headline, header fields, body, trailer fields, copyright."""
    paragraphs = [list(group) for is_text, group in groupby(lines, key=lambda line: bool(line.strip())) if is_text]
    first_lines = [paragraph[0].strip() for paragraph in paragraphs]
    date_index = next((index for index, line in enumerate(first_lines[:5]) if _is_date_line(line)), 1)
    field_index = find_line(_HEADER_FIELD, first_lines[: date_index + 6], date_index + 1)
    body_start = date_index + 2 if field_index is None else field_index
    headline = collapse_lines(line for paragraph in paragraphs[date_index + 1 : body_start] for line in paragraph)
    fields: dict[str, str | None] = {}
    while body_start < len(paragraphs) and (field := _HEADER_FIELD.fullmatch(first_lines[body_start])):
        if field[1] in fields:
            break
        fields[field[1]] = collapse_lines([field[2], *paragraphs[body_start][1:]])
        body_start += 1
    body_start += first_lines[body_start : body_start + 1] == ["BODY:"]
    # If a damaged marker has merged two articles, the second one's text follows the first one's trailer.
    length_indices = [index for index, line in enumerate(first_lines) if _LENGTH_FIELD.fullmatch(line)]
    body_end = find_line(_TRAILER_FIELD, first_lines, max([body_start, *length_indices])) or len(paragraphs)
    while body_end > body_start and any(
        pattern.fullmatch(first_lines[body_end - 1]) for pattern in (_COPYRIGHT, _INDEX_FIELD)
    ):
        body_end -= 1
    outlet_lines = [line for line in first_lines[:date_index] if not _COPYRIGHT.fullmatch(line)]
    return Article(
        text=join_body(line for paragraph in paragraphs[body_start:body_end] for line in [*paragraph, ""]),
        headline=fields.get("HEADLINE") or headline,
        outlet=collapse_lines(outlet_lines[:1]),
        date=normalize_date(collapse_lines(first_lines[date_index : date_index + 1])),
        byline=normalize_byline(fields.get("BYLINE")),
        section=fields.get("SECTION"),
    )


def _is_date_line(line: str) -> bool:
    return len(line) <= _MAX_DATE_LINE_LENGTH and not _COPYRIGHT.fullmatch(line) and parse_date(line) is not None


def parse_uni_export(lines: Sequence[str]) -> ParsedExport | None:
    end_indices = [index for index, line in enumerate(lines) if _END_MARKER.fullmatch(line.strip())]
    if not end_indices or not count_lines(_BODY_MARKER, lines):
        return None
    has_cover = find_line(_COVER_COUNT, lines[: end_indices[0]]) is not None
    sections = [lines[start + 1 : end] for start, end in pairwise([-1, *end_indices])]
    if count_lines(_BODY_MARKER, remainder := lines[end_indices[-1] + 1 :]):  # the file is truncated
        sections.append(remainder)
    articles = [_parse_uni_article(section, has_cover and index == 0) for index, section in enumerate(sections)]
    expected_counts = {'its "End of Document" markers': len(end_indices)}
    if has_cover:
        cover_counts = (match for line in lines if (match := _COVER_COUNT.fullmatch(line.strip())))
        expected_counts["its cover page"] = sum(int(match[1]) for match in cover_counts)
    if (length_count := count_lines(_LENGTH_FIELD, lines)) > len(articles):
        expected_counts["its Length fields"] = length_count
    return ParsedExport("Nexis", articles, expected_counts)


def _parse_uni_article(lines: Sequence[str], follows_cover: bool) -> Article:
    """The lines are: headline, outlet, date, edition, copyright, header fields, "Body", body, trailer fields."""
    body_marker_index = find_line(_BODY_MARKER, lines)
    if body_marker_index is None:
        return Article(text=join_body(lines))
    header = [line for line in map(str.strip, lines[:body_marker_index]) if line and not _PAGE_HEADER.fullmatch(line)]
    field_index = find_line(_UNI_HEADER_FIELD, header) or len(header)
    copyright_indices = [index for index, line in enumerate(header[:field_index]) if line.startswith("Copyright")]
    title_lines = header[: copyright_indices[-1] if copyright_indices else field_index]
    date_indices = [index for index, line in enumerate(title_lines) if index and _is_date_line(line)]
    is_near_end = bool(date_indices) and date_indices[-1] >= len(title_lines) - 4
    date_index = date_indices[-1] if is_near_end else len(title_lines) - 1
    outlet_index = max(date_index - 1, 0)
    fields = {match[1]: match[2] for line in header[field_index:] if (match := _UNI_HEADER_FIELD.fullmatch(line))}
    length_indices = [index for index, line in enumerate(lines) if _LENGTH_FIELD.fullmatch(line.strip())]
    body_end = find_line(_UNI_TRAILER, lines, max([body_marker_index, *length_indices]))
    return Article(
        text=join_body(lines[body_marker_index + 1 : body_end]),
        headline=collapse_lines(title_lines[max(outlet_index - 1, 0) if follows_cover else 0 : outlet_index]),
        outlet=collapse_lines(title_lines[outlet_index:date_index]),
        date=normalize_date(collapse_lines(title_lines[date_index : date_index + 1])),
        byline=normalize_byline(fields.get("Byline")),
        section=fields.get("Section"),
    )
