"""The user's filter on output rows."""

from collections.abc import Iterable

from opinor.document import Opinion


def filter_opinions(
    opinions: Iterable[Opinion], *, statements: bool, judgments: bool, min_confidence: float
) -> tuple[Opinion, ...]:
    is_selected_kind = {"opinion": True, "statement": statements, "judgment": judgments}
    return tuple(
        opinion
        for opinion in opinions
        if is_selected_kind[opinion.kind] and (opinion.confidence or 0) >= min_confidence
    )
