"""Builders for documents with opinions."""

import json
from dataclasses import replace
from typing import NamedTuple

from opinor import Document, Opinion, Span


class SentenceSpec(NamedTuple):
    text: str
    source: str | None
    expression: str
    targets: tuple[str, ...]
    entity: str | None
    fields: dict


def make_sentence(source, expression, target=None, polarity=None, *, entity=None, **fields):
    """A sentence with one opinion. `target` is a string or a tuple of them, and `fields` are passed to `Opinion`."""
    targets = (target,) if isinstance(target, str) else target or ()
    text = " ".join(filter(None, [source or "It is", expression, " and ".join(targets)])) + "."
    fields = {"holder": source, "confidence": 0.9, "polarity": polarity} | fields
    return SentenceSpec(text, source, expression, targets, entity, fields)


def make_document(document_id, *sentences, **meta):
    """Join `sentences`, which are strings or results of `make_sentence`, and a final sentence with no opinion."""
    text, opinions = "", []
    for sentence in sentences:
        if isinstance(sentence, SentenceSpec):
            opinions.append(_build_opinion(sentence, len(text)))
        text += getattr(sentence, "text", sentence) + " "
    return Document(document_id, text + "The tide turned at noon.", tuple(opinions), meta)


def write_records(directory, documents, file_name="results.jsonl"):
    path = directory / file_name
    path.write_text("".join(json.dumps(document.to_dict()) + "\n" for document in documents))
    return path


def _build_opinion(sentence, offset):
    def build_span(substring, find_index):
        start = offset + find_index(substring)
        return Span(start, start + len(substring), substring)

    text = sentence.text
    targets = tuple(replace(build_span(target, text.rindex), entity=sentence.entity) for target in sentence.targets)
    source = sentence.source and build_span(sentence.source, text.index)
    return Opinion(build_span(sentence.expression, text.index), source, targets=targets or None, **sentence.fields)


NEWS = [
    make_document(
        "a1",
        make_sentence("Mayor Ines Varga", "praised", "the toll", "positive"),
        make_sentence("She", "criticized", "the ferry", "negative", holder="Mayor Ines Varga", confidence=0.4),
        make_sentence("Fishermen", "oppose", "The toll", "negative"),
        date="2026-03-02",
        outlet="Courier",
    ),
    make_document(
        "a2",
        make_sentence("Ines Varga", "defended", "the toll", "positive"),
        make_sentence("Tomas Okafor", "condemned", "the café", "negative", via=("a spokesman",)),
        make_sentence("Ines Varga", "said", "that it rained", kind="statement"),
        date="2026-03-04",
        outlet="Gazette",
        title="Cousins at odds",
    ),
    make_document(
        "a3",
        make_sentence("Ms Brandt", "expects", "a vote", "neutral"),
        make_sentence("Ines Varga", "likes", "it", "positive"),
        make_sentence(None, "feared", "that trade will fall", "negative"),
        make_sentence(None, "shameful of", "her", "negative", entity="Ines Varga", kind="judgment", by_author=True),
        date="2026-04-05",
        outlet="Courier",
    ),
    make_document("a4", date="2026-04-05", outlet="Gazette"),
]
