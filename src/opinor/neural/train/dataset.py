"""Training examples: one sentence with its target probabilities. Gold and a teacher's soft labels share this form."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opinor.corpora.mpqa_reporters import find_gold_reporters
from opinor.decoding.bio_spans import encode_bio_tags
from opinor.decoding.candidates import Bools, Candidates, Ints
from opinor.document import KINDS, POLARITIES, Document, Opinion, Span
from opinor.neural.tokenization import Words, compute_word_offsets, split_words, to_char_range
from opinor.neural.types import REPORTER, ROLE_COUNT, SOURCE, TAG_COUNT, TARGET
from opinor.spans import Range, compute_gap
from opinor.text.sentences import SentenceWindow, split_windows
from opinor.training.alignment import find_token_range
from opinor.training.decoder_tuning import TuningExample

SoftTargets = NDArray[np.float16]

EXPRESSION_FIELDS = ("spans", "boundaries", "null_roles", "polarities", "extra_target_counts")
"""The fields of `TrainingExample` that have one row for each expression."""
_REPORTER_SEARCH_RADIUS = 8  # opinions on each side
_STATEMENT_BEGIN_TAG = 2 * KINDS.index("statement") + 1


@dataclass(slots=True)
class TrainingExample:
    """A row of zeros adds nothing to the loss, which is how unannotated fields are masked."""

    words: Words
    tags: SoftTargets  # [words, TAG_COUNT]
    spans: Ints  # [expressions, 2]
    boundaries: SoftTargets  # [expressions, ROLE_COUNT, 2, words]: the first and the last word of each role's span
    null_roles: SoftTargets  # [expressions, ROLE_COUNT]
    polarities: SoftTargets  # [expressions, polarities]
    extra_target_counts: SoftTargets  # [expressions]
    subjectivity: SoftTargets | None = None  # [words]
    teacher_states: SoftTargets | None = None  # [words, DISTILLED_WIDTH]
    annotates_judgments: bool = True  # if false, a word tagged O may be in a judgment

    @classmethod
    def create_masked(cls, words: Words, spans: Sequence[Range]) -> TrainingExample:
        count = len(spans)
        return cls(
            words,
            tags=np.zeros((len(words), TAG_COUNT), np.float16),
            spans=np.array(spans, np.intp).reshape(-1, 2),
            boundaries=np.zeros((count, ROLE_COUNT, 2, len(words)), np.float16),
            null_roles=np.zeros((count, ROLE_COUNT), np.float16),
            polarities=np.zeros((count, len(POLARITIES)), np.float16),
            extra_target_counts=np.zeros(count, np.float16),
        )

    def find_masked_roles(self) -> Bools:
        """Return [expressions, ROLE_COUNT]."""
        return np.asarray((self.null_roles == 0) & ~self.boundaries.any(axis=(2, 3)))

    def has_masked_heads(self) -> bool:
        """A statement's target and polarity do not count, since they are never output."""
        is_masked = self.find_masked_roles()
        is_stance = self.tags[self.spans[:, 0], _STATEMENT_BEGIN_TAG] == 0
        is_masked[:, TARGET] = is_stance & (is_masked[:, TARGET] | ~self.polarities.any(axis=1))
        return bool(is_masked.any())


class AnnotatedWindow(NamedTuple):
    """A window with the gold opinions whose expressions overlap it."""

    window: SentenceWindow
    words: Words
    word_ranges: list[Range]  # in the document
    opinions: list[tuple[Opinion, tuple[Span, ...] | None]]  # each with its reporters

    def find_word_ranges(self, spans: Sequence[Span]) -> list[Range]:
        """Spans outside the window are left out."""
        return [words for span in spans if (words := find_token_range(self.word_ranges, span.range))]

    def build_tuning_example(self, candidates: Candidates) -> TuningExample:
        offsets = compute_word_offsets(self.words)

        def to_window_ranges(spans: Sequence[Span]) -> list[Range]:
            return [to_char_range(self.words, offsets, words) for words in self.find_word_ranges(spans)]

        links, stances = [], []
        for opinion, _ in self.opinions:
            sources = to_window_ranges([opinion.source] if opinion.source else [])
            links.append((opinion.kind, to_window_ranges([opinion.expression])[0], sources[0] if sources else None))
            stances += [(target, opinion.polarity) for target in to_window_ranges(opinion.targets or ())]
        return TuningExample(candidates, links, stances)


def annotate_windows(document: Document) -> list[AnnotatedWindow]:
    windows = []
    for window in split_windows(document.text, document.sentences):
        words = split_words(window.text)
        offsets = compute_word_offsets(words)
        char_ranges = (to_char_range(words, offsets, (index, index + 1)) for index in range(len(words)))
        windows.append(AnnotatedWindow(window, words, list(map(window.to_document_range, char_ranges)), []))
    for opinion, reporters in zip(document.opinions, find_gold_reporters(document), strict=True):
        if reporters is None:
            reporters = _find_named_reporter(opinion, document)
        # Windows overlap, so two of them may contain the expression.
        first = bisect_right(windows, opinion.expression.start, key=lambda annotated: annotated.word_ranges[-1][1])
        for annotated in windows[first : first + 2]:
            if annotated.find_word_ranges([opinion.expression]):
                annotated.opinions.append((opinion, reporters))
    return windows


def build_gold_examples(document: Document, *, annotates_judgments: bool = True) -> Iterator[TrainingExample]:
    for annotated in annotate_windows(document):
        word_count = len(annotated.words)
        spans = annotated.find_word_ranges([opinion.expression for opinion, _ in annotated.opinions])
        example = TrainingExample.create_masked(annotated.words, spans)
        example.annotates_judgments = annotates_judgments
        kind_indices = [KINDS.index(opinion.kind) for opinion, _ in annotated.opinions]
        spans_by_priority = sorted(zip(spans, kind_indices, strict=True), key=lambda pair: pair[1])
        example.tags[np.arange(word_count), encode_bio_tags(word_count, spans_by_priority)] = 1
        for row, (opinion, reporters) in enumerate(annotated.opinions):
            spans_by_role = {
                SOURCE: [opinion.source] if opinion.source else [],
                TARGET: opinion.targets,
                REPORTER: reporters and reporters[-1:],
            }
            for role, role_spans in spans_by_role.items():
                if role_spans is not None:
                    _set_role_targets(example, row, role, annotated.find_word_ranges(role_spans))
            if opinion.polarity:
                example.polarities[row, POLARITIES.index(opinion.polarity)] = 1
        if document.subjective is not None:
            example.subjectivity = np.zeros(word_count, np.float16)
            for char_range in document.subjective:
                if words := find_token_range(annotated.word_ranges, char_range):
                    example.subjectivity[slice(*words)] = 1
        yield example


def _set_role_targets(example: TrainingExample, row: int, role: int, spans: list[Range]) -> None:
    """Several spans share the probability equally."""
    example.null_roles[row, role] = not spans
    for start, end in spans:
        example.boundaries[row, role, (0, 1), (start, end - 1)] += 1 / len(spans)
    if role == TARGET and spans:
        example.extra_target_counts[row] = len(spans) - 1


def _find_named_reporter(opinion: Opinion, document: Document) -> tuple[Span, ...] | None:
    """Gold without `agents` names its reporters in `via`. Return the nearest source with the last of those names."""
    if not opinion.via:
        return None if opinion.via is None else ()
    index = bisect_left(document.opinions, opinion.expression.start, key=lambda other: other.expression.start)
    nearby = document.opinions[max(index - _REPORTER_SEARCH_RADIUS, 0) : index + _REPORTER_SEARCH_RADIUS]
    sources = [
        other.source for other in nearby if other.source and opinion.via[-1] in (other.holder, other.source.text)
    ]
    return (min(sources, key=lambda span: compute_gap(span.range, opinion.expression.range)),) if sources else None
