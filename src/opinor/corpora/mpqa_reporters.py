"""Derive gold `via` from MPQA's nested-source chains (`Opinion.agents`)."""

from collections import defaultdict

from opinor.document import Document, Opinion, Span
from opinor.spans import SpanIndex
from opinor.text.sentences import sentence_ranges

_WRITER_ID = "w"


def find_gold_reporters(document: Document) -> list[tuple[Span, ...] | None]:
    """Return the reporters of each of `document.opinions`, outermost first; None where it has no `agents`.

    A reporter is an agent in the chain, other than the writer and the holder, that is the source of an opinion or
    statement in the same sentence. It is represented by its source span nearest to the expression.
    """
    if not any(opinion.agents for opinion in document.opinions):
        return [None] * len(document.opinions)
    sentences = sentence_ranges(document.text) if document.sentences is None else document.sentences
    sentence_index = SpanIndex((sentence, sentence) for sentence in sentences)
    sources_by_agent = defaultdict(list)
    for opinion in document.opinions:
        if opinion.agents and opinion.source:
            sources_by_agent[opinion.agents[-1]].append((opinion.source.range, opinion.source))
    source_indexes = {agent: SpanIndex(sources) for agent, sources in sources_by_agent.items()}

    def find_reporters(opinion: Opinion) -> tuple[Span, ...] | None:
        if not opinion.agents:
            return None
        expression = opinion.expression.range
        enclosing_sentences = sentence_index.find_overlapping(expression)
        if not enclosing_sentences:
            return ()
        nearest_sources = (
            source_indexes[agent].find_nearest(expression, enclosing_sentences[0])
            for agent in dict.fromkeys(opinion.agents)
            if agent not in (_WRITER_ID, opinion.agents[-1]) and agent in source_indexes
        )
        return tuple(filter(None, nearest_sources))

    return [find_reporters(opinion) for opinion in document.opinions]
