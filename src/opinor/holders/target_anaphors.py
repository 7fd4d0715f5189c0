"""Find the pronoun or definite description that says whom a target concerns."""

import re

from opinor.document import Span
from opinor.holders import gazetteers
from opinor.spans import Range

_PRONOUN = re.compile(
    r"\b(?:[Hh](?:e|im|is|er)|[Ss]he|[Tt]he(?:ir|m|y)|[Ii]ts|[Yy]our?|[Mm]y|[Oo]ur|me|[Hh](?:im|er)self)\b"
)
# A whole target, or the possessor that starts one.
_INITIAL_DESCRIPTION = re.compile(r"([Tt]h(?:e|is|at)|[Mm]y|[Oo]ur) (?:[\w.-]+ ){0,3}?([\w-]+)(?=['’]s |\Z)")
_POSSESSIVE_DETERMINERS = (" his ", " her ", " its ", " their ", " His ", " Her ", " Its ", " Their ")
_MAX_PRONOUN_OFFSET = 25  # a pronoun later in a target seldom says whom the target concerns


def find_target_anaphor(text: str, target: Span) -> Range | None:
    """Return the range of the anaphor in `target`, or of a possessive pronoun directly before it."""
    start, end = target.start, target.end
    description = _INITIAL_DESCRIPTION.match(text, start, end)
    if description and _is_definite(description):
        return description.span()
    pronoun = _PRONOUN.search(text, start, min(end, start + _MAX_PRONOUN_OFFSET + len("herself ")))
    if pronoun and pronoun.start() - start <= _MAX_PRONOUN_OFFSET:
        return pronoun.span()
    if text.endswith(_POSSESSIVE_DETERMINERS, 0, start):
        return text.rindex(" ", 0, start - 1) + 1, start - 1
    return None


def _is_definite(description: re.Match[str]) -> bool:
    """Distinguish "my hon. Friend" and "our country" from "my plan", in which the pronoun is the anaphor."""
    determiner, head = description[1].lower(), description[2]
    if determiner not in ("my", "our"):
        return True
    return head in gazetteers.COUNTRY_NOUNS or (determiner == "my" and head.istitle())
