"""Convert a BIO tagger's scores to n-best span candidates with probabilities (2006, section 5).

Tag 0 is O. The span kind at index k has tag 2k + 1 for B and tag 2k + 2 for I.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from opinor.decoding.candidates import Floats, Ints, SpanCandidate
from opinor.decoding.linear_chain_crf import ChainBatch, log_matmul_exp
from opinor.document import Kind
from opinor.spans import Range, overlaps

OUTSIDE_TAG = 0


def encode_bio_tags(token_count: int, spans: Iterable[tuple[Range, int]]) -> list[int]:
    """Return BIO tags for (token range, kind index) pairs. A span that overlaps an earlier one is skipped."""
    tags = [OUTSIDE_TAG] * token_count
    for (start, end), kind_index in spans:
        if not any(tags[start:end]):
            tags[start:end] = [2 * kind_index + 1] + [2 * kind_index + 2] * (end - start - 1)
    return tags


def build_bio_chains(emissions: Floats, transitions: Floats, lengths: Sequence[int]) -> ChainBatch:
    """Return chains in which an I tag may only follow a B or I tag of the same kind."""
    chains = ChainBatch(emissions.copy(), transitions.copy(), np.array(lengths, dtype=np.intp))
    for inside_tag in range(2, len(transitions), 2):
        begin_tag = inside_tag - 1
        chains.emissions[chains.starts, inside_tag] = -np.inf
        chains.transitions[:begin_tag, inside_tag] = -np.inf
        chains.transitions[inside_tag + 1 :, inside_tag] = -np.inf
    return chains


def find_span_candidates(
    chains: ChainBatch, kinds: Sequence[Kind], *, n: int, conditional: bool
) -> list[list[SpanCandidate]]:
    """Return the token spans in each sentence's `n` best paths, sorted by rank and then by start.

    `keep` is the probability of B I ... I on the span. With `conditional`, as in the paper, it is conditioned on the
    two neighbouring tags in the span's best path, and `discard` is the probability of O ... O under the same
    condition. Otherwise both are marginals, and `discard` is the probability that no span of this kind overlaps it.
    """
    if not len(chains.lengths):
        return []
    paths = chains.find_best_paths(n)
    token_sentences = np.repeat(np.arange(len(chains.lengths)), chains.lengths)
    tags = np.where(np.isfinite(paths.scores)[token_sentences], paths.tags, OUTSIDE_TAG)
    spans, ranks = _find_distinct_spans(tags)
    starts, ends = spans.T
    sentence_indices = token_sentences[starts]
    begin_tags = tags[starts, ranks][:, None]
    offsets = chains.starts[sentence_indices]
    starts_sentence = (starts == offsets)[:, None]
    ends_sentence = (ends == offsets + chains.lengths[sentence_indices])[:, None]
    next_tokens = np.minimum(ends, len(tags) - 1)

    all_tags = np.arange(len(chains.transitions))
    begin_mask, inside_mask = all_tags == begin_tags, all_tags == begin_tags + 1
    if conditional:
        left_scores = np.where(starts_sentence, 0.0, chains.transitions[tags[starts - 1, ranks]])
        right_scores = np.where(ends_sentence, 0.0, chains.transitions.T[tags[next_tokens, ranks]])
        span_end_scores = right_scores
        absent_mask = np.broadcast_to(all_tags == OUTSIDE_TAG, begin_mask.shape)
    else:
        forward, backward = chains.forward_backward_scores
        left_scores, right_scores = forward[starts], backward[ends - 1]
        # The span ends only if the next token does not have its I tag.
        next_scores = np.where(inside_mask, -np.inf, chains.emissions[next_tokens] + backward[next_tokens])
        span_end_scores = np.where(ends_sentence, 0.0, log_matmul_exp(next_scores, chains.transitions.T))
        absent_mask = ~(begin_mask | inside_mask)
    any_mask = np.ones_like(begin_mask)
    # Three events are stacked, since each call has a fixed cost: any tagging, the span present, the span absent.
    log_sums = chains.score_spans(
        np.concatenate([spans] * 3),
        left_scores=np.concatenate([left_scores] * 3),
        right_scores=np.concatenate([right_scores, span_end_scores, right_scores]),
        first_tag_mask=np.concatenate([any_mask, begin_mask, absent_mask]),
        later_tag_mask=np.concatenate([any_mask, inside_mask, absent_mask]),
    ).reshape(3, -1)
    keep_scores, discard_scores = np.exp(log_sums[1:] - log_sums[0])

    candidates: list[list[SpanCandidate]] = [[] for _ in chains.lengths]
    kind_indices = begin_tags[:, 0] // 2
    columns = sentence_indices, starts - offsets, ends - offsets, keep_scores, discard_scores, ranks, kind_indices
    rows = zip(*(column.tolist() for column in columns), strict=True)
    for sentence_index, start, end, keep, discard, rank, kind_index in rows:
        candidates[sentence_index].append(SpanCandidate((start, end), keep, discard, rank + 1, kinds[kind_index]))
    return candidates


def _find_distinct_spans(tags: Ints) -> tuple[Ints, Ints]:
    """Return the distinct (span, kind) pairs in `tags` [tokens, n] as ranges, with each one's first column."""
    is_inside = (tags > 0) & (tags % 2 == 0)
    is_span_end = (tags > 0) & ~np.vstack([is_inside[1:], np.zeros_like(is_inside[:1])])
    ranks, starts = np.nonzero(tags.T % 2 == 1)
    ends = np.nonzero(is_span_end.T)[1] + 1
    keys = np.ravel_multi_index((starts, ends, tags[starts, ranks]), (len(tags), len(tags) + 1, tags.max() + 1))
    first_indices = np.sort(np.unique(keys, return_index=True)[1])
    return np.column_stack([starts, ends])[first_indices], ranks[first_indices]


def merge_n_best(candidates: Sequence[SpanCandidate]) -> list[SpanCandidate]:
    """Return the paper's merged n-best: in rank order, each candidate that overlaps no previously selected one."""
    selected: list[SpanCandidate] = []
    for candidate in sorted(candidates, key=lambda candidate: candidate.rank):
        if not any(overlaps(candidate.span, other.span) for other in selected):
            selected.append(candidate)
    return selected
