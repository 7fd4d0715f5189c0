from hypothesis import given
from hypothesis import strategies as st

from opinor.spans import SpanIndex, compute_gap, overlaps

RANGES = st.tuples(st.integers(0, 3000), st.integers(1, 400)).map(lambda pair: (pair[0], sum(pair)))


@given(st.lists(RANGES), RANGES)
def test_the_index_matches_a_linear_scan(spans, query):
    actual = SpanIndex((span, span) for span in spans).find_overlapping(query)
    assert actual == sorted(span for span in spans if overlaps(span, query))


@given(st.lists(RANGES), RANGES, st.integers(0, 2000), st.integers(0, 2000))
def test_nearest_equals_comparing_with_all(spans, query, before, after):
    within = query[0] - before, query[1] + after
    expected = min((s for s in spans if overlaps(s, within)), key=lambda s: (compute_gap(s, query), s), default=None)
    assert SpanIndex((span, span) for span in spans).find_nearest(query, within) == expected
