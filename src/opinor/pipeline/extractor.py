"""The pipeline: text -> segment -> propose -> decode -> describe -> resolve -> Document."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched

from opinor.decoding.candidates import Scorer
from opinor.decoding.objective import DecoderConfig
from opinor.document import Document
from opinor.errors import InputError, ModelError, SetupError, format_document_error
from opinor.holders.mention_ranker import HolderModel
from opinor.pipeline.authors import get_author
from opinor.pipeline.filters import filter_opinions
from opinor.pipeline.inputs import batch_documents, build_input_document, check_text_collection
from opinor.pipeline.name_resolution import resolve_names
from opinor.pipeline.row_confidence import RowCalibration, score_rows
from opinor.pipeline.rows import Row, decode_rows
from opinor.pipeline.stance_deduplication import deduplicate_stances
from opinor.pipeline.window_merging import merge_window_rows
from opinor.text.segmentation import segment_text

_WINDOW_BATCH_SIZE = 256

type Steps[T] = Generator[None, None, T]
"""A computation that yields after each batch of sentences, and returns its result."""


@dataclass(frozen=True, kw_only=True)
class Extractor:
    """A loaded model. Get one from `opinor.load`."""

    scorer: Scorer
    decoder_config: DecoderConfig
    calibration: Sequence[float]
    row_calibration: RowCalibration | None = None
    holder_model: HolderModel
    statements: bool = False
    judgments: bool = True
    min_confidence: float = 0.0
    author_column: str | None = None

    def __call__(self, text: str | Document) -> Document:
        """Extract the opinions of one text. Raises `OpinorError` on failure."""
        return run_steps(self.extract_incrementally(text))

    def extract_incrementally(self, text: str | Document) -> Steps[Document]:
        """Like a call, in steps, so that a server can interleave or abandon long texts."""
        document = build_input_document(text, 1)
        if document.error:
            raise InputError(document.error)
        (rows,) = yield from self.extract_rows([document])
        return self._build_document(document, rows)

    def pipe(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """Process texts lazily and in order. A failed one is returned with `error` set.

        A string gets its position from 1 as its id. A `Document` keeps its id and meta, and any error it has.
        """
        check_text_collection(texts)
        return (document for batch in batch_documents(texts) for document in self._extract_batch(batch))

    def extract_rows(self, documents: Sequence[Document]) -> Steps[list[list[Row]]]:
        """Return each document's rows, before they are scored and filtered."""
        segmented_texts = [segment_text("" if document.error else document.text) for document in documents]
        rows: list[list[Row]] = [[] for _ in documents]
        windows = ((index, window) for index, segmented in enumerate(segmented_texts) for window in segmented.windows)
        for batch in batched(windows, _WINDOW_BATCH_SIZE, strict=False):
            proposals = self.scorer.propose_candidates([window.text for _, window in batch])
            for (index, window), candidates in zip(batch, proposals, strict=True):
                if not candidates.expressions:
                    continue
                decoded = decode_rows(documents[index].text, window, candidates, self.decoder_config, self.calibration)
                if window.core[0]:  # it continues a long sentence
                    merge_window_rows(rows[index], decoded)
                else:
                    rows[index] += decoded
            yield
        for index, (document, segmented) in enumerate(zip(documents, segmented_texts, strict=True)):
            if rows[index]:
                author = get_author(document.meta, self.author_column)
                rows[index] = deduplicate_stances(resolve_names(segmented, rows[index], self.holder_model, author))
        return rows

    def _build_document(self, document: Document, rows: Sequence[Row]) -> Document:
        opinions = filter_opinions(
            score_rows(rows, self.row_calibration),
            statements=self.statements,
            judgments=self.judgments,
            min_confidence=self.min_confidence,
        )
        return Document(document.id, document.text, opinions, document.meta, document.error)

    def _extract_batch(self, documents: list[Document]) -> list[Document]:
        try:
            return list(map(self._build_document, documents, run_steps(self.extract_rows(documents)), strict=True))
        except ModelError, SetupError:
            raise
        except Exception as error:
            if len(documents) > 1:  # retry one by one, so that only the faulty document fails
                return [self._extract_batch([document])[0] for document in documents]
            return [replace(documents[0], error=format_document_error(error))]


def run_steps[T](steps: Steps[T]) -> T:
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        result: T = stop.value
        return result
