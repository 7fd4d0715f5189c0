"""The opinion lexicon: seed words with subclasses, and words learned from training data (2005, section 3.1)."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from opinor.classic.syntax.parsed_sentence import ParsedSentence

CONTENT_POS = frozenset({"NOUN", "VERB", "ADJ", "ADV"})

CountTable = Mapping[str, Sequence[int]]
"""Training counts: `WordCounts` fields by lemma, or `PatternStatistics` fields by pattern."""


class WordCounts(NamedTuple):
    """A content word's frequency in the training data."""

    total: int = 0
    subjective: int = 0  # inside an opinion expression or an expressive subjective element
    in_expression: int = 0  # inside an opinion expression


class LexiconMatches(NamedTuple):
    """Lexicon lookups for a sentence, one entry per token."""

    word_counts: list[WordCounts]
    subclasses: list[str]  # empty unless the token is a seed word
    is_opinion_word: list[bool]
    in_opinion_chunk: list[bool]  # the token's chunk contains an opinion word: the paper's propagation


_ZERO_COUNTS = WordCounts()


@cache
def load_seed_words() -> dict[str, str]:
    """Return each seed word's subclass. A word that is listed twice has its first subclass."""
    lines = Path(__file__).with_name("seeds.txt").read_text("utf-8").splitlines()
    rows = [line.split(":") for line in reversed(lines) if not line.startswith("#")]
    return {word: subclass for subclass, words in rows for word in words.split()}


def match_lexicon(sentence: ParsedSentence, lexicon: CountTable) -> LexiconMatches:
    """Look up each token. An opinion word is a seed word, or was subjective in at least half of its occurrences."""
    seed_words = load_seed_words()
    word_counts, subclasses, is_opinion_word = [], [], []
    for lemma, pos in zip(sentence.lemmas, sentence.pos, strict=True):
        is_content_word = pos in CONTENT_POS
        counts = WordCounts(*lexicon[lemma]) if is_content_word and lemma in lexicon else _ZERO_COUNTS
        subclass = seed_words.get(lemma, "") if is_content_word else ""
        word_counts.append(counts)
        subclasses.append(subclass)
        is_opinion_word.append(bool(subclass) or 0 < counts.total <= 2 * counts.subjective)
    chunk_heads = {chunk.head for chunk, is_opinion in zip(sentence.chunks, is_opinion_word, strict=True) if is_opinion}
    in_opinion_chunk = [chunk.head in chunk_heads for chunk in sentence.chunks]
    return LexiconMatches(word_counts, subclasses, is_opinion_word, in_opinion_chunk)
