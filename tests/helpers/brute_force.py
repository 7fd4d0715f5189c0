"""Small random CRF batches, and exhaustive enumeration of their tag paths as a reference for the exact algorithms."""

from itertools import pairwise, product

import numpy as np
from hypothesis import strategies as st


@st.composite
def draw_score_batch(draw):
    """Return emissions, transitions and lengths. Rounded scores produce ties; scaled ones, near-certain paths."""
    tag_count = draw(st.sampled_from([5, 3]))
    lengths = draw(st.lists(st.sampled_from([4, 3, 2, 1]), min_size=1, max_size=3))
    rng, scale = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.sampled_from([None, 1, 30]))
    scores = rng.normal(size=(sum(lengths) + tag_count, tag_count))
    scores = scores * scale if scale else scores.round()
    return scores[tag_count:], scores[:tag_count], lengths


def is_valid_bio(path):
    return all(tag % 2 or not tag or previous in (tag - 1, tag) for previous, tag in pairwise((0, *path)))


def enumerate_paths(emissions, transitions, lengths, is_allowed=is_valid_bio):
    """Yield each sentence's {path: score}, by descending score, with ties in the documented order."""
    for rows in np.split(emissions, np.cumsum(lengths)[:-1]):
        scores = {
            path: sum(rows[i, tag] for i, tag in enumerate(path)) + sum(transitions[step] for step in pairwise(path))
            for path in product(range(len(transitions)), repeat=len(rows))
            if is_allowed(path)
        }
        yield dict(sorted(scores.items(), key=lambda item: (-item[1], item[0][::-1])))


def compute_probability(path_scores, event, condition=lambda path: True):
    """Return P(event | condition), where both are predicates on a path."""
    log_total = np.logaddexp.reduce([score for path, score in path_scores.items() if condition(path)])
    return sum(np.exp(score - log_total) for path, score in path_scores.items() if condition(path) and event(path))
