from opinor.evaluation.counts import MatchCounts
from opinor.papers.tables import compute_adjusted_f1


def test_adjusting_the_papers_sourced_only_result_gives_its_published_f1():
    assert round(compute_adjusted_f1(MatchCounts(724, 1000, 726, 1000)), 1) == 68.9
