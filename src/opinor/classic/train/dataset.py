"""Convert annotated documents to parsed sentences with gold token spans."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched
from typing import NamedTuple

from opinor.classic.config import CLASSIC_KINDS
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.classic.syntax.spacy_parser import Parse, parse_sentences
from opinor.document import Document, Kind
from opinor.progress import ProgressCallback, ignore_progress
from opinor.spans import Range, SpanIndex
from opinor.text.sentences import SentenceWindow, split_windows
from opinor.training.alignment import find_token_range

_BATCH_SIZE = 256


class GoldLink(NamedTuple):
    """An annotated expression and its source, as token ranges."""

    kind: Kind
    expression: Range
    source: Range | None


@dataclass
class SentenceExample:
    sentence: ParsedSentence
    window: SentenceWindow
    gold_links: list[GoldLink] = field(default_factory=list)
    subjective_tokens: set[int] = field(default_factory=set)  # those inside an expressive subjective element

    @cached_property
    def token_offsets(self) -> list[Range]:
        """Each token's character range in the document."""
        sentence_ranges = (self.sentence.to_char_range((token, token + 1)) for token in range(len(self.sentence)))
        return list(map(self.window.to_document_range, sentence_ranges))

    def to_document_range(self, token_range: Range) -> Range:
        return self.token_offsets[token_range[0]][0], self.token_offsets[token_range[1] - 1][1]

    def align_ranges(self, char_ranges: Iterable[Range]) -> list[Range]:
        """Convert document character ranges to token ranges, omitting those that overlap no token of this sentence."""
        token_ranges = (find_token_range(self.token_offsets, char_range) for char_range in char_ranges)
        return [token_range for token_range in token_ranges if token_range]


class ParsedDocument(NamedTuple):
    document: Document
    examples: list[SentenceExample]


def list_examples(documents: Iterable[ParsedDocument]) -> list[SentenceExample]:
    return [example for document in documents for example in document.examples]


def list_window_texts(documents: Iterable[Document]) -> list[str]:
    """Return the texts to parse: a document's annotated sentences if it lists them, and otherwise all sentences."""
    return [window.text for document in documents for window in split_windows(document.text, document.sentences)]


def parse_windows(documents: Sequence[Document], progress: ProgressCallback = ignore_progress) -> list[Parse]:
    texts = list_window_texts(documents)
    parses: list[Parse] = []
    for batch in batched(texts, _BATCH_SIZE, strict=False):
        parses += parse_sentences(batch)
        progress("Parsing", len(parses), len(texts))
    return parses


def parse_documents(
    documents: Sequence[Document], progress: ProgressCallback = ignore_progress
) -> list[ParsedDocument]:
    return align_documents(documents, parse_windows(documents, progress))


def align_documents(documents: Sequence[Document], parses: Iterable[Parse]) -> list[ParsedDocument]:
    """Pair `documents` with the result of `parse_windows`, and align their annotations to tokens."""
    parse_iterator, parsed_documents = iter(parses), []
    for document in documents:
        windows = split_windows(document.text, document.sentences)
        examples = [SentenceExample(ParsedSentence(next(parse_iterator)), window) for window in windows]
        _align_opinions(document, examples)
        _align_subjective_elements(document, examples)
        parsed_documents.append(ParsedDocument(document, examples))
    return parsed_documents


def _align_opinions(document: Document, examples: Sequence[SentenceExample]) -> None:
    for opinion in document.opinions:
        if opinion.kind not in CLASSIC_KINDS:  # the classic scorer does not model judgments
            continue
        first_index = bisect_right(examples, opinion.expression.start, key=lambda example: example.token_offsets[-1][1])
        # Windows overlap, so two of them may contain the expression.
        for example in examples[first_index : first_index + 2]:
            if expression := find_token_range(example.token_offsets, opinion.expression.range):
                source = find_token_range(example.token_offsets, opinion.source.range) if opinion.source else None
                example.gold_links.append(GoldLink(opinion.kind, expression, source))


def _align_subjective_elements(document: Document, examples: Sequence[SentenceExample]) -> None:
    index = SpanIndex((char_range, char_range) for char_range in document.subjective or ())
    for example in examples:
        char_ranges = index.find_overlapping(example.to_document_range((0, len(example.sentence))))
        example.subjective_tokens = {token for span in example.align_ranges(char_ranges) for token in range(*span)}
