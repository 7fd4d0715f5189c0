"""Span annotations and relations as annotation tools store them, and their alignment with the text."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from opinor.formats.annotations.conversion_issues import ConversionIssue
from opinor.spans import Range

# Offset conventions other than this text's code points: a pattern, and how much each match adds to later offsets.
_OFFSET_CONVENTIONS = (
    ("[\U00010000-\U0010ffff]", 1),  # UTF-16 code units
    (r"\r\n", -1),  # LF was converted to CRLF after annotation
    (r"(?<!\r)\n", 1),  # CRLF was converted to LF
    ("[\u0300-\u036f]", -1),  # accents were decomposed after annotation
    (r"\A", 1),  # a byte-order mark was counted
)


@dataclass
class SpanAnnotation:
    location: str
    labels: list[str]
    fragments: list[Range]
    quoted_text: str | None = None  # the text at these offsets, according to the tool
    attributes: list[tuple[str, str]] = field(default_factory=list)  # (name, value); a binary one has an empty value
    resolved_names: dict[str, str] = field(default_factory=dict)  # an expression's "holder", a target's "entity"


class Relation(NamedTuple):
    location: str
    label: str  # may be empty
    from_id: str
    to_id: str


def align_annotations(
    text: str, annotations: dict[str, SpanAnnotation], location: str, issues: list[ConversionIssue]
) -> dict[str, SpanAnnotation] | None:
    """Return the annotations that align with `text`, by id, with their fragments converted and merged in place.

    Return None if fewer than half align, since they then belong to another text.
    """
    aligned_fragments = _find_best_alignment(text, annotations)
    for annotation_id, annotation in annotations.items():
        if annotation_id in aligned_fragments:
            annotation.fragments = merge_fragments(text, aligned_fragments[annotation_id])
        else:
            mismatch = _describe_mismatch(text, annotation)
            issues.append(ConversionIssue("spans whose offsets do not fit the text", annotation.location, mismatch))
    if 2 * len(aligned_fragments) < len(annotations):
        issues.append(ConversionIssue("documents in which most spans do not fit the text", location, is_failure=True))
        return None
    return {annotation_id: annotations[annotation_id] for annotation_id in aligned_fragments}


def merge_fragments(text: str, fragments: Iterable[Range]) -> list[Range]:
    """Sort and trim `fragments`, and merge those that are separated only by whitespace."""
    merged: list[Range] = []
    for start, end in sorted(fragments):
        fragment_text = text[start:end]
        start += len(fragment_text) - len(fragment_text.lstrip())
        end = start + len(fragment_text.strip())
        if start == end:
            continue
        if merged and not text[merged[-1][1] : start].strip():
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _find_best_alignment(text: str, annotations: dict[str, SpanAnnotation]) -> dict[str, list[Range]]:
    """Return the fragments of the aligned annotations, under the offset convention that aligns the most."""
    best_alignment = _apply_converter(text, annotations, int)
    if len(best_alignment) == len(annotations):
        return best_alignment
    for convert_offset in _build_offset_converters(text):
        alignment = _apply_converter(text, annotations, convert_offset)
        # Only quoted text is evidence for another convention.
        has_evidence = any(
            annotations[annotation_id].quoted_text for annotation_id in alignment.keys() - best_alignment
        )
        if len(alignment) > len(best_alignment) and has_evidence:
            best_alignment = alignment
    return best_alignment


def _apply_converter(
    text: str, annotations: dict[str, SpanAnnotation], convert_offset: Callable[[int], int]
) -> dict[str, list[Range]]:
    alignment = {}
    for annotation_id, annotation in annotations.items():
        fragments = [(convert_offset(start), convert_offset(end)) for start, end in annotation.fragments]
        if _is_aligned(text, fragments, annotation.quoted_text):
            alignment[annotation_id] = fragments
    return alignment


def _build_offset_converters(text: str) -> Iterator[Callable[[int], int]]:
    for pattern, shift in _OFFSET_CONVENTIONS:
        matches = enumerate(re.finditer(pattern, text), 1)
        if shifted_ends := [match.end() + shift * match_count for match_count, match in matches]:
            yield partial(_undo_shifts, shifted_ends, shift)


def _undo_shifts(shifted_ends: list[int], shift: int, offset: int) -> int:
    return offset - shift * bisect_right(shifted_ends, offset)


def _is_aligned(text: str, fragments: list[Range], quoted_text: str | None) -> bool:
    if not all(0 <= start <= end <= len(text) for start, end in fragments):
        return False
    actual_text = _normalize_quote("".join(text[start:end] for start, end in fragments))
    return bool(actual_text) and (not quoted_text or actual_text == _normalize_quote(quoted_text))


def _normalize_quote(text: str) -> str:
    """Remove whitespace, which tools quote differently: Label Studio writes a line break as a backslash and an n."""
    return unicodedata.normalize("NFC", "".join(text.replace("\\n", "").split()))


def _describe_mismatch(text: str, annotation: SpanAnnotation) -> str:
    actual_text = " ".join(text[start:end] for start, end in annotation.fragments)
    offsets = ";".join(f"{start} {end}" for start, end in annotation.fragments)
    expected = f", not {annotation.quoted_text!r:.60}" if annotation.quoted_text else ""
    return f"the text at {offsets} is {actual_text!r:.60}{expected}"
