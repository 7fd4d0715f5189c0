"""Split a source such as "Nora Quill and Tom Breck" into one source for each named holder."""

import re
from collections.abc import Sequence
from dataclasses import replace

from opinor.document import Opinion, Span
from opinor.holders import gazetteers
from opinor.holders.mention_parser import parse_phrase
from opinor.text.normalization import normalize_line
from opinor.text.segmentation import SegmentedText
from opinor.text.word_lists import GIVEN_NAMES, is_common_word

_SEPARATOR = re.compile(r",?\s+and\s+|,\s+")
_LEADING_QUANTIFIER = re.compile(r"(?:[Bb]oth|[Oo]nly)\s+|")
_SINGULAR_VERB = re.compile(r"\s+(?:is|was|has|does|[a-z]+[^\Wsu]s)\b")
_MAX_CONJUNCTS = 8


def split_coordinated_sources(segmented: SegmentedText, opinions: Sequence[Opinion]) -> list[tuple[int, Opinion]]:
    """Return the opinions in order, each with its index in `opinions`. A coordination gives one for each holder."""
    results = []
    for index, opinion in enumerate(opinions):
        source = opinion.source
        if source and "and" in source.text and (conjuncts := _find_conjuncts(segmented.text, source)):
            results += [(index, replace(opinion, source=conjunct)) for conjunct in conjuncts]
        else:
            results.append((index, opinion))
    return results


def _find_conjuncts(text: str, source: Span) -> list[Span]:
    """Return the conjuncts of `source` if each one is a name of its own, or else an empty list."""
    separators = list(_SEPARATOR.finditer(text, source.start, source.end))
    if not 0 < len(separators) < _MAX_CONJUNCTS or "and" not in separators[-1][0]:
        return []
    quantifier = _LEADING_QUANTIFIER.match(text, source.start, separators[0].start())
    starts = [quantifier.end() if quantifier else source.start, *(separator.end() for separator in separators)]
    ends = [*(separator.start() for separator in separators), source.end]
    conjuncts = [Span.of(text, char_range) for char_range in zip(starts, ends, strict=True)]
    words = normalize_line(source.text).lower().replace("'s", "")
    if any(compound in words for compound in gazetteers.COMPOUND_NAMES) or _SINGULAR_VERB.match(text, source.end):
        return []
    if not all(map(_is_complete_name, conjuncts)) or _shares_final_words(conjuncts[-2], conjuncts[-1]):
        return []
    return conjuncts


def _is_complete_name(conjunct: Span) -> bool:
    """Distinguish "the Treasury" from the parts of "Food and Drug Administration"."""
    name = parse_phrase(conjunct.text).name
    if name is None:
        return False
    if name.entity_type in ("person", "place") or name.text.isupper() or conjunct.text.startswith(("the ", "The ")):
        return True
    return not all(map(is_common_word, name.words)) or (name.entity_type == "group" and len(name.words) > 1)


def _shares_final_words(left: Span, right: Span) -> bool:
    """Return whether the end of `right` also completes `left`, as in "Ines and Tomas Varga"."""
    left_name, right_name = parse_phrase(left.text).name, parse_phrase(right.text).name
    if not left_name or not right_name or len(right_name.words) == 1 or right.text.startswith("the "):
        return False
    if " of " in left.text or " for " in left.text:  # "Department of Health and Human Services"
        return all(map(is_common_word, right_name.words))
    if right_name.entity_type == "person":
        return len(left_name.words) == 1 and left_name.words[0] in GIVEN_NAMES and not right_name.titles
    # "Devon and Cornwall Police"
    return right_name.entity_type == "group" and left_name.entity_type not in ("group", "person")
