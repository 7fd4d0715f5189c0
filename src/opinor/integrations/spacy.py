"""The spaCy component. spaCy imports this module through its entry point whenever it creates a pipeline."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.tokens import Span as SpacySpan

from opinor.batch.author_column import resolve_author_column
from opinor.batch.processor import ExtractionOptions
from opinor.document import Document, Kind, Opinion, Polarity, Span
from opinor.integrations.spacy_span_group import CharacterSpan, RealigningSpanGroup
from opinor.models.loader import load
from opinor.pipeline.extractor import Extractor

SPANS_KEY = "opinor"
_AUTHOR_OPTION_NAME = "author_column, which must name a Doc extension or a key of Doc.user_data"


@dataclass(frozen=True, slots=True)
class SpacyOpinion:
    """An `Opinion` with spaCy spans, expanded to token boundaries."""

    expression: SpacySpan
    source: SpacySpan | None
    kind: Kind
    targets: tuple[SpacySpan, ...] | None
    polarity: Polarity | None
    holder: str | None
    via: tuple[str, ...] | None
    confidence: float | None
    by_author: bool
    target_entities: tuple[str | None, ...] | None  # parallel to `targets`


class OpinionComponent:
    """Needs no annotations on a `Doc`, so it may be at any position in a pipeline."""

    def __init__(self, options: ExtractionOptions) -> None:
        self._options = options
        # A forked child must neither use nor free its parent's extractor, so it keeps that one and adds its own.
        self._extractors_by_pid: dict[int, Extractor] = {}
        self._get_extractor()  # raises for an invalid model in add_pipe, not later in a worker

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_extractors_by_pid": {}}

    def __call__(self, doc: Doc) -> Doc:
        return _annotate_doc(doc, self._get_extractor()(self._build_document(doc, 1)))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int | None = None) -> Iterator[Doc]:
        """Annotate `docs` lazily. A failed one has `doc._.opinor.error` set. The extractor ignores `batch_size`."""
        docs, lookahead_docs = tee(docs)
        documents = self._get_extractor().pipe(map(self._build_document, lookahead_docs, count(1), strict=False))
        return map(_annotate_doc, docs, documents, strict=True)

    def _build_document(self, doc: Doc, position: int) -> Document:
        """Take the author from a key of `doc.user_data` or, failing that, from a custom `Doc` extension."""
        keys = [key for key in doc.user_data if isinstance(key, str)]
        extension_names = [name for name in dir(doc._) if Doc.has_extension(name) and name not in _GETTERS]
        name = resolve_author_column(keys + extension_names, self._options.author_column, _AUTHOR_OPTION_NAME)
        meta = {} if name is None else {name: doc.user_data[name] if name in keys else doc._.get(name)}
        return Document(str(position), doc.text, meta=meta)

    def _get_extractor(self) -> Extractor:
        pid = os.getpid()
        if pid not in self._extractors_by_pid:
            options = self._options
            self._extractors_by_pid[pid] = load(
                options.model,
                statements=options.statements,
                judgments=options.judgments,
                min_confidence=options.min_confidence,
                author_column=options.author_column,
            )
        return self._extractors_by_pid[pid]


@Language.factory(
    "opinor",
    default_config={
        "model": "default",
        "statements": False,
        "judgments": True,
        "min_confidence": 0.0,
        "author_column": None,
    },
    assigns=["doc.spans"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    statements: bool,
    judgments: bool,
    min_confidence: float,
    author_column: str | None,
) -> OpinionComponent:
    options = ExtractionOptions(
        model=model,
        statements=statements,
        judgments=judgments,
        min_confidence=min_confidence,
        author_column=author_column,
    )
    return OpinionComponent(options)


def _annotate_doc(doc: Doc, document: Document) -> Doc:
    spans = set()
    for opinion in document.opinions:
        spans.add(_label_span(opinion.expression, "EXPRESSION"))
        spans.update(_label_span(target, "TARGET") for target in opinion.targets or ())
        if opinion.source:
            spans.add(_label_span(opinion.source, "SOURCE"))
    # A DocBin drops extension values by default, but always serializes a span group's attrs.
    record = json.dumps({key: value for key, value in document.to_dict().items() if key != "text"}, default=str)
    doc.spans[SPANS_KEY] = RealigningSpanGroup(doc, name=SPANS_KEY, attrs={"record": record}, spans=sorted(spans))
    return doc


def _label_span(span: Span, label: str) -> CharacterSpan:
    return CharacterSpan(span.start, span.end, label, kb_id=span.entity or "")


def _align_opinion(doc: Doc, opinion: Opinion) -> SpacyOpinion:
    def align_span(span: Span, label: str) -> SpacySpan:
        return _label_span(span, label).align_to_tokens(doc)

    targets = opinion.targets
    return SpacyOpinion(
        expression=align_span(opinion.expression, "EXPRESSION"),
        source=align_span(opinion.source, "SOURCE") if opinion.source else None,
        kind=opinion.kind,
        targets=None if targets is None else tuple(align_span(target, "TARGET") for target in targets),
        polarity=opinion.polarity,
        holder=opinion.holder,
        via=opinion.via,
        confidence=opinion.confidence,
        by_author=opinion.by_author,
        target_entities=None if targets is None else tuple(target.entity for target in targets),
    )


def _get_document(doc: Doc) -> Document | None:
    record = doc.spans[SPANS_KEY].attrs.get("record") if SPANS_KEY in doc.spans else None
    return None if record is None else Document.from_dict(json.loads(record) | {"text": doc.text})


def _get_opinions(doc: Doc) -> list[SpacyOpinion] | None:
    document = _get_document(doc)
    if document is None or document.error:
        return None
    return [_align_opinion(doc, opinion) for opinion in document.opinions]


_GETTERS = {"opinor": _get_document, "opinions": _get_opinions}
# Registered on import, so that a process that only reads a DocBin has the extensions too.
for _extension_name, _getter in _GETTERS.items():
    if not Doc.has_extension(_extension_name):
        Doc.set_extension(_extension_name, getter=_getter)
