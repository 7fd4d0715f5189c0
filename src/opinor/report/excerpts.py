"""Select the text of a document that the report stores."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import Literal

from opinor.formats.tabular.cell_values import replace_surrogates
from opinor.report.opinion_html import merge_ranges
from opinor.spans import Range
from opinor.text.sentences import sentence_ranges

Context = int | Literal["all"]
"""The number of sentences to store on each side of an opinion's sentence."""

_OMISSION_MARKER = "\n[…]\n"


class Excerpt:
    """The quoted ranges of a text with their context. A marker replaces each omitted range."""

    def __init__(self, text: str, quoted_ranges: Iterable[Range], context: Context) -> None:
        self._range_starts: list[int] = []
        self._shifts: list[int] = []
        pieces, previous_end, length = [], 0, 0
        for start, end in _add_context(text, quoted_ranges, context):
            separator = _summarize_omission(text[previous_end:start])
            pieces += [separator, text[start:end]]
            self._range_starts.append(start)
            self._shifts.append(length + len(separator) - start)
            previous_end, length = end, length + len(separator) + end - start
        self.text = replace_surrogates("".join(pieces) + _summarize_omission(text[previous_end:]))

    def map_range(self, document_range: Range) -> Range:
        """Map a range that lies within one stored range of the document to offsets in `text`."""
        shift = self._shifts[bisect_right(self._range_starts, document_range[0]) - 1]
        return document_range[0] + shift, document_range[1] + shift


def _add_context(text: str, quoted_ranges: Iterable[Range], context: Context) -> list[Range]:
    if context == "all":
        return [(0, len(text))]
    ranges = list(quoted_ranges)
    if context and (sentences := sentence_ranges(text)):
        starts = [start for start, _ in sentences]
        for position, (start, end) in enumerate(ranges):
            first_index = max(bisect_right(starts, start) - 1 - context, 0)
            last_index = min(bisect_left(starts, end) - 1 + context, len(sentences) - 1)
            ranges[position] = min(start, sentences[first_index][0]), max(end, sentences[last_index][1])
    return merge_ranges(ranges, min_gap=1)


def _summarize_omission(omitted_text: str) -> str:
    return _OMISSION_MARKER if omitted_text.strip() else omitted_text
