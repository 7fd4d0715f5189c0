"""List a classic model's extraction patterns, with example sentences from a user's corpus."""

from collections.abc import Iterable
from itertools import batched
from pathlib import Path

from opinor.classic.autoslog import PatternStatistics, find_pattern_matches
from opinor.classic.serialization import load_count_table
from opinor.classic.syntax.parsed_sentence import ParsedSentence
from opinor.classic.syntax.spacy_parser import parse_sentences
from opinor.document import Document
from opinor.errors import InputError
from opinor.models.manifest import locate_model, read_model
from opinor.text.sentences import split_windows

_BATCH_SIZE = 256


def list_patterns(name_or_directory: str | Path) -> dict[str, PatternStatistics]:
    """Return all of a model's patterns, by descending number of extracted sources."""
    model = read_model(locate_model(name_or_directory))
    if model.scorer != "classic":
        raise InputError(
            f"'{name_or_directory}' is a {model.scorer} model, which has no patterns. Pass a classic model."
        )
    patterns = {name: PatternStatistics(*counts) for name, counts in load_count_table(model, "patterns").items()}
    sorted_names = sorted(patterns, key=lambda name: (-patterns[name].correct, patterns[name].frequency, name))
    return {name: patterns[name] for name in sorted_names}


def find_pattern_examples(documents: Iterable[Document]) -> dict[str, str]:
    """Return the first sentence that each pattern matches, with the extracted phrase in square brackets."""
    examples: dict[str, str] = {}
    texts = (window.text for document in documents for window in split_windows(document.text, document.sentences))
    for batch in batched(texts, _BATCH_SIZE, strict=False):
        for text, sentence in zip(batch, map(ParsedSentence, parse_sentences(batch)), strict=True):
            for match in find_pattern_matches(sentence):
                start, end = sentence.to_char_range(match.span)
                examples.setdefault(match.pattern, f"{text[:start]}[{text[start:end]}]{text[end:]}")
    return examples
