"""Encode the report's data as compressed blocks, which static/data.js decodes."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable
from typing import Any

from opinor.aggregation.opinion_index import OpinionIndex
from opinor.document import KINDS, POLARITIES, Document
from opinor.report.columns import build_citation
from opinor.report.excerpts import Context, Excerpt
from opinor.report.opinion_html import build_cards

# The browser decompresses a block only when it needs one of its cards or texts.
_CARDS_PER_BLOCK = 200
_CHARACTERS_PER_BLOCK = 300_000


class PayloadWriter:
    """Stores the documents that have opinions. The page numbers only those, in order."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._blocks: list[str] = []
        self._pending_cards: list[list[object]] = []
        self._pending_texts: list[str] = []
        self._pending_character_count = 0
        self._text_block_sizes: list[int] = []
        self._sentence_starts: list[int] = []
        self._sentence_lengths: list[int] = []
        self.citations: list[dict[str, str]] = []
        self.document_indices: list[int] = []  # in the `OpinionIndex`

    def add_document(self, document: Document, document_index: int) -> None:
        if not document.opinions:
            return
        cards = list(build_cards(document))
        excerpt = Excerpt(document.text, (quoted for card in cards for quoted in card.quoted_ranges), self._context)
        for card in cards:
            sentence_start = excerpt.map_range(card.quoted_ranges[0])[0]
            self._sentence_starts.append(sentence_start)
            self._sentence_lengths.append(excerpt.map_range(card.quoted_ranges[-1])[1] - sentence_start)
            # Offsets relative to the sentence are small, so they compress well.
            self._pending_cards.append(
                [
                    part if isinstance(part, str) else [offset - sentence_start for offset in excerpt.map_range(part)]
                    for part in (card.expression_range, *card.parts)
                ]
            )
            if len(self._pending_cards) == _CARDS_PER_BLOCK:
                self._flush_cards()
        self._pending_texts.append(excerpt.text)
        self._pending_character_count += len(excerpt.text)
        if self._pending_character_count >= _CHARACTERS_PER_BLOCK:
            self._flush_texts()
        self.citations.append(build_citation(document))
        self.document_indices.append(document_index)

    def render_blocks(self, index: OpinionIndex, extra_fields: dict[str, Any], holder_csv: str) -> str:
        self._flush_cards()
        self._flush_texts()
        fields = extra_fields | {
            "opinions": self._encode_opinions(index),
            "names": _encode_names(index),
            "citations": self.citations,
            "polarities": POLARITIES,
            "kinds": KINDS,
            "cardsPerBlock": _CARDS_PER_BLOCK,
            "textBlockSizes": self._text_block_sizes,
        }
        return "\n".join([_encode_block("index", fields), _encode_block("holder-csv", holder_csv), *self._blocks])

    def _encode_opinions(self, index: OpinionIndex) -> dict[str, Iterable[object]]:
        """One array for each field. -1 stands for None."""
        page_indices = {document_index: position for position, document_index in enumerate(self.document_indices)}
        entries = index.entries
        return {
            "document": [page_indices[entry.document_index] for entry in entries],
            "holder": [-1 if entry.holder is None else entry.holder for entry in entries],
            "targets": [entry.targets for entry in entries],
            "polarity": [POLARITIES.index(entry.polarity) if entry.polarity else -1 for entry in entries],
            "kind": [KINDS.index(entry.kind) for entry in entries],
            "confidence": [entry.confidence for entry in entries],
            "sentenceStart": self._sentence_starts,
            "sentenceLength": self._sentence_lengths,
        }

    def _flush_cards(self) -> None:
        self._blocks.append(_encode_block("cards", self._pending_cards))
        self._pending_cards = []

    def _flush_texts(self) -> None:
        self._blocks.append(_encode_block("texts", self._pending_texts))
        self._text_block_sizes.append(len(self._pending_texts))
        self._pending_texts, self._pending_character_count = [], 0


def _encode_names(index: OpinionIndex) -> dict[str, object]:
    names = index.names
    holders = sorted({entry.holder for entry in index.entries if entry.holder is not None})
    merged_variants = {}
    for group_index, (label, variants) in enumerate(zip(names.labels, names.variants, strict=True)):
        if other_variants := [variant for variant in variants if variant.wording != label]:
            merged_variants[group_index] = other_variants
    return {
        "labels": names.labels,
        "variants": merged_variants,
        "cautions": {holder: caution for holder in holders if (caution := names.get_caution(holder))},
    }


def _encode_block(block_type: str, value: object) -> str:
    """Base64 has no character that can end the script element, whatever the texts contain."""
    compressed = gzip.compress(json.dumps(value, separators=(",", ":")).encode(), compresslevel=6, mtime=0)
    return f'<script type="application/gzip" data-block="{block_type}">{b64encode(compressed).decode()}</script>'
