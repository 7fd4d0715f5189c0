"""Run a network over many sentences, in batches with little padding."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from opinor.decoding.bio_spans import build_bio_chains, find_span_candidates
from opinor.decoding.candidates import Bools, Floats, Ints, SpanCandidate
from opinor.decoding.linear_chain_crf import compute_softmax
from opinor.document import KINDS
from opinor.neural.batching import compute_offsets, expand_ranges, group_by_length
from opinor.neural.span_distribution import SpanDistribution
from opinor.neural.tokenization import SubwordTokenizer, Words
from opinor.neural.types import EncoderOutput, HeadInputs, Network
from opinor.spans import Range, overlaps

_MAX_PADDING_FRACTION = 0.25  # one more call costs about as much as attention over this much padding
_HEAD_BATCH_FACTOR = 4  # the heads are cheap, so their batches are larger
_MAX_N_BEST = 4
_MAX_OUTSIDE_WORD_PROBABILITY = 0.02  # a word less likely than this to be in an expression is tagged O
_ADJACENT_EXPRESSION_PENALTY = 3.0


class HeadPredictions(NamedTuple):
    """The heads' probabilities. Rows are the expressions of the sentences at `sentence_indices`, in order."""

    sentence_indices: list[int]
    spans: SpanDistribution  # [expressions, roles, ...]
    polarity_probabilities: Floats  # [expressions, polarities]
    extra_target_counts: Floats  # [expressions]: the expected number of targets after the first


class EncodedBatch(NamedTuple):
    """The encoder's output for some sentences."""

    network: Network
    output: EncoderOutput
    first_rows: Ints  # each sentence's first row in `output`
    word_counts: Ints

    @classmethod
    def from_sentences(cls, sentences: Sequence[Words], tokenizer: SubwordTokenizer, network: Network) -> EncodedBatch:
        tokenized, batch_size = tokenizer.tokenize_sentences(sentences), network.batch_positions
        lengths, max_padding = tokenized.position_counts.tolist(), batch_size * _MAX_PADDING_FRACTION
        groups = list(group_by_length(lengths, batch_size=batch_size, max_padding=max_padding))
        outputs = [network.run_encoder(tokenizer.build_inputs(tokenized, group)) for group in groups]
        order = np.concatenate(groups)
        first_rows = np.empty_like(tokenized.first_rows)
        first_rows[order] = compute_offsets(tokenized.word_counts[order])
        output = EncoderOutput(*map(np.concatenate, zip(*outputs, strict=True)))
        return cls(network, output, first_rows, tokenized.word_counts)

    def get_rows(self, sentence_index: int) -> slice:
        first_row = self.first_rows[sentence_index]
        return slice(first_row, first_row + self.word_counts[sentence_index])

    def find_expressions(self, min_probability: float) -> list[list[SpanCandidate]]:
        """Return each sentence's n-best expressions that overlap a true one with `min_probability`, in words.

        Most words are clearly outside any expression. Each run of other words is searched as a separate chain.
        """
        logits, order = self.output.tag_logits.astype(np.float64), np.argsort(self.first_rows)
        inside_probabilities = 1 - compute_softmax(logits)[:, 0]
        starts, ends = _find_runs(inside_probabilities > _MAX_OUTSIDE_WORD_PROBABILITY, self.first_rows)
        expressions: list[list[SpanCandidate]] = [[] for _ in order]
        is_probable = np.maximum.reduceat(inside_probabilities, starts) > min_probability
        if not is_probable.any():
            return expressions

        starts, lengths = starts[is_probable], (ends - starts)[is_probable]
        transitions = _build_transitions(logits.shape[1])
        chains = build_bio_chains(logits[expand_ranges(starts, lengths)], transitions, lengths.tolist())
        # No more paths than this can each have `min_probability`.
        path_count = int(1 / max(min_probability, 1 / _MAX_N_BEST))
        runs = find_span_candidates(chains, KINDS, n=path_count, conditional=False)
        sentence_indices = order[np.searchsorted(self.first_rows[order], starts, side="right") - 1]
        shifts = starts - self.first_rows[sentence_indices]
        for sentence_index, shift, candidates in zip(sentence_indices.tolist(), shifts.tolist(), runs, strict=True):
            probable = [candidate for candidate in candidates if candidate.discard < 1 - min_probability]
            for (start, end), *scores in suppress_overlapping_spans(probable):
                expressions[sentence_index].append(SpanCandidate._make(((shift + start, shift + end), *scores)))
        return expressions

    def run_heads(self, spans: Sequence[Sequence[Range]]) -> Iterator[HeadPredictions]:
        """Run the heads on each sentence's `spans`, in groups of sentences."""
        span_counts, batch_size = list(map(len, spans)), _HEAD_BATCH_FACTOR * self.network.batch_positions
        lengths = self.word_counts.tolist()
        for group in group_by_length(
            lengths, batch_size=batch_size, max_padding=batch_size / 2, row_counts=span_counts
        ):
            sentence_indices = np.repeat(group, [span_counts[index] for index in group])
            group_spans = np.array([span for index in group for span in spans[index]])
            first_rows, word_counts = self.first_rows[sentence_indices], self.word_counts[sentence_indices]
            inputs = HeadInputs.from_spans(group_spans, first_rows, word_counts)
            outputs = self.network.run_heads(self.output, inputs)
            extra_logits = outputs.extra_target_logits
            yield HeadPredictions(
                group,
                SpanDistribution.from_logits(outputs, inputs.mask),
                compute_softmax(outputs.polarity_logits.astype(np.float64)),
                np.zeros(len(group_spans)) if extra_logits is None else np.exp(extra_logits[:, 0], dtype=np.float64),
            )


@cache
def _build_transitions(tag_count: int) -> Floats:
    """The network tags each word independently. These scores discourage an expression directly after another."""
    transitions = np.zeros((tag_count, tag_count))
    transitions[1:, 1::2] = -_ADJACENT_EXPRESSION_PENALTY
    return transitions


def _find_runs(flags: Bools, breaks: Ints) -> tuple[Ints, Ints]:
    """Return the starts and ends of the runs of true `flags`. An index in `breaks` always starts a new run."""
    continues_run = np.zeros(len(flags) + 1, bool)
    continues_run[1:-1] = flags[:-1] & flags[1:]
    continues_run[breaks] = False
    return np.flatnonzero(flags & ~continues_run[:-1]), np.flatnonzero(flags & ~continues_run[1:]) + 1


def suppress_overlapping_spans(candidates: list[SpanCandidate]) -> list[SpanCandidate]:
    """Drop each span that overlaps a more probable span of the same kind.

    The objective rewards each link, so without this the decoder splits one span into several.
    """
    kept = []
    for candidate in candidates:
        for other in candidates:
            if other.keep > candidate.keep and other.kind == candidate.kind and overlaps(other.span, candidate.span):
                break
        else:
            kept.append(candidate)
    return kept
