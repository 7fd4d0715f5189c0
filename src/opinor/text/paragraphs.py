"""Distinguish hard line breaks (paragraphs, headlines, list items) from the soft ones of line wrapping."""

import re
from collections.abc import Iterator
from itertools import pairwise

from opinor.spans import Range

_LINE_BREAKS = r"\r\n\x85\u2028\u2029"
# A non-blank line from its first visible character, with its line break and the next line's indentation.
_LINE = re.compile(rf"(\S[^{_LINE_BREAKS}]*)(?:\r\r?\n|[{_LINE_BREAKS}])?[^\S{_LINE_BREAKS}]*")
_LIST_MARKER = re.compile(r"(?:[-*•‣▪◦·]|\(?\d{1,2}[.)])\s+")
_FINAL_CAPTION = re.compile(r'["”] ?(?:[—―–]|--?) ?[A-Z][^"“”]{0,80}\Z')
_FIRST_WORD = re.compile(r"\W*(\w*)")
NON_FINAL_WORDS = frozenset(
    "a an the and or but nor of to in on at by for from with as that which who whose is are was were be been "
    "has have had will would said says told its his her their our than into about against between".split()
)
SENTENCE_INITIAL_WORDS = frozenset(
    "The A An He She It They We This That These Those There But In On At After When If".split()
)
# Lines set in a proportional font vary in length, so only a line well short of the margin ends in a hard break.
_SHORT_LINE_RATIO = 0.7
_RAGGED_LINE_RATIO = 0.9
_MAX_TITLE_LENGTH = 50
_MIN_CLAUSE_WORDS = 3
_MIN_WRAP_WIDTH, _MAX_WRAP_WIDTH, _MAX_WRAP_SLACK = 45, 110, 15
_NEVER_FINAL_WORDS = frozenset("a an the and or nor its their our whose than".split())
_PROSE_MARKER = re.compile(r"\A[a-z]|[a-z]{2}[.,] |\b(?:[Tt]he|an?|was|were|had|said) .* (?:the|an?|that) |,\Z")


def split_blocks(text: str) -> Iterator[Range]:
    """Yield the ranges between hard line breaks, without list markers. No sentence crosses a block boundary."""
    lines: list[re.Match[str]] = []
    for line in _LINE.finditer(text, int(text.startswith("\ufeff"))):
        follows_blank_line = bool(lines) and lines[-1].end() < line.start()
        if follows_blank_line and not _continues_after_blank_line(lines[-1][1], line[1]):
            yield from _split_paragraph(lines)
            lines = []
        lines.append(line)
    if lines:
        yield from _split_paragraph(lines)


def _continues_after_blank_line(line: str, next_line: str) -> bool:
    """Return whether a sentence continues across blank lines, as at a page break or in double-spaced text."""
    line = line.rstrip()
    if not (line[-1].isalnum() or line[-1] in ",-") or not next_line[0].isalnum() or _LIST_MARKER.match(next_line):
        return False
    words, next_word = line.rsplit(maxsplit=_MIN_CLAUSE_WORDS), _get_first_word(next_line)
    last_word = words[-1]
    if next_word.islower():
        if last_word in NON_FINAL_WORDS or line[-1] in ",-" or len(line) >= _MAX_TITLE_LENGTH:
            return True
        # A short line is a title if the writer starts sentences in lower case.
        is_cased_sentence = line[0].isupper() and next_line.rstrip()[-1] in '.?!"”'
        if next_word.capitalize() in SENTENCE_INITIAL_WORDS or next_word in ("i", "my", "our"):
            return is_cased_sentence and len(words) >= _MIN_CLAUSE_WORDS
        return len(words) >= _MIN_CLAUSE_WORDS or (len(words) > 1 and last_word.istitle() and is_cased_sentence)
    if last_word in _NEVER_FINAL_WORDS:
        return True
    if next_word in SENTENCE_INITIAL_WORDS or len(next_line) > len(line) + _MAX_WRAP_SLACK + _MAX_TITLE_LENGTH:
        return False
    if last_word in NON_FINAL_WORDS and len(words) >= _MIN_CLAUSE_WORDS:
        return True
    # A capital may also start the paragraph after a headline. That paragraph is longer, and headlines omit articles.
    is_wrapped = _MIN_WRAP_WIDTH <= len(line) <= _MAX_WRAP_WIDTH and len(next_line) <= len(line) + _MAX_WRAP_SLACK
    return is_wrapped and bool(_PROSE_MARKER.search(line))


def _split_paragraph(line_matches: list[re.Match[str]]) -> Iterator[Range]:
    lines = [match[1].rstrip() for match in line_matches]
    margin = max((len(line) for line in lines if " " in line), default=0)  # an unbreakable URL may exceed it
    is_unwrapped = len(lines) > 1 and _is_unwrapped(lines, margin)
    block_starts = [0] + [
        index
        for index, (line, next_line) in enumerate(pairwise(lines), 1)
        if _is_hard_break(line, next_line, margin, is_unwrapped)
    ]
    for start_index, end_index in pairwise([*block_starts, len(lines)]):
        marker = _LIST_MARKER.match(lines[start_index])
        marker_length = marker.end() if marker else 0
        yield line_matches[start_index].start(1) + marker_length, line_matches[end_index - 1].end(1)


def _is_unwrapped(lines: list[str], margin: int) -> bool:
    """Return whether each line is a separate block, as in a list of headlines."""
    # Wrapping puts a lower-case word at the start of most lines.
    if any(_get_first_word(line)[:1].islower() for line in lines) or all(line.isupper() for line in lines):
        return False
    if lines[-1][-1].isalnum() and lines[-1].count(" ") >= 2:  # a wrapped paragraph ends with punctuation
        return True
    extended_lengths = (_measure_with_next_word(line, next_line) for line, next_line in pairwise(lines))
    return len(lines) > 3 and any(length <= _RAGGED_LINE_RATIO * margin for length in extended_lengths)


def _is_hard_break(line: str, next_line: str, margin: int, is_unwrapped: bool) -> bool:
    next_word = _get_first_word(next_line)
    is_short = _measure_with_next_word(line, next_line) <= _SHORT_LINE_RATIO * margin
    if line.rsplit(maxsplit=1)[-1] in NON_FINAL_WORDS:
        return False
    if _LIST_MARKER.match(next_line):
        return is_short or is_unwrapped or line[-1] in ".:;!?" or bool(_LIST_MARKER.match(line))
    if next_word[:1].islower() or line[-1] in ",-":
        return False
    if next_line[0] in '"“' and _FINAL_CAPTION.search(line):
        return True
    starts_sentence = next_word in SENTENCE_INITIAL_WORDS and line[-1].isalnum() and next_line[0].isalpha()
    return is_short or is_unwrapped or starts_sentence


def _measure_with_next_word(line: str, next_line: str) -> int:
    """Return the length that `line` would have with the first word of `next_line` appended."""
    return len(line) + 1 + len(next_line.split(maxsplit=1)[0])


def _get_first_word(line: str) -> str:
    match = _FIRST_WORD.match(line)
    return match[1] if match else ""
