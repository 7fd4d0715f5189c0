"""Parse ProQuest's text export: records of "Label: value" paragraphs, between rules of underscores."""

import re
from collections.abc import Sequence
from itertools import pairwise

from opinor.formats.exports.article import (
    Article,
    ParsedExport,
    collapse_lines,
    normalize_byline,
    normalize_date,
)

_RULE = re.compile(r"_{20,}")
_START_MARKER = re.compile(r"Document (\d{1,7}) of (\d{1,7})")
_FIELD = re.compile(r"([A-Z][A-Za-z /]{2,30}):(?: (.*))?")
# Lower-cased and without spaces, since the export drops a space here and there.
_FIELD_NAMES = frozenset(
    "abstract author businessindexingterm classification company/organization copyright countryofpublication credit "
    "database documenttype documenturl firstpage fulltext identifier/keyword issn languageofpublication lastupdated "
    "links location pages people placeofpublication proquestdocumentid publicationdate publicationinfo "
    "publicationsubject publicationtitle publicationyear publisher section sourcetype subject title url".split()
)
_FIELDS_AFTER_TEXT = _FIELD_NAMES - {"fulltext", "credit"}
_CAPTION = re.compile(r"CAPTION: .*")
_CREDIT = re.compile(r"(?:CREDIT|Credit):(.*)")
_PLAIN_BYLINE = re.compile(r"[A-Z][\w'’.-]+(?: [A-Z][a-z][\w'’.-]*){1,2}(?: and [A-Z][\w'’.-]+ [A-Z][\w'’.-]+)?")
_UNAVAILABLE = ("Not available.", "None available.")


def parse_export(lines: Sequence[str]) -> ParsedExport | None:
    # A rule may also occur within an article, but not after a field or before a marker.
    starts, markers = [0], []
    previous_line = ""
    for index, line in enumerate(map(str.strip, lines)):
        if marker := _START_MARKER.fullmatch(line):
            markers.append(marker)
            starts.append(index)
        elif _RULE.fullmatch(line) and (not previous_line or _parse_field(previous_line)):
            starts.append(index)
        previous_line = line or previous_line
    records = [lines[start + 1 : end] for start, end in pairwise([*starts, len(lines)])]
    articles = [article for record in records if (article := _parse_record(record))]
    if not articles or len(starts) == 1:
        return None
    expected_counts = {'its "Document N of M" markers': int(markers[0][2])} if markers else {}
    fields = filter(None, map(_parse_field, lines))
    if id_count := sum(name == "proquestdocumentid" for name, _ in fields):
        expected_counts["its document IDs"] = id_count
    return ParsedExport("ProQuest", articles, expected_counts)


def _parse_field(line: str) -> tuple[str, str] | None:
    match = _FIELD.fullmatch(line.strip())
    name = match[1].replace(" ", "").lower() if match else ""
    return (name, match[2] or "") if match and name in _FIELD_NAMES else None


def _parse_record(lines: Sequence[str]) -> Article | None:
    fields = {index: field for index, line in enumerate(lines) if (field := _parse_field(line))}
    text_index = next((index for index, (name, _) in fields.items() if name == "fulltext"), None)
    body_lines: list[str] = []
    if text_index is not None:
        text_end = _find_text_end(lines, fields, text_index)
        body_lines = [fields[text_index][1], *lines[text_index + 1 : text_end]]
        fields = {index: field for index, field in fields.items() if not text_index <= index < text_end}
    values = {name: value.strip() for name, value in fields.values()}
    if text_index is None and not values.keys() & {"publicationtitle", "proquestdocumentid"}:
        return None
    credits = [match[1].strip(" ;") for line in body_lines if (match := _CREDIT.fullmatch(line.strip()))]
    paragraphs = [line.strip() for line in body_lines if not _CAPTION.match(line) and not _CREDIT.match(line)]
    credit = normalize_byline(credits[-1] if credits else values.get("credit"))
    return Article(
        text="\n\n".join(paragraph for paragraph in paragraphs if paragraph and paragraph not in _UNAVAILABLE),
        headline=values.get("title") or collapse_lines(next(([line] for line in lines if line.strip()), [])),
        outlet=values.get("publicationtitle", "").partition(";")[0].strip() or None,
        date=normalize_date(values.get("publicationdate") or values.get("publicationyear")),
        byline=_format_authors(values.get("author", "")) or (credit if _PLAIN_BYLINE.fullmatch(credit or "") else None),
        section=values.get("section"),
    )


def _find_text_end(lines: Sequence[str], fields: dict[int, tuple[str, str]], text_index: int) -> int:
    """Return the first line of the trailing run of fields. A line such as "Location: the quay" may precede it."""
    anchors = [index for index, (name, _) in fields.items() if name in ("publicationtitle", "proquestdocumentid")]
    text_end = next((index for index in anchors if index > text_index), len(lines))
    for index in range(text_end - 1, text_index, -1):
        follows_blank_line = not lines[index - 1].strip()
        if index in fields and fields[index][0] in _FIELDS_AFTER_TEXT and follows_blank_line:
            text_end = index
        elif lines[index].strip() and not (follows_blank_line and _FIELD.fullmatch(lines[index].strip())):
            break
    return text_end


def _format_authors(authors: str) -> str | None:
    """Convert "Voss, Mara; Breck, Tom" to "Mara Voss and Tom Breck"."""
    names = [" ".join(reversed(author.strip().split(", ", 1))) for author in authors.split(";")]
    return " and ".join(name for name in names if name and name != "Anonymous") or None
