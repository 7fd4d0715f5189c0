"""The classic scorer's feature switches and thresholds, which a model stores as its manifest's `options`."""

from dataclasses import dataclass

from opinor.document import Kind

# The expression kinds that MPQA annotates. Stored weights depend on this order.
CLASSIC_KINDS: tuple[Kind, ...] = ("opinion", "statement")

_MAX_N_BEST = 100
_PROBABILITY_FIELDS = ("floor", "srl_threshold", "speech_threshold", "reranker_threshold")


@dataclass(frozen=True, kw_only=True)
class ScorerConfig:
    """Field names are manifest keys. The defaults apply to a manifest that lacks a key, so they must not change."""

    extended: bool = True  # add Opinor's features to the papers'
    patterns: bool = True  # add the 2005 pattern features to the source tagger
    srl: bool = True  # add semantic role features to the link classifier
    n_best: int = 10
    conditional: bool = False  # use the paper's conditional span probabilities instead of marginals
    floor: float = 0.01  # the minimum probability of a candidate that is not in the best path
    srl_threshold: float = 0.35  # the probability that an A0 or A1 must exceed; tuned on PropBank-EWT's dev split
    speech_threshold: float = 0.03  # the statement probability above which the reranker treats a span as speech
    reranker_threshold: float = 0.05  # the probability that a reranked candidate must exceed

    def __post_init__(self) -> None:
        if not 1 <= self.n_best <= _MAX_N_BEST:
            raise ValueError(f"'n_best' must be from 1 to {_MAX_N_BEST}, but is {self.n_best!r:.20}")
        for name in _PROBABILITY_FIELDS:
            value = getattr(self, name)
            if not isinstance(value, int | float) or not 0 <= value <= 1:
                raise ValueError(f"{name!r} must be a probability from 0 to 1, but is {value!r:.20}")
