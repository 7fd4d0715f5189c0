from collections import Counter

import pytest

from opinor.batch.statistics import RunStatistics
from opinor.cli.run_summary import format_summary


@pytest.mark.parametrize(
    ("counts", "expected_totals"),
    [
        ({}, "no opinions"),
        ({"judgment": 1}, "1 judgment"),
        ({"opinion": 2, "statement": 1}, "2 opinions and 1 statement"),
        (
            {"opinion": 2, "judgment": 3, "statement": 1, "by_author": 4},
            "2 opinions, 3 judgments and 1 statement (4 held by the author)",
        ),
    ],
)
def test_the_summary_counts_each_kind(counts, expected_totals):
    statistics = RunStatistics(Counter(documents=2, **counts))
    assert list(format_summary(statistics, [], 1.0, None)) == [f"2 documents in 1.0 s: {expected_totals}."]
