"""Read the MPQA Opinion Corpus 2.0 in its distributed layout. docs/formats.md states the conversion rules."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from opinor.document import LICENCE_TERMS_KEY, Document, Kind, Opinion, Polarity, Span
from opinor.errors import InputError
from opinor.spans import Range, SpanIndex, compute_gap, contains, is_inside_word

TERMS = "The MPQA Opinion Corpus is for academic and research use only, and so is a model trained on it."

_ANNOTATION_FILE_NAME = "gateman.mpqa.lre.2.0"
_SENTENCE_FILE_NAME = "gatesentences.mpqa.2.0"
_KIND_BY_EVENT_TYPE: dict[str, Kind] = {"direct-subjective": "opinion", "objective-speech-event": "statement"}
_SUBJECTIVE_TYPES = ("direct-subjective", "expressive-subjectivity")
_ANNOTATION_LINE = re.compile(r"\d+\s+(\d{1,12}),(\d{1,12})\s+\S+\s+GATE_(\S+)(.*)")
_ATTRIBUTE = re.compile(r'(?<![\w-])([\w-]+)="([^"]*)"')
_MAX_SPLIT_WORD_FRACTION = 0.25
_MIN_EXPRESSION_LENGTH = 2


@dataclass(frozen=True)
class MpqaCorpus:
    documents: list[Document]
    all_sources: dict[str, list[Range]]  # by document id: the 2005 paper's gold, which includes indirect sources
    original_ids: set[str]  # the articles that the papers used
    misaligned_ids: list[str]  # excluded, because their offsets do not align with their text


class _Annotation(NamedTuple):
    type: str
    span: Range
    attributes: dict[str, str]

    def get_values(self, attribute_name: str) -> tuple[str, ...]:
        """Split a comma-separated attribute into lowercase values."""
        values = (value.strip().lower() for value in self.attributes.get(attribute_name, "").split(","))
        return tuple(filter(None, values))

    @property
    def source_chain(self) -> tuple[str, ...]:
        return self.get_values("nested-source")

    @property
    def is_empty(self) -> bool:
        return self.span[0] >= self.span[1]


def read_corpus(corpus_directory: Path) -> MpqaCorpus:
    annotation_files = corpus_directory.glob(f"man_anns/*/*/{_ANNOTATION_FILE_NAME}")
    annotation_directories = sorted(path.parent for path in annotation_files)
    if not annotation_directories:
        raise InputError(
            f"{corpus_directory} is not the MPQA 2.0 corpus: it has no man_anns/*/*/{_ANNOTATION_FILE_NAME}. "
            "Pass the directory that contains docs/ and man_anns/."
        )
    attitude_ids = set(_read_file(corpus_directory / "doclist.attitudeSubset").split())
    original_ids = set(_read_file(corpus_directory / "doclist.mpqaOriginalSubset").split())
    corpus = MpqaCorpus(documents=[], all_sources={}, original_ids=original_ids, misaligned_ids=[])
    for directory in annotation_directories:
        document_id = f"{directory.parent.name}/{directory.name}"
        text = _read_file(corpus_directory / "docs" / document_id)
        annotations = list(_parse_annotations(directory / _ANNOTATION_FILE_NAME, text))
        if _is_misaligned(annotations, text):
            corpus.misaligned_ids.append(document_id)
            continue
        sentences = _get_sorted_spans(_parse_annotations(directory / _SENTENCE_FILE_NAME, text))
        opinions = _build_opinions(annotations, sentences, text, has_attitudes=document_id in attitude_ids)
        subjective = _get_sorted_spans(_filter_by_type(annotations, "expressive-subjectivity"))
        corpus.documents.append(
            Document(
                document_id, text, opinions, {LICENCE_TERMS_KEY: TERMS}, sentences=sentences, subjective=subjective
            )
        )
        corpus.all_sources[document_id] = _find_all_sources(annotations, sentences)
    return corpus


def _read_file(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8")  # offsets count each \r, so newlines must not be translated
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path} cannot be read ({error}). Unpack the MPQA 2.0 corpus again.") from error


def _parse_annotations(path: Path, text: str) -> Iterator[_Annotation]:
    """Yield a file's annotations, with whitespace trimmed from their spans."""
    for line_number, line in enumerate(_read_file(path).split("\n"), 1):
        if not line.strip() or line.startswith("#"):
            continue
        match = _ANNOTATION_LINE.match(line)
        if not match:
            raise InputError(
                f"{path}:{line_number}: expected an id, start,end and a GATE_ type, but found {line!r:.80}."
            )
        start = int(match[1])
        span_text = text[start : int(match[2])]
        start += len(span_text) - len(span_text.lstrip())
        yield _Annotation(match[3], (start, start + len(span_text.strip())), dict(_ATTRIBUTE.findall(match[4])))


def _get_sorted_spans(annotations: Iterable[_Annotation]) -> tuple[Range, ...]:
    return tuple(sorted({annotation.span for annotation in annotations if not annotation.is_empty}))


def _filter_by_type(annotations: Iterable[_Annotation], *types: str) -> list[_Annotation]:
    """Return the non-empty annotations of the given types."""
    return [annotation for annotation in annotations if annotation.type in types and not annotation.is_empty]


def _index_by_span(annotations: Iterable[_Annotation]) -> SpanIndex[_Annotation]:
    return SpanIndex((annotation.span, annotation) for annotation in annotations)


def _index_by_id(annotations: Iterable[_Annotation], annotation_type: str) -> dict[str, _Annotation]:
    return {
        annotation_id: annotation
        for annotation in annotations
        if annotation.type == annotation_type
        for annotation_id in annotation.get_values("id")
    }


def _find_in_sentence(sentence: Range, index: SpanIndex[_Annotation]) -> list[_Annotation]:
    # An implicit annotation can be empty and lie on the sentence boundary, so the query is one character wider.
    nearby = index.find_overlapping((sentence[0] - 1, sentence[1] + 1))
    return [annotation for annotation in nearby if contains(sentence, annotation.span)]


def _is_misaligned(annotations: list[_Annotation], text: str) -> bool:
    spans = [
        annotation.span
        for annotation in _filter_by_type(annotations, "agent", *_KIND_BY_EVENT_TYPE)
        if "implicit" not in annotation.attributes
    ]
    split_word_count = sum(is_inside_word(text, start) or is_inside_word(text, end) for start, end in spans)
    return split_word_count > _MAX_SPLIT_WORD_FRACTION * len(spans)


def _build_opinions(
    annotations: list[_Annotation], sentences: Iterable[Range], text: str, *, has_attitudes: bool
) -> tuple[Opinion, ...]:
    agent_index = _index_by_span(_filter_by_type(annotations, "agent"))
    sentence_index = SpanIndex((sentence, sentence) for sentence in sentences)
    attitudes_by_id, targets_by_id = _index_by_id(annotations, "attitude"), _index_by_id(annotations, "target")
    events = _filter_by_type(annotations, *_KIND_BY_EVENT_TYPE)
    events.sort(key=lambda event: _KIND_BY_EVENT_TYPE[event.type] != "opinion")  # on the same span, an opinion wins
    opinions: dict[Range, Opinion] = {}
    for event in events:
        sentence = next(
            (span for span in sentence_index.find_overlapping(event.span) if contains(span, event.span)), None
        )
        is_explicit = "implicit" not in event.attributes and event.span[1] - event.span[0] >= _MIN_EXPRESSION_LENGTH
        if not sentence or not is_explicit or event.span in opinions:
            continue
        kind = _KIND_BY_EVENT_TYPE[event.type]
        source = _find_source(event, _find_in_sentence(sentence, agent_index))
        targets, polarity = None, None
        if has_attitudes and kind == "opinion":
            linked_attitudes = _follow_links([event], "attitude-link", attitudes_by_id)
            attitudes = [attitude for attitude in linked_attitudes if "inferred" not in attitude.attributes]
            target_spans = _get_sorted_spans(_follow_links(attitudes, "target-link", targets_by_id))
            targets = tuple(Span.of(text, span) for span in target_spans if contains(sentence, span))
            polarity = _derive_polarity(attitudes)
        opinions[event.span] = Opinion(
            expression=Span.of(text, event.span),
            source=Span.of(text, source) if source else None,
            kind=kind,
            targets=targets,
            polarity=polarity,
            agents=event.source_chain,
        )
    return tuple(opinions[span] for span in sorted(opinions))


def _follow_links(
    annotations: Iterable[_Annotation], attribute_name: str, annotations_by_id: dict[str, _Annotation]
) -> list[_Annotation]:
    linked_ids = (linked_id for annotation in annotations for linked_id in annotation.get_values(attribute_name))
    return [annotations_by_id[linked_id] for linked_id in linked_ids if linked_id in annotations_by_id]


def _find_source(event: _Annotation, agents: list[_Annotation]) -> Range | None:
    """Return the nearest agent with the event's source chain, or else the nearest with that chain's last id."""
    if not event.source_chain:
        return None
    last_id = event.source_chain[-1:]
    same_chain = [agent.span for agent in agents if agent.source_chain == event.source_chain]
    same_last_id = [agent.span for agent in agents if last_id in (agent.get_values("id"), agent.source_chain[-1:])]
    return min(same_chain or same_last_id, key=lambda span: (compute_gap(span, event.span), span), default=None)


def _derive_polarity(attitudes: list[_Annotation]) -> Polarity | None:
    attitude_types = {value for attitude in attitudes for value in attitude.get_values("attitude-type")}
    is_positive = bool(attitude_types & {"sentiment-pos", "agree-pos"})
    is_negative = bool(attitude_types & {"sentiment-neg", "agree-neg"})
    if is_positive:
        return "mixed" if is_negative else "positive"
    if is_negative:
        return "negative"
    return "neutral" if attitudes else None


def _find_all_sources(annotations: list[_Annotation], sentences: Iterable[Range]) -> list[Range]:
    """Return the agents whose source chain is a prefix of that of a subjective annotation in their sentence."""
    agent_index = _index_by_span(_filter_by_type(annotations, "agent"))
    subjective_index = _index_by_span(annotation for annotation in annotations if annotation.type in _SUBJECTIVE_TYPES)
    sources = set()
    for sentence in sentences:
        chains = [annotation.source_chain for annotation in _find_in_sentence(sentence, subjective_index)]
        prefixes = {chain[:length] for chain in chains for length in range(1, len(chain) + 1)}
        sources |= {agent.span for agent in _find_in_sentence(sentence, agent_index) if agent.source_chain in prefixes}
    return sorted(sources)
