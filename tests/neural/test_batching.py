from hypothesis import given
from hypothesis import strategies as st

from opinor.neural.batching import group_by_length


@given(st.lists(st.tuples(st.integers(1, 60), st.integers(0, 3)), max_size=30))
def test_groups_contain_each_item_once_within_their_limits(items):
    lengths, row_counts = [item[0] for item in items], [item[1] for item in items]
    groups = list(group_by_length(lengths, batch_size=100, max_padding=10, row_counts=row_counts))
    assert sorted(i for group in groups for i in group) == [i for i, count in enumerate(row_counts) if count]
    for group in groups:
        position_count = max(lengths[i] for i in group) * sum(row_counts[i] for i in group)
        assert len(group) == 1 or position_count <= 100
        assert position_count - sum(lengths[i] * row_counts[i] for i in group) <= 10
