"""Normalize the wording of a holder or target, and compute the key under which equivalent spellings are counted."""

import re
import unicodedata
from collections.abc import Collection, Set
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from opinor.holders.gazetteers import PRONOUNS
from opinor.text.normalization import NormalizedText

MergeRule = Literal["spelling", "title", "middle name", "surname", "first name", "abbreviation", "topic", "alias"]

# A candidate dominates if it occurs in this many times as many documents as all other candidates together.
_DOMINANCE_RATIO = 3
# In a large collection, a long form is often the only candidate by chance, so it must also be frequent.
_MIN_SUPPORT_DOCUMENTS = 3
_MIN_SUPPORT_FRACTION = 0.03
_MAX_FREQUENCY_RATIO = 10
MAX_ACRONYM_LENGTH = 4
DETERMINERS = frozenset("the a an this that these those".split())

_CACHE_SIZE = 100_000
_NORMALIZED_WORDING = re.compile(r"[A-Za-z0-9]+(?: [A-Za-z0-9]+)*")
_EDGE_PUNCTUATION = " \"',;:!?"
_IGNORED_IN_KEY = re.compile(r"(?<!\d)\.|\.(?!\d)|,(?= )|'s\Z")
_DIACRITIC = re.compile("[\u0300-\u036f]")
# These have no referent that is stable across documents.
_PRO_FORMS = frozenset(PRONOUNS) | frozenset(
    "this these those what one so some something someone somebody anything anyone nothing nobody here there".split()
)
_ACRONYM_HOMOGRAPHS = frozenset(["US", "WHO", "IT"])


@dataclass(slots=True)
class NameForm:
    """All wordings in a collection that share one key."""

    key: str
    index: int
    wording_counts: dict[str, int] = field(default_factory=dict)
    titles: set[str] = field(default_factory=set)  # from mentions such as "Senator Varga" that resolved to this form
    document_indices: list[int] = field(default_factory=list)
    is_holder: bool = False

    @property
    def wording(self) -> str:
        """The representative wording."""
        if len(self.wording_counts) == 1:
            return next(iter(self.wording_counts))
        return max(self.wording_counts, key=lambda wording: rank_wording(wording, self.wording_counts[wording]))


class Merge(NamedTuple):
    """A proposal to count `variant` in the group of `destination`."""

    variant: NameForm
    destination: NameForm
    rule: MergeRule


@lru_cache(maxsize=_CACHE_SIZE)
def normalize_wording(wording: str) -> str:
    """Return `wording` on one line, with straight quotation marks and no punctuation around it."""
    if _NORMALIZED_WORDING.fullmatch(wording):
        return wording
    text = unicodedata.normalize("NFKC", NormalizedText(wording, (0, len(wording))).text)
    return text.strip(_EDGE_PUNCTUATION) or text.strip()


def compute_word_key(word: str) -> str:
    return word.replace(".", "").rstrip(",").casefold()


def compute_name_key(wording: str) -> str:
    """Ignore letter case, diacritics, periods, a possessive ending, and the choice of determiner.

    "the" is dropped only before a capital letter, so that "the baker" and "Baker" have different keys.
    """
    first_word, _, remainder = wording.partition(" ")
    if remainder[:1].isupper():
        wording = remainder if first_word.lower() == "the" else wording
    elif remainder and first_word.lower() in DETERMINERS:
        wording = f"the {remainder}"
    if not wording.isascii():
        wording = _DIACRITIC.sub("", unicodedata.normalize("NFD", wording))
    return _IGNORED_IN_KEY.sub("", wording.casefold())


def is_referential(wording: str) -> bool:
    """Return whether `wording` is neither empty nor a pronoun."""
    return bool(wording) and (wording.lower() not in _PRO_FORMS or wording in _ACRONYM_HOMOGRAPHS)


def rank_wording(wording: str, mention_count: int) -> tuple[bool, bool, bool, int, bool, str]:
    """The sort key for choosing a label. Upper case suggests a headline, and an initial capital a sentence start."""
    is_headline = wording.isupper() and len(wording) > MAX_ACRONYM_LENGTH
    first_word, _, remainder = wording.partition(" ")
    is_neutral_start = first_word.lower() not in DETERMINERS or (first_word == "the" and not remainder[:1].isupper())
    return not wording.endswith("'s"), not is_headline, is_neutral_start, mention_count, wording[0].islower(), wording


def is_supported(short_form_documents: Collection[int], long_form_documents: Set[int], collection_size: int) -> bool:
    """Return whether the documents in which two forms occur suggest that the short one refers to the long one."""
    shared_count = sum(index in long_form_documents for index in short_form_documents)
    if 2 * shared_count >= len(short_form_documents):
        return True
    is_frequent = len(long_form_documents) >= min(_MIN_SUPPORT_DOCUMENTS, _MIN_SUPPORT_FRACTION * collection_size)
    return is_frequent and len(short_form_documents) <= _MAX_FREQUENCY_RATIO * len(long_form_documents)


def find_dominant[T](document_counts: dict[T, int]) -> T | None:
    """Return the candidate that outweighs all others by `_DOMINANCE_RATIO`, if there is one."""
    if not document_counts:
        return None
    leader = max(document_counts, key=document_counts.__getitem__)
    other_count = sum(document_counts.values()) - document_counts[leader]
    return leader if document_counts[leader] >= _DOMINANCE_RATIO * other_count else None
