"""Read the text around a mention: appositions, acronyms, subjects and speech tags."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opinor.holders import gazetteers
from opinor.holders.mention_parser import Phrase, extend_group_name
from opinor.holders.name_parser import CAPITALIZED_RUN, Name, classify_noun, parse_name
from opinor.spans import Range
from opinor.text.quotations import Quotation
from opinor.text.word_lists import GIVEN_NAMES, SPEECH_VERBS, TITLES

_LOWERCASE_WORD = re.compile(r"(?<![\w'’-])[a-z]{2,}")
_MAX_HEADLINE_LENGTH = 200
_APPOSITION = re.compile(r"(?:,| is| was)\s{1,9}((?:[\w'’.-]{1,30}\s{1,9}){0,6}[\w-]{1,30})")
_NAME_COMPLEMENT = re.compile(r" (?:of|for|on) [^,.;:()\"“”\n]{1,80}")
_ACRONYM = re.compile(r" [(\[]([A-Z][a-z]{0,3}[A-Z][A-Za-z&-]{0,8})[)\]]")
_SUBJECT = re.compile(
    r"""["“‘']?((?:(The|An?|This|That|These|Those|Some|Many|Most|Several|Two|Three|Our|My|His|Her|Their) )?"""
    r"([\w-]+)(?: ([\w-]+))?(?: ([\w-]+))?(?: ([\w-]+))?)"
)
_PLURAL_CANDIDATE = re.compile(r" ([a-z]{3,}s|people|police|men|women|children)\b")
_DETERMINED_WORDS = re.compile(
    r"\b(?:[Tt]he|[Mm]y|[Oo]ur|[Aa]n?) (?=([\w-]+)(?: ([\w-]+))?(?: ([\w-]+))?(?: ([\w-]+))?)"
)
# The agent of another verb, as in "was applauded and replaced by Varga", is excluded.
_AGENT = re.compile(
    r"(?: (?!(?:that|and|as|but|who|which|is|are|was|were|be|been|has|have|had) )[\w'’-]+){0,5}?"
    r"(?: (?:is|are|was|were|has been|have been) "
    r"(?:expressed|voiced|raised|shared|mounted|led|\w+(?= among)))?"
    r" (by|among|amongst|from) (?:the (?=[A-Z]))?([\w-]+(?: [\w.-]+){0,3})"
)
_ROLE_BEFORE_NAME = re.compile(
    r", (?:(?!(?:and|or|who|which|of|to|for|with|by|in|at|like|including|said) )[\w'’-]+ ){0,4}?"
    r"([a-z-]+) (?=[A-Z][\w'’. -]{1,40},)"
)
_GROUP_APPOSITION = re.compile(r", (?:an?|the) (?:[\w'’-]+ ){0,3}?([a-z]+)(?:[,.]| (?:that|which|in|based) )")
_AGENT_WORD = re.compile(r"[\w-]+")
_COPULAR_SUBJECT = re.compile(
    r"(?:(?:H(?:is|er)|Their|Its|Our|My|The|[\w -]{2,30}['’]s?) (?:[\w-]+ ){0,2}?([a-z]+)"
    r"(?: (?:of|at|for) [\w' -]{2,30}?)?"
    r" (?:is|was|will be)|[\w .-]{2,40} (?:is|was|will be|has been) (?:succeeded|replaced) by) "
)
_NUMBERS = ("two", "three", "four", "five", "six")
_DETERMINERS = gazetteers.DEFINITE_DETERMINERS - {"that", "this"} | gazetteers.INDEFINITE_DETERMINERS
_AUXILIARIES = frozenset("is are was were has have had will would can could should may must does did do also".split())
_SPEECH_VERB = f"(?:{'|'.join(sorted(SPEECH_VERBS))})"
_TAG_SUBJECT = r"[Ss]?[Hh]e|[Tt]hey|I|(?:[Tt]he|[Aa]n?|[Oo]ne)(?: [\w-]+){0,3}? [a-z-]+"
_TAG_AFTER = re.compile(
    rf",? {{1,8}}(?:({_TAG_SUBJECT}) {_SPEECH_VERB}\b"
    rf"|{_SPEECH_VERB} ((?:the|an?|one)(?: [\w-]+){{0,2}}? [a-z-]+)(?=[.,]))"
)
_NAME_WITH_LAST_WORD = r"(?:[A-Z][\w.-]* ){0,3}([A-Z][\w-]+)"
_NAMED_TAG_AFTER = re.compile(
    rf"(?:,.|..,) (?:{_NAME_WITH_LAST_WORD} {_SPEECH_VERB}\b|{_SPEECH_VERB} {_NAME_WITH_LAST_WORD}[,.])"
)
_TAG_BEFORE = re.compile(rf"\b({_TAG_SUBJECT}) (?:also |then |later )?{_SPEECH_VERB}\b[^.!?\"“”]{{0,45}}\Z")
# "She was blunt:" or "Her reply was short:"
_PRONOUN_INTRODUCTION = re.compile(r"\b(He|She|His|Her) [a-z' -]{1,45}:\s*\Z")
_TAG_WINDOW = 90
_TOPIC_PHRASE = r"(?:(?:said|says|wrote|added) (?:of|about)|[Rr]eferring to|[Ss]peaking (?:of|about)|[Aa]sked about) "
_TOPIC_AFTER = re.compile(rf"[^\"“\n]{{0,50}}?{_TOPIC_PHRASE}")
_TOPIC_BEFORE = re.compile(rf"{_TOPIC_PHRASE}(?=[^\"“”\n]*\Z)")


class Roles(NamedTuple):
    nouns: list[str]  # "mayor"
    modifiers: list[str]  # "former", "averil"


def is_title_case_headline(text: str, start: int, end: int) -> bool:
    """Return whether a sentence is a headline in title case or capitals, where capitals do not indicate names."""
    if end - start > _MAX_HEADLINE_LENGTH or text[end - 1] in '.,:"”':
        return False
    line = text[start:end]
    words = line.split()
    if len(words) < 2 or not gazetteers.FUNCTION_WORDS.issuperset(_LOWERCASE_WORD.findall(line)):
        return False
    name = parse_name(line) if len(words) <= 3 and CAPITALIZED_RUN.fullmatch(line) else None
    return not (name and name.entity_type == "person" and len(name.words) == 2)  # a profile's heading


def find_roles(text: str, start: int, end: int, name: Name) -> Roles:
    """Find the role in "spokeswoman Ines Varga", "the mayor, Ines Varga" or "Ines Varga, the mayor"."""
    nouns = [title for title in name.titles if title in TITLES]
    modifiers = list(name.titles)
    preceding_words = text[start - 40 if start > 40 else 0 : start].rsplit(maxsplit=4)
    if preceding_words and preceding_words[-1].islower():
        word = preceding_words[-1].removesuffix(",")
        is_adjacent = word == preceding_words[-1]
        is_title = word in TITLES and (is_adjacent or len(name.words) > 1)
        if is_title or (is_adjacent and word not in gazetteers.FUNCTION_WORDS and classify_noun(word) == "person"):
            nouns.append(word)
            modifiers += map(str.lower, preceding_words[-4:-1])
    if (
        len(name.words) > 1
        and text.startswith((",", " is ", " was "), end)
        and (apposition := _APPOSITION.match(text, end))
    ):
        words = apposition[1].lower().split()
        if words[0] in ("the", "a", "an", "former") or words[0] in TITLES or words[0].endswith(("'s", "’s")):
            core_length = next(
                (i for i, word in enumerate(words) if word in gazetteers.POSTMODIFIER_STARTS), len(words)
            )
            if person_nouns := [
                word for word in words[1 - (words[0] in TITLES) : core_length] if classify_noun(word) == "person"
            ]:
                nouns += person_nouns
                modifiers += words
    return Roles(nouns, modifiers)


def extend_name(text: str, end: int, name: Name) -> tuple[Name, int]:
    """Extend an organization's name that ends at `end` by a complement such as "of England". Returns its new end."""
    complement = _NAME_COMPLEMENT.match(text, end)
    if not complement:
        return name, end
    extended = extend_group_name(name, name.text + complement[0])
    return (extended, end + len(extended.text) - len(name.text)) if extended.entity_type == "group" else (name, end)


def find_acronym_after(text: str, end: int) -> str | None:
    match = _ACRONYM.match(text, end)
    return match[1] if match else None


def find_name_after(text: str, end: int, phrase: Phrase) -> Name | None:
    """Find the name in apposition to a description, as in "said the mayor, Ines Varga."."""
    if phrase.entity_type == "person" and text.startswith(" (", end):  # "the Member for Averil (Ines Varga)"
        run = CAPITALIZED_RUN.match(text, end + 2)
        name = parse_name(run[0]) if run and text.startswith(")", run.end()) else None
        return name if name and name.entity_type == "person" and not name.is_title else None
    if text.startswith(", ", end):
        return _find_name_after_comma(text, end, phrase)
    run = CAPITALIZED_RUN.match(text, end + 1) if text.startswith(" ", end) and _denotes_person(phrase) else None
    name = parse_name(run[0]) if run else None
    return name if name and name.is_personal and len(name.words) > 1 else None


def _denotes_person(phrase: Phrase) -> bool:
    return phrase.entity_type == "person" or phrase.head in ("one", "another")


def _find_name_after_comma(text: str, end: int, phrase: Phrase) -> Name | None:
    """Find the name in "its boss, Ines Varga," or "his rival, the union leader Ines Varga,"."""
    match = _ROLE_BEFORE_NAME.match(text, end)
    role = match[1] if match and classify_noun(match[1]) in ("person", "group") else None
    start = match.end() if match and role else end + (6 if text.startswith(", the ", end) else 2)
    run = CAPITALIZED_RUN.match(text, start)
    name = parse_name(run[0]) if run else None
    if not run or not name or name.is_title or name.entity_type in ("place", "plural"):
        return None
    is_list_item = text.startswith((", and ", ", the "), run.end()) or text[run.end() + 2 : run.end() + 3].isupper()
    is_enclosed = text.startswith(",", run.end()) and not is_list_item
    if _denotes_person(phrase):
        if not name.is_personal or (not role and start != end + 2):
            return None
        is_full_name = len(name.words) > 1 or name.entity_type == "person" or name.words[0] in GIVEN_NAMES
        is_enclosed = is_enclosed if role else text.startswith((",", ".", " of "), run.end())
        return name if is_enclosed and is_full_name else None
    if phrase.entity_type == "plural" or phrase.head in gazetteers.DOCUMENT_NOUNS or name.entity_type == "person":
        return None
    is_organization = phrase.entity_type == "group" or name.entity_type == "group"
    return name if is_enclosed and is_organization and len(name.words) > 1 else None


def find_group_noun(text: str, start: int, end: int) -> str | None:
    """Find the noun in "the airline Norvale" or "Norvale, a small airline,"."""
    match = _GROUP_APPOSITION.match(text, end)
    noun = match[1] if match else text[max(start - 16, 0) : max(start - 1, 0)].rpartition(" ")[2]
    return noun if noun in gazetteers.NAMED_GROUP_NOUNS else None


def find_person_noun_phrases(text: str, start: int, end: int) -> Iterator[Range]:
    """Yield the descriptions of one person in a range, such as "my elderly father"."""
    for match in _DETERMINED_WORDS.finditer(text, start, end):
        groups = (group for group in (4, 3, 2, 1) if match[group] and classify_noun(match[group]) == "person")
        for group in groups:
            if gazetteers.FUNCTION_WORDS.isdisjoint(text[match.start(1) : match.end(group)].split()):
                yield match.start(), match.end(group)
                break


def find_plural_noun_phrases(text: str, start: int, end: int) -> Iterator[Range]:
    """Yield the noun phrases for several people in a range, such as "the two Swedish journalists"."""
    for match in _PLURAL_CANDIDATE.finditer(text, start, end):
        if classify_noun(match[1]) == "plural" and match[1] not in gazetteers.FUNCTION_WORDS:
            phrase_start = match.start(1)
            for word in reversed(text[max(phrase_start - 50, start) : phrase_start].split(" ")[-4:-1]):
                is_determiner = word.lower() in _DETERMINERS
                if not is_determiner and not _is_premodifier(word):
                    break
                phrase_start -= len(word) + 1
                if is_determiner and word not in _NUMBERS:
                    break
            yield phrase_start, match.end(1)


def _is_premodifier(word: str) -> bool:
    if word.lower() in gazetteers.FUNCTION_WORDS or not word[-1:].isalnum():
        return word == "U.S."
    return word[0].isupper() or word.endswith(("al", "ive", "ic", "ary", "ous"))


def find_agent(text: str, start: int, end: int) -> tuple[str, Range] | None:
    """Find the first phrase such as "by the union" or "among pilots" in a clause. Returns it with its preposition."""
    match = _AGENT.match(text, start, end)
    if not match:
        return None
    name = CAPITALIZED_RUN.match(text, match.start(2), end)
    next_word = "".join(text[name.end() : min(name.end() + 30, end)].split()[:1]) if name else ""
    if name and next_word not in ("'s", "’s") and classify_noun(next_word) == "thing":  # not "Averil traders"
        return match[1], name.span()
    head_end = 0
    for word in _AGENT_WORD.finditer(text, match.start(2), match.end(2)):
        if word[0] in gazetteers.FUNCTION_WORDS and word[0] not in _DETERMINERS:
            break
        if classify_noun(word[0].lower()) != "thing":
            head_end = word.end()
        elif head_end:
            break
    return (match[1], (match.start(2), head_end)) if head_end else None


def is_identified_by_copula(text: str, sentence_start: int, start: int) -> bool:
    """Return whether the name at `start` identifies the sentence's subject, as in "Her successor is Maya Holt"."""
    match = _COPULAR_SUBJECT.fullmatch(text, sentence_start, start)
    return bool(match and (not match[1] or classify_noun(match[1]) == "person"))


def find_subject(text: str, sentence: Range) -> Range | None:
    """Find a short description that starts `sentence`, such as "The levy" or "Local shopkeepers"."""
    match = _SUBJECT.match(text, *sentence)
    if not match or (not match[2] and match[3].lower() in gazetteers.FUNCTION_WORDS):
        return None
    for group in (3, 4, 5):
        word, next_word = match[group], match[group + 1]
        if not word or word in gazetteers.FUNCTION_WORDS:
            break
        noun_type = classify_noun(word.lower())
        if not match[2] and noun_type != "plural":  # without a determiner, only a plural is a subject
            continue
        if text.startswith(("'", "’", " of ", " on ", " to "), match.end(group)):
            break
        is_next_noun = bool(next_word) and classify_noun(next_word) in ("person", "plural")
        is_next_verb = bool(next_word) and (next_word in _AUXILIARIES or next_word.endswith(("ed", "s")))
        if not is_next_noun and (noun_type != "thing" or is_next_verb):
            return match.start(1), match.end(group)
    return None


def find_quotation_topic(text: str, quotation: Quotation) -> Name | None:
    """Find the person whom a speech tag says that `quotation` is about: "..., she said of Tomas Reis"."""
    match = _TOPIC_AFTER.match(text, quotation.end) or _TOPIC_BEFORE.search(
        text, max(quotation.start - _TAG_WINDOW, 0), quotation.start
    )
    run = CAPITALIZED_RUN.match(text, match.end()) if match else None
    name = parse_name(run[0]) if run else None
    return name if name and name.is_personal else None


def find_closing_tag_surname(text: str, quotation: Quotation) -> str | None:
    """Find the last word of the name in `"...," Ines Varga said` or `"...," said Ines Varga`, in lower case."""
    match = _NAMED_TAG_AFTER.match(text, quotation.end - 2)
    return (match[1] or match[2]).lower() if match else None


def find_speech_tag_subjects(text: str, quotation: Quotation) -> Iterator[Range]:
    """Yield the pronoun or description in a tag such as "she said" next to `quotation`."""
    window_start = max(quotation.start - _TAG_WINDOW, 0)
    is_introduced = text[window_start : quotation.start].rstrip().endswith((":", ","))
    window = text, window_start, quotation.start
    if is_introduced and (match := _TAG_BEFORE.search(*window) or _PRONOUN_INTRODUCTION.search(*window)):
        yield match.span(1)
    if match := _TAG_AFTER.match(text, quotation.end):
        yield match.span(1) if match[1] else match.span(2)
