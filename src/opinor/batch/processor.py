"""Convert collection items to results. The same code runs in the calling process, in workers and on Spark."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opinor.document import Document, Opinion
from opinor.formats.collection import CollectionItem, read_file
from opinor.formats.documents import PAGES_WITHOUT_TEXT_COLUMN
from opinor.formats.input_file import InputFile
from opinor.formats.tabular.cell_values import format_cell
from opinor.models.loader import load
from opinor.pipeline.filters import filter_opinions
from opinor.progress import ProgressCallback, ignore_progress
from opinor.text.language_detection import is_non_english

type ResultSerializer[T] = Callable[[Document], T]
"""Converts a document to the caller's output type. It is pickled for workers, so it must be a module-level function."""


@dataclass(frozen=True, kw_only=True)
class ExtractionOptions:
    """The arguments of `opinor.load`, in picklable and hashable form."""

    model: str | Path = "default"
    statements: bool = False
    judgments: bool = True
    min_confidence: float = 0.0
    author_column: str | None = None

    def select_opinions(self, opinions: Sequence[Opinion]) -> tuple[Opinion, ...]:
        return filter_opinions(
            opinions, statements=self.statements, judgments=self.judgments, min_confidence=self.min_confidence
        )


@dataclass(frozen=True, slots=True)
class DocumentResult[T]:
    """One document's serialized output (`value`) and its contribution to `RunStatistics.counts`."""

    id: str
    error: str | None
    counts: Counter[str]
    value: T
    pages_without_text: str | None = None


class BatchProcessor:
    """A loaded model that also counts the opinions that `options` filter out, so an empty result can be explained."""

    def __init__(self, options: ExtractionOptions, progress: ProgressCallback = ignore_progress) -> None:
        self._options = options
        # `load` validates min_confidence. All filters are applied in `_build_result`, which counts their effect.
        extractor = load(
            options.model,
            statements=True,
            min_confidence=options.min_confidence,
            author_column=options.author_column,
            progress=progress,
        )
        self._extractor = replace(extractor, min_confidence=0.0)

    def process_batch[T](
        self, items: Sequence[CollectionItem], serializer: ResultSerializer[T]
    ) -> list[DocumentResult[T]]:
        """Return one result for each of `items`, in order."""
        documents = (read_file(item) if isinstance(item, InputFile) else item for item in items)
        return [self._build_result(document, serializer) for document in self._extractor.pipe(documents)]

    def _build_result[T](self, document: Document, serializer: ResultSerializer[T]) -> DocumentResult[T]:
        if document.error:
            return build_failed_result(document, serializer)
        counts = Counter(documents=1)
        if not document.text or document.text.isspace():
            counts["empty"] = 1
        elif is_non_english(document.text):
            counts["non_english"] = 1
        selected_opinions = self._options.select_opinions(document.opinions)
        counts.update(opinion.kind for opinion in selected_opinions)
        counts["by_author"] = sum(opinion.by_author for opinion in selected_opinions)
        if len(selected_opinions) < len(document.opinions):
            counts.update(self._count_filtered_opinions(document.opinions, selected_opinions))
        filtered_document = replace(document, opinions=selected_opinions)
        if pages := format_cell(document.meta.get(PAGES_WITHOUT_TEXT_COLUMN)):
            counts["partly_scanned"] = 1
        return DocumentResult(document.id, None, counts, serializer(filtered_document), pages or None)

    def _count_filtered_opinions(self, opinions: Sequence[Opinion], selected: Sequence[Opinion]) -> dict[str, int]:
        """Return, for each option, how many of `opinions` it alone excludes from `selected`."""
        options = self._options
        relaxations = {
            "hidden_statements": replace(options, statements=True),
            "hidden_judgments": replace(options, judgments=True),
            "below_min_confidence": replace(options, min_confidence=0.0),
        }
        return {name: len(relaxed.select_opinions(opinions)) - len(selected) for name, relaxed in relaxations.items()}


def build_failed_result[T](document: Document, serializer: ResultSerializer[T]) -> DocumentResult[T]:
    """Return the result for a document whose `error` is set."""
    return DocumentResult(document.id, document.error, Counter(documents=1, failed=1), serializer(document))


def keep_document(document: Document) -> Document:
    """The identity `ResultSerializer`."""
    return document
