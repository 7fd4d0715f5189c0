"""Render opinions on a terminal. Input text is always wrapped in a plain `Text`, so it is never parsed as markup."""

import re
from itertools import groupby
from operator import itemgetter

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from opinor.batch.processor import DocumentResult
from opinor.cli.run_summary import explain_empty_result, sanitize_for_terminal
from opinor.document import Document, Opinion, Span
from opinor.formats.tabular.opinion_table import pair_with_sentences

_SOURCE_STYLE = "bold cyan"
_NAME_STYLE = "cyan"
_EXPRESSION_STYLE = "bold magenta"
_TARGET_STYLE = "underline"
_POLARITY_STYLES = {"positive": "green", "negative": "red", "mixed": "yellow", "neutral": ""}
_MAX_WIDTH = 110


class TerminalRenderer:
    """Prints each sentence that has opinions, highlighted, followed by one line per opinion."""

    def __init__(self, *, show_ids: bool) -> None:
        self._console = Console(highlight=False)
        self._console.width = min(self._console.width, _MAX_WIDTH)
        self._show_ids = show_ids

    def render_result(self, result: DocumentResult[Document]) -> None:
        document = result.value
        if self._show_ids:
            self._console.print(_build_text(document.id, "bold reverse"))
        if document.error:
            self._console.print(_build_text(f"failed: {document.error}", "red"), end="\n\n")
        elif not document.opinions:
            self._console.print(_build_text(explain_empty_result(result.counts), "yellow"), end="\n\n")
        for sentence, pairs in groupby(pair_with_sentences(document), key=itemgetter(0)):
            self._render_sentence(sentence, [opinion for _, opinion in pairs])

    def _render_sentence(self, sentence: Span, opinions: list[Opinion]) -> None:
        grid = Table.grid(padding=(0, 1))
        grid.add_column(style="dim")
        grid.add_column(overflow="fold")
        for opinion in opinions:
            grid.add_row(f"{opinion.confidence or 0:4.0%}", _format_opinion(opinion))
        self._console.print(_highlight_sentence(sentence, opinions))
        self._console.print(Padding(grid, (0, 0, 1, 1), expand=False))


def _build_text(text: str, style: str = "") -> Text:
    """Return `text` with whitespace collapsed and control characters replaced."""
    return Text(sanitize_for_terminal(re.sub(r"\s+", " ", text)), style)


def _highlight_sentence(sentence: Span, opinions: list[Opinion]) -> Text:
    def to_display_offset(document_offset: int) -> int:
        prefix = sentence.text[: max(document_offset - sentence.start, 0)]
        return len(_build_text(prefix))

    # Later styles take precedence where spans overlap.
    styled_spans = [(target, _TARGET_STYLE) for opinion in opinions for target in opinion.targets or ()]
    styled_spans += [(opinion.source, _SOURCE_STYLE) for opinion in opinions if opinion.source]
    styled_spans += [(opinion.expression, _EXPRESSION_STYLE) for opinion in opinions]
    highlighted = _build_text(sentence.text)
    for span, style in styled_spans:
        highlighted.stylize(style, to_display_offset(span.start), to_display_offset(span.end))
    return highlighted


def _format_opinion(opinion: Opinion) -> Text:
    line = _format_holder(opinion)
    line.append(" → ", "dim").append(_build_text(opinion.expression.text, _EXPRESSION_STYLE))
    for index, target in enumerate(opinion.targets or ()):
        line.append("; " if index else " → ", "dim").append(_format_mention(target.text, target.entity, _TARGET_STYLE))
    if opinion.polarity:
        line.append("  ").append(opinion.polarity, _POLARITY_STYLES[opinion.polarity])
    if opinion.kind != "opinion":
        line.append(f"  {opinion.kind}", "dim")
    if opinion.via:
        line.append("  via ", "dim").append(_build_text(", then ".join(opinion.via)))
    return line


def _format_holder(opinion: Opinion) -> Text:
    """Return the source, annotated with its holder, or the holder alone if the sentence has no source."""
    if opinion.source:
        text = _format_mention(opinion.source.text, opinion.holder, _SOURCE_STYLE)
    else:
        text = Text().append(_build_text(opinion.holder or "", _NAME_STYLE))
    if opinion.by_author:
        return text.append(" (author)" if text else "(author)", _NAME_STYLE)
    return text or text.append("(no source)", "dim")


def _format_mention(mention: str, name: str | None, style: str) -> Text:
    """Return `mention`, followed by the `name` of its referent in parentheses unless it contains that name."""
    text = Text().append(_build_text(mention, style))
    if name and not re.search(rf"(?<!\w){re.escape(_build_text(name).plain)}(?!\w)", text.plain, re.IGNORECASE):
        text.append(_build_text(f" ({name})", _NAME_STYLE))
    return text
