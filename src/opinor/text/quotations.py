"""Find direct quotations: those in quotation marks, block quotations, and those with a caption."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

from opinor.spans import Range
from opinor.text.speaker_turns import SpeakerTurn
from opinor.text.word_lists import GIVEN_NAMES, SPEECH_VERBS, UPPERCASE_LETTER

# A quotation mark. An apostrophe inside a word is not one.
_MARK = re.compile(r"""["“”„«»‘’'`](?:(?<=`)`|(?<=')'|(?<=["“”„«»])|(?<=[‘’'`])(?!(?<=\w.)\w))""")
_OPENING_MARKS = ("“", "„", "«", "``", "‘", "`")
_STRAIGHT_MARKS = ('"', "'", "''")
_SINGLE_MARKS = ("‘", "’", "'", "`")
_INITIAL_MARKS = _OPENING_MARKS + _STRAIGHT_MARKS
_PUNCTUATION_BEFORE_OPENING = frozenset("([{-–—:/\"“‘'`")
_ELISION = re.compile(r"\d|(?:em|til|tis|cause|n)\b")  # the '90s, rock 'n' roll
_TWO_CLOSING_MARKS = re.compile(r"""[^"“”\n]*+(?<!\s)["”](?:[^"“”]|(?<=\n)["“])*+(?<!\s)["”](?!\w)""")
_CLOSING_SINGLE_MARK = re.compile(r"(?:(?! ['‘]).)*?[.,!?]['’]")
_MAX_LOOKAHEAD = 2000
_MAX_SCARE_QUOTE_LENGTH = 30
_MAX_UNMARKED_BLOCKS = 8  # between an opening mark and its closing mark

_SPEECH_VERB = f"(?:{'|'.join(sorted(SPEECH_VERBS))})"
_NAME = rf"{UPPERCASE_LETTER}[\w.'’-]{{0,30}}+(?: {UPPERCASE_LETTER}[\w.'’-]{{0,30}}+){{0,3}}"
_SPEECH_TAG = re.compile(rf", (?:(?:s?he|{_NAME}) (?:said|says|added|told)\b(?! that)|(?:said|says) {_NAME})")
_COLON = re.compile(r":(?=\s)")
_INTRODUCTION = re.compile(
    rf"\b(?:{_SPEECH_VERB}|reads?|put it|puts it|statement|quote|tweet|went on)\b"
    r"(?: (?:in|on|to|at|of|about) (?:(?! that )[^.!?:;]){1,45}|(?:,? (?!that )[\w'’@-]++){0,4})\Z"
)
# "Varga was blunt", "She had this to say", "Varga's reply was short"
_IMPLICIT_INTRODUCTION = re.compile(
    rf"(?:\b[Ss]?[Hh]e|{_NAME}|\b[Tt]he [a-z]+),? (?:(?:was|is|remained|sounded) (?:\w+ ){{0,2}}"
    r"(?:blunt|blunter|clear|frank|candid|adamant|emphatic|scathing|unequivocal|direct|defiant|dismissive|unimpressed"
    r"|unrepentant|critical|furious|brief|terse|forthright|explicit|diplomatic|optimistic|enthusiastic)"
    r"|(?:had|has) (?:this|the following) to say|(?:did not|didn['’]t) (?:mince|hold back|agree)"
    r"|(?:hit|fired|shot) back|disagree[ds]|agree[ds]|objected|retorted|summed it up|went further)(?: [\w'’-]+){0,5}\Z"
    rf"|(?:\b[Hh](?:is|er)|{UPPERCASE_LETTER}[\w-]+['’]s?) (?:\w+ )?"
    r"(?:reply|response|answer|verdict|words|message|reaction)"
    r"(?: (?:was|were|is)(?: \w+){1,2})?\Z"
)
_FINAL_SPEECH_VERB = re.compile(r" (?:said|says|wrote|tweeted|posted|added)\Z")
_INTRODUCTION_WINDOW = 60
_CAPTION_DASH = re.compile(rf"[—―–~-](?:(?<=-)-)? {{0,8}}(?={UPPERCASE_LETTER}|@\w|the \w)")
_PARENTHESIZED_CAPTION = re.compile(rf"""["”] \(((?={UPPERCASE_LETTER}\w+ {UPPERCASE_LETTER}){_NAME}[^()\d]*)\)\Z""")
_CAPTION_BODY = re.compile(r"[^\s,(]+(?: [^\s,(]+){0,7}(?:,[^\n!?]{1,100}| ?\([^\n]{1,100})?")
# "Toll is a betrayal - Ines Varga"
_ATTRIBUTED_HEADLINE = re.compile(
    rf"(?P<claim>[^:\"“”]+\w)(?::| [-–—]) (?P<name>(?P<given_name>{UPPERCASE_LETTER}\w+) {UPPERCASE_LETTER}[\w'’-]+)"
)
_FINITE_VERB = re.compile(r" (?:is|are|was|were|has|have|will|would|must|should) \w+ \w")
_COMMENT_FOOTER = re.compile(r"Posted by: (\w[^\n|]{0,40}?) (?:at|\|) [\w ,]{8,40} \d\d?:\d\d [AP]M")
_MAX_CAPTION_LENGTH = 140
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur)\b")
_get_start = attrgetter("start")

QuotationKind = Literal["marked", "block"]


class Quotation(NamedTuple):
    """A quotation, with its marks if it has any. It may run over several sentences and paragraphs."""

    start: int
    end: int
    kind: QuotationKind = "marked"
    nested: tuple[Quotation, ...] = ()
    caption: Range | None = None  # the attribution after a dash


def find_quotation_at(quotations: Sequence[Quotation], position: int) -> Quotation | None:
    """Return the member of the sorted, disjoint `quotations` that contains `position`."""
    index = bisect_right(quotations, position, key=_get_start) - 1
    return quotations[index] if index >= 0 and position < quotations[index].end else None


def find_quotations(text: str, plain_text: str, blocks: list[Range], turns: list[SpeakerTurn]) -> list[Quotation]:
    """Return the outermost quotations, in order. `plain_text` is that of `SegmentedText`."""
    parser = _MarkParser(text, plain_text)
    turn_starts = {turn.start for turn in turns}
    for block in blocks:
        parser.parse_block(block, starts_turn=block[0] in turn_starts)
    marked = parser.finish_parsing()
    captions = list(_find_captions(plain_text, blocks))
    unmarked = [*_find_block_quotations(plain_text, blocks, marked), *_find_signed_comments(plain_text)]
    if not captions and not unmarked:
        return marked
    for quoted_range, caption in captions:
        quotation = find_quotation_at(marked, quoted_range[1] - 1)
        if quotation:
            marked[bisect_right(marked, quotation.start, key=_get_start) - 1] = quotation._replace(caption=caption)
        else:
            unmarked.append(Quotation(*quoted_range, "block", caption=caption))
    return _nest_quotations(marked + unmarked)


class _MarkParser:
    """Pairs quotation marks, block by block.

    An unclosed quotation ends with its block, unless the next block starts with an opening mark, or a later one has a
    closing mark without an opening one.
    """

    def __init__(self, text: str, plain_text: str) -> None:
        self._text, self._plain_text = text, plain_text
        self._quotations: list[Quotation] = []
        self._nested: list[Quotation] = []
        self._start: int | None = None
        self._nested_start: int | None = None
        self._is_single = False
        self._block: Range = (0, 0)
        self._resumable_blocks = 0  # for how many more blocks a closing mark extends the last quotation

    def parse_block(self, block: Range, *, starts_turn: bool) -> None:
        position, end = block
        self._resumable_blocks -= 1
        if self._start is not None:
            first_mark = _MARK.search(self._plain_text, position, min(position + 8, end))
            is_initial = first_mark and not self._plain_text[position : first_mark.start()].strip()
            if first_mark and is_initial and not starts_turn and (first_mark[0] in _SINGLE_MARKS) == self._is_single:
                position = first_mark.end()
            else:
                self._end_unclosed_quotation(self._block[1])
        if starts_turn:
            self._resumable_blocks = 0
        self._block = block
        for match in _MARK.finditer(self._plain_text, position, end):
            self._parse_mark(match[0], *match.span())

    def finish_parsing(self) -> list[Quotation]:
        self._end_unclosed_quotation(self._block[1])
        return self._quotations

    def _parse_mark(self, mark: str, start: int, end: int) -> None:
        text = self._plain_text
        before = text[start - 1] if start > self._block[0] else " "
        after = text[end] if end < self._block[1] else " "
        is_single = mark in _SINGLE_MARKS
        if mark in _STRAIGHT_MARKS:
            is_opening = (
                not after.isspace() if before.isspace() else before in _PUNCTUATION_BEFORE_OPENING and after.isalnum()
            )
            if self._start is None and not is_opening:  # a space is missing before the mark, or added after it
                is_opening = (
                    (after.isupper() and not is_single and before.islower()) or (before in ".,!?" and after.isalpha())
                    if after != " "
                    else before == " " and not is_single
                )
        else:
            is_opening = mark in _OPENING_MARKS and not (mark == "“" and before in ".,!?" and after == " ")
        if is_single and is_opening and _ELISION.match(text, end):
            return
        if self._start is None:
            if is_opening:
                self._start, self._is_single = start, is_single
            elif not is_single and before in ".,!?":
                self._add_unopened_quotation(end)
        elif is_single != self._is_single or (not is_single and self._is_nested_double_mark(start, end, is_opening)):
            if not is_opening and self._nested_start is not None:
                self._nested.append(Quotation(self._nested_start, end))
            self._nested_start = start if is_opening else None
        elif not is_opening:
            is_possessive = (
                is_single
                and before + after == "s "
                and (
                    end - self._start > _MAX_SCARE_QUOTE_LENGTH
                    or _CLOSING_SINGLE_MARK.match(text, end, min(end + _MAX_LOOKAHEAD, self._block[1]))
                )
            )
            if not is_possessive and not (is_single and text.endswith("in", 0, start) and after == " "):
                self._close_quotation(self._start, end)
        elif "\n" not in self._text[max(start - 8, 0) : start]:  # otherwise the mark continues the quotation
            self._end_unclosed_quotation(start)
            self._start, self._is_single = start, is_single

    def _is_nested_double_mark(self, start: int, end: int, is_opening: bool) -> bool:
        """Return whether a double mark within double marks belongs to an inner pair, as two closing marks show."""
        if not is_opening:
            return self._nested_start is not None and self._plain_text[self._nested_start] in '"“'
        is_line_initial = "\n" in self._text[max(start - 8, 0) : start]
        return not is_line_initial and bool(_TWO_CLOSING_MARKS.match(self._plain_text, end, end + _MAX_LOOKAHEAD))

    def _add_unopened_quotation(self, end: int) -> None:
        if self._resumable_blocks > 0:
            quotation = self._quotations.pop()
            self._nested = list(quotation.nested)
            self._close_quotation(quotation.start, end)
        elif not self._quotations or self._quotations[-1].end <= self._block[0]:
            self._close_quotation(self._block[0], end)
        elif self._plain_text[self._quotations[-1].end - 2] == ",":  # it resumes after a speech tag
            tag_start = self._quotations[-1].end
            if (tag_end := self._plain_text.find(". ", tag_start, min(end - 2, tag_start + _MAX_CAPTION_LENGTH))) > 0:
                self._close_quotation(tag_end + 2, end)

    def _end_unclosed_quotation(self, end: int) -> None:
        if self._start is None:
            return
        if self._is_single:  # an unpaired single mark is an apostrophe
            self._start, self._nested_start, self._nested = None, None, []
            return
        tag = _SPEECH_TAG.search(self._plain_text, max(self._start, self._block[0]), end)
        self._close_quotation(self._start, tag.start() + 1 if tag else end)
        self._resumable_blocks = 0 if tag or end != self._block[1] else _MAX_UNMARKED_BLOCKS

    def _close_quotation(self, start: int, end: int) -> None:
        nested = tuple(quotation for quotation in self._nested if quotation.end <= end) if self._nested else ()
        self._quotations.append(Quotation(start, end, "marked", nested))
        self._start, self._nested_start, self._nested, self._resumable_blocks = None, None, [], 0


def _find_block_quotations(text: str, blocks: list[Range], marked: list[Quotation]) -> Iterator[Quotation]:
    """Yield the quotations without marks: after "she said:", or prefixed with ">"."""
    next_index, first_person_start = 0, None
    for index, (start, end) in enumerate(blocks):
        if index < next_index:
            continue
        if text[start] == ">" and not text.startswith(">>", start):
            next_index = index + 1
            while next_index < len(blocks) and text[blocks[next_index][0]] == ">":
                next_index += 1
            yield Quotation(start, blocks[next_index - 1][1], "block")
            continue
        if text.find(":", start, end) < 0:
            continue
        for colon in _COLON.finditer(text, start, end + 1):
            window_start = max(colon.start() - _INTRODUCTION_WINDOW, start)
            window = text, window_start, colon.start()
            is_introduced = _INTRODUCTION.search(*window) or _IMPLICIT_INTRODUCTION.search(*window)
            if not is_introduced or find_quotation_at(marked, colon.start()):
                continue
            if remainder := text[colon.end() : min(colon.end() + 12, end)].lstrip():
                if remainder[0].isupper() or (
                    remainder[0].isalpha() and _FINAL_SPEECH_VERB.search(text, window_start, colon.start())
                ):
                    yield Quotation(colon.end(), end, "block")
                    break
            elif index + 1 < len(blocks) and not text[slice(*blocks[index + 1])].lstrip().startswith(
                (*_INITIAL_MARKS, ">")
            ):
                if first_person_start is None:
                    first_person_start = _find_unquoted_first_person(text, marked)
                next_index = _find_block_quotation_end(text, blocks, index + 1, first_person_start > end)
                yield Quotation(blocks[index + 1][0], blocks[next_index - 1][1], "block")


def _find_signed_comments(text: str) -> Iterator[Quotation]:
    """Yield each blog comment that ends in "Posted by: Name at ...". The first starts at a heading or its paragraph."""
    start = None
    for footer in _COMMENT_FOOTER.finditer(text):
        if start is None:
            heading_start = text.rfind("Comments\n", 0, footer.start())
            start = heading_start if heading_start >= 0 else text.rfind("\n", 0, max(footer.start() - 2, 0)) + 1
        yield Quotation(start, footer.end(), "block", caption=footer.span(1))
        start = footer.end()


def _find_unquoted_first_person(text: str, marked: list[Quotation]) -> int:
    positions = (match.start() for match in _FIRST_PERSON.finditer(text))
    return next((position for position in positions if not find_quotation_at(marked, position)), len(text))


def _find_block_quotation_end(text: str, blocks: list[Range], first_index: int, is_narrator_impersonal: bool) -> int:
    """Return the index of the first block after the block quotation that starts at `first_index`."""
    is_indented = _is_indented(text, blocks[first_index]) and not _is_indented(text, blocks[first_index - 1])
    for index in range(first_index + 1, len(blocks)):
        start, end = blocks[index]
        if is_indented:
            is_continuation = _is_indented(text, blocks[index])
        else:
            is_continuation = is_narrator_impersonal and bool(_FIRST_PERSON.search(text, start, end))
            is_continuation = is_continuation and not any(mark in text[start:end] for mark in '"“:')
        if not is_continuation or text[blocks[index - 1][1] : start].strip():  # a speaker label intervenes
            return index
    return len(blocks)


def _is_indented(text: str, block: Range) -> bool:
    return text.endswith(("  ", "\t"), 0, block[0])


def _find_captions(text: str, blocks: list[Range]) -> Iterator[tuple[Range, Range]]:
    """Yield each attribution such as "— Mara Voss" that ends a block, as the quoted range and the caption's range."""
    previous_block = None
    for start, end in blocks:
        if end - start < _MAX_CAPTION_LENGTH and previous_block and text[previous_block[1] - 1] != ":":
            is_list_item = text.endswith("- ", 0, start)
            dash = _CAPTION_DASH.match(text, start - 2 * is_list_item + 2 * text.startswith("> ", start))
            if dash and _is_caption(text, dash, end, previous_block[1]):
                yield previous_block, (dash.end(), end)
                previous_block = None
                continue
        previous_block = None if text[start] in "—―–" else (start, end)
        if text[end - 1] == ")" and (
            match := _PARENTHESIZED_CAPTION.search(text, max(end - _MAX_CAPTION_LENGTH, start), end)
        ):
            yield (start, match.start() + 1), match.span(1)
            continue
        if end - start < _MAX_CAPTION_LENGTH and text[end - 1].isalpha():
            headline = _ATTRIBUTED_HEADLINE.fullmatch(text, start, end)
            if headline and headline["given_name"].lower() in GIVEN_NAMES and _FINITE_VERB.search(headline["claim"]):
                yield headline.span("claim"), headline.span("name")
                continue
        for dash in _CAPTION_DASH.finditer(text, max(end - _MAX_CAPTION_LENGTH, start + 1), end):
            quoted_end = start + len(text[start : dash.start()].rstrip().removesuffix(">").rstrip())
            if quoted_end > start and text[quoted_end - 1] in ".!?\"”’'" and _is_caption(text, dash, end, quoted_end):
                yield (start, quoted_end), (dash.end(), end)
                previous_block = None
                break


def _is_caption(text: str, dash: re.Match[str], end: int, quoted_end: int) -> bool:
    caption = text[dash.end() : end].rstrip()
    if not _CAPTION_BODY.fullmatch(caption):
        return False
    name_words = caption.partition(",")[0].partition("(")[0].split()
    if text[quoted_end - 1] in "\"”’'":
        return caption[-1] not in ".!?" or all(word[0].isupper() for word in name_words)
    if dash[0].rstrip() == "-" and "(@" not in caption:  # a list item
        return False
    return caption[-1] not in ".!?" and (name_words[-1][0].isupper() or len(name_words) <= 3)


def _nest_quotations(quotations: list[Quotation]) -> list[Quotation]:
    """Sort `quotations`, and nest each one that starts inside another in that one."""
    groups: list[tuple[Quotation, list[Quotation]]] = []
    for quotation in sorted(quotations, key=lambda quotation: (quotation.start, -quotation.end, not quotation.caption)):
        if not groups or quotation.start >= groups[-1][0].end:
            groups.append((quotation, list(quotation.nested)))
            continue
        outer, nested = groups[-1]
        if quotation.caption and not outer.caption:
            groups[-1] = outer._replace(caption=quotation.caption), nested
        elif outer.kind == "block" and quotation.kind == "marked":
            nested.append(quotation._replace(end=min(quotation.end, outer.end), nested=()))
    return [outer._replace(nested=tuple(nested)) for outer, nested in groups]
