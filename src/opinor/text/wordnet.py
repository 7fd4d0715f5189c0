"""A table of single words from WordNet 3.0, compiled by scripts/compile_wordnet.py."""

import gzip
from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLE_PATH = Path(__file__).with_name("wordnet.tsv.gz")
_SUFFIXES = ("", "s", "es", "d", "ed", "ing", "ly", "er", "est")
# WordNet has only nouns, verbs, adjectives and adverbs.
_FUNCTION_WORDS = frozenset(
    "against although among amongst anybody anyone anything because cannot during everybody everyone everything "
    "herself himself itself myself ourselves something themselves toward towards unless until whereas whether "
    "whoever without yourself".split()
)


class Sense(NamedTuple):
    """The attributes of a word's most frequent sense."""

    hypernym: str
    field: str  # the number of WordNet's lexicographer file, such as the one for verbs of emotion
    semantic_class: str  # for nouns that can be a source; else empty


@cache
def load_senses() -> dict[str, Sense]:
    """Return the senses keyed by `lemma.n`, `lemma.v`, `lemma.a` or `lemma.r`."""
    rows = (line.split("\t") for line in gzip.decompress(TABLE_PATH.read_bytes()).decode().splitlines())
    return {key: Sense(hypernym, field, semantic_class) for key, hypernym, field, semantic_class in rows}


def is_word(word: str) -> bool:
    """Return whether `word` is a function word, a word in WordNet, or a regular inflection of one."""
    word = word.lower()
    stems = {word.removesuffix(suffix) for suffix in _SUFFIXES}
    stems |= {stem + "e" for stem in stems} | {stem[:-1] + "y" for stem in stems if stem.endswith("i")}
    stems |= {stem[:-1] for stem in stems if stem[-1:] == stem[-2:-1]}
    return word in _FUNCTION_WORDS or any(f"{stem}.{pos}" in load_senses() for stem in stems for pos in "nvar")
