"""Split normalized sentences into words, and words into an encoder's subwords."""

import re
import struct
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from opinor.decoding.candidates import Ints
from opinor.neural.batching import compute_offsets, expand_ranges
from opinor.neural.types import MAX_POSITIONS, POOLED_SUBWORD_COUNT, EncoderInputs
from opinor.spans import Range

# A word keeps its leading space, so the words of a sentence concatenate to the sentence.
_WORD = re.compile(r" ?(?:[\w\u0300-\u036f]+|'(?i:s|t|re|ve|ll|d|m)\b|-+|\.+|[^ ])")
_MAX_SUBWORDS_PER_WORD = 8
_WORD_CACHE_SIZE = 100_000
_NO_SUBWORD = -1
POOLED_PADDING_ID = 0

Words = list[str]


def split_words(sentence: str) -> Words:
    return _WORD.findall(sentence)


def compute_word_offsets(words: Words) -> list[int]:
    """Return the character offset of each word, including its leading space, and then the sentence's length."""
    return list(accumulate(map(len, words), initial=0))


def to_char_range(words: Words, word_offsets: Sequence[int], word_range: Range) -> Range:
    start, end = word_range
    return word_offsets[start] + (words[start][0] == " "), word_offsets[end]


class TokenizedSentences(NamedTuple):
    """One row for each word of some sentences."""

    casing_ids: NDArray[np.int32]  # [words]
    subword_ids: NDArray[np.int32]  # [words, subwords]
    first_rows: Ints  # [sentences]
    word_counts: Ints  # [sentences]
    position_counts: Ints  # [sentences]: the length of each sentence in the encoder


class SubwordTokenizer:
    def __init__(self, tokenizer_path: Path, *, is_compact: bool = False) -> None:
        editable = Tokenizer.from_file(tokenizer_path)
        editable.padding = editable.truncation = None
        self._tokenizer = editable.compile()
        self._is_compact = is_compact
        self.special_ids = self._tokenizer.encode("").ids  # BOS and EOS, if the encoder has them
        self._subword_count = POOLED_SUBWORD_COUNT if is_compact else _MAX_SUBWORDS_PER_WORD
        self._row_format = struct.Struct(f"{1 + self._subword_count}i")
        # Words are tokenized one by one, so "[SEP]" in a text can never become the special token.
        self._get_word_row = lru_cache(_WORD_CACHE_SIZE)(self._build_word_row)

    def _build_word_row(self, word: str) -> bytes:
        letters = word.lstrip(" ")
        # An uncased vocabulary loses capitals, and the space that distinguishes an opening quote from a closing one.
        casing_id = 2 * (letters[0].isupper() + (len(letters) > 1 and letters.isupper())) + (word[0] == " ")
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids[:_MAX_SUBWORDS_PER_WORD] or [0]
        if len(ids) > self._subword_count:
            ids = [*ids[: self._subword_count - 1], ids[-1]]
        padding = [POOLED_PADDING_ID if self._is_compact else _NO_SUBWORD] * (self._subword_count - len(ids))
        return self._row_format.pack(casing_id, *ids, *padding)

    def tokenize_sentences(self, sentences: Sequence[Words]) -> TokenizedSentences:
        buffer = bytearray().join(map(self._get_word_row, chain.from_iterable(sentences)))
        rows = np.frombuffer(buffer, np.int32).reshape(-1, 1 + self._subword_count)
        casing_ids, subword_ids = rows[:, 0], rows[:, 1:]
        word_counts = np.fromiter(map(len, sentences), np.intp)
        first_rows = compute_offsets(word_counts)
        position_counts = (
            word_counts if self._is_compact else self._limit_subwords(subword_ids, first_rows, word_counts)
        )
        return TokenizedSentences(casing_ids, subword_ids, first_rows, word_counts, position_counts)

    def _limit_subwords(self, subword_ids: NDArray[np.int32], first_rows: Ints, word_counts: Ints) -> Ints:
        """Shorten the words of any sentence that exceeds MAX_POSITIONS, in place. Return the position counts."""
        max_subword_count = MAX_POSITIONS - 2
        subword_counts = np.add.reduceat((subword_ids != _NO_SUBWORD).sum(axis=1), first_rows)
        for index in np.flatnonzero(subword_counts > max_subword_count):
            sentence_ids = subword_ids[first_rows[index] : first_rows[index] + word_counts[index]]
            sentence_ids[:, max_subword_count // len(sentence_ids) :] = _NO_SUBWORD
            subword_counts[index] = (sentence_ids != _NO_SUBWORD).sum()
        return np.asarray(subword_counts + len(self.special_ids))

    def build_inputs(self, tokenized: TokenizedSentences, indices: Sequence[int]) -> EncoderInputs:
        """Pad the sentences at `indices` into one batch."""
        index_array = np.asarray(indices)
        lengths, first_rows = tokenized.position_counts[index_array], tokenized.first_rows[index_array]
        positions = np.arange(lengths.max())
        mask = positions < lengths[:, None]
        if self._is_compact:
            rows = (first_rows[:, None] + positions) * mask
            return EncoderInputs(tokenized.subword_ids[rows], tokenized.casing_ids[rows], mask, np.flatnonzero(mask))

        subword_ids, casing_ids, is_text = np.zeros(mask.shape, np.int32), np.zeros(mask.shape, np.int32), mask.copy()
        for columns, special_id in zip((0, lengths - 1), self.special_ids, strict=False):
            subword_ids[np.arange(len(mask)), columns] = special_id
            is_text[np.arange(len(mask)), columns] = False
        rows = expand_ranges(first_rows, tokenized.word_counts[index_array])
        word_subword_ids = tokenized.subword_ids[rows]
        is_subword = word_subword_ids != _NO_SUBWORD
        subword_counts = is_subword.sum(axis=1)
        subword_ids[is_text] = word_subword_ids[is_subword]
        casing_ids[is_text] = np.repeat(tokenized.casing_ids[rows], subword_counts)
        return EncoderInputs(subword_ids, casing_ids, mask, np.flatnonzero(is_text)[compute_offsets(subword_counts)])
