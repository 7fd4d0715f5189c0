"""Decode one window's candidates into rows: opinions with document offsets, and the evidence for each."""

from collections.abc import Sequence
from dataclasses import dataclass

from opinor.decoding.attributes import OpinionAttributes, get_attributes
from opinor.decoding.calibration import compute_confidence
from opinor.decoding.candidates import Candidates
from opinor.decoding.decoder import decode_links
from opinor.decoding.objective import DecoderConfig
from opinor.document import Opinion, Span
from opinor.pipeline.nested_sources import find_reporter_chains
from opinor.text.sentences import SentenceWindow


@dataclass(slots=True)
class Row:
    """An opinion on its way through the pipeline. Each stage fills in more of it."""

    opinion: Opinion
    window: SentenceWindow
    reporters: Sequence[Span]  # outermost first; they are named once the holders are
    attributes: OpinionAttributes
    link_probability: float
    holder_probability: float = 1.0
    duplicate_probability: float = 0.0  # the highest joint probability of a removed row with the same stance

    @property
    def joint_probability(self) -> float:
        """Return the probability that all parts are correct, if they were independent."""
        attributes = self.attributes
        stance_probability = attributes.target_probability * attributes.polarity_probability
        return self.link_probability * stance_probability * self.holder_probability


def decode_rows(
    text: str, window: SentenceWindow, candidates: Candidates, config: DecoderConfig, calibration: Sequence[float]
) -> list[Row]:
    """Return a row for each selected expression that `window` owns. `text` is the whole document."""
    links, to_document_range, rows = decode_links(candidates, config), window.to_document_range, []
    window_range = to_document_range((0, len(window.text)))
    sources = {
        link.source: Span.of(text, to_document_range(candidates.sources[link.source].span))
        for link in links
        if link.source is not None
    }
    for link, reporter_chain in zip(links, find_reporter_chains(candidates, links), strict=True):
        expression, attributes = candidates.expressions[link.expression], get_attributes(candidates, link)
        if not window.owns_expression(expression.span):
            continue
        targets = attributes.targets
        opinion = Opinion(
            expression=Span.of(text, to_document_range(expression.span)),
            source=None if link.source is None else sources[link.source],
            kind=expression.kind,
            targets=None if targets is None else tuple([Span.of(text, to_document_range(span)) for span in targets]),
            polarity=attributes.polarity,
            via=None if reporter_chain is None else (),
            window_range=window_range,
        )
        reporters = [sources[source] for source in reporter_chain or ()]
        rows.append(Row(opinion, window, reporters, attributes, compute_confidence(candidates, link, calibration)))
    return rows
