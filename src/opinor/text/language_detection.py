"""A heuristic English check, since the models give confident but meaningless output for other languages."""

import re

# Frequent in English and rare in related languages: "a", "in", "on", "was" and "an" are words of several.
_ENGLISH_STOP_WORDS = frozenset(
    "the of and to is that for it with are this be has have had from by not but they she you we his its their our your "
    "my who which what when were been would said says there about after or very at as".split()
)
_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE_CHARACTERS = 3000
_MIN_WORDS = 15
_MIN_LETTERS = 20
_MIN_STOP_WORD_RATIO = 0.07


def is_non_english(text: str) -> bool:
    """Return whether `text` appears to be in another language. Returns False if it is too short to classify."""
    sample_start = max(len(text) - _SAMPLE_CHARACTERS, 0) // 2  # the middle excludes bylines and notices
    words = _WORD.findall(text[sample_start : sample_start + _SAMPLE_CHARACTERS].lower())
    letters = "".join(words)
    ascii_letter_count = len(letters.encode("ascii", "ignore"))
    if len(letters) >= _MIN_LETTERS and 2 * ascii_letter_count < len(letters):
        return True
    stop_word_count = sum(word in _ENGLISH_STOP_WORDS for word in words)
    return len(words) >= _MIN_WORDS and stop_word_count < _MIN_STOP_WORD_RATIO * len(words)
