"""Normalize typography and whitespace, with an offset map back to the original text."""

import html
import re
import unicodedata
from bisect import bisect_right
from html.entities import html5

from opinor.spans import Range
from opinor.text.wordnet import is_word

INVISIBLE = r"\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef"
# The training data has no emoji, and a parser tags them as nouns. Lone surrogates make libraries raise.
BLANK = r"\s\x00-\x1f\x7f-\x9f\u20e3\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\ud800-\udfff\U0001f000-\U0001faff"

_STRAIGHT_PUNCTUATION = dict(zip("“”„‟«»‘’‚‛ʼ‐‑", '""""""' + "'''''" + "--", strict=True))
# An HTML character reference, possibly escaped twice.
_REFERENCE = r"&(?:amp;)?(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_CHARACTER_REFERENCE = re.compile(_REFERENCE)
_REFERENCE_SEQUENCE = re.compile(rf"{_REFERENCE}(?:\w{{0,30}}+{_REFERENCE}){{0,8}}(\w{{0,30}})")
_ALPHANUMERIC_RUN = re.compile(r"[A-Za-z0-9]+")
_INVISIBLE_CHARACTERS = re.compile(f"[{INVISIBLE}]*")
_EDIT = re.compile(
    r"(?! ?[a-zA-Z])(?:"  # excluding ASCII letters first halves the search time
    rf"(?P<hyphen>[-\u00ad](?<=\w.)[ \t]*(?:\r\n?|\n)[ \t]*(?=\w))"
    rf"|(?P<gap>(?! [^{BLANK}{INVISIBLE}])[{BLANK}{INVISIBLE}]+)"
    r"|(?P<quote>``|'')"
    rf"|(?P<reference>{_REFERENCE})"
    r"|[\u2026\ufb00-\ufb06])"
)
_BLANK_CHARACTER = re.compile(f"[{BLANK}]")
_TRAILING_LETTERS = re.compile(r"[^\W\d]*\Z")
_LEADING_LETTERS = re.compile(r"[^\W\d]*")
_SUSPENDED_HYPHEN_CONTEXT = re.compile(r"(?:and|or|to)\s+\w{1,30}-")
_MAX_WORD_FRAGMENT_LENGTH = 30


class NormalizedText:
    """A range of a text as one line, with single spaces, straight quotation marks and dehyphenated words."""

    __slots__ = ("_edit_starts", "_edits", "text")

    def __init__(self, original: str, char_range: Range) -> None:
        offset = char_range[0]
        raw_text = _straighten_punctuation(original[offset : char_range[1]])
        if "&" in raw_text:
            raw_text = _CHARACTER_REFERENCE.sub(_mask_blank_reference, raw_text)
        # For each edit: its start in `text`; and its end in `text` with the replaced range of `original`.
        self._edit_starts, self._edits = [0], [(0, offset, offset)]
        if _is_normalized(raw_text):  # most blocks need no edit, and this test is much faster than the search
            self.text = raw_text
            return
        pieces, raw_position, normalized_position = [], 0, 0
        for match in _EDIT.finditer(raw_text):
            replacement = _get_replacement(match)
            if replacement == match[0]:
                continue
            pieces += [raw_text[raw_position : match.start()], replacement]
            normalized_position += match.start() - raw_position
            self._edit_starts.append(normalized_position)
            normalized_position += len(replacement)
            raw_position = match.end()
            self._edits.append((normalized_position, offset + match.start(), offset + raw_position))
        self.text = "".join(pieces) + raw_text[raw_position:]

    def to_document_range(self, char_range: Range) -> Range:
        """Map a non-empty range of the normalized text to the original text."""
        if len(self._edits) == 1:
            offset = self._edits[0][1]
            return offset + char_range[0], offset + char_range[1]
        return self._map_character(char_range[0])[0], self._map_character(char_range[1] - 1)[1]

    def _map_character(self, position: int) -> Range:
        edit_index = bisect_right(self._edit_starts, position) - 1
        normalized_end, original_start, original_end = self._edits[edit_index]
        if position < normalized_end:
            return original_start, original_end
        original_position = original_end + position - normalized_end
        return original_position, original_position + 1


def normalize_line(text: str) -> str:
    """Return `text` normalized and stripped, where offsets are not needed."""
    return (text if _is_normalized(text) else NormalizedText(text, (0, len(text))).text).strip()


def _is_normalized(text: str) -> bool:
    if not (text.isascii() and text.isprintable()):
        return False
    return "  " not in text and "&" not in text and "`" not in text and "''" not in text


def _straighten_punctuation(text: str) -> str:
    if not text.isascii():
        for character, replacement in _STRAIGHT_PUNCTUATION.items():  # several times faster than `str.translate`
            if character in text:
                text = text.replace(character, replacement)
    return text


def decode_references_in_place(text: str) -> str:
    """Decode HTML character references, and pad with spaces so that every word keeps its start offset."""
    return _REFERENCE_SEQUENCE.sub(_decode_with_padding, text) if "&" in text else text


def _decode_with_padding(match: re.Match[str]) -> str:
    decoded = _CHARACTER_REFERENCE.sub(lambda reference: _decode_reference(reference[0]), match[0])
    decoded = _BLANK_CHARACTER.sub(" ", decoded)
    previous_character = match.string[match.start() - 1 : match.start()]
    is_inside_word = previous_character.isalnum() and decoded[:1] != " "
    precedes_word = bool(match[1]) and not is_inside_word and not decoded[:1].isalpha()
    if precedes_word and (word := _ALPHANUMERIC_RUN.search(decoded)) and (offset := match[0].find(f";{word[0]}")) >= 0:
        # The word after an opening mark may contain more references, as in "&ldquo;We&rsquo;re".
        return (decoded[: word.start()].rjust(offset + 1) + decoded[word.start() :]).ljust(len(match[0]))
    return decoded.rjust(len(match[0])) if precedes_word else decoded.ljust(len(match[0]))


def _decode_reference(reference: str) -> str:
    """Return the character that `reference` stands for, or `reference` itself if HTML does not define it."""
    name = reference[1:].removeprefix("amp;") or "amp;"
    return html.unescape(f"&{name}") if name[0] == "#" or name in html5 else reference


def _mask_blank_reference(match: re.Match[str]) -> str:
    """Replace a reference to a blank or invisible character by such characters, so that it merges with a gap."""
    decoded = _decode_reference(match[0])
    if _BLANK_CHARACTER.match(decoded):
        return " " * len(match[0])
    return "\u200b" * len(match[0]) if _INVISIBLE_CHARACTERS.fullmatch(decoded) else match[0]


def _get_replacement(match: re.Match[str]) -> str:
    if match.lastgroup == "reference":
        return _straighten_punctuation(_decode_reference(match[0])).replace("\u2026", "...")
    if match.lastgroup == "gap":
        return " " if _BLANK_CHARACTER.search(match[0]) else ""
    if match.lastgroup == "quote":
        return '"'
    if match.lastgroup == "hyphen":
        if match[0][0] == "\u00ad":
            return ""
        if _SUSPENDED_HYPHEN_CONTEXT.match(match.string, match.end()):  # "low- and middle-income"
            return "- "
        return "" if _is_line_break_hyphen(match) else "-"
    return unicodedata.normalize("NFKC", match[0])


def _is_line_break_hyphen(hyphen: re.Match[str]) -> bool:
    """Distinguish "con-/demned" from "well-/known", where the hyphen is part of the word."""
    preceding_text = hyphen.string[max(hyphen.start() - _MAX_WORD_FRAGMENT_LENGTH, 0) : hyphen.start()]
    prefix = _TRAILING_LETTERS.search(preceding_text)
    suffix = _LEADING_LETTERS.match(hyphen.string, hyphen.end(), hyphen.end() + _MAX_WORD_FRAGMENT_LENGTH)
    return bool(prefix and suffix and prefix[0] and suffix[0] and is_word(prefix[0] + suffix[0]))
