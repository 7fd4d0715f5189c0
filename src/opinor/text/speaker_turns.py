"""Find the speaker labels of a transcript, and the turn that each one introduces."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from opinor.spans import Range
from opinor.text.paragraphs import NON_FINAL_WORDS
from opinor.text.word_lists import (
    DATA_DIRECTORY,
    GIVEN_NAMES,
    HONORIFICS,
    PARTICLES,
    PLACES,
    SPEECH_VERBS,
    TITLES,
    UPPERCASE_LETTER,
    is_common_word,
    load_common_words,
    read_word_list,
)

_SPEAKER_ROLES = read_word_list(DATA_DIRECTORY / "speaker_roles.txt")
_SHORT_WORDS = frozenset("ok no yes so and but the new bad top hi hey wow now end fix".split())
_ROLE_MODIFIERS = frozenset("the male female acting presiding deputy vice question".split())
_BYLINE_ROLES = frozenset("writer reporter correspondent editor columnist contributor author".split())
_OFFICE_NOUNS = (
    TITLES | _SPEAKER_ROLES | frozenset("ceo cfo coo cto founder head manager owner partner relations vp".split())
)
_FIELD_LABELS = read_word_list(DATA_DIRECTORY / "field_labels.txt")

_SPACE = r"[ \t\xa0]"
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?: ?[APap][Mm]\b)?"
_DATE_PREFIX = r"(?:[A-Z][a-z]{2,8} \d\d?, \d{4},? )?"
_TIMESTAMP = rf"(?:[\[(][\d/., -]{{0,14}}?{_TIME}(?: ?[-–>]{{1,3}} ?{_TIME})?[\])]|{_DATE_PREFIX}{_TIME})"
_NAME_WORD = rf"(?:[a-z]{{1,2}}[-'’])?{UPPERCASE_LETTER}(?:[\w'’-]{{0,30}}+(?:\.(?= ?{UPPERCASE_LETTER}))?){{1,3}}+"
_NAME_CONNECTOR = "|".join(sorted(PARTICLES | {"of", "for"}))
_NAME = rf"{_NAME_WORD}(?: (?:(?:{_NAME_CONNECTOR}) ){{0,2}}{_NAME_WORD}){{0,5}}(?:[ _]?#?\d{{1,3}}\b)?"
_PARTY = "Lab|Lab/Co-op|Con|LD|SNP|DUP|UUP|SDLP|PC|Green|Alliance|Reform|Ind|CB|Non-Afl"  # as Hansard writes them
_PARENTHETICAL = r"(?: ?[(\[][^()\[\]\n]{1,60}[)\]]){0,3}"
_ROLE = r"(?:(?:, | (?:--?|[–—|]) )(?P<role>[^:\n\"“”!?]{1,90}?))?"
_LINE_END = rf"(?={_SPACE}*+(?:[\r\n]|\Z))"
_COLON_LABEL = (
    rf"(?P<name>(?:[A-Z]\.){{2,3}}(?=[ :])(?! [A-Z])|{_NAME})(?P<parenthetical>{_PARENTHETICAL}){_ROLE}"
    rf"(?:{_SPACE}{{1,4}}(?P<time>{_TIMESTAMP}))?"
    r"\*{0,2} ?:(?!\d|//)\*{0,2}"
)
_LABEL = re.compile(
    rf"(?:>> ?|[-•] )?(?:(?P<leading_time>{_TIMESTAMP})(?: -)?\s{{1,4}})?\*{{0,2}}(?:{_COLON_LABEL}"
    # "Name  0:03" or "Name -- Role" on its own line
    rf"|(?P<line_name>{_NAME}){_PARENTHETICAL}(?:{_SPACE}{{1,8}}(?:[-–|] )?(?P<line_time>{_TIMESTAMP})"
    rf"| (?:--?|[–—]) (?P<line_role>{UPPERCASE_LETTER}[^\n.!?:]{{1,80}}+)"
    rf"| \((?P<party>{_PARTY})\)){_LINE_END}"
    # 'Name on the toll: "..."'. The label is only the name, since the topic may be a target.
    rf"|(?P<topic_name>{_NAME})(?= on (?P<topic>[^:\n.\"“”]{{1,60}}): )"
    r"|\(\((?P<bracketed_name>[^()\n]{1,40})\)\)(?: ?:)?"
    # "Mr. BRECK." and "The SPEAKER pro tempore (Mr. Poe)."
    r"|(?P<period_name>(?:(?:Mrs?|Ms|Dr|MRS?|MS|DR)\.|[A-Z][A-Za-z]{2,14})"
    rf"(?: (?:[A-Z]\. )?{UPPERCASE_LETTER}[\w'’-]{{1,30}}+){{1,3}})"
    rf"(?: of(?: [A-Z][a-z]+){{1,2}}| pro tempore)?{_PARENTHETICAL}\.(?:(?={_SPACE}+\S)|(?<=[A-Z]{{2}}\.){_LINE_END})"
    rf"|(?P<letter>Q(?=\.?{_SPACE}+[^\sa-z&])|A(?=\.{_SPACE}|\t|  ))\.?"
    rf"){_SPACE}*+"
)
# Forms that also occur outside transcripts: a name alone on its line, "[Name]", "Name - " and "name: ".
_BARE_LABEL = re.compile(
    rf"(?:(?P<leading_time>{_TIMESTAMP}){_SPACE}{{1,4}})?"
    rf"(?:\[(?P<bracketed>{_NAME})\](?: (?P<time>{_TIMESTAMP}))?|(?P<bare>{_NAME})(?: [-–—] |{_LINE_END})"
    rf"|(?P<lowercase>[a-z]\w{{1,20}}): ){_SPACE}*+"
)
# The header of a blog comment: "Ines Varga says: May 2, 2026 at 5:13 pm"
_COMMENT_LABEL = re.compile(
    rf"(?P<name>{_NAME}\.?|[a-z]\w{{1,20}})(?P<verb> says:)?\s{{1,4}}"
    rf"(?:\d\d?\.? [A-Z][a-z]{{2,8}}|[A-Z][a-z]{{2,8}} \d\d?),? \d{{4}} at {_TIME}(?!\w| [a-z]){_SPACE}*+"
)
_INLINE_LABEL = re.compile(rf"[.?!] ++(?P<name>{_NAME}){_PARENTHETICAL}: ++")
_PARENTHESIZED_NAME = re.compile(rf"(?: pro tempore)? \(({_NAME})\)")
_DATE = re.compile(r"(?:\d{1,2} [A-Z][a-z]+\.?|[A-Z][a-z]+\.? \d{1,2})\b.*")
_CLAUSE_INITIAL_WORDS = frozenset("who whose which is was has had in after when".split())
_WEEKDAY = re.compile(r"[MTWFS]\w{2,5}day\b")
_LINE = re.compile(r"[^\s\ufeff][^\r\n]*")
_NEWS_AGENCY = re.compile(r"\b(?:AFP|AP|PTI|Reuters|Xinhua|Bloomberg|News|Media)\b")  # in a dateline
_WORD = re.compile(r"[^\W\d_][\w'’-]*")
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur)\b")
_PARAGRAPH_END = re.compile(r"""\n[ \t\r]*\n|(?<=[.?!]["”’'])[ \t\r]*\n|\Z""")
_SENTENCE_FINAL_CHARACTERS = frozenset(".?!…\"”’')]-–—")
_NAME_GROUPS = ("name", "line_name", "topic_name", "bracketed_name", "period_name", "letter")
_MAX_LABEL_LENGTH = 160
_MAX_COMMENT_LABEL_LENGTH = 90
_MAX_NAME_WORDS = 4
_MAX_ROLE_WORDS = 10
_FIRST_PERSON_WINDOW = 300


class SpeakerTurn(NamedTuple):
    """`text[start:end]` is what the speaker says. The label precedes it."""

    start: int
    end: int
    label: Range  # with its timestamp, role and punctuation
    speaker: Range  # the name within the label


class _Evidence(IntEnum):
    """How strongly a label's own wording indicates a speaker."""

    NONE = 0  # "Note:"
    COMMON_WORD = 1  # "Brown:", a speaker only if another label has that surname
    BARE = 2  # a form of `_BARE_LABEL`, a speaker only in a dialogue in which such a label recurs
    WEAK = 3  # "BROWN:" or "Okafor:", a speaker only in a transcript
    STRONG = 4  # "Grace Okafor:"


class _Label(NamedTuple):
    start: int
    end: int
    speaker: Range
    words: tuple[str, ...]
    evidence: _Evidence
    has_transcript_format: bool  # capitals, a timestamp or a parenthetical
    line_end: int


def find_turns(text: str) -> list[SpeakerTurn]:
    """Return the speaker turns of `text`, in order."""
    labels = _select_labels(list(_find_line_labels(text)))
    if not labels:
        return []
    labels = sorted(labels + list(_find_inline_labels(text, labels)))
    limits = [label.start for label in labels[1:]] + [len(text)]
    limits[-1] = _find_narration_start(text, labels[-1])
    return [
        SpeakerTurn(label.end, _find_turn_end(text, label, limit, len(labels)), (label.start, label.end), label.speaker)
        for label, limit in zip(labels, limits, strict=True)
    ]


def is_role_label(words: tuple[str, ...]) -> bool:
    """Return whether the lower-case `words` of a label give a role, as "Speaker 1" does, and not a name."""
    return all(
        word in _SPEAKER_ROLES or word in _ROLE_MODIFIERS or len(word) == 1 or not word.isalpha() for word in words
    )


def _find_line_labels(text: str) -> Iterator[_Label]:
    previous_end = -1
    for line in _LINE.finditer(text):
        start, end = line.span()
        if start >= previous_end and _may_have_label(text, start, end):
            label = None
            if text.find(" at ", start, start + _MAX_COMMENT_LABEL_LENGTH) > 0 and (
                match := _COMMENT_LABEL.match(text, start)
            ):
                label = _build_comment_label(match, end)
            elif match := _LABEL.match(text, start):
                if previous_end < 0 or not _continues_sentence(text, previous_end, match):
                    label = _build_label(text, match, end)
            elif match := _BARE_LABEL.match(text, start):
                label = _build_bare_label(match, end)
            if label:
                yield label
                end = max(end, label.end)
        previous_end = end


def _may_have_label(text: str, start: int, end: int) -> bool:
    """A necessary condition for a line to have a label, which is much faster to test."""
    prefix = text[start : start + _MAX_LABEL_LENGTH]
    if ":" in prefix or " - " in prefix or prefix[0] in "([Q>*•-" or prefix.startswith(("A.", "A\t", "A  ")):
        return True
    if end - start < _MAX_LABEL_LENGTH and (prefix[end - start - 1] not in '.?!"”' or "–" in prefix or "—" in prefix):
        return True
    if "." not in prefix[:80]:
        return False
    first_word, _, rest = prefix.partition(" ")
    return first_word.lower().removesuffix(".") in TITLES or (first_word in ("The", "THE") and rest[:1].isupper())


def _continues_sentence(text: str, previous_end: int, match: re.Match[str]) -> bool:
    """Return whether the match starts a line only because a sentence was wrapped there."""
    last_word = "".join(text[max(previous_end - 40, 0) : previous_end].split()[-1:])
    if not last_word or text.count("\n", previous_end, match.start()) > 1:
        return False
    if match["period_name"] or match["letter"]:
        return last_word[-1] not in _SENTENCE_FINAL_CHARACTERS
    return last_word in NON_FINAL_WORDS or last_word[-1] == ","


def _build_label(text: str, match: re.Match[str], line_end: int) -> _Label | None:
    group = next(name for name in _NAME_GROUPS if match[name])
    name = match[group]
    words = tuple(_WORD.findall(name.lower()))
    has_timestamp = bool(match["leading_time"] or match["time"] or match["line_time"])
    if not words:
        return None
    if group == "topic_name":
        return _build_topic_label(text, match, words, line_end)
    if group == "bracketed_name" or match["party"]:
        evidence = _Evidence.STRONG
    elif group == "period_name":
        evidence = _classify_period_label(name, words)
        if evidence == _Evidence.WEAK and words[0] in HONORIFICS and _FIRST_PERSON.match(text, match.end()):
            evidence = _Evidence.STRONG
    elif (match["role"] and not _is_role(match["role"])) or _NEWS_AGENCY.search(match["parenthetical"] or ""):
        return None
    else:
        evidence = _classify_name(name, words)
        if evidence and evidence != _Evidence.STRONG and group == "name":
            evidence = _reclassify_in_context(text, match, words, evidence, line_end)
        elif group == "line_name" and not has_timestamp:  # a byline or a dateline has this form too
            max_evidence = _Evidence.STRONG if _is_speaker_heading(text, match) else _Evidence.WEAK
            evidence = _Evidence.COMMON_WORD if len(words) < 2 else min(evidence, max_evidence)
        if evidence == _Evidence.COMMON_WORD and has_timestamp:
            evidence = _Evidence.WEAK
    has_transcript_format = has_timestamp or group != "name" or name.isupper() or bool(match["parenthetical"])
    speaker = match.span(group)
    # "The Minister for Transport (Greta Holm):"
    if words[0] == "the" and (office_holder := _PARENTHESIZED_NAME.match(text, speaker[1], match.end())):
        holder_words = tuple(_WORD.findall(office_holder[1].lower()))
        if evidence and (holder_words[0] in GIVEN_NAMES or holder_words[0] in HONORIFICS):
            speaker, words, evidence = office_holder.span(1), holder_words, _Evidence.STRONG
    return _Label(*match.span(), speaker, words, evidence, has_transcript_format, line_end)


def _build_topic_label(text: str, match: re.Match[str], words: tuple[str, ...], line_end: int) -> _Label | None:
    """Distinguish "Varga on the toll:" from "Update on the toll:" and "Ines Varga on Monday said:"."""
    if len(words) > 1:
        is_name = _classify_name(match["topic_name"], words) == _Evidence.STRONG
    else:
        is_quoted = any(mark in text[match.end("topic") : line_end] for mark in ('"', "“", "‘", " '"))
        is_name = is_quoted and not is_common_word(words[0]) and words[0] not in _FIELD_LABELS
    if not is_name or not SPEECH_VERBS.isdisjoint(match["topic"].split()) or _WEEKDAY.match(match["topic"]):
        return None
    return _Label(*match.span(), match.span("topic_name"), words, _Evidence.STRONG, False, line_end)


def _is_speaker_heading(text: str, match: re.Match[str]) -> bool:
    """Return whether a "Name - Role" line gives an office and introduces speech, unlike a byline or a heading."""
    role_words = set(_WORD.findall(match["line_role"].lower()))
    if not role_words.isdisjoint(_BYLINE_ROLES) or role_words.isdisjoint(_OFFICE_NOUNS):
        return False
    is_first_turn = match.start() == 0 and not _PARAGRAPH_END.match(text, match.end())
    return is_first_turn or bool(_FIRST_PERSON.search(text, match.end(), match.end() + _FIRST_PERSON_WINDOW))


def _reclassify_in_context(
    text: str, match: re.Match[str], words: tuple[str, ...], evidence: _Evidence, line_end: int
) -> _Evidence:
    """Return STRONG if the rest of the label or of its line shows a speaker, and otherwise `evidence`."""
    is_surname = evidence == _Evidence.WEAK and words[-1] not in load_common_words() and len(words[-1]) > 2
    if len(words) == 1:  # a headline such as "Varga: Toll is fair" or "Mayor: Toll is fair"
        is_headline = match.start() == 0 and text[match.end() : match.end() + 1].isupper()
        is_speaker = is_headline and (is_surname or words[0] in TITLES)
        if len(words[0]) == 1 and match.start() == 0:  # an excerpt that starts with an answer, as in "A: I agree"
            is_speaker = bool(_FIRST_PERSON.search(text, match.end(), line_end))
    else:
        window_end = min(match.end() + _FIRST_PERSON_WINDOW, line_end)
        is_described = match["parenthetical"] or match["role"]
        is_speaker = is_surname and bool(is_described or _FIRST_PERSON.search(text, match.end(), window_end))
    has_timestamp = match["leading_time"] or match["time"]
    return _Evidence.STRONG if is_speaker or (is_surname and has_timestamp) else evidence


def _build_comment_label(match: re.Match[str], line_end: int) -> _Label | None:
    """Without "says:", a lone header may be an article's byline or "Updated May 2, 2026 at 5:13 pm"."""
    words = tuple(_WORD.findall(match["name"].lower()))
    if not match["verb"] and words[0] not in GIVEN_NAMES and all(map(is_common_word, words)):
        return None
    evidence = _Evidence.STRONG if match["verb"] else _Evidence.WEAK
    return _Label(*match.span(), match.span("name"), words, evidence, True, line_end)


def _build_bare_label(match: re.Match[str], line_end: int) -> _Label | None:
    group = next(name for name in ("bracketed", "bare", "lowercase") if match[name])
    words = tuple(_WORD.findall(match[group].lower()))
    if group == "lowercase":
        is_name = words[0] in GIVEN_NAMES or not (words[0] in load_common_words() or words[0] in _FIELD_LABELS)
    else:
        is_name = _classify_name(match[group], words) == _Evidence.STRONG
    evidence = _Evidence.STRONG if match["leading_time"] or match["time"] else _Evidence.BARE
    return _Label(*match.span(), match.span(group), words, evidence, True, line_end) if is_name else None


def _classify_name(name: str, words: tuple[str, ...]) -> _Evidence:
    if name in ("Q", "QUESTION"):
        return _Evidence.STRONG if name == "Q" else _Evidence.WEAK
    has_extra_words = len(words) > _MAX_NAME_WORDS or (len(words) > 2 and words[-1] in _FIELD_LABELS)
    if has_extra_words and words[0] in GIVEN_NAMES and PARTICLES.isdisjoint(words):
        return _Evidence.NONE  # a headline, or a credit such as "Ines Varga Photo:"
    is_full_name = 1 < len(words) <= _MAX_NAME_WORDS and words[0] in GIVEN_NAMES
    if is_full_name or (len(words) > 1 and words[0] in HONORIFICS):
        return _Evidence.STRONG
    if not _FIELD_LABELS.isdisjoint((words[0], words[-1], "".join(words))):
        return _Evidence.NONE
    is_phrase = len(words) > _MAX_NAME_WORDS or (len(words) > 2 and not NON_FINAL_WORDS.isdisjoint(words[1:]))
    if is_phrase and TITLES.isdisjoint(words):  # a headline
        return _Evidence.NONE
    common_words = load_common_words()
    if words[-1] in _SPEAKER_ROLES or words[0] in _SPEAKER_ROLES:
        if len(words) == 1 or name.isupper() or len(words[-1]) == 1 or words[0] == "the":
            is_distinctive = name.isupper() or name[-1].isdigit() or len(words) > 1 or words[0].startswith("interview")
            return _Evidence.STRONG if is_distinctive else _Evidence.WEAK
        if _SPEAKER_ROLES.issuperset(words):
            return _Evidence.WEAK
    if " ".join(words) in PLACES or "".join(words) in PLACES:  # a dateline
        return _Evidence.COMMON_WORD
    if name.isupper() and len(initials := "".join(words)) in (2, 3) and initials not in _SHORT_WORDS:
        return _Evidence.STRONG
    if words[-1] not in common_words:
        is_titled = len(words) > 1 and not TITLES.isdisjoint(words[:-1])
        is_distinctive = name.isupper() and len(name) > 3 if len(words) == 1 else common_words.isdisjoint(words)
        return _Evidence.STRONG if is_titled or is_distinctive or words[0] in GIVEN_NAMES else _Evidence.WEAK
    if name.isupper() or len(name) <= 2 or words[0] in GIVEN_NAMES:
        return _Evidence.WEAK
    is_name_like = len(words) > 1 and (words[0] in TITLES or not common_words.issuperset(words))
    return _Evidence.WEAK if is_name_like else _Evidence.COMMON_WORD


def _classify_period_label(name: str, words: tuple[str, ...]) -> _Evidence:
    has_uppercase_surname = name[-2:].isupper()
    if words[0] in TITLES:
        return _Evidence.STRONG if has_uppercase_surname else _Evidence.WEAK
    return _Evidence.STRONG if words[0] == "the" and has_uppercase_surname and words[-1] in TITLES else _Evidence.NONE


def _is_role(phrase: str) -> bool:
    """Distinguish "harbour pilot" from "the head teacher, said"."""
    words = phrase.replace(",", " ").split()
    if not words or len(words) > _MAX_ROLE_WORDS or not SPEECH_VERBS.isdisjoint(words):
        return False
    if words[0] in _CLAUSE_INITIAL_WORDS or _DATE.fullmatch(phrase):
        return False
    last_part = phrase.rpartition(",")[2].split()
    ends_in_clause = "," in phrase and bool(last_part) and last_part[0].islower() and last_part[0] not in TITLES
    return not ends_in_clause and not (words[-1].islower() and words[-1].endswith("ed"))


def _select_labels(candidates: list[_Label]) -> list[_Label]:
    """Keep the labels that name a speaker. Weak ones need a strong one, or a dialogue in which a label recurs."""
    candidates = [label for label in candidates if label.evidence]
    if not candidates:
        return []
    strong_words = {word for label in candidates if label.evidence == _Evidence.STRONG for word in label.words}
    counts = Counter(label.words for label in candidates if label.evidence >= _Evidence.WEAK)
    is_dialogue = len(counts) > 1 and (bool(strong_words) or max(counts.values()) > 1)
    is_dialogue = is_dialogue or sum(words[-1] not in load_common_words() for words in counts) > 1
    bare_counts = Counter(label.words for label in candidates if label.evidence == _Evidence.BARE)
    is_bare_dialogue = len(bare_counts) > 1 and max(bare_counts.values()) > 1 and not counts
    has_partner_for_a = ("q",) in counts or ("b",) in counts  # otherwise "A." numbers a list item
    return [
        label
        for label in candidates
        if label.evidence == _Evidence.STRONG
        or (label.evidence == _Evidence.WEAK and is_dialogue and (label.words != ("a",) or has_partner_for_a))
        or (label.evidence == _Evidence.BARE and is_bare_dialogue)
        or (label.evidence != _Evidence.BARE and len(label.words) == 1 and label.words[0] in strong_words)
    ]


def _find_inline_labels(text: str, labels: list[_Label]) -> Iterator[_Label]:
    """Yield the labels that follow a sentence on the same line, as in a transcript stored without line breaks."""
    known_speakers = {label.words for label in labels}
    for label in labels:
        if text.find(": ", label.end, label.line_end) < 0:
            continue
        for match in _INLINE_LABEL.finditer(text, label.end, label.line_end):
            words = tuple(_WORD.findall(match["name"].lower()))
            if words in known_speakers or _classify_name(match["name"], words) == _Evidence.STRONG:
                speaker = match.span("name")
                yield _Label(speaker[0], match.end(), speaker, words, _Evidence.STRONG, True, label.line_end)


def _find_narration_start(text: str, last_label: _Label) -> int:
    """Return where prose resumes after the last turn: at a later paragraph that names its speaker."""
    surname = last_label.words[-1].title()
    paragraph_end = _PARAGRAPH_END.search(text, min(last_label.end + 4, len(text)))
    is_transcript = last_label.words[0] in HONORIFICS and last_label.has_transcript_format  # "Mr. VARGA."
    if paragraph_end and len(surname) > 2 and not is_role_label(last_label.words) and not is_transcript:
        position = text.find(surname, paragraph_end.end())
        if position >= 0 and not text[position + len(surname) : position + len(surname) + 1].isalpha():
            paragraph_start = max(text.rfind("\n", 0, position), paragraph_end.start())
            if not _FIRST_PERSON.search(text, paragraph_start, position + len(surname)):  # "My name is Varga"
                return paragraph_start
    return len(text)


def _find_turn_end(text: str, label: _Label, limit: int, label_count: int) -> int:
    """A turn runs to the next label at `limit`, unless it is a headline or a caption within other prose."""
    first_line = text[label.end : min(label.line_end, limit)].rstrip()
    is_first_line = label.start < 4
    is_lone_word = is_first_line and label_count == 1 and len(label.words) == 1  # "NASA: Moon is wet"
    if label.has_transcript_format and not is_lone_word:
        return limit
    is_quoted = first_line.startswith(('"', "“", "‘", "on "))  # 'Varga on the toll: "..."'
    if not is_quoted and not is_first_line and (label_count > 1 or _FIRST_PERSON.search(first_line)):
        return limit
    paragraph_end = _PARAGRAPH_END.search(text, min(label.end + 4, limit), limit)
    end = paragraph_end.start() if paragraph_end else limit
    is_headline = is_first_line and text[label.end : end].rstrip()[-1:].isalnum() and end <= label.line_end + 1
    return end if is_quoted or is_headline or not is_first_line else limit
