"""Spans, opinions and documents: one format for predictions, gold and training data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

from opinor.spans import Range

Kind = Literal["opinion", "statement", "judgment"]
Polarity = Literal["positive", "negative", "neutral", "mixed"]
# Stored weights depend on these orders, so a new value goes last.
KINDS: tuple[Kind, ...] = get_args(Kind)
POLARITIES: tuple[Polarity, ...] = get_args(Polarity)
STANCE_POLARITIES: tuple[Polarity, ...] = ("positive", "negative")
LICENCE_TERMS_KEY = "licence_terms"
"""The key in a gold document's `meta` whose text goes on the card of any model trained on it."""
MAX_CHARACTERS = 20_000_000  # per document


def get_length_error(text: str) -> str | None:
    """Return the error message for a text over `MAX_CHARACTERS`."""
    if len(text) > MAX_CHARACTERS:
        return f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Split it."
    return None


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """A range of a document: `document.text[start:end] == text`, counted in code points.

    Only a target has an `entity`: the document's best name for whom or what it concerns. Comparisons ignore it.
    """

    start: int
    end: int
    text: str
    entity: str | None = field(default=None, compare=False)

    @classmethod
    def of(cls, text: str, char_range: Range) -> Self:
        start, end = char_range
        return cls(start, end, text[start:end])

    @property
    def range(self) -> Range:
        return self.start, self.end

    def to_dict(self) -> dict[str, Any]:
        return {"start": self.start, "end": self.end, "text": self.text}


@dataclass(frozen=True, slots=True)
class Opinion:
    """An expression with its holder, targets and polarity. None means "not predicted" or "not annotated"."""

    expression: Span
    source: Span | None = None  # None where the sentence names no source
    kind: Kind = "opinion"
    targets: tuple[Span, ...] | None = None
    polarity: Polarity | None = None
    holder: str | None = None
    via: tuple[str, ...] | None = None
    confidence: float | None = None
    agents: tuple[str, ...] | None = None  # gold only: MPQA's chain of ids, outermost first
    by_author: bool = False  # the holder is the document's author
    # The sentence window that the model read, kept so that outputs need not segment the text again. Not serialized.
    window_range: Range | None = field(default=None, compare=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "kind": self.kind,
            "expression": self.expression.to_dict(),
            "source": self.source and self.source.to_dict(),
            "targets": None
            if self.targets is None
            else [span.to_dict() | {"entity": span.entity} for span in self.targets],
            "polarity": self.polarity,
            "holder": self.holder,
            "by_author": self.by_author,
            "via": None if self.via is None else list(self.via),
            "confidence": self.confidence,
        }
        return record if self.agents is None else record | {"agents": list(self.agents)}


@dataclass(frozen=True, slots=True)
class Document:
    """A text with its opinions, sorted by the start of their expressions."""

    id: str
    text: str
    opinions: tuple[Opinion, ...] = ()
    meta: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None  # why this document failed
    sentences: tuple[Range, ...] | None = None  # gold only: the ranges that were annotated
    subjective: tuple[Range, ...] | None = None  # gold only: expressive subjective elements, for the lexicon

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "id": self.id,
            "text": self.text,
            "meta": dict(self.meta),
            "opinions": [opinion.to_dict() for opinion in self.opinions],
            "error": self.error,
        }
        for key, ranges in (("sentences", self.sentences), ("subjective", self.subjective)):
            if ranges is not None:
                record[key] = [[start, end] for start, end in ranges]
        return record

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Document:
        """Validate a record against its own text and build it. Unknown keys are ignored."""
        from opinor.formats.record_validation import parse_record

        return parse_record(record)

    def _repr_html_(self) -> str:
        """Render the document in a notebook, as the report does."""
        from opinor.report.notebook import render_notebook_html

        return render_notebook_html(self)
