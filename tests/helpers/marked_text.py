"""Build a text and its opinions from inline markup."""

import re

from opinor import Opinion, Span
from opinor.holders import with_holders

_MARKUP = re.compile(r"⟦([^⟧]*)⟧|\{([^}]*)\}|\*([^*]+)\*|<([^>]*)>")


def parse_markup(marked_text):
    """The nth ⟦source⟧ belongs to the nth {cue}. A *judgment* has no source. A <target> belongs to the nearest one."""
    text, position, spans = "", 0, {1: [], 2: [], 3: [], 4: []}
    for match in _MARKUP.finditer(marked_text):
        text += marked_text[position : match.start()]
        content, position = match[match.lastindex], match.end()
        spans[match.lastindex].append(Span(len(text), len(text) + len(content), content))
        text += content
    sources, cues, judgments, targets = spans.values()
    items = [(cue, source, "opinion") for cue, source in zip(cues, sources, strict=True)]
    items = sorted(items + [(judgment, None, "judgment") for judgment in judgments], key=lambda item: item[0])

    def find_nearest_expression(target):
        return min((item[0] for item in items), key=lambda span: max(span.start - target.end, target.start - span.end))

    opinions = [
        Opinion(
            expression,
            source,
            kind,
            tuple(target for target in targets if find_nearest_expression(target) == expression),
            "negative",
        )
        for expression, source, kind in items
    ]
    return text + marked_text[position:], opinions


def resolve_holder_names(marked_text):
    """Return the holders in the order of their expressions, with "@" for the author."""
    return ["@" if opinion.by_author else opinion.holder for opinion in with_holders(*parse_markup(marked_text))]


def resolve_entity_names(marked_text):
    return [target.entity for opinion in with_holders(*parse_markup(marked_text)) for target in opinion.targets]
