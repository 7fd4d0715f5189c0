"""Rule-based spaCy baselines. As a script, it runs textacy's quotation extractor on a directory of .txt files."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import spacy
from spacy.tokens import Doc
from textacy import constants
from textacy.extract.triples import direct_quotations

Link = tuple[tuple[int, int], tuple[int, int]]
"""The character ranges of an expression and of its source."""

NLP = spacy.load("en_core_web_sm", exclude=["ner"])


def parse_texts(texts: Iterable[str]) -> Iterator[Doc]:
    return NLP.pipe(texts, batch_size=4)  # spaCy's fastest batch size for whole articles


def extract_quotations(doc: Doc) -> list[Link]:
    with suppress(ValueError):  # textacy raises on a text with an odd number of quotation marks
        return [
            (_get_char_range(quotation.cue), _get_char_range(quotation.speaker)) for quotation in direct_quotations(doc)
        ]
    return []


def extract_reporting_subjects(doc: Doc) -> list[Link]:
    """Link each of textacy's reporting verbs to its subject."""
    verbs = (token for token in doc if token.pos_ == "VERB" and token.lemma_ in constants.REPORTING_VERBS["en"])
    subjects = ((verb, child) for verb in verbs for child in verb.children if child.dep_ == "nsubj")
    return [(_get_char_range([verb]), _get_char_range([subject.left_edge, subject])) for verb, subject in subjects]


def _get_char_range(tokens: list) -> tuple[int, int]:
    return tokens[0].idx, tokens[-1].idx + len(tokens[-1])


if __name__ == "__main__":
    articles = (path.read_text("utf-8") for path in sorted(Path(sys.argv[1]).glob("*.txt")))
    print(sum(len(extract_quotations(doc)) for doc in parse_texts(articles)))
