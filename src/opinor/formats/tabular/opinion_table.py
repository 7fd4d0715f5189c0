"""Results as a table: one row per opinion, and one row for a document without opinions."""

import json
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from opinor.document import Document, Opinion, Span
from opinor.formats.tabular.cell_values import replace_surrogates
from opinor.text.sentences import split_windows

Row = list[Any]

COLUMNS: Mapping[str, type] = {
    "sentence": str,
    "sentence_start": int,
    "sentence_end": int,
    "kind": str,
    "expression": str,
    "expression_start": int,
    "expression_end": int,
    "source": str,
    "source_start": int,
    "source_end": int,
    "targets": str,
    "polarity": str,
    "holder": str,
    "via": str,
    "confidence": float,
    "error": str,
    "by_author": bool,
    "target_entity": str,
}
"""The result columns, which follow the id and the user's columns. A new column goes last."""

_ENCODER = json.JSONEncoder(ensure_ascii=False)


@dataclass(slots=True)
class ColumnProfile:
    """The types of the values in one of the user's columns."""

    python_types: set[type] = field(default_factory=set)
    arrow_types: set[Any] = field(default_factory=set)  # one per input file; None for a file without a schema
    max_integer_magnitude: int = 0

    def add_value(self, value: object) -> None:
        if value is not None:
            self.python_types.add(type(value))
        if type(value) is int:
            self.max_integer_magnitude = max(self.max_integer_magnitude, abs(value))


@dataclass(frozen=True, slots=True)
class OpinionTable:
    """`documents` yields each document's id, its `meta`, and the result of `build_opinion_rows`."""

    columns: Mapping[str, ColumnProfile]
    documents: Iterable[tuple[str, Mapping[str, Any], list[Row]]]

    @property
    def header(self) -> list[str]:
        return ["id", *rename_colliding_columns(list(self.columns)), *COLUMNS]

    def __iter__(self) -> Iterator[tuple[Row, list[Row]]]:
        """Yield the cells that a document's rows share, with the remaining cells of each row."""
        for document_id, meta, rows in self.documents:
            yield [document_id, *map(meta.get, self.columns)], rows


def rename_colliding_columns(names: Sequence[str], reserved_names: Collection[str] = ("id", *COLUMNS)) -> list[str]:
    """Prefix `input_` to each name that collides with an output column, ignoring case as Spark and SQL do."""
    used_names = {*reserved_names, *(name.lower() for name in names)}
    renamed = []
    for name in names:
        if name.lower() in reserved_names:
            while name.lower() in used_names:
                name = "input_" + name
            used_names.add(name.lower())
        renamed.append(replace_surrogates(name))
    return renamed


def build_opinion_rows(document: Document) -> list[Row]:
    """Return the values of `COLUMNS` for each opinion or, without opinions, one row that is null except `error`."""
    if not document.opinions:
        error = document.error and replace_surrogates(document.error)
        return [[error if name == "error" else None for name in COLUMNS]]
    return [_build_row(sentence, opinion) for sentence, opinion in pair_with_sentences(document)]


def pair_with_sentences(document: Document) -> Iterator[tuple[Span, Opinion]]:
    """Yield each opinion with its sentence or, for a sentence longer than one window, with its window."""
    # Only opinions that were read from records or built by hand lack a `window_range`.
    needs_segmentation = any(opinion.window_range is None for opinion in document.opinions)
    core_starts, window_ranges = [], []
    for window in split_windows(document.text) if needs_segmentation else ():
        core_starts.append(window.to_document_range(window.core)[0])
        window_ranges.append(window.to_document_range((0, len(window.text))))
    window_ranges = window_ranges or [(0, len(document.text))]
    for opinion in document.opinions:
        window_index = max(bisect_right(core_starts, opinion.expression.start) - 1, 0)
        yield Span.of(document.text, opinion.window_range or window_ranges[window_index]), opinion


def _build_row(sentence: Span, opinion: Opinion) -> Row:
    targets = opinion.targets
    return [
        *_build_span_cells(sentence),
        opinion.kind,
        *_build_span_cells(opinion.expression),
        *_build_span_cells(opinion.source),
        _encode_list(targets and [{"start": span.start, "end": span.end, "text": span.text} for span in targets]),
        opinion.polarity,
        opinion.holder and replace_surrogates(opinion.holder),
        _encode_list(opinion.via),
        opinion.confidence,
        None,
        opinion.by_author,
        _encode_list(targets and [span.entity for span in targets]),
    ]


def _build_span_cells(span: Span | None) -> Row:
    return [None, None, None] if span is None else [replace_surrogates(span.text), span.start, span.end]


def _encode_list(values: Sequence[object] | None) -> str | None:
    return None if values is None else replace_surrogates(_ENCODER.encode(values))
