"""Sentence boundaries in a normalized block: those of sentencex, with corrections."""

import re
from collections.abc import Iterator

import sentencex

from opinor.spans import Range
from opinor.text.paragraphs import SENTENCE_INITIAL_WORDS
from opinor.text.word_lists import GIVEN_NAMES, HONORIFICS, SPEECH_VERBS, TITLES, load_common_words

# sentencex never splits inside quotation marks or brackets, so one unbalanced mark would join a whole page.
_PAIRED_PUNCTUATION = re.compile(r"""["`()\[\]{}<>‹›「」『』《》〈〉（）'](?!(?<=\w')\w)""")
_FOOTNOTE_MARKER = re.compile(r"\[\d{1,3}\]")
# sentencex takes quadratic time on periods with no space between them.
_OVERLONG_TOKEN = re.compile(r"(?<![^ ])[^ ]{200,}")
_LONG_BLOCK_LENGTH = 2000
_BOUNDARY_WITHOUT_SPACE = re.compile(r"""(?<=[a-z]{2}[.!?])["')]?(?=["'(]?[A-Z][a-z ']|["'][A-Z])|(?<=[^\x00-\x7f])""")
_SPEECH_VERB = (
    "said|says|asked|asks|added|adds|replied|wrote|writes|shouted|cried|exclaimed|demanded|wondered|commented"
)
_NAME = r"(?:[A-Z][\w.'-]{0,30} ){1,4}"
_FALSE_BOUNDARY = re.compile(
    rf"""(?<=[?!]["'] ){_NAME}(?:{_SPEECH_VERB}|told|tweeted)\b"""  # "Why?" Mora asked the crowd.
    rf"""|(?<=\.["'] ){_NAME}(?:{_SPEECH_VERB})[.,]"""
    r"|(?<=[ap]\.m\. )(?:[A-Z][a-z]{2,5}day|[A-Z]{1,3}T|Eastern|Central|Pacific)\b"
)
# A period after an initial or an abbreviation that can end a sentence, and the next three words.
_ABBREVIATION_PERIOD = re.compile(
    r"\.(?:(?<= [A-Z]\.)(?P<initial>)|(?<=\.[A-Zm]\.)|(?<= (?:Inc|Ltd|etc|Ave|plc)\.)|(?<= (?:Co|Jr|Sr|St|Rd)\.)"
    r"""|(?<= Corp\.))["')]? (?=["']?(?P<first>[A-Z][\w'-]*+)(?P<period>\.?) (?P<second>[\w'-]+),? ?(?P<third>\w?))"""
)
# sentencex takes these words for abbreviations, such as "No." and "Ill.".
_FALSE_ABBREVIATION = re.compile(
    r"""\.(?:(?<= (?:me|no|ok|OK|id)\.)|(?<= (?:[Mm]ay|art|ill|con|arc|ore)\.)|(?<= miss\.))"""
    r"""["')]* (?=["'(]?[A-Z][a-z' ])"""
)
# Nouns that a single letter identifies, as in "Plan B".
_LETTERED_NOUNS = frozenset(
    "plan vitamin option type grade class appendix annex exhibit group gen generation series section hepatitis war "
    "model block ward phase part schedule category level zone gate terminal platform building wing route line unit "
    "team band tier table figure list side row room site company factor formula title proposition measure".split()
)
_WORDS_BEFORE_INITIALS = SPEECH_VERBS | TITLES | {"by", "and", "or", "named"}


def split_sentences(block: str) -> Iterator[Range]:
    """Yield one range for each sentence. Together they cover `block`."""
    start = 0
    for end in _find_sentence_ends(block):
        if block.find(".", start, end - 4) >= 0:
            for boundary in _find_missed_boundaries(block, start, end):
                yield start, boundary
                start = boundary
        yield start, end
        start = end


def _find_missed_boundaries(block: str, start: int, end: int) -> list[int]:
    """Return the boundaries within one of sentencex's sentences, in order."""
    matches = [match for match in _ABBREVIATION_PERIOD.finditer(block, start, end) if _ends_sentence(match, start)]
    matches += _FALSE_ABBREVIATION.finditer(block, start, end)
    return sorted(match.end() for match in matches if not _FALSE_BOUNDARY.match(block, match.end()))


def _find_sentence_ends(block: str) -> Iterator[int]:
    masked_block = _FOOTNOTE_MARKER.sub(lambda match: " " * len(match[0]), block) if "[" in block else block
    masked_block = _PAIRED_PUNCTUATION.sub(" ", masked_block)
    if len(masked_block) > _LONG_BLOCK_LENGTH:
        masked_block = _OVERLONG_TOKEN.sub(lambda match: "x" * len(match[0]), masked_block)
    previous_sentence, gap_start, quotation_mark_count = "", 0, 0
    for segment in sentencex.get_sentence_boundaries("en", masked_block):  # its indices count code points
        padded_sentence = segment["text"]
        if not (sentence := padded_sentence.strip(" ")):
            continue
        gap_end = segment["start_index"] + len(padded_sentence) - len(padded_sentence.lstrip(" "))
        # In mixed-case text, a lower-case letter continues the sentence.
        can_start_sentence = previous_sentence and (previous_sentence.islower() or not sentence[0].islower())
        if can_start_sentence and (boundary := _find_boundary(block, gap_start, gap_end, quotation_mark_count)):
            yield boundary
        sentence_end = gap_end + len(sentence)
        quotation_mark_count += block.count('"', gap_start, sentence_end)
        previous_sentence, gap_start = sentence, sentence_end
    yield len(block)


def _find_boundary(block: str, gap_start: int, gap_end: int, quotation_mark_count: int) -> int | None:
    """Return the boundary in the gap between two sentences: after closing marks, and before opening ones."""
    if boundary := block.rfind(" ", gap_start, gap_end) + 1:
        return None if _FALSE_BOUNDARY.match(block, boundary) else boundary
    match = _BOUNDARY_WITHOUT_SPACE.match(block, gap_start)
    if match and match[0] == '"' and quotation_mark_count % 2 == 0:  # the mark opens a quotation
        return gap_start
    return match.end() if match else None


def _ends_sentence(match: re.Match[str], sentence_start: int) -> bool:
    """Return whether the period of an abbreviation also ends a sentence, which sentencex mostly denies."""
    preceding_words = match.string[max(match.start() - 60, sentence_start) : match.start()].split()
    if len(preceding_words) < 3:
        return False
    *_, previous_word, abbreviation = preceding_words
    first_word = match["first"].lower()
    if match["period"] and first_word not in HONORIFICS:  # another initial
        return False
    if match["first"] in SENTENCE_INITIAL_WORDS:
        return match["second"].islower() or match["first"] in ("The", "But")
    if match["initial"] is not None:
        if previous_word.lower() in _LETTERED_NOUNS or (abbreviation == "X" and previous_word.islower()):
            return True
        if not (previous_word.islower() and previous_word.isalpha()) or previous_word in _WORDS_BEFORE_INITIALS:
            return False
        if first_word[-1] == "s" and first_word in load_common_words() and match["second"].islower():
            return True
    elif len(preceding_words) <= 4 and preceding_words[0] in ("At", "In", "By"):
        return False  # "At 5 p.m. Mara Voss spoke."
    elif abbreviation == "St" and not previous_word.istitle():  # "Saint"
        return False
    is_name = first_word in HONORIFICS or first_word in GIVEN_NAMES
    return is_name and match["second"][0].isupper() and match["third"].islower()
