"""Parse Factiva exports: XML, or text in which an accession number ends each article."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from xml.etree import ElementTree

from opinor.formats.exports.article import (
    Article,
    ParsedExport,
    collapse_lines,
    count_lines,
    find_line,
    join_body,
    normalize_byline,
    parse_date,
)

ACCESSION_NUMBER = r"[A-Za-z0-9]{8}((?:19|20)\d{6})[a-z0-9]{9}"
_END_MARKER = re.compile(rf"(?:AN\s+)?Document {ACCESSION_NUMBER}")
_FIELD_CODES = "SE|HD|BY|CR|WC|PD|ET|SN|SC|NGC|GC|ED|PG|VOL|LA|CY|LP|TD|ART|CT|RF|CO|IN|NS|RE|IPC|IPD|PUB|AN|CLM|CX"
_FIELD = re.compile(rf"({_FIELD_CODES})(?:\t\s*(.*))?")
_WORD_COUNT = re.compile(r"(?:WC\s+)?\d[\d,. ]{0,8} (?:words|mots|Wörter|palabras|parole|palavras)")
_TIME = re.compile(r"\d\d?:\d\d.{0,12}")
_COPYRIGHT = re.compile(r"(?i).{0,80}(?:copyright|©|\(c\)|all rights reserved).*")
_LANGUAGE = re.compile(r"English|Anglais|Englisch|Inglés|Inglese")
_PAGE_FURNITURE = re.compile(r"Factiva|Dow Jones|(?:Page \d+ of \d+ )?© \d{4} Factiva, Inc\..*")
_MAX_PUBLICATION_LINES = 10


def parse_text_export(lines: Sequence[str]) -> ParsedExport | None:
    lines = [line for line in lines if not _PAGE_FURNITURE.fullmatch(line.strip())]
    markers = {index: match for index, line in enumerate(lines) if (match := _END_MARKER.fullmatch(line.strip()))}
    if not markers or not count_lines(_WORD_COUNT, lines) + lines.count("PD"):
        return None
    articles = [_parse_article(lines[start + 1 : end], markers[end][1]) for start, end in pairwise([-1, *markers])]
    if count_lines(_WORD_COUNT, remainder := lines[max(markers) + 1 :]):  # the file is truncated
        articles.append(_parse_article(remainder, ""))
    expected_counts = {"its accession numbers": len(markers)}
    if (word_count_lines := count_lines(_WORD_COUNT, lines)) > len(articles):
        expected_counts["its word counts"] = word_count_lines
    return ParsedExport("Factiva", articles, expected_counts)


def parse_xml_export(data: bytes) -> ParsedExport:
    root = ElementTree.fromstring(data)
    articles = []
    for element in root.iterfind(".//{*}article"):
        paragraphs = [
            collapse_lines(["".join(paragraph.itertext())])
            for tag in ("leadParagraph", "tailParagraphs")
            for paragraph in element.iterfind(f"{{*}}{tag}/{{*}}paragraph")
        ]
        publication_time = _get_child_text(element, "publicationDate")
        articles.append(
            Article(
                text="\n\n".join(filter(None, paragraphs)),
                headline=_get_child_text(element, "headline"),
                outlet=_get_child_text(element, "sourceName"),
                date=publication_time and publication_time.partition("T")[0],
                byline=normalize_byline(_get_child_text(element, "byline")),
                section=_get_child_text(element, "sectionName"),
            )
        )
    counts = [result_set.get("count", "") for result_set in root.iterfind(".//{*}ppsarticleResultSet")]
    stated_counts = [int(count) for count in counts if count.isdecimal()]
    return ParsedExport("Factiva", articles, {"its count attribute": sum(stated_counts)} if stated_counts else {})


def _get_child_text(element: ElementTree.Element, tag: str) -> str | None:
    child = element.find(f"{{*}}{tag}")
    return None if child is None else collapse_lines(["".join(child.itertext())])


def _parse_article(lines: Sequence[str], accession_date: str) -> Article:
    fields: dict[str, list[str]] = {}
    field_lines: list[str] = []
    for line in lines:
        if field := _FIELD.fullmatch(line.strip()):
            field_lines = fields.setdefault(field[1], [])
            field_lines += ["", field[2] or ""]
        else:
            field_lines.append(line)
    if not {"PD", "SN"} <= fields.keys():
        return _parse_uncoded_article(lines, accession_date)
    return Article(
        text=join_body([*fields.get("LP", []), *fields.get("TD", [])]),
        headline=collapse_lines(fields.get("HD", [])),
        outlet=collapse_lines(fields["SN"]),
        date=_choose_date(collapse_lines(fields["PD"]), accession_date),
        byline=normalize_byline(collapse_lines(fields.get("BY", []))),
        section=collapse_lines(fields.get("SE", [])),
    )


def _parse_uncoded_article(lines: Sequence[str], accession_date: str) -> Article:
    """The lines are: section, headline, byline, word count, date, time, outlet, codes, language, copyright, body."""
    word_count_index = find_line(_WORD_COUNT, lines)
    if word_count_index is None:
        return Article(text=join_body(lines), date=_choose_date(None, accession_date))
    title_lines = [line.strip() for line in lines[:word_count_index] if line.strip()]
    has_prefixed_byline = len(title_lines) > 1 and title_lines[-1].lower().startswith("by ")
    byline = title_lines.pop() if has_prefixed_byline else None
    # Nothing marks the section or an unprefixed byline, but both are shorter than a headline.
    headline_index = max(range(len(title_lines)), key=lambda index: len(title_lines[index]), default=0)
    if byline is None and title_lines[headline_index + 1 :] and title_lines[-1].istitle():
        byline = title_lines.pop()
    indices = [index for index in range(word_count_index + 1, len(lines)) if lines[index].strip()]
    indices = [index for index in indices[:_MAX_PUBLICATION_LINES] if not _TIME.fullmatch(lines[index].strip())]
    publication_lines = [lines[index].strip() for index in indices]
    last_index = find_line(_LANGUAGE, publication_lines, 2)
    if last_index is None:
        last_index = find_line(_COPYRIGHT, publication_lines, 2) or min(1, len(indices) - 1)
    elif find_line(_COPYRIGHT, publication_lines[: last_index + 2], last_index + 1):
        last_index += 1
    return Article(
        text=join_body(lines[indices[last_index] + 1 :] if indices else []),
        headline=collapse_lines(title_lines[headline_index:]),
        outlet=collapse_lines(publication_lines[1:2]),
        date=_choose_date(collapse_lines(publication_lines[:1]), accession_date),
        byline=normalize_byline(byline),
        section=collapse_lines(title_lines[:headline_index]),
    )


def _choose_date(printed_date: str | None, accession_date: str) -> str | None:
    """The printed date is in the interface's language. If that is not English, use the accession number's date."""
    if iso_date := parse_date(printed_date or ""):
        return iso_date
    with suppress(ValueError):
        return datetime.strptime(accession_date, "%Y%m%d").date().isoformat()
    return printed_date
