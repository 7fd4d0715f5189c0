"""Recover the running text of PDF pages: drop headers, footers and line numbers, and separate columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

_MARGIN_FRACTION = 0.12
_MAX_HEADER_LINES = 3
_MIN_GAP_RATIO = 1.35  # to the line pitch, for a gap that sets a header apart from the body
_MAX_PITCH_RATIO = 2.2  # to the line height: double spacing
_MIN_GUTTER_RATIO = 0.8  # to the line height
_MIN_COLUMN_WORDS = 2.5  # per line, on average
_MAX_COLUMN_SPLITS = 3
_POSITION_TOLERANCE = 2.0  # points
_PAGE_NUMBER = re.compile(
    r"(?i)[-–—\[( ]{0,3}(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,4})?[-–—\]) ]{0,3}"
)
_LINE_NUMBER = re.compile(r"[0-9]{1,5}")
_SENTENCE_END = tuple('.!?"”')


class Word(NamedTuple):
    """Coordinates are in points, and y increases upwards."""

    text: str
    left: float
    right: float
    bottom: float
    top: float


Line = list[Word]


@dataclass(frozen=True, slots=True)
class PageLayout:
    lines: list[Line]  # in content order
    bottom: float
    top: float

    def is_in_margin(self, word: Word) -> bool:
        margin_height = _MARGIN_FRACTION * (self.top - self.bottom)
        return word.bottom > self.top - margin_height or word.top < self.bottom + margin_height


class _EdgeLine(NamedTuple):
    """One of the lines nearest to a page's top or bottom edge."""

    line_index: int
    key: tuple[bool, str]  # whether it is at the top, and its text with digits masked
    is_isolated: bool  # a gap separates it from the body
    interrupts_sentence: bool


def build_page_texts(pages: Sequence[PageLayout]) -> list[str]:
    """Return each page's body text, with a newline after each printed line."""
    pages = _remove_line_numbers(_remove_running_lines(pages))
    return ["\n".join(map(_join_words, _separate_columns(page.lines))) for page in pages]


def _join_words(line: Line) -> str:
    return " ".join(word.text for word in line)


def _remove_running_lines(pages: Sequence[PageLayout]) -> list[PageLayout]:
    """Remove page numbers, and the lines that repeat at the top or bottom of several pages."""
    edge_lines = [[*_find_edge_lines(page, is_top=True), *_find_edge_lines(page, is_top=False)] for page in pages]
    page_counts = Counter(key for lines in edge_lines for key in {line.key for line in lines})
    isolated_counts = Counter(key for lines in edge_lines for key in {line.key for line in lines if line.is_isolated})
    body_pages = []
    for page_index, (page, lines) in enumerate(zip(pages, edge_lines, strict=True)):
        removed_indices = set()
        for line in lines:
            text = _join_words(page.lines[line.line_index])
            is_on_most_pages = page_counts[line.key] >= max(3, 0.8 * len(pages)) and not text.endswith(_SENTENCE_END)
            is_page_number = line.is_isolated and _PAGE_NUMBER.fullmatch(text)
            is_interruption = page_index > 0 and line.interrupts_sentence
            if isolated_counts[line.key] > 1 or is_on_most_pages or is_page_number or is_interruption:
                removed_indices.add(line.line_index)
        kept_lines = [line for index, line in enumerate(page.lines) if index not in removed_indices]
        body_pages.append(replace(page, lines=kept_lines))
    return body_pages


def _find_edge_lines(page: PageLayout, *, is_top: bool) -> Iterator[_EdgeLine]:
    """Yield the lines in the margin up to the first large gap or, if there is no such gap, the outermost line."""
    if not page.lines:
        return
    indices = sorted(range(len(page.lines)), key=lambda index: page.lines[index][0].bottom, reverse=is_top)
    first_words = [page.lines[index][0] for index in indices]
    gaps = [abs(word.bottom - next_word.bottom) for word, next_word in pairwise(first_words)]
    max_pitch = _MAX_PITCH_RATIO * median(word.top - word.bottom for word in first_words)
    pitches = sorted(gap for gap in gaps if gap > _POSITION_TOLERANCE)
    pitch = min(pitches[(len(pitches) - 1) // 2], max_pitch) if pitches else max_pitch
    gap_indices = (index for index, gap in enumerate([*gaps, float("inf")]) if gap > _MIN_GAP_RATIO * pitch)
    group_size = next(gap_indices) + 1
    is_whole_page = group_size == len(indices) > 1
    is_isolated = (
        group_size <= _MAX_HEADER_LINES and page.is_in_margin(first_words[group_size - 1]) and not is_whole_page
    )
    next_text = first_words[group_size].text if is_isolated and group_size < len(indices) else ""
    for index in indices[: group_size if is_isolated else 1]:
        line = page.lines[index]
        is_in_upper_half = 2 * line[0].bottom > page.top + page.bottom
        if page.is_in_margin(line[0]) and is_in_upper_half == is_top:
            interrupts_sentence = is_top and next_text.islower() and not line[0].text.islower() and group_size == 1
            key = is_top, re.sub(r"\d+", "0", _join_words(line))
            yield _EdgeLine(index, key, is_isolated, interrupts_sentence and _is_title_case(line))


def _is_title_case(line: Line) -> bool:
    return 2 * sum(not word.text.islower() for word in line) > len(line)


def _remove_line_numbers(pages: Sequence[PageLayout]) -> Sequence[PageLayout]:
    """Remove the numbers left or right of the body, if they count up in a constant step."""
    numbers_by_side = defaultdict[int, list[tuple[int, Word]]](list)
    for page_index, page in enumerate(pages):
        bodies = [body for line in page.lines if (body := _strip_numbers(line))]
        if not bodies:
            continue
        body_left = median(body[0].left for body in bodies)
        body_right = max(body[-1].right for body in bodies)
        for line in page.lines:
            if _LINE_NUMBER.fullmatch(line[0].text) and line[0].right < body_left:
                numbers_by_side[0].append((page_index, line[0]))
            elif _LINE_NUMBER.fullmatch(line[-1].text) and line[-1].left > body_right:
                numbers_by_side[1].append((page_index, line[-1]))
    removed_words = set()
    for numbers in numbers_by_side.values():
        values = [int(word.text) for _, word in numbers]
        steps = Counter(next_value - value for value, next_value in pairwise(values))
        if len(values) >= 3 and min(values) <= 10 and max(steps[1], steps[5], steps[10]) >= 0.7 * steps.total():
            removed_words.update(numbers)
    if not removed_words:
        return pages
    body_pages = []
    for page_index, page in enumerate(pages):
        lines = ([word for word in line if (page_index, word) not in removed_words] for line in page.lines)
        body_pages.append(replace(page, lines=[line for line in lines if line]))
    return body_pages


def _strip_numbers(line: Line) -> Line:
    return line[bool(_LINE_NUMBER.fullmatch(line[0].text)) : len(line) - bool(_LINE_NUMBER.fullmatch(line[-1].text))]


def _separate_columns(lines: list[Line], split_count: int = 0) -> list[Line]:
    """Reorder columns that are drawn row by row, so that the left column precedes the right."""
    gutter = _find_gutter(lines) if split_count < _MAX_COLUMN_SPLITS else None
    if gutter is None:
        return lines
    reordered_lines = []
    for is_crossing, group in groupby(lines, key=lambda line: _crosses_gutter(line, gutter)):
        section = list(group)
        left_lines = [words for line in section if (words := [word for word in line if word.left < gutter])]
        right_lines = [words for line in section if (words := [word for word in line if word.left >= gutter])]
        if (
            not is_crossing
            and _is_prose_column(left_lines)
            and _is_prose_column(right_lines)
            and _has_alternating_columns(section, gutter)
        ):
            reordered_lines += _separate_columns(left_lines, split_count + 1)
            reordered_lines += _separate_columns(right_lines, split_count + 1)
        else:
            reordered_lines += section
    return reordered_lines


def _is_wide_gap(word: Word, next_word: Word) -> bool:
    return next_word.left - word.right > _MIN_GUTTER_RATIO * (word.top - word.bottom)


def _find_gutter(lines: Sequence[Line]) -> float | None:
    """Return the x coordinate to which the text most often jumps right without leaving its row."""
    words = [word for line in lines for word in line]
    jump_counts = Counter(
        round(next_word.left / _POSITION_TOLERANCE)
        for word, next_word in pairwise(words)
        if _is_wide_gap(word, next_word) and abs(next_word.bottom - word.bottom) < 1.5 * (word.top - word.bottom)
    )
    if jump_counts.total() < 2:
        return None
    best_bin = max(jump_counts, key=lambda position: jump_counts[position] + jump_counts[position + 1])
    return (best_bin - 1) * _POSITION_TOLERANCE


def _crosses_gutter(line: Line, gutter: float) -> bool:
    return any(word.left < gutter < word.right for word in line) or any(
        word.left < gutter <= next_word.left and not _is_wide_gap(word, next_word) for word, next_word in pairwise(line)
    )


def _has_alternating_columns(lines: Sequence[Line], gutter: float) -> bool:
    """Return whether the content order moves from the left of `gutter` to its right more than once."""
    words = (word for line in lines for word in line)
    return sum(word.left < gutter <= next_word.left for word, next_word in pairwise(words)) > 1


def _is_prose_column(lines: Sequence[Line]) -> bool:
    """Distinguish wrapped sentences from a table's cells, which must stay in their rows."""
    if len(lines) < 2 or sum(map(len, lines)) < _MIN_COLUMN_WORDS * len(lines):
        return False
    continuation_count = sum(line[0].text[0].islower() for line in lines[1:])
    return 4 * continuation_count >= len(lines) - 1
