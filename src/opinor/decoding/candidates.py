"""The interface between a scorer and the decoder: one sentence's candidates, and the links selected from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from opinor.document import Kind
from opinor.spans import Range

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


class SpanCandidate(NamedTuple):
    """A candidate expression or source."""

    span: Range
    keep: float  # the score for extracting the span
    discard: float  # the score for not extracting it
    rank: int  # 1-based rank of the first n-best path that contains it
    kind: Kind = "opinion"  # ignored for sources


@dataclass(frozen=True, slots=True)
class Candidates:
    """One sentence's candidate spans and link scores."""

    expressions: Sequence[SpanCandidate]
    sources: Sequence[SpanCandidate]
    link: Floats  # [expressions, sources]: link probability; NaN where a link is not allowed
    no_source: Floats  # [expressions]: the probability that the sentence contains no source for it
    forced: Bools | None = None  # [expressions, sources]: links to select whenever the constraints allow


class SelectedLink(NamedTuple):
    """A selected expression and its source, as indices into `Candidates`."""

    expression: int
    source: int | None


class Scorer(Protocol):
    def propose_candidates(self, sentences: Sequence[str]) -> list[Candidates]:
        """Return candidates for each normalized, non-empty sentence. Spans are character ranges in that sentence."""
