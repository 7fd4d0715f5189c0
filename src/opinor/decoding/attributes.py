"""What a scorer may predict for an expression besides its source: targets, polarity and reporters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opinor.decoding.candidates import Candidates, SelectedLink
from opinor.document import Polarity
from opinor.spans import Range


class OpinionAttributes(NamedTuple):
    """None means that the model does not predict the attribute."""

    targets: tuple[Range, ...] | None = None
    polarity: Polarity | None = None
    # For each source candidate, the probability that it is the nearest reporter; zero if that is too low to count.
    reporter_scores: Sequence[float] | None = None
    target_probability: float = 1.0  # that a target is correct or, with no targets, that there are none
    polarity_probability: float = 1.0


_NO_ATTRIBUTES = OpinionAttributes()


@dataclass(frozen=True, slots=True, kw_only=True)
class AttributedCandidates(Candidates):
    attributes: Sequence[OpinionAttributes]  # one for each expression


def get_attributes(candidates: Candidates, link: SelectedLink) -> OpinionAttributes:
    return candidates.attributes[link.expression] if isinstance(candidates, AttributedCandidates) else _NO_ATTRIBUTES
