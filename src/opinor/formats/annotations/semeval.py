"""The JSON of SemEval-2022 Task 10: a list of sentences, each with its opinion tuples."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from opinor.document import Document, Opinion, Span
from opinor.formats.annotations.conversion_issues import ConversionIssue
from opinor.formats.annotations.file_io import JsonObject, write_json_array
from opinor.formats.annotations.label_mapping import LabelMapping
from opinor.formats.annotations.offset_alignment import Relation, SpanAnnotation, align_annotations
from opinor.formats.annotations.opinion_builder import build_opinions

_EXPRESSION_FIELD = "Polar_expression"
_SPAN_FIELDS = (_EXPRESSION_FIELD, "Source", "Target")


def is_sentence(item: JsonObject) -> bool:
    return "sent_id" in item


def read_sentence(
    item: JsonObject, location: str, position: int, labels: LabelMapping, issues: list[ConversionIssue]
) -> Document | None:
    document = Document.from_dict({"id": item["sent_id"], "text": item["text"]})
    raw_annotations, relations = {}, []
    for tuple_number, opinion_tuple in enumerate(item["opinions"], 1):
        tuple_location, expression_id = f"{location}, opinion {tuple_number}", f"{_EXPRESSION_FIELD} {tuple_number}"
        for field_name in _SPAN_FIELDS:
            quotes, offsets = opinion_tuple.get(field_name) or ((), ())
            if not offsets:
                continue
            annotation_id = f"{field_name} {tuple_number}"
            fragments = [(int(start), int(end)) for start, end in (pair.split(":") for pair in offsets)]
            raw_annotations[annotation_id] = SpanAnnotation(tuple_location, [field_name], fragments, " ".join(quotes))
            if field_name != _EXPRESSION_FIELD:
                relations.append(Relation(tuple_location, field_name, expression_id, annotation_id))
        if expression_id in raw_annotations:
            raw_annotations[expression_id].attributes = [
                (name, str(value)) for name, value in opinion_tuple.items() if value and name not in _SPAN_FIELDS
            ]
        else:
            issues.append(ConversionIssue("opinions that have no expression", tuple_location))
    annotations = align_annotations(document.text, raw_annotations, location, issues)
    if annotations is None:
        return None
    return replace(document, opinions=build_opinions(document.text, annotations, relations, labels, issues))


def attribute_to_authors(documents: list[Document]) -> list[Document]:
    """Set `by_author` on the opinions without a source, if they are the majority of the collection's opinions.

    The task's review corpora omit the source of the author's own opinions, which predominate there. Its news corpus
    omits the source of a minority, such as passives ("have been accused"), whose holder is unknown.
    """
    is_sourceless = [opinion.source is None for document in documents for opinion in document.opinions]
    if 2 * sum(is_sourceless) <= len(is_sourceless):
        return documents

    def attribute_opinion(opinion: Opinion) -> Opinion:
        return opinion if opinion.source else replace(opinion, by_author=True)

    return [replace(document, opinions=tuple(map(attribute_opinion, document.opinions))) for document in documents]


def write_semeval(documents: Iterable[Document], file: IO[bytes], issues: list[ConversionIssue]) -> None:
    """Write each document as one item whose `sent_id` is its id, since the task's scorer pairs items by that."""
    write_json_array((_build_item(document, issues) for document in documents), file)


def _build_item(document: Document, issues: list[ConversionIssue]) -> JsonObject:
    location = f"document {document.id!r:.80}"
    if document.error:
        reason = "failed documents, which are written without opinions"
        issues.append(ConversionIssue(reason, location, document.error[:100], is_failure=True))
    if any(map(_has_unsupported_fields, document.opinions)):
        issues.append(ConversionIssue("documents' holders, entities, via and agents, which SemEval lacks", location))
    opinion_tuples: list[JsonObject] = []
    for opinion in document.opinions:
        if opinion.kind == "statement":
            issues.append(ConversionIssue("statements, which SemEval lacks", location, opinion.expression.text[:60]))
        else:
            opinion_tuples += _build_tuples(opinion)
    return {"sent_id": document.id, "text": document.text, "opinions": opinion_tuples}


def _has_unsupported_fields(opinion: Opinion) -> bool:
    has_entity = any(target.entity for target in opinion.targets or ())
    return bool(opinion.holder or opinion.via or opinion.agents or has_entity)


def _build_tuples(opinion: Opinion) -> Iterator[JsonObject]:
    """Yield one tuple for each target: several spans in one field would mean one discontinuous target."""
    for target in opinion.targets or [None]:
        yield {
            "Source": _format_span(opinion.source),
            "Target": _format_span(target),
            _EXPRESSION_FIELD: _format_span(opinion.expression),
            "Polarity": opinion.polarity and opinion.polarity.title(),
            "Intensity": None,
        }


def _format_span(span: Span | None) -> list[list[str]]:
    return [[span.text], [f"{span.start}:{span.end}"]] if span else [[], []]
