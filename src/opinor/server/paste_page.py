"""The page for pasting text: its markup, and the result that its script displays."""

import io
from collections.abc import Mapping
from pathlib import Path

from pydantic.fields import FieldInfo

from opinor.document import Document
from opinor.formats.input_file import ignore_warning
from opinor.formats.tabular.csv_writer import write_csv
from opinor.formats.tabular.jsonl import serialize_record
from opinor.formats.tabular.opinion_table import OpinionTable, build_opinion_rows
from opinor.report.opinion_html import build_cards, describe_kind_counts, escape_html
from opinor.report.template import render_page
from opinor.server.batch_queue import FilterOptions
from opinor.server.schemas import DocumentRecord, OpinionRecord, TargetRecord
from opinor.text.language_detection import is_non_english

_STATIC_DIRECTORY = Path(__file__).with_name("static")
_LANGUAGE_WARNING = "This text does not look like English. Opinor reads only English, so do not rely on the result."


def render_paste_page(defaults: FilterOptions, limits_text: str) -> str:
    return render_page(
        _STATIC_DIRECTORY / "paste.html",
        title="Opinor",
        styles=[_STATIC_DIRECTORY / "paste.css"],
        scripts=[_STATIC_DIRECTORY / "paste.js"],
        fields={
            "limits": limits_text,
            "statements": "checked" if defaults.statements else "",
            "judgments": "checked" if defaults.judgments else "",
            "record_fields": _render_fields(DocumentRecord.model_fields),
            "opinion_fields": _render_fields(OpinionRecord.model_fields),
            "target_fields": _render_fields(TargetRecord.model_fields),
        },
    )


def build_page_result(document: Document, options: FilterOptions) -> dict[str, object]:
    """Return the summary line, every card's markup, and the contents of the two files that the user can save."""
    kind_counts = describe_kind_counts(opinion.kind for opinion in document.opinions)
    return {
        "summary": f"{kind_counts}." if kind_counts else _explain_empty_result(options),
        "warning": _LANGUAGE_WARNING if is_non_english(document.text) else "",
        "cards": [card.to_html(document.text) for card in build_cards(document)],
        "jsonl": serialize_record(document).decode(),
        "csv": _format_csv(document),
    }


def _render_fields(fields: Mapping[str, FieldInfo]) -> str:
    definitions = []
    for name, field in fields.items():
        parts = escape_html(field.description or "").split("`")
        description = "".join(f"<code>{part}</code>" if index % 2 else part for index, part in enumerate(parts))
        definitions.append(f"<dt><code>{name}</code></dt><dd>{description}</dd>")
    return "".join(definitions)


def _explain_empty_result(options: FilterOptions) -> str:
    sentences = [
        "No opinions found. Opinor looks for someone's view of something, as in “Local fishermen oppose the charge.”"
    ]
    if not options.judgments:
        sentences.append("For evaluative wording, such as “The charge is a disgrace”, select “Judgments”.")
    if not options.statements:
        sentences.append("For who said what, select “Factual statements”.")
    if options.min_confidence:
        sentences.append(f"This server omits rows with a confidence below {options.min_confidence:g}.")
    return " ".join(sentences)


def _format_csv(document: Document) -> str:
    table = OpinionTable({}, [(document.id, {}, build_opinion_rows(document))])
    buffer = io.BytesIO()
    write_csv(buffer, table, delimiter=",", warn=ignore_warning)
    return buffer.getvalue().decode()
