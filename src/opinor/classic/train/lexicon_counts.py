"""Count the lexicon's word statistics (2005, section 3.1) and AutoSlog-SE's pattern statistics (section 4)."""

from collections.abc import Callable, Iterable, Sequence
from operator import add, sub

from opinor.classic.autoslog import PatternStatistics, find_pattern_matches
from opinor.classic.lexicon import CONTENT_POS, CountTable, WordCounts
from opinor.classic.train.dataset import ParsedDocument, SentenceExample
from opinor.spans import Range


def count_words(document: ParsedDocument) -> CountTable:
    occurrences = []
    for example in document.examples:
        expressions = (link.expression for link in example.gold_links if link.kind == "opinion")
        expression_tokens = {token for span in expressions for token in range(*span)}
        subjective_tokens = expression_tokens | example.subjective_tokens
        for token, (lemma, pos) in enumerate(zip(example.sentence.lemmas, example.sentence.pos, strict=True)):
            if pos in CONTENT_POS:
                counts = WordCounts(1, int(token in subjective_tokens), int(token in expression_tokens))
                occurrences.append((lemma, counts))
    return _sum_counts(occurrences)


def count_patterns(document: ParsedDocument, get_sources: Callable[[SentenceExample], Iterable[Range]]) -> CountTable:
    """An extraction counts as correct if its noun phrase has the same head as a gold source."""
    extractions = []
    for example in document.examples:
        source_heads = set(map(example.sentence.find_head, get_sources(example)))
        for match in find_pattern_matches(example.sentence):
            extractions.append((match.pattern, PatternStatistics(1, int(match.head in source_heads))))
    return _sum_counts(extractions)


def pool_counts(document_counts: Sequence[CountTable]) -> tuple[CountTable, list[CountTable]]:
    """Return the total counts, and each document's leave-one-out counts for its own keys.

    Counts that include a sentence's own labels leak them, and the tagger then overweights the lexicon.
    """
    totals = _sum_counts(entry for table in document_counts for entry in table.items())
    return totals, [
        {key: tuple(map(sub, totals[key], counts, strict=True)) for key, counts in table.items()}
        for table in document_counts
    ]


def _sum_counts(entries: Iterable[tuple[str, Sequence[int]]]) -> CountTable:
    totals: dict[str, Sequence[int]] = {}
    for key, counts in entries:
        totals[key] = tuple(map(add, totals[key], counts, strict=True)) if key in totals else tuple(counts)
    return totals
