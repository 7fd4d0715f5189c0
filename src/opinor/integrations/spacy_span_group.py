"""A spaCy span group that survives retokenization."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, cast

from spacy.tokens import Doc, Span, SpanGroup


class CharacterSpan(NamedTuple):
    """A labelled range in character offsets, which do not depend on the tokenization."""

    start: int
    end: int
    label: str
    kb_id: str = ""

    def align_to_tokens(self, doc: Doc) -> Span:
        """Return the smallest span of `doc` that covers this range."""
        return cast(Span, doc.char_span(self.start, self.end, self.label, self.kb_id, alignment_mode="expand"))


def _wrap_reader(method: Callable[..., Any]) -> Any:
    def realign_and_call(group: RealigningSpanGroup, *arguments: object) -> Any:
        group.realign_spans()
        return method(group, *arguments)

    return realign_and_call


def _wrap_mutator(method: Callable[..., Any]) -> Any:
    def call_and_record(group: RealigningSpanGroup, *arguments: object) -> Any:
        result = _wrap_reader(method)(group, *arguments)
        group.record_offsets()
        return result

    return call_and_record


class RealigningSpanGroup(SpanGroup):
    """Rebuilds its spans from their character offsets if the tokens of its `Doc` have changed.

    A plain `SpanGroup` stores token indices, which `Doc.retokenize` (and so `merge_entities`) does not update.
    """

    def __init__(self, doc: Doc, *, name: str, attrs: dict[str, Any], spans: Iterable[CharacterSpan]) -> None:
        super().__init__(doc, name=name, attrs=attrs)
        self._character_spans = list(spans)
        self._token_offsets: bytes | None = None
        self.realign_spans()

    def realign_spans(self) -> None:
        token_offsets = self.doc.to_array("IDX").tobytes()
        if token_offsets == self._token_offsets:
            return
        self._token_offsets = token_offsets
        aligned_spans = (span.align_to_tokens(self.doc) for span in self._character_spans)
        distinct_spans = {(span.start, span.end, span.label_): span for span in aligned_spans}
        rebuilt_group = SpanGroup(self.doc, name=self.name, spans=list(distinct_spans.values()))
        attrs = self.attrs
        self.from_bytes(rebuilt_group.to_bytes())  # the only public way to replace all spans in place
        self.attrs = attrs

    def record_offsets(self) -> None:
        self._character_spans = [
            CharacterSpan(span.start_char, span.end_char, span.label_, span.kb_id_) for span in self
        ]

    __len__ = _wrap_reader(SpanGroup.__len__)
    __getitem__ = _wrap_reader(SpanGroup.__getitem__)
    __iter__ = _wrap_reader(SpanGroup.__iter__)
    to_bytes = _wrap_reader(SpanGroup.to_bytes)
    # spaCy's type stub omits the next three methods.
    __setitem__ = _wrap_mutator(SpanGroup.__setitem__)  # type: ignore[index]
    __delitem__ = _wrap_mutator(SpanGroup.__delitem__)  # type: ignore[attr-defined]
    __iadd__ = _wrap_mutator(SpanGroup.__iadd__)  # type: ignore[attr-defined]
    append = _wrap_mutator(SpanGroup.append)
    extend = _wrap_mutator(SpanGroup.extend)
