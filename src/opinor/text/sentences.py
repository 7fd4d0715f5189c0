"""Split a text into sentences, and long sentences into the overlapping windows that scorers take as input."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from opinor.spans import Range
from opinor.text.normalization import NormalizedText
from opinor.text.paragraphs import split_blocks
from opinor.text.sentence_boundaries import split_sentences
from opinor.text.speaker_turns import SpeakerTurn, find_turns

WINDOW_TOKENS = 200
CONTEXT_TOKENS = 45
# An overlong word counts as several tokens, which also bounds a window's length in characters.
_TOKEN = re.compile(r"\w{1,40}|[^\w ]")
_ALPHANUMERIC = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class SentenceWindow:
    """One scorer input: a normalized sentence, or one window of a long sentence."""

    text: str
    core: Range  # the window owns the expressions that start in this range; the rest is context
    _block: NormalizedText
    _offset: int

    def to_document_range(self, char_range: Range) -> Range:
        """Map a non-empty range of `text` to the original document."""
        return self._block.to_document_range((self._offset + char_range[0], self._offset + char_range[1]))

    def owns_expression(self, expression: Range) -> bool:
        return self.core[0] <= expression[0] < self.core[1]


def split_windows(text: str, sentences: Iterable[Range] | None = None) -> Iterator[SentenceWindow]:
    """Yield the windows of `text` in order. `sentences`, if given, replaces sentence splitting."""
    if sentences is None:
        for block, sentence in find_sentences(text, find_blocks(text, find_turns(text))):
            yield from build_windows(block, sentence)
        return
    for sentence in sentences:
        block = NormalizedText(text, sentence)
        if block.text.strip(" "):
            yield from build_windows(block, _trim_range(block.text, 0, len(block.text)))


def sentence_ranges(text: str) -> list[Range]:
    """Return the range of each sentence in `text`."""
    return [
        block.to_document_range(sentence)
        for block, sentence in find_sentences(text, find_blocks(text, find_turns(text)))
    ]


def find_blocks(text: str, turns: Sequence[SpeakerTurn]) -> list[Range]:
    """Return the blocks of `text` without the labels of `turns`, so that no scorer takes a label for a source."""
    blocks: list[Range] = []
    turn_index = 0
    for start, end in split_blocks(text):
        while turn_index < len(turns) and (label := turns[turn_index].label)[0] < end:
            if text[start : label[0]].strip():
                blocks.append((start, start + len(text[start : label[0]].rstrip())))
            start = max(start, label[1])
            if label[1] > end:  # the label continues in the next block
                break
            turn_index += 1
        if start < end:
            blocks.append((start, end))
    return blocks


def find_sentences(text: str, blocks: Iterable[Range]) -> Iterator[tuple[NormalizedText, Range]]:
    """Yield each sentence as its block and its range in that block. A sentence needs a letter or a digit."""
    for block_range in blocks:
        block = NormalizedText(text, block_range)
        for start, end in split_sentences(block.text):
            if _ALPHANUMERIC.search(block.text, start, end):
                yield block, _trim_range(block.text, start, end)


def build_windows(block: NormalizedText, sentence_range: Range) -> Iterator[SentenceWindow]:
    """Yield the windows of the sentence at `sentence_range` in `block`."""
    sentence_start, sentence_end = sentence_range
    sentence = block.text[sentence_start:sentence_end]
    if len(sentence) <= 2 * WINDOW_TOKENS:  # a test on characters, since tokenizing every sentence is slow
        yield SentenceWindow(sentence, (0, len(sentence)), block, sentence_start)
        return
    token_starts = [token.start() for token in _TOKEN.finditer(sentence)] + [len(sentence)]
    token_count, core_start = len(token_starts) - 1, 0
    while core_start < token_count:
        window_start = max(core_start - CONTEXT_TOKENS, 0)
        window_end = min(window_start + WINDOW_TOKENS, token_count)
        core_end = token_count if window_end == token_count else window_end - CONTEXT_TOKENS
        offset = token_starts[window_start]
        core = token_starts[core_start] - offset, token_starts[core_end] - offset
        window_text = sentence[offset : token_starts[window_end]].rstrip(" ")
        yield SentenceWindow(window_text, core, block, sentence_start + offset)
        core_start = core_end


def _trim_range(normalized_text: str, start: int, end: int) -> Range:
    return start + (normalized_text[start] == " "), end - (normalized_text[end - 1] == " ")
