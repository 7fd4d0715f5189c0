"""The integer program's coefficients, and the gain of each decision under them (2006, section 5).

The paper minimizes over pairs of variables with X + ~X = 1. Substituting 1 - X for ~X leaves a constant minus a gain
for each X that is set, so maximizing the gains is the same program with half the variables.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from math import inf, isfinite
from operator import itemgetter
from typing import NamedTuple

from opinor.decoding.candidates import Candidates, SpanCandidate

_FORCED_LINK_GAIN = 1000.0
_get_upper_bound = itemgetter(0)


@dataclass(frozen=True, slots=True, kw_only=True)
class DecoderConfig:
    """The objective's coefficients; field names are manifest keys.

    The defaults weight all scores equally, allow opinions without a source, and set no capacity.
    """

    keep_expression: float = 1.0  # c_O
    discard_expression: float = 1.0  # ~c_O
    keep_source: float = 1.0  # c_S
    discard_source: float = 1.0  # ~c_S
    keep_link: float = 1.0  # c_L
    discard_link: float = 1.0  # ~c_L
    shared_source: float = 0.2  # c_A: the cost of each link to a source after the first
    no_source: float | None = 1.0  # c_N; with None, every expression requires a source
    capacity: int | None = None  # the maximum number of links per source
    statement: float = 0.0  # the cost of each statement, which biases ambiguous speech events towards opinions

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is None and field.name in ("no_source", "capacity"):
                continue
            if not isinstance(value, int | float) or not isfinite(value):
                raise ValueError(f"decoder coefficient {field.name!r} must be a finite number, but is {value!r}")
        if self.capacity is not None and (self.capacity < 1 or self.capacity % 1):
            raise ValueError(f"decoder 'capacity' must be a positive integer, but is {self.capacity}")


# The 2006 paper's two published configurations.
NO_CONF = DecoderConfig(no_source=None, capacity=2)
DEV_CONF = DecoderConfig(
    keep_expression=2.5, keep_source=1.5, keep_link=2.5, discard_link=2.5, no_source=None, capacity=2
)

LinkOption = tuple[float, float, int | None]
"""One way to extract an expression: (upper bound, gain of O_i plus L_ij or N_i, source index or None).

The upper bound is the most that the option can add to any solution: a link also adds its source's gain if it is that
source's first link, and otherwise costs c_A. A plain tuple, because one is built for every candidate pair.
"""


class LinkProblem(NamedTuple):
    expressions: Sequence[SpanCandidate]
    sources: Sequence[SpanCandidate]
    options: dict[int, list[LinkOption]]  # by expression index; non-empty, by descending upper bound
    source_gains: list[float]
    config: DecoderConfig


def build_problem(candidates: Candidates, config: DecoderConfig, *, prune: bool = True) -> LinkProblem:
    """Compute the gain of every option that `candidates` allows.

    `prune` drops dominated options: those whose upper bound is no higher than discarding the expression or extracting
    it without a source. That does not change the optimal value.
    """
    sources, forced = candidates.sources, candidates.forced
    keep_link, discard_link, shared_source_gain = 4 * config.keep_link, config.discard_link, -config.shared_source
    source_gains = [config.keep_source * source.keep - config.discard_source * source.discard for source in sources]
    options = {}
    for i, link_probabilities in enumerate(candidates.link.tolist()):
        _, keep, discard, rank, kind = candidates.expressions[i]
        expression_gain = config.keep_expression * keep - config.discard_expression * discard
        if kind == "statement":
            expression_gain -= config.statement
        expression_options: list[LinkOption] = []
        threshold = 0.0 if prune else -inf
        if config.no_source is not None:
            sourceless_gain = expression_gain + config.no_source * candidates.no_source.item(i)
            if sourceless_gain > threshold:
                expression_options.append((sourceless_gain, sourceless_gain, None))
                if prune:
                    threshold = sourceless_gain
        for j, probability in enumerate(link_probabilities):
            # The rank discount is 4 / (3 + min(m, n)). Conditionals are several times faster than min() and max().
            best_rank = rank if rank <= sources[j].rank else sources[j].rank
            link_gain = expression_gain + keep_link / (3 + best_rank) * probability - discard_link * (1.0 - probability)
            if forced is not None and forced.item(i, j):
                link_gain += _FORCED_LINK_GAIN
            upper_bound = link_gain + (source_gains[j] if source_gains[j] > shared_source_gain else shared_source_gain)
            if upper_bound > threshold:  # false for NaN, which marks a disallowed link
                expression_options.append((upper_bound, link_gain, j))
        if expression_options:
            expression_options.sort(key=_get_upper_bound, reverse=True)
            options[i] = expression_options
    return LinkProblem(candidates.expressions, sources, options, source_gains, config)
