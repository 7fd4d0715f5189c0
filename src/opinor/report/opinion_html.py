"""Render an opinion as an HTML card that needs no script. The report, the notebook and the server share this."""

import html
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from opinor.aggregation.name_normalization import normalize_wording
from opinor.aggregation.opinion_index import AUTHOR_LABEL
from opinor.document import Document, Kind, Opinion, Span
from opinor.formats.tabular.cell_values import replace_surrogates
from opinor.formats.tabular.opinion_table import pair_with_sentences
from opinor.formatting import format_count
from opinor.spans import Range

_DEFAULT_MAX_CARDS = 200
# A card omits the text between its sentence and a distant span only if that text is at least this long.
_MIN_OMISSION_LENGTH = 80
# A longer target is marked in the sentence, and only its entity is shown above it.
_MAX_REPEATED_MENTION_WORDS = 3

CardPart = str | Range
"""Markup, or a range of the document's text. The report stores each text once, and cards refer to it."""


@dataclass(frozen=True, slots=True)
class Card:
    parts: list[CardPart]
    quoted_ranges: list[Range]  # one range, unless an annotated span is outside the sentence
    expression_range: Range

    def to_html(self, text: str) -> str:
        return "".join(part if isinstance(part, str) else escape_html(text[slice(*part)]) for part in self.parts)


class _MarkupLayer(NamedTuple):
    opening_tag: str
    closing_tag: str
    ranges: Sequence[Range]


def escape_html(text: str) -> str:
    return html.escape(replace_surrogates(text))


def build_cards(document: Document) -> Iterator[Card]:
    """Yield one card for each opinion, in order."""
    for sentence, opinion in pair_with_sentences(document):
        quoted_ranges = merge_ranges([sentence.range, *_list_span_ranges(opinion)], min_gap=_MIN_OMISSION_LENGTH)
        layers = _build_layers(opinion)
        parts: list[CardPart] = ['<li class="opinor-card">', *_render_chain(opinion), '<p class="opinor-quote">']
        for position, quoted_range in enumerate(quoted_ranges):
            parts += [" … " if position else "", *_apply_layers(quoted_range, layers)]
        parts.append(f"</p>{_render_attributes(opinion)}</li>")
        yield Card(_join_adjacent_markup(parts), quoted_ranges, opinion.expression.range)


def render_document(document: Document, *, max_cards: int | None = _DEFAULT_MAX_CARDS) -> str:
    """Return a line that counts the document's opinions, and up to `max_cards` cards. They need `cards.css`."""
    if document.error:
        return f'<p class="opinor-note"><strong>This document failed.</strong> {escape_html(document.error)}</p>'
    note = describe_kind_counts(opinion.kind for opinion in document.opinions) or "No opinions found"
    if max_cards is not None and len(document.opinions) > max_cards:
        note += f". The first {max_cards} are shown here; <code>opinor report</code> shows all"
    cards_html = "".join(card.to_html(document.text) for card in islice(build_cards(document), max_cards))
    return f'<p class="opinor-note">{note}.</p><ol class="opinor-cards">{cards_html}</ol>'


def describe_kind_counts(kinds: Iterable[Kind]) -> str:
    """Return a phrase such as "3 opinions and 1 statement". Judgments count as opinions."""
    counts = Counter("statement" if kind == "statement" else "opinion" for kind in kinds)
    return " and ".join(format_count(counts[noun], noun) for noun in ("opinion", "statement") if counts[noun])


def merge_ranges(ranges: Iterable[Range], *, min_gap: int) -> list[Range]:
    """Return `ranges` in order, merging those that are less than `min_gap` characters apart."""
    merged_ranges: list[Range] = []
    for start, end in sorted(ranges):
        if merged_ranges and start - merged_ranges[-1][1] < min_gap:
            start, previous_end = merged_ranges.pop()
            end = max(end, previous_end)
        merged_ranges.append((start, end))
    return merged_ranges


def _list_span_ranges(opinion: Opinion) -> list[Range]:
    return sorted(span.range for span in (opinion.source, opinion.expression, *(opinion.targets or ())) if span)


def _build_layers(opinion: Opinion) -> list[_MarkupLayer]:
    """Return the layers from the outermost in. The outermost underlines the text from the first span to the last."""
    span_ranges = _list_span_ranges(opinion)
    extent = span_ranges[0][0], max(end for _, end in span_ranges)
    spans_by_role: dict[str, Sequence[Span]] = {
        "target": sorted(opinion.targets or ()),
        "source": [opinion.source] if opinion.source else [],
        "expression": [opinion.expression],
    }
    role_layers = [
        _MarkupLayer(f'<mark class="opinor-{role}" title="{role}">', "</mark>", [span.range for span in spans])
        for role, spans in spans_by_role.items()
    ]
    return [_MarkupLayer('<span class="opinor-underline">', "</span>", [extent]), *role_layers]


def _apply_layers(char_range: Range, layers: Sequence[_MarkupLayer]) -> list[CardPart]:
    """Spans may nest or cross, so an inner element is split at the boundaries of an outer one."""
    position, range_end = char_range
    if position == range_end:
        return []
    if not layers:
        return [char_range]
    layer, inner_layers = layers[0], layers[1:]
    parts: list[CardPart] = []
    for start, end in layer.ranges:
        start, end = max(start, position), min(end, range_end)
        if start < end:
            parts += _apply_layers((position, start), inner_layers)
            parts += [layer.opening_tag, *_apply_layers((start, end), inner_layers), layer.closing_tag]
            position = end
    return parts + _apply_layers((position, range_end), inner_layers)


def _join_adjacent_markup(parts: list[CardPart]) -> list[CardPart]:
    joined_parts: list[CardPart] = []
    for part in parts:
        if isinstance(part, str) and joined_parts and isinstance(joined_parts[-1], str):
            joined_parts[-1] += part
        else:
            joined_parts.append(part)
    return joined_parts


def _render_chain(opinion: Opinion) -> list[CardPart]:
    """Render source, expression and targets in that order, styled as they are in the sentence."""
    source_caption = "source" if opinion.source else "holder"
    holder_text = _describe_holder(opinion)
    parts = _render_chain_node("source", source_caption, [[escape_html(holder_text)]] if holder_text else [])
    parts += _render_chain_node("expression", "expression", [[opinion.expression.range]])
    if opinion.targets:
        parts += _render_chain_node("target", "target", list(map(_describe_target, opinion.targets)))
    return ['<p class="opinor-chain">', *parts, "</p>"]


def _describe_holder(opinion: Opinion) -> str:
    source = normalize_wording(opinion.source.text) if opinion.source else ""
    holder = opinion.holder or ""
    if opinion.by_author:
        holder = f"{holder} {AUTHOR_LABEL}".strip()
    if not source or not holder:
        return holder or source
    return holder if _is_same_wording(source, holder) else f"{source} = {holder}"


def _describe_target(target: Span) -> list[CardPart]:
    if not target.entity:
        return [target.range]
    mention = normalize_wording(target.text)
    if _is_same_wording(mention, target.entity) or len(mention.split()) > _MAX_REPEATED_MENTION_WORDS:
        return [escape_html(target.entity)]
    return [target.range, escape_html(f" = {target.entity}")]


def _is_same_wording(mention: str, name: str) -> bool:
    """Return whether showing `mention` beside `name` would add nothing."""
    mention, name = mention.casefold(), name.casefold()
    return name in mention or mention in name.split()


def _render_chain_node(role: str, caption: str, chips: list[list[CardPart]]) -> list[CardPart]:
    parts: list[CardPart] = [f'<span class="opinor-node"><small>{caption}</small>']
    for chip in chips:
        parts += [f'<span class="opinor-{role}">', *chip, "</span>"]
    return [*parts, "</span>" if chips else "<i>none named</i></span>"]


def _render_attributes(opinion: Opinion) -> str:
    attributes = []
    if opinion.polarity:
        polarity = escape_html(opinion.polarity)
        attributes.append(f'<b class="opinor-polarity opinor-{polarity}">{polarity}</b>')
    if opinion.kind != "opinion":
        attributes.append(f"<b>{escape_html(opinion.kind)}</b>")
    if opinion.via:
        reporters = ", citing ".join(f"<bdi>{escape_html(reporter)}</bdi>" for reporter in opinion.via)
        attributes.append(f"<span>according to {reporters}</span>")
    if opinion.confidence is not None:
        attributes.append(f"<span>confidence {opinion.confidence:.2f}</span>")
    return f'<p class="opinor-attributes">{"".join(attributes)}</p>'
