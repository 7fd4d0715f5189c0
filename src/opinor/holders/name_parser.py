"""Find runs of capitalized words and classify them: "Mayor Ines Varga" is a person named Ines Varga."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from opinor.holders import gazetteers
from opinor.holders.gazetteers import AFFILIATIONS, FUNCTION_WORDS, ORGANIZATION_NOUNS, PLACE_NOUNS
from opinor.text.normalization import normalize_line
from opinor.text.word_lists import (
    GIVEN_NAMES,
    HONORIFICS,
    PARTICLES,
    PLACES,
    TITLES,
    UPPERCASE_LETTER,
    is_common_word,
    load_common_words,
)

EntityType = Literal["person", "group", "place", "plural", "thing", "name", "unknown", "author"]
"""A "name" is a proper name of unknown type. An "unknown" entity is that of an unresolved pronoun."""

_ABBREVIATION_REST = "|".join(rf"(?<={word[0]}){word[1:]}" for word in gazetteers.TITLE_ABBREVIATIONS)
_WORD_REST = (
    rf"(?:\.(?:[A-Z]\.)*|(?=[a-z]{{1,3}}\.)(?:{_ABBREVIATION_REST})\."
    r"|(?:['’](?=[A-Z]))?[\w\u0300-\u036f]*+(?:(?:-|&(?=[A-Z])|['’](?=[a-z]{3}))\w+)*+)"
)
_NAME_TERMINATOR = r"(?:The|An?|I[nft]?|S?[Hh]e|They|We|But|On|And|[MTWFS]\w{2,5}day)\b(?!\.)"
_PARTICLES = rf"(?:(?:{'|'.join(sorted(PARTICLES))}|&)(?:-| {{1,5}})){{0,2}}"
# The pattern starts with a character set, for which `re` has a fast search.
CAPITALIZED_RUN = re.compile(
    rf"{UPPERCASE_LETTER}(?<!\w.)(?<!\w['’].){_WORD_REST}"
    rf"(?:[ \xa0]{{1,12}}+{_PARTICLES}(?!{_NAME_TERMINATOR}){UPPERCASE_LETTER}{_WORD_REST}){{0,11}}"
)
_COMBINING_MARKS = re.compile("[\u0300-\u036f]")
_STROKED_LETTERS = str.maketrans("łŁøØđĐ", "lLoOdD")  # these have no Unicode decomposition
_PLURAL_ACRONYM = re.compile(r"[A-Z]{2,5}s")
_GREETINGS = frozenset(("hey", "hi", "hello", "dear", "thanks", "sorry"))
_MAX_PERSON_NAME_WORDS = 3


class Name(NamedTuple):
    entity_type: EntityType
    text: str  # without titles
    words: tuple[str, ...]  # in lower case and without periods
    gender: str = ""  # "he", "she" or unknown
    titles: tuple[str, ...] = ()  # the titles and modifiers before a person's name
    is_title: bool = False  # "Prime Minister" describes a person without naming one

    @property
    def is_personal(self) -> bool:
        return self.entity_type in ("person", "name") and not self.is_title


@lru_cache(maxsize=16384)
def classify_noun(noun: str) -> EntityType:
    """Return what the lower-case common `noun` denotes: "person", "group", "plural" (people) or "thing"."""
    person_nouns, group_nouns = gazetteers.load_person_nouns(), gazetteers.load_group_nouns()
    if noun in gazetteers.IRREGULAR_PLURALS or (noun.endswith("men") and noun[:-2] + "an" in person_nouns):
        return "plural"
    if noun[-1:] == "s" and noun not in gazetteers.EXTRA_GROUP_NOUNS:
        stem = noun[:-3] + "y" if noun.endswith("ies") else noun[:-2] if noun.endswith(("sses", "ches")) else noun[:-1]
        if stem in person_nouns or stem in group_nouns:
            return "plural"
    return "group" if noun in group_nouns else "person" if noun in person_nouns else "thing"


@lru_cache(maxsize=32768)
def parse_name(run: str) -> Name | None:
    """Parse a match of `CAPITALIZED_RUN`. Returns None if it has only function words."""
    if not (run.isascii() and run.replace(" ", "").isalpha()):  # splitting is enough for plain words
        run = normalize_line(run)
    tokens, words = run.split(), _remove_accents(run).lower().split()
    if "." in run:
        words = [word.replace(".", "") for word in words]
    while words and words[0] in FUNCTION_WORDS and not _is_acronym(tokens[0]) and not _starts_with_given_name(words):
        del words[0], tokens[0]
    if len(words) > 1 and words[0] in _GREETINGS:
        del words[0], tokens[0]
    if not words:
        return None
    text, last_word = " ".join(tokens), words[-1]
    if " ".join(words) in PLACES:
        return Name("place", text, tuple(words))
    ends_in_surname = len(words) > 1 and (words[-2] in GIVEN_NAMES or words[-2] in HONORIFICS)
    if last_word in ORGANIZATION_NOUNS and last_word not in gazetteers.SURNAME_ORGANIZATION_NOUNS and len(words) > 2:
        ends_in_surname = False
    if "&" in words and TITLES.isdisjoint(words[1:]) and GIVEN_NAMES.keys().isdisjoint(words):
        return Name("group", text, tuple(words))  # "Marks & Spencer"
    if not ends_in_surname:
        if last_word in ORGANIZATION_NOUNS or (len(words) == 1 and _is_acronym(text) and last_word not in TITLES):
            return Name("group", text, tuple(words))
        if last_word in TITLES:
            return Name("person", text, tuple(words), gazetteers.NOUN_GENDERS.get(last_word, ""), is_title=True)
        if last_word in PLACE_NOUNS and not (len(words) > 1 and words[-2] in TITLES):
            return Name("place", text, tuple(words))
    if last_word in PLACE_NOUNS and len(words) > 2 and words[0] in gazetteers.AMBIGUOUS_TITLES:
        return Name("place", text, tuple(words))  # "Prince Edward Island"
    person = _parse_person_name(tokens, words) if len(words) > 1 else None
    return person or Name(_classify_other_name(words, tokens[-1]), text, tuple(words))


def get_head_noun(name: Name) -> str:
    """Return the noun that says what an organization is: "bank" in "Bank of England"."""
    return next((word for word in reversed(name.words) if word in ORGANIZATION_NOUNS), name.words[-1])


def may_be_common_word(name: Name) -> bool:
    """Return whether a one-word name may be an ordinary word that is capitalized because it starts a sentence."""
    word = name.words[0]
    if word in GIVEN_NAMES or name.entity_type == "place":
        return False
    return name.entity_type == "plural" or word in load_common_words() or word.endswith(("ing", "ed", "ally", "ely"))


def _remove_accents(text: str) -> str:
    if text.isascii():
        return text
    text = text.translate(_STROKED_LETTERS)
    return " ".join(_COMBINING_MARKS.sub("", unicodedata.normalize("NFD", token)) or token for token in text.split())


def _is_title(word: str) -> bool:
    return word in TITLES or ("-" in word and word.rpartition("-")[2] in gazetteers.OFFICES)  # "Lieutenant-Commander"


def _starts_with_given_name(words: list[str]) -> bool:
    return len(words) == 2 and words[0] in ("april", "june") and not is_common_word(words[1])


def _is_acronym(token: str) -> bool:
    return 1 < len(token) <= 6 and token.isupper() and token not in ("THE", "HE", "SHE", "WE", "THEY")


def _parse_person_name(tokens: list[str], words: list[str]) -> Name | None:
    surname_index = len(words) - 1 - (words[-1] in gazetteers.NAME_SUFFIXES)
    titles_end, given_index = 0, None  # of the last title, and of the first given name after it
    for index in range(surname_index):
        if _is_title(words[index]):
            titles_end, given_index = index + 1, None
        elif given_index is None and words[index] in GIVEN_NAMES:
            given_index = index
    has_ambiguous_title = titles_end == 1 and given_index is None and words[0] in gazetteers.AMBIGUOUS_TITLES
    if has_ambiguous_title and any(map(_is_non_name_word, words[1:])):
        return Name("name", " ".join(tokens), tuple(words))  # "General Mills"
    if titles_end == 1 and len(words) > 2 and words[0] not in HONORIFICS and all(map(_is_non_name_word, words[1:])):
        return Name("name", " ".join(tokens), tuple(words))  # "Ambassador Cruise Line"
    # Modifiers precede a name: "Averil Labour activist". But a word directly after a title is a name even if it is
    # also a common word: "Secretary-General Ban Ki-moon".
    start = titles_end
    modifiers_limit = given_index if given_index is not None else surname_index - bool(titles_end)
    while start < modifiers_limit and (_is_non_name_word(words[start]) or _is_acronym_modifier(tokens, start)):
        start += 1
    if given_index is not None and (given_index - start > 1 or (not titles_end and _has_modifier_suffix(words[start]))):
        start = given_index
    is_person = titles_end > 0 or given_index is not None
    if not is_person and len(words) == 2 and not _is_non_name_word(words[1]) and _may_be_given_name(words[0]):
        start = 0  # "Grant Shapps"
    name_words = words[start:]
    if not is_person:
        word_count = sum(word not in PARTICLES for word in name_words)
        is_surname_common = _is_non_name_word(name_words[-1]) and (word_count > 2 or start > 0)
        if (
            not 2 <= word_count <= _MAX_PERSON_NAME_WORDS
            or is_surname_common
            or tokens[-1].isupper() > tokens[0].isupper()
        ):
            return None
        if any(map(_is_non_name_word, name_words[1:-1])) or classify_noun(words[-1]) == "plural":
            return None
    elif any(word in ORGANIZATION_NOUNS or word in FUNCTION_WORDS for word in name_words[:-1] if len(word) > 1):
        return None
    titles = tuple([gazetteers.EXPANDED_TITLES.get(word, word) for word in words[:start]])
    title_gender = next(filter(None, map(gazetteers.NOUN_GENDERS.get, titles)), "") if titles else ""
    name_gender = GIVEN_NAMES.get(name_words[0], "") if len(name_words) > 1 else ""
    if titles[-1:] == ("mrs",) and name_gender == "he":  # "Mrs John Smith" is not John Smith
        return Name("person", " ".join(tokens[start - 1 :]), ("mrs", *name_words), "she", titles)
    # "General Atomics" and "General Flynn" have the same form, so such a name keeps its first word.
    is_titled_common_word = len(words) == 2 and titles_end and words[1] in load_common_words()  # "Dr Pepper"
    is_doctor = len(words) == 2 and tokens[0] in ("Dr", "Dr.")  # "Dr Martens" may be a brand
    keeps_title = has_ambiguous_title or is_doctor or (is_titled_common_word and words[0] not in ("mr", "mrs", "ms"))
    text = " ".join(tokens if keeps_title else tokens[start:])
    return Name("person" if is_person else "name", text, tuple(name_words), title_gender or name_gender, titles)


def _may_be_given_name(word: str) -> bool:
    is_modifier = (
        word in PLACES
        or word in AFFILIATIONS
        or word in PLACE_NOUNS
        or word.endswith(("ing", "ed", "ly", "-born", "-old"))
    )
    return not is_modifier and len(word) > 2


def _has_modifier_suffix(word: str) -> bool:
    return word.endswith(("ing", "ed", "ly", "an", "er", "ist", "aire"))


def _is_acronym_modifier(tokens: list[str], index: int) -> bool:
    token = tokens[index]
    return len(token) > 2 and token.isalpha() and token.isupper() and not tokens[-1].isupper()


def _is_non_name_word(word: str) -> bool:
    if word in GIVEN_NAMES or word in PARTICLES or len(word) == 1:
        return False
    return (
        word in load_common_words()
        or word in PLACES
        or word in AFFILIATIONS
        or word in ORGANIZATION_NOUNS
        or word in PLACE_NOUNS
    )


def _classify_other_name(words: list[str], last_token: str) -> EntityType:
    last_word = words[-1]
    if last_word in AFFILIATIONS:
        return "thing"
    if last_word[-1:] == "s" and (
        _PLURAL_ACRONYM.fullmatch(last_token) or last_word.endswith(("ians", "ists")) or last_word[:-1] in AFFILIATIONS
    ):
        return "plural"
    if classify_noun(last_word) == "plural" and _is_non_name_word(last_word):
        return "plural"
    if len(words) == 1:
        return "name"
    return "place" if words[0] in PLACE_NOUNS or last_word in PLACES else "thing"
