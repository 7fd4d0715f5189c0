"""Segment a document once. Every later stage reads the resulting `SegmentedText`."""

import re
from dataclasses import dataclass

from opinor.spans import Range
from opinor.text.normalization import decode_references_in_place
from opinor.text.quotations import Quotation, find_quotations
from opinor.text.sentences import SentenceWindow, build_windows, find_blocks, find_sentences
from opinor.text.speaker_turns import SpeakerTurn, find_turns

_LINE_BREAK = re.compile(r"[\r\n\x85\u2028\u2029]")


@dataclass(frozen=True, slots=True)
class SegmentedText:
    """A document's segments, each list in text order. All offsets index both `text` and `plain_text`."""

    text: str
    plain_text: str  # with character references decoded, and with "\n" between blocks but never inside one
    blocks: list[Range]  # paragraphs, headlines and list items
    sentences: list[Range]
    windows: list[SentenceWindow]
    quotations: list[Quotation]  # the outermost ones
    turns: list[SpeakerTurn]


def segment_text(text: str) -> SegmentedText:
    """Find the blocks, sentences, scorer windows, quotations and speaker turns of `text`."""
    turns = find_turns(text)
    blocks = find_blocks(text, turns)
    sentences: list[Range] = []
    windows: list[SentenceWindow] = []
    for block, sentence in find_sentences(text, blocks):
        sentences.append(block.to_document_range(sentence))
        windows += build_windows(block, sentence)
    plain_text = decode_references_in_place(_unwrap_lines(text, blocks))
    quotations = find_quotations(text, plain_text, blocks, turns)
    return SegmentedText(text, plain_text, blocks, sentences, windows, quotations, turns)


def _unwrap_lines(text: str, blocks: list[Range]) -> str:
    """Return a text of the same length, in which each block is one line that ends in "\\n"."""
    pieces: list[str] = []
    position = 0
    for start, end in blocks:
        gap, block = text[position:start], text[start:end]
        if position and gap:
            gap = "\n" + gap[1:]
        pieces += gap, block if block.isprintable() else _LINE_BREAK.sub(" ", block)
        position = end
    return "".join(pieces) + text[position:]
