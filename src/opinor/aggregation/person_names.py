"""Parse a wording as a person's name. The parser is conservative: a false positive merges two different holders."""

import re
from functools import lru_cache
from typing import NamedTuple

from opinor.aggregation.name_normalization import compute_word_key
from opinor.holders import gazetteers
from opinor.text.word_lists import GIVEN_NAMES, PLACES
from opinor.text.wordnet import is_word, load_senses

# These titles are also given names or surnames, as in "Dean Baker", so they are never stripped.
_NAME_HOMOGRAPHS = frozenset("king queen prince pope bishop dean man son".split())
TITLES = gazetteers.TITLES - gazetteers.PARTICLES - _NAME_HOMOGRAPHS
# These titles also start the names of organizations and products, as in "General Electric".
_AMBIGUOUS_TITLES = frozenset(
    "general major principal chief head executive justice captain marshal cardinal official deputy host coach lord "
    "lady miss mother father brother sister boy girl woman counsel attorney doctor".split()
)
_HONORIFICS = frozenset("mr mrs ms miss mx dr sir dame madam".split())
_SPOUSE_TITLES = frozenset(["mrs", "lady"])
_TITLE_MODIFIERS = frozenset("the former vice prime us".split())
_DESCRIPTION_STARTS = frozenset("the a an his her its their our my your".split())
_NON_PERSON_WORDS = gazetteers.ORGANIZATION_NOUNS | gazetteers.PLACE_NOUNS | gazetteers.AFFILIATIONS | TITLES
_WORDNET_PERSON_FIELD = "18"
_MAX_NAME_WORDS = 4
_APPOSITION = re.compile(r", (?:an?|the|who) (?!.*\band\b).*|'s\Z")
_COMPOUND_TITLE = re.compile(r"(?i)\bsecretary of (?:state|defen[sc]e)\b")


class PersonName(NamedTuple):
    """The parts of a name, as word keys."""

    titles: tuple[str, ...]
    given_names: tuple[str, ...]  # first and middle names; empty in "Ms Varga"
    surname: str
    suffix: str


@lru_cache(maxsize=100_000)
def parse_person_name(wording: str) -> PersonName | None:
    """Parse a full name or a titled surname. Return None for anything else, including a single word."""
    if " " not in wording or wording.islower():
        return None
    words = _COMPOUND_TITLE.sub("Secretary", _APPOSITION.sub("", wording)).split()
    has_suffix = len(words) > 2 and compute_word_key(words[-1]) in gazetteers.NAME_SUFFIXES
    suffix = compute_word_key(words.pop()) if has_suffix else ""
    if len(words) < 2 or not words[-1][0].isupper():
        return None
    keys = [compute_word_key(word) for word in words]
    name_start = _find_name_start(words, keys)
    prefix_keys = keys[:name_start]
    surname_start = len(keys) - 1
    while surname_start > name_start and _is_particle(words[surname_start - 1], surname_start - 1 == name_start):
        surname_start -= 1
    given_words = words[name_start:surname_start]
    if not all(map(_is_name_word, given_words)) or not _is_description(words[:name_start], prefix_keys):
        return None
    titles = tuple(gazetteers.EXPANDED_TITLES.get(key, key) for key in prefix_keys if key in TITLES)
    name = PersonName(titles, tuple(keys[name_start:surname_start]), " ".join(keys[surname_start:]), suffix)
    is_person = _is_full_name(name) if name.given_names else _is_titled_surname(name, prefix_keys)
    return name if is_person else None


def get_title_gender(titles: tuple[str, ...] | set[str]) -> str:
    """Return "he" or "she" if `titles` imply exactly one of them, else the empty string."""
    genders = set(map(gazetteers.NOUN_GENDERS.get, titles))
    is_male, is_female = "he" in genders, "she" in genders
    return "" if is_male == is_female else "he" if is_male else "she"


def get_given_name_gender(name: PersonName) -> str:
    return GIVEN_NAMES.get(name.given_names[0], "")


def get_offices(titles: tuple[str, ...] | set[str]) -> set[str]:
    """Return the titles that name a role, such as "senator", without honorifics."""
    return set(titles) - _HONORIFICS


def is_given_name(word_key: str) -> bool:
    return word_key in GIVEN_NAMES


def has_spouse_title(name: PersonName) -> bool:
    return not _SPOUSE_TITLES.isdisjoint(name.titles)


def is_place_or_group(word_key: str) -> bool:
    """Return whether a single word more likely names a place or a group than a person: "Israel", "Republicans"."""
    singular = word_key.removesuffix("s")
    return word_key in PLACES or word_key in _NON_PERSON_WORDS or singular in gazetteers.AFFILIATIONS


def _find_name_start(words: list[str], keys: list[str]) -> int:
    """Return the index after the last title or descriptive noun, or 0."""
    for index in range(len(words) - 2, -1, -1):
        key = keys[index]
        if key in TITLES or key in gazetteers.AFFILIATIONS or (words[index].islower() and _is_person_noun(key)):
            return index + 1
    return 0


def _is_description(words: list[str], keys: list[str]) -> bool:
    """Return whether the words before a name describe that person.

    They do not in "a lawyer for Mayor Ines Varga" or "impeaching Mayor Ines Varga".
    """
    senses = load_senses()
    for index, (word, key) in enumerate(zip(words, keys, strict=True)):
        if key in TITLES or _is_person_noun(key) or word.isupper() or (index == 0 and key in _DESCRIPTION_STARTS):
            continue
        if key in gazetteers.FUNCTION_WORDS or key == "&":
            return False
        may_be_verb = word.islower() or index == 0
        is_participle = key.endswith(("ing", "ed")) and key not in ("acting", "retired", "united")
        precedes_name = index == 0 and word.islower() and not words[min(1, len(words) - 1)].islower()
        is_base_verb = f"{key}.v" in senses and (precedes_name or f"{key}.n" not in senses)
        if may_be_verb and (is_participle or is_base_verb):
            return False
    return True


def _is_person_noun(word_key: str) -> bool:
    sense = load_senses().get(f"{word_key}.n")
    return sense is not None and sense.field == _WORDNET_PERSON_FIELD


def _is_particle(word: str, is_first_word: bool) -> bool:
    """A capitalized particle at the start of a name is a given name, as in "Ben Carson"."""
    return word.lower() in gazetteers.PARTICLES and (word.islower() or not is_first_word)


def _is_name_word(word: str) -> bool:
    key = compute_word_key(word)
    if not word[0].isupper() or word.endswith((",", "'s", "s'")) or key.startswith(("anti-", "pro-", "non-")):
        return False
    return len(key) == 1 or key in GIVEN_NAMES or not (key in gazetteers.FUNCTION_WORDS or is_place_or_group(key))


def _is_proper_word(word_key: str) -> bool:
    return word_key in GIVEN_NAMES or not is_word(word_key)


def _is_full_name(name: PersonName) -> bool:
    if len(name.given_names) >= _MAX_NAME_WORDS:
        return False
    has_given_name = name.given_names[0] in GIVEN_NAMES
    if is_place_or_group(name.surname):
        # "Steve Israel" is a person; "George Washington University" and "General Medical Council" are not.
        return has_given_name and len(name.given_names) == 1 and name.surname not in gazetteers.ORGANIZATION_NOUNS
    if has_given_name or _is_proper_word(name.surname) or any(len(word) == 1 for word in name.given_names[1:]):
        return True
    has_clear_title = not _AMBIGUOUS_TITLES.issuperset(name.titles)
    return has_clear_title or (not name.titles and any(map(_is_proper_word, name.given_names)))


def _is_titled_surname(name: PersonName, prefix_keys: list[str]) -> bool:
    """Other words before the title may identify the person, as in "Ohio Governor Smith", so they disqualify it."""
    if not name.titles or not all(key in TITLES or key in _TITLE_MODIFIERS for key in prefix_keys):
        return False
    if not _HONORIFICS.isdisjoint(name.titles):
        return name.surname not in TITLES
    if name.surname in _NON_PERSON_WORDS:
        return False
    return not _AMBIGUOUS_TITLES.issuperset(name.titles) or _is_proper_word(name.surname)
