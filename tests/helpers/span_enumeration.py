"""Random head outputs, with the span probabilities that enumeration gives."""

import numpy as np
from hypothesis import strategies as st

from opinor.neural.types import HeadOutputs

PADDED_LENGTH = 7


@st.composite
def generate_span_cases(draw):
    """Return the outputs for one expression and role, their mask, and each span's probability."""
    rng, length = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.integers(1, PADDED_LENGTH))
    boundary_logits, null_logits = rng.normal(size=(1, 1, 2, PADDED_LENGTH)) * 3, rng.normal(size=(1, 1))
    start_logits, end_logits = boundary_logits[0, 0]
    spans = [(start, end) for start in range(length) for end in range(start + 1, length + 1)]
    masses = {(start, end): np.exp(start_logits[start] + end_logits[end - 1]) for start, end in spans}
    total = sum(masses.values()) + np.exp(null_logits[0, 0])
    mask = np.arange(PADDED_LENGTH)[None] < length
    return HeadOutputs(boundary_logits, null_logits, None), mask, {span: mass / total for span, mass in masses.items()}
