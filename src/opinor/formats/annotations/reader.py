"""Detect an annotation format and read it."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from opinor.corpora.mpqa import read_corpus
from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.annotations import label_studio, semeval
from opinor.formats.annotations.brat import find_files, read_brat
from opinor.formats.annotations.conversion_issues import (
    ConversionIssue,
    IssueCallback,
    format_issues,
    warn_about_issues,
)
from opinor.formats.annotations.file_io import read_json
from opinor.formats.annotations.label_mapping import LabelMapping
from opinor.formats.annotations.opinion_builder import nullify_unannotated_targets
from opinor.formats.encoding import read_lines
from opinor.formats.input_file import InputFile
from opinor.formats.records import read_records
from opinor.formats.tabular.jsonl import parse_entries
from opinor.spans import is_inside_word

READABLE_FORMATS = ("records", "brat", "label-studio", "semeval", "mpqa")
_NEGATION_SUFFIXES = ("n't", "n’t", "not ")
_ITEM_READERS = {"label-studio": label_studio.read_task, "semeval": semeval.read_sentence}


def read_annotations(
    path: str | Path,
    *,
    format: str | None = None,
    labels: Mapping[str, str] | None = None,
    report: IssueCallback = warn_about_issues,
) -> list[Document]:
    """Read annotated documents, validating each span against its text.

    `format` is one of `READABLE_FORMATS`, and is detected if omitted. `labels` maps labels to roles, as in
    `{"Speaker": "source"}`. `report` receives the issues, if anything was dropped; the default emits a warning.
    """
    path, label_mapping = Path(path), LabelMapping(labels)
    if format not in (None, *READABLE_FORMATS):
        raise InputError(f"The format {format!r} cannot be read. Use one of: {', '.join(READABLE_FORMATS)}.")
    if not path.exists():
        raise InputError(f"There is no file or directory {path}.")
    issues: list[ConversionIssue] = []
    format = format or _detect_format_by_path(path)
    documents = _read_documents(path, format, label_mapping, issues)
    if format != "mpqa":  # its reader drops the documents that have many such spans
        issues += (issue for document in documents for issue in _find_spans_inside_words(document, path))
    if label_mapping.unmapped_labels and not any(document.opinions for document in documents):
        raise InputError(
            f"{path} yields no opinion, and has labels without a role: {list(label_mapping.unmapped_labels)!r:.300}. "
            "Assign their roles, as in: --labels Stance=opinion,Speaker=source,Topic=target"
        )
    if issues and not documents:
        raise InputError(f"{path} has no usable document. {format_issues(issues)}")
    if issues:
        report(issues)
    return documents


def _read_documents(
    path: Path, format: str | None, labels: LabelMapping, issues: list[ConversionIssue]
) -> list[Document]:
    """`format` is None for a JSON file whose format must be detected from its content."""
    if format == "mpqa":
        corpus = read_corpus(path)
        for document_id in corpus.misaligned_ids:
            issues.append(ConversionIssue("documents whose offsets do not fit their text", document_id))
        return corpus.documents
    if format == "brat":
        return nullify_unannotated_targets(list(read_brat(path, labels, issues)))
    items = [] if format == "records" else _load_items(path, format)
    format = format or _detect_format_by_content(path, items)
    if format == "records":
        return _read_gold_records(path)
    documents = nullify_unannotated_targets(list(_read_items(items, path, format, labels, issues)))
    return semeval.attribute_to_authors(documents) if format == "semeval" else documents


def _find_spans_inside_words(document: Document, path: Path) -> Iterator[ConversionIssue]:
    """Such spans usually mean that the offsets count tokens, bytes or UTF-16 units."""
    text = document.text
    spans = (
        span for opinion in document.opinions for span in (opinion.expression, opinion.source, *(opinion.targets or ()))
    )
    for span in sorted({span for span in spans if span}):
        # Tokenizers split "didn't" before "n't", and "cannot" before "not".
        if any(
            is_inside_word(text, offset) and not text.startswith(_NEGATION_SUFFIXES, offset) for offset in span.range
        ):
            location = f"{path}, document {document.id!r:.60}"
            yield ConversionIssue("spans that start or end inside a word", location, f"{span.text!r:.60}", is_kept=True)


def _read_gold_records(path: Path) -> list[Document]:
    """Read records, moving a top-level `genre` into `meta`, by which the evaluation groups its scores."""
    documents = list(read_records(path))
    if not path.is_file():  # a pipe cannot be read twice
        return documents
    with InputFile(path, str(path)).open() as stream:
        genres = [entry.fields.get("genre") for entry in parse_entries(read_lines(stream))]
    return [
        replace(document, meta={"genre": genre, **document.meta}) if genre else document
        for document, genre in zip(documents, genres, strict=True)
    ]


def _detect_format_by_path(path: Path) -> str | None:
    if not path.is_dir():
        return {".ann": "brat", ".json": None}.get(path.suffix.lower(), "records")
    if (path / "man_anns").is_dir():
        return "mpqa"
    if find_files(path, ".ann"):
        return "brat"
    raise InputError(
        f"{path} is a directory with neither brat's .ann files nor MPQA's man_anns/. "
        "For records, Label Studio or SemEval, pass the file itself."
    )


def _load_items(path: Path, format: str | None) -> list[object]:
    if path.is_dir():
        raise InputError(f"{path} is a directory, but the format {format} is one JSON file. Pass that file.")
    try:
        content = read_json(path)
    except InputError as error:
        if not format and isinstance(error.__cause__, json.JSONDecodeError) and error.__cause__.msg == "Extra data":
            return []  # JSON Lines with the suffix .json
        raise
    return content if isinstance(content, list) else [content]


def _detect_format_by_content(path: Path, items: list[object]) -> str:
    if not items:
        return "records"
    first_item = items[0]
    if isinstance(first_item, dict):
        if semeval.is_sentence(first_item):
            return "semeval"
        if label_studio.is_task(first_item):
            return "label-studio"
        if "text" in first_item:
            return "records"
    raise InputError(
        f"{path} starts with {first_item!r:.80}, which is not a record, a Label Studio task (with 'data') "
        "or a SemEval-2022 sentence (with 'sent_id')."
    )


def _read_items(
    items: list[object], path: Path, format: str, labels: LabelMapping, issues: list[ConversionIssue]
) -> Iterator[Document]:
    for position, item in enumerate(items, 1):
        location = f"{path}, item {position}"
        try:
            if not isinstance(item, dict):
                raise InputError(f"expected an object, but found {item!r:.60}.")
            document = _ITEM_READERS[format](item, location, position, labels, issues)
        except InputError as error:
            raise InputError(f"{location}: {error}") from error
        except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
            cause = f"it lacks the field {error}" if isinstance(error, KeyError) else str(error)
            raise InputError(f"{location} is not in the format {format}: {cause}. Correct or remove it.") from error
        if document:
            yield document
