"""Parse the words of a mention: a pronoun, a name or a description."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from opinor.holders import gazetteers
from opinor.holders.name_parser import (
    CAPITALIZED_RUN,
    EntityType,
    Name,
    classify_noun,
    may_be_common_word,
    parse_name,
)
from opinor.text.normalization import normalize_line
from opinor.text.word_lists import TITLES

_PLAIN_WORDS = re.compile(r"[A-Za-z]++(?: [A-Za-z]++)*+")
_EDGE_CHARACTERS = " ,;:-–—―"
# Not part of a holder's name: a dateline, a possessive suffix, a trailing relative pronoun.
_AFFIXES = re.compile(r"\A[A-Z ]{4,30} (?:--?|[–—―]) |'s\Z|(?<=s)'\Z|,? (?:who|which|that|(?:him|her|it)self)\Z")
_AFFIX_ENDINGS = ("'s", "'", "who", "which", "that", "self")
_PRONOUN_SUFFIX = re.compile(r"'(?:s|m|re|ve|d|ll)\Z| (?:\w+sel(?:f|ves)|all|both|also|too)\Z")
_FIRST_PERSON_PLURAL = re.compile(r"(?:we|(?:all|both|many|most|some) of us)\b(?!')", re.IGNORECASE)
_NEGATIVE_QUANTIFIER = re.compile(
    r"[Nn](?:o [a-z]|one of |obody |either (?!.* nor I\Z)|ot (?:one|a|many)\b)|[Ff]ew [a-z]"
)
_APPOSITION_START = re.compile(r",| [(\[]| -| ?[–—]|;")
_WORD = re.compile(r"[\w'.-]+")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_LIST_SEPARATOR = re.compile(r",? and |, ")
_NON_REFERENTIAL_PRONOUNS = frozenset(
    ("one", "no one", "no-one", "nobody", "none", "someone", "somebody", "anyone", "anybody")
)
_NAME_CONNECTORS = frozenset(("of", "for", "on", "and", "the", "a"))
_NAME_INTRODUCERS = (", ", "(", "[", " named ", " as ")


class Phrase(NamedTuple):
    text: str  # the holder's name if resolution finds no better one
    entity_type: EntityType = "thing"
    pronoun: str = ""  # a value of `gazetteers.PRONOUNS`, or "none" for a span that refers to nobody
    name: Name | None = None
    head: str = ""  # the head noun of a description, in lower case
    modifiers: frozenset[str] = frozenset()  # its other content words
    determiner: str = ""  # "definite", "indefinite" or "bare"
    gender: str = ""


@lru_cache(maxsize=16384)
def parse_phrase(mention_text: str) -> Phrase:
    is_plain = bool(_PLAIN_WORDS.fullmatch(mention_text))  # such text needs less work
    text = mention_text if is_plain else normalize_line(mention_text).strip(_EDGE_CHARACTERS)
    if text.endswith(_AFFIX_ENDINGS) or text[:4].isupper():  # much faster to test than `_AFFIXES`
        text = _AFFIXES.sub("", text).strip(_EDGE_CHARACTERS)
    if '"' in text and (text.count('"') == 1 or text[0] == text[-1] == '"'):
        text = text.strip('"').strip()
    if pronoun := _parse_pronoun(text):
        return Phrase(text, pronoun=pronoun)
    possessor, _, noun = text.rpartition("'s ")
    if (
        noun in gazetteers.DOCUMENT_NOUNS and possessor and "'s " not in possessor and parse_phrase(possessor).name
    ):  # "Varga's article"
        return parse_phrase(possessor)
    main_text = text if is_plain else _APPOSITION_START.split(text, 1)[0].strip() or text
    tokens, words = main_text.split(), main_text.lower().split()
    core_length = _count_core_tokens(tokens, words)
    core, core_words = " ".join(tokens[:core_length]), words[:core_length]
    head, determiner = core_words[-1].strip('."'), _classify_determiner(words[0])
    if head in gazetteers.COUNTRY_NOUNS and words[0] in ("my", "our"):  # the speaker has only one
        determiner = "definite"
    all_words = words if is_plain else _WORD.findall(text.lower().replace("'s", ""))
    modifiers = frozenset([word for word in all_words if word not in gazetteers.FUNCTION_WORDS and word != head])
    name = None if tokens[core_length - 1].islower() else _parse_final_name(core)
    is_coordination = "or" in core_words or ("and" in core_words and not _is_single_person(core))
    if is_coordination or (name and main_text != text and _is_name_list(text)):
        return Phrase(text, "plural", head=head, modifiers=modifiers, determiner="indefinite")
    if name and name.entity_type == "group" and core_length < len(tokens):
        if person := _find_name_after_role(main_text):
            return Phrase(text, "person", name=person, modifiers=modifiers.difference(person.words))
        name = extend_group_name(name, " ".join([name.text, *tokens[core_length:]]))
    if name and _is_referent(name, core, determiner, is_whole_phrase=core == text):
        return Phrase(text, name.entity_type, name=name, modifiers=modifiers.difference(name.words))
    if (determiner == "bare" or core == text) and (introduced_name := _find_introduced_name(main_text)):
        return Phrase(text, introduced_name.entity_type, name=introduced_name)
    is_definite_name = determiner == "definite" and name and name.entity_type == "name"  # "the Hill"
    entity_type = classify_noun(head)
    if is_definite_name and not (head == "member" or "hon." in words):
        entity_type = "group"
    if entity_type == "thing" and head[-1:] == "s" and head[-2:] not in ("ss", "us", "is"):
        entity_type = "plural"
    if entity_type == "person" and (person := _find_appositive_name(text, len(core))):
        return Phrase(text, "person", name=person, modifiers=modifiers.difference(person.words) | {head})
    return Phrase(text, entity_type, "", None, head, modifiers, determiner, gazetteers.NOUN_GENDERS.get(head, ""))


def extend_group_name(name: Name, text: str) -> Name:
    """Given the name "Bank" and the text "Bank of England said", return the name "Bank of England"."""
    tokens = list(takewhile(lambda token: not token.islower() or token in _NAME_CONNECTORS, text.split()))
    while tokens and tokens[-1].islower():
        tokens.pop()
    length = len(name.words)
    if len(tokens) <= length or tokens[length] not in ("of", "for", "on"):
        return name
    if tokens[length + 1].lower() in gazetteers.CALENDAR_WORDS:
        return name
    text = _AFFIXES.sub("", normalize_line(" ".join(tokens)))
    final_name = _parse_final_name(text)
    if final_name and final_name.entity_type == "person" and not final_name.is_title:
        return final_name if final_name.titles else name  # "Bank of England Governor Ines Varga"
    return Name("group", text, tuple(text.lower().replace(".", "").split()))


def _parse_pronoun(text: str) -> str | None:
    if text in ("US", "WHO"):
        return None
    lowercase_text = text.lower().replace("[", "").replace("]", "")  # "[W]e"
    if (
        lowercase_text in _NON_REFERENTIAL_PRONOUNS
        or _NEGATIVE_QUANTIFIER.match(text)
        or not _ALPHANUMERIC.search(text)
    ):
        return "none"
    words = lowercase_text.split() or [""]
    if words[0] in gazetteers.POSSESSIVE_PRONOUNS and words[-1] in gazetteers.POSSESSED_SOURCE_NOUNS and len(words) < 4:
        return gazetteers.PRONOUNS[words[0]]
    if _FIRST_PERSON_PLURAL.match(text) or text.startswith("I and ") or text.endswith(" and I"):
        return "we"
    return gazetteers.PRONOUNS.get(_PRONOUN_SUFFIX.sub("", lowercase_text)) if len(text) < 20 else None


def _classify_determiner(word: str) -> str:
    if word in gazetteers.DEFINITE_DETERMINERS:
        return "definite"
    return "indefinite" if word in gazetteers.INDEFINITE_DETERMINERS else "bare"


def _count_core_tokens(tokens: list[str], words: list[str]) -> int:
    """Return the number of `tokens` before the first postmodifier. `words` are the tokens in lower case."""
    for index in range(1, len(tokens)):
        token = tokens[index]
        if token in gazetteers.POSTMODIFIER_STARTS:
            return index
        if token.endswith(("ing", "ed")) and token.islower() and classify_noun(words[index - 1]) != "thing":
            return index
    return len(tokens)


def _parse_final_name(text: str) -> Name | None:
    runs = CAPITALIZED_RUN.findall(text)
    return parse_name(runs[-1]) if runs and text.rstrip('."').endswith(runs[-1].rstrip(".")) else None


def _find_name_after_role(text: str) -> Name | None:
    """Find the name in "Bank of England economist Ines Varga"."""
    name = _parse_final_name(text)
    if not name or not name.is_personal or len(name.words) < 2:
        return None
    previous_word = "".join(text.removesuffix(name.text).split()[-1:])
    return name if previous_word.islower() and classify_noun(previous_word) == "person" else None


def _find_introduced_name(text: str) -> Name | None:
    """Find the name in "the regulator Ofcom" or "Celtics coach Doc Rivers"."""
    name = _parse_final_name(text) if not text.rpartition(" ")[2].islower() else None
    if not name or name.is_title or name.entity_type == "place":
        return None
    noun = "".join(text.removesuffix(name.text).split()[-1:])
    is_person = noun.islower() and classify_noun(noun) == "person" and noun not in gazetteers.FUNCTION_WORDS
    return name if noun in gazetteers.NAMED_GROUP_NOUNS or (is_person and name.entity_type != "plural") else None


def _is_referent(name: Name, core: str, determiner: str, *, is_whole_phrase: bool) -> bool:
    """Return whether the phrase refers to the name that ends its `core`. In "one Republican" it does not."""
    if name.is_title or name.entity_type == "plural" or core.startswith(("A ", "An ", "a ", "an ")):
        return False
    has_several_words = len(name.words) > 1
    if name.entity_type == "person" or (name.entity_type == "name" and has_several_words):
        return True
    is_unmodified = core.removeprefix("the ").removeprefix("The ") == name.text
    if name.entity_type in ("group", "place"):
        return determiner != "indefinite" and (is_unmodified or has_several_words or name.text.isupper())
    if name.entity_type == "thing":
        return is_unmodified and is_whole_phrase and has_several_words
    return determiner != "definite" and ((is_unmodified and is_whole_phrase) or not may_be_common_word(name))


def _is_name_list(text: str) -> bool:
    """Distinguish "Varga, Reis and Holt" from "Varga, the mayor and a lawyer"."""
    if " and " not in text:
        return False
    return all(part[:1].isupper() and len(part.split()) <= 3 for part in _LIST_SEPARATOR.split(text)[1:])


def _is_single_person(text: str) -> bool:
    """Distinguish "Trade and Industry Minister Ines Varga" from "the union and Mayor Ines Varga"."""
    left, _, right = text.rpartition(" and ")
    left_name, right_name = _parse_final_name(left), _parse_final_name(right)
    if not right_name or right_name.entity_type != "person" or right == right_name.text:
        return False
    if left_name and not left_name.is_title:
        return len(left_name.words) == 1 and may_be_common_word(left_name) and len(right_name.titles) > 1
    return bool(left_name) or classify_noun(left.rpartition(" ")[2]) == "person"


def _find_appositive_name(text: str, core_end: int) -> Name | None:
    """Find the name in "the mayor, Ines Varga" or "Minister of Trade Ines Varga", but not "an aide to Ines Varga"."""
    is_office = text[:core_end].rpartition(" ")[2].istitle() and text.startswith((" of ", " for "), core_end)
    for run in CAPITALIZED_RUN.finditer(text, core_end):
        name = parse_name(run[0])
        if not name or not name.is_personal or text.startswith("'s", run.end()):
            continue
        if text.endswith(_NAME_INTRODUCERS, 0, run.start()) and not text.endswith("such as ", 0, run.start()):
            return name if name.entity_type == "person" or len(name.words) > 1 else None
        if is_office and name.titles and TITLES.isdisjoint(name.titles):
            return name
    return None
