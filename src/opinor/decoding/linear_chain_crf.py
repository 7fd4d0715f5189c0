"""Batched exact inference in linear-chain CRFs, for any tag set."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from opinor.decoding.candidates import Bools, Floats, Ints

_MIN_FINITE_SCORE = -1e300


class NBestPaths(NamedTuple):
    tags: Ints  # [tokens, n]: column r contains each sentence's path of rank r
    scores: Floats  # [sentences, n]: -inf where a sentence has fewer than n paths


@dataclass(frozen=True)
class ChainBatch:
    """The log scores of concatenated non-empty sentences. A score of -inf forbids a tag or a transition."""

    emissions: Floats  # [tokens, tags]
    transitions: Floats  # [from tag, to tag]
    lengths: Ints  # [sentences]

    @cached_property
    def starts(self) -> Ints:
        """The index of each sentence's first token."""
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def _length_order(self) -> Ints:
        """Sentence indices by descending length."""
        return np.argsort(-self.lengths, kind="stable")

    @cached_property
    def _tokens_by_position(self) -> list[Ints]:
        """Token indices per position, in `_length_order`, so the sentences still active are always a prefix."""
        starts, lengths = self.starts[self._length_order], self.lengths[self._length_order]
        return [starts[: np.count_nonzero(lengths > position)] + position for position in range(self.lengths.max())]

    def find_best_paths(self, n: int) -> NBestPaths:
        """Run n-best Viterbi. Among tied paths, the one with the lower tag nearest the end ranks first."""
        tag_count = len(self.transitions)
        # A state is a tag and a rank among the paths that end in that tag: tag * n + rank.
        incoming_scores = np.repeat(self.transitions.T, n, axis=1)
        state_scores = np.full((len(self.lengths), tag_count * n), -np.inf)
        state_scores[:, ::n] = self.emissions[self._tokens_by_position[0]]
        backpointers = []
        for tokens in self._tokens_by_position[1:]:
            extended_scores = state_scores[: len(tokens), None, :] + incoming_scores
            best_states, best_scores = _pop_top_n(extended_scores.reshape(-1, tag_count * n), n)
            best_scores += self.emissions[tokens].reshape(-1, 1)
            state_scores[: len(tokens)] = best_scores.reshape(len(tokens), -1)
            backpointers.append(best_states.reshape(len(tokens), -1))

        path_scores = np.empty((len(state_scores), n))
        states, path_scores[self._length_order] = _pop_top_n(state_scores, n)
        row_indices = np.arange(len(state_scores))[:, None]
        tags = np.empty((len(self.emissions), n), dtype=np.intp)
        for tokens in reversed(self._tokens_by_position):
            active_states = states[: len(tokens)]
            tags[tokens] = active_states // n
            if backpointers:
                active_states[:] = backpointers.pop()[row_indices[: len(tokens)], active_states]
        return NBestPaths(tags, path_scores)

    @cached_property
    def forward_backward_scores(self) -> tuple[Floats, Floats]:
        """The forward and backward log sums [tokens, tags]. Neither includes the token's own emission."""
        forward, backward = np.zeros_like(self.emissions), np.zeros_like(self.emissions)
        for tokens in self._tokens_by_position[1:]:
            forward[tokens] = log_matmul_exp(forward[tokens - 1] + self.emissions[tokens - 1], self.transitions)
        for tokens in reversed(self._tokens_by_position[1:]):
            backward[tokens - 1] = log_matmul_exp(backward[tokens] + self.emissions[tokens], self.transitions.T)
        return forward, backward

    def compute_marginals(self) -> Floats:
        """Return tag probabilities [tokens, tags]."""
        forward, backward = self.forward_backward_scores
        return compute_softmax(forward + self.emissions + backward)

    def score_spans(
        self, spans: Ints, *, left_scores: Floats, right_scores: Floats, first_tag_mask: Bools, later_tag_mask: Bools
    ) -> Floats:
        """Return, for each token span in `spans` [spans, 2], the log sum over the taggings that the masks allow.

        The other arguments are [spans, tags]. `left_scores` is added for the first tag, `right_scores` for the last.
        """
        starts, lengths = spans[:, 0], spans[:, 1] - spans[:, 0]
        scores = np.where(first_tag_mask, left_scores + self.emissions[starts], -np.inf)
        for position in range(1, lengths.max(initial=0)):
            active = np.flatnonzero(lengths > position)
            extended = log_matmul_exp(scores[active], self.transitions) + self.emissions[starts[active] + position]
            scores[active] = np.where(later_tag_mask[active], extended, -np.inf)
        return _log_sum_exp(scores + right_scores)


def compute_softmax(scores: Floats) -> Floats:
    """Normalize log scores [rows, labels] to probabilities."""
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(axis=1, keepdims=True))


def log_matmul_exp(scores: Floats, transitions: Floats) -> Floats:
    """Return log(exp(scores) @ exp(transitions)) for `scores` [rows, from tag] and `transitions` [from tag, to tag].

    A score more than about 700 below its row's maximum underflows, and so counts as forbidden.
    """
    # Transposed, because numpy reduces slowly along a short last axis.
    row_maxima = np.maximum.reduce(scores.T.copy(), initial=_MIN_FINITE_SCORE)[:, None]
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.exp(scores - row_maxima) @ np.exp(transitions)) + row_maxima)


def _log_sum_exp(scores: Floats) -> Floats:
    return np.asarray(np.logaddexp.reduce(scores, axis=1))


def _pop_top_n(scores: Floats, n: int) -> tuple[Ints, Floats]:
    """Return the columns and values of each row's `n` highest scores, and overwrite them with -inf in `scores`.

    For small `n`, repeated argmax is faster than sorting.
    """
    columns, values = np.empty((len(scores), n), dtype=np.intp), np.empty((len(scores), n))
    flat_scores, row_offsets = scores.reshape(-1), np.arange(0, scores.size, scores.shape[1])
    for rank in range(n):
        columns[:, rank] = flat_indices = scores.argmax(axis=1)
        flat_indices += row_offsets
        values[:, rank] = flat_scores[flat_indices]
        flat_scores[flat_indices] = -np.inf
    return columns, values
