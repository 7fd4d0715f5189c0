"""Build the report: one HTML file that contains its data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version

from opinor.aggregation.date_parsing import DateColumn, DateOrder, DateParser
from opinor.aggregation.holder_table import build_holder_table
from opinor.aggregation.metadata import MetadataColumn
from opinor.aggregation.opinion_index import IndexBuilder, OpinionIndex
from opinor.document import Document
from opinor.errors import InputError
from opinor.formatting import format_count
from opinor.report.columns import ColumnSelector, encode_column
from opinor.report.excerpts import Context
from opinor.report.opinion_html import describe_kind_counts, escape_html
from opinor.report.payload import PayloadWriter
from opinor.report.template import STATIC_DIRECTORY, render_page

DEFAULT_TITLE = "Who thinks what"
_STYLES = [STATIC_DIRECTORY / f"{name}.css" for name in ("report", "tables", "chart")]
# These are concatenated into one module, in dependency order.
_SCRIPT_NAMES = (
    "data dom keyboard periods state selection counts dimensions matrix ranking chart names sentences export report"
)
_SCRIPTS = [STATIC_DIRECTORY / f"{name}.js" for name in _SCRIPT_NAMES.split()]
_MAX_LISTED_FAILURES = 100


@dataclass(frozen=True, kw_only=True)
class Report:
    html: str
    notes: list[str]  # warnings about the input, which the page also shows
    contents: str  # a sentence that says which text and metadata the page contains


def build_report(
    documents: Iterable[Document],
    *,
    title: str = DEFAULT_TITLE,
    min_confidence: float = 0.0,
    aliases: Mapping[str, str] | None = None,
    dates: bool = True,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    columns: Sequence[str] | None = None,
    context: Context = 0,
) -> Report:
    """Read `documents` once, and keep only the sentences with opinions and `context` sentences on each side.

    `columns` names the metadata columns to filter by. None selects those that have a few repeated values.
    """
    if context != "all" and not (isinstance(context, int) and context >= 0):
        raise InputError(f"context is {context!r}. Pass a number of sentences, or 'all'.")
    date_parser = DateParser(column_name=date_column, order=date_order)
    selector = ColumnSelector([columns] if isinstance(columns, str) else columns, date_parser)
    index_builder = IndexBuilder(min_confidence=min_confidence, aliases=aliases)
    payload = PayloadWriter(context)
    for document_index, document in enumerate(documents):
        payload.add_document(index_builder.add_document(document), document_index)
        selector.metadata.add_document(document.meta)
    index = index_builder.build_index()
    filter_columns = selector.select_columns()
    try:
        parsed_dates = date_parser.parse_dates(selector.metadata, index.document_ids) if dates else None
    except InputError as error:
        raise InputError(f"{error} To build the report without dates, pass --no-dates.") from error

    notes = [*_iter_date_warnings(parsed_dates), *index.iter_warnings()]
    encoded_dates = _encode_dates(parsed_dates, payload.document_indices)
    contents = _describe_contents(context, payload.citations, encoded_dates is not None, filter_columns)
    extra_fields = {
        "dates": encoded_dates,
        "columns": [encode_column(column, payload.document_indices) for column in filter_columns],
        "hasFullText": context == "all",
    }
    fields = {
        "title": escape_html(title),
        "summary": _describe_collection(index, parsed_dates, min_confidence),
        "contents": escape_html(contents),
        "notes": _render_notice(notes, index.failures),
        "version": version("opinor"),
        "data": payload.render_blocks(index, extra_fields, build_holder_table(index).to_csv()),
    }
    page = render_page(STATIC_DIRECTORY / "report.html", title=title, styles=_STYLES, scripts=_SCRIPTS, fields=fields)
    return Report(html=page, notes=notes, contents=contents)


def _encode_dates(parsed_dates: DateColumn | None, document_indices: list[int]) -> dict[str, object] | None:
    if parsed_dates is None:
        return None
    values = [(parsed := parsed_dates.dates[index]) and parsed.to_iso() for index in document_indices]
    return {"column": parsed_dates.name, "values": values} if any(values) else None


def _iter_date_warnings(parsed_dates: DateColumn | None) -> Iterator[str]:
    if parsed_dates is None:
        return
    yield from parsed_dates.iter_warnings()
    if any(parsed_dates.dates) and (undated_count := parsed_dates.dates.count(None)):
        yield f"Views and filters by date leave out {format_count(undated_count, 'document')} with no date."


def _describe_collection(index: OpinionIndex, parsed_dates: DateColumn | None, min_confidence: float) -> str:
    kind_counts = describe_kind_counts(entry.kind for entry in index.entries) or "0 opinions"
    clauses = [f"{kind_counts} in {format_count(len(index.document_ids), 'document')}"]
    if parsed_dates and (known_dates := list(filter(None, parsed_dates.dates))):
        clauses.append(" to ".join(dict.fromkeys([str(min(known_dates)), str(max(known_dates))])))
    if min_confidence:
        clauses.append(f"with a confidence of {min_confidence:g} or more")
    return ", ".join(clauses)


def _describe_contents(
    context: Context, citations: list[dict[str, str]], has_dates: bool, columns: list[MetadataColumn]
) -> str:
    if context == "all":
        text = "the full text of each document with an opinion"
    else:
        text = "each sentence with an opinion"
        text += f" and {format_count(context, 'sentence')} on each side" if context else " and no other text"
    field_names = ["id", *(name for name in ("title", "url") if any(name in citation for citation in citations))]
    field_names += ["date"] * has_dates + [column.name for column in columns]
    return f"The report contains {text}, with these fields of its document: {', '.join(field_names)}."


def _render_notice(notes: list[str], failures: list[tuple[str, str]]) -> str:
    markup = "".join(f"<p>{escape_html(note)}</p>" for note in notes)
    if failures:
        items = "".join(
            f"<li><bdi><b>{escape_html(document_id)}</b></bdi>: {escape_html(error)}</li>"
            for document_id, error in failures[:_MAX_LISTED_FAILURES]
        )
        subject = "they" if len(failures) <= _MAX_LISTED_FAILURES else f"the first {_MAX_LISTED_FAILURES}"
        markup += f'<details id="failures"><summary>Why {subject} failed</summary><ul>{items}</ul></details>'
    return markup and f'<div class="notice">{markup}</div>'
